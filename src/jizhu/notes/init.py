"""The files that a new workspace starts with."""

import os
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath
from typing import get_args

from msgspec import Struct

from jizhu.changes import change
from jizhu.errors import BadInput
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk, layout
from jizhu.workspace.settings import Language

_PAGES = (
    "SOUL.md",
    "USER.md",
    "AGENTS.md",
    "TOOLS.md",
    "HEARTBEAT.md",
    layout.MEMORY,
    layout.STATE,
    layout.MUST_READ,
    layout.PROJECT_INDEX,
)
_STORES = {layout.KNOWLEDGE_BASE: '{\n  "entries": []\n}\n', layout.SNIPPETS: '{\n  "snippets": []\n}\n'}


class Initialised(Struct, frozen=True):
    created: list[str]


@cache
def _template_lines() -> frozenset[str]:
    """Every line of the starting files, in both languages."""
    folders = (files("jizhu.notes") / "templates" / language for language in get_args(Language))
    texts = (page.read_text("utf-8") for folder in folders for page in folder.iterdir())
    return frozenset(line.strip() for text in texts for line in text.splitlines())


def _language(workspace: Workspace, asked: str | None) -> str:
    if asked is None:
        locale = os.environ.get("LC_ALL") or os.environ.get("LANG", "")
        return workspace.language("中文" if locale.startswith("zh") else "")
    if asked not in get_args(Language):
        raise BadInput(tr('There are no templates in "{asked}". Use zh or en.', asked=asked))
    return asked


def init(workspace: Workspace, lang: str | None) -> Initialised:
    templates = files("jizhu.notes") / "templates" / _language(workspace, lang)
    with disk.reporting(workspace.root):
        disk.make_folder(workspace.root)
    texts = {path: (templates / PurePosixPath(path).name).read_text("utf-8") for path in _PAGES} | _STORES
    with change(workspace) as draft:
        present = {path.lower() for path in workspace.scan().files}
        # A store that lives directly in memory/ is used there, and a second would hide it.
        present |= {path for path in _STORES if path.replace("/shared/", "/") in present}
        missing = (path for path in texts if path.lower() not in present)
        created = [path for path in missing if workspace.create(path, texts[path])]
        draft.summary = tr("Made the starting files")  # only now do the files show their language
        return Initialised(created)


def is_starter_text(text: str) -> bool:
    """Whether it is still as `init` wrote it, and so says nothing about this owner."""
    return _template_lines().issuperset(map(str.strip, text.splitlines()))
