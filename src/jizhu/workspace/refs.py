"""A REF: `path`, `path:12`, `path:12-30` or an id."""

import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from jizhu.errors import BadInput, Forbidden
from jizhu.text.patterns import regex
from jizhu.translation import tr
from jizhu.workspace import layout

_LINES = regex(r"(.+?)(?:[:：]|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?")
_FILE_NAME = regex(r"[/\\]|\.(?:md|markdown|jsonl?|toml|txt)$|^\.", re.IGNORECASE)


class Place(NamedTuple):
    path: str
    start: int | None = None
    end: int | None = None


def memory_path(root: Path, text: str, *, or_extra: bool = False) -> str:
    """The path relative to the workspace, if it names a memory file."""
    path = posixpath.normpath(text.replace("\\", "/")).removeprefix(f"{root}/")
    if "\0" in path or not (layout.is_memory_file(path) or (or_extra and layout.is_extra(path))):
        raise Forbidden(
            tr(
                "{text!r} is not a memory file. Give a path inside the workspace, such as MEMORY.md or a "
                "Markdown file under memory/, bank/ or shared-knowledge/.",
                text=text,
            )
        )
    return path


def parse_ref(root: Path, ref: str) -> Place | None:
    """The place that a REF names, or None if it is an id. OpenClaw's `path#L12-L30` is understood too."""
    found = _LINES.fullmatch(ref.strip())
    path = found[1] if found else ref.strip()
    if not _FILE_NAME.search(path):
        return None
    if not found:
        return Place(memory_path(root, path, or_extra=True))
    start, end = int(found[2]), int(found[3] or found[2])
    if not 1 <= start <= end:
        raise BadInput(tr("{ref} names no lines. Lines count from 1, as in MEMORY.md:12-30.", ref=ref))
    return Place(memory_path(root, path, or_extra=True), start, end)
