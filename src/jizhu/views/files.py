"""Reading and saving whole files, with their secrets hidden and nobody's edit lost."""

import hashlib
from datetime import UTC, datetime
from difflib import SequenceMatcher, unified_diff
from typing import Literal

from msgspec import Struct

from jizhu.backup.history import paths_ever_held
from jizhu.changes import change
from jizhu.errors import BadInput, Conflict, Forbidden, NotFound, Unreadable
from jizhu.search.sources import shown_lines
from jizhu.secrets.unmasking import unmasked
from jizhu.sync.merge import merge_lines
from jizhu.text.document import Document
from jizhu.text.jsontext import parse_json
from jizhu.text.limits import MAX_WRITE_BYTES, checked
from jizhu.translation import tr
from jizhu.views.rendering import Node, render
from jizhu.workspace import Workspace, layout
from jizhu.workspace.refs import memory_path

_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 1024

Lock = Literal["accounts", "extra", "size"]


class Listed(Struct, frozen=True):
    path: str
    tier: layout.Tier
    bytes: int
    modified: datetime


class Files(Struct, frozen=True):
    files: list[Listed]
    warnings: list[str]


class Deleted(Struct, frozen=True):
    paths: list[str]
    """Not those that have only moved to the archive."""


class File(Struct, frozen=True):
    path: str
    text: str
    """With secrets masked."""
    version: str
    """To be sent back with an edit."""
    locked: Lock | None
    """Why it cannot be saved from here, if it cannot."""
    page: list[Node | str]


class Merge(Struct, frozen=True):
    text: str
    """The draft with the other writer's changes in it."""
    base: str
    """The file as it is now."""
    version: str | None
    """None if the file has been removed."""
    diff: str
    """What the other writer changed."""
    clashes: int
    """In how many places both changed the same lines. Both wordings stand there, theirs first."""


def _text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _lines(text: str) -> list[str]:
    if text.strip("\ufeff").strip():
        checked(text, "text")
    return Document(text.encode()).lines


def _version(shown: list[str]) -> str:
    # Of the masked text: a hash of the real one would let a reader test guesses at a password.
    return hashlib.sha256(_text(shown).encode()).hexdigest()[:16]


def list_files(workspace: Workspace) -> Files:
    listing = workspace.scan()
    listed = [
        Listed(path, layout.tier_of(path), size, datetime.fromtimestamp(modified // 10**9, UTC))
        for path, (size, modified, _) in sorted(listing.files.items())
    ]
    return Files(listed, list(listing.skipped.values()))


def _exists(workspace: Workspace, path: str) -> bool:
    too_long = any(len(name.encode()) > _MAX_NAME_BYTES for name in path.split("/"))
    if too_long or len(path.encode()) > _MAX_PATH_BYTES or any(letter < " " for letter in path):
        raise BadInput(tr("The path is too long or holds a control character. Give a short, plain name."))
    return workspace.resolve(path).is_file()


def deleted_files(workspace: Workspace) -> Deleted:
    present = workspace.scan().files
    archived = {path.rpartition("/")[2] for path in present if layout.tier_of(path) == "cold"}
    gone = (path for path in paths_ever_held(workspace) - present.keys() if layout.is_memory_file(path))
    return Deleted(
        sorted(path for path in gone if path.isprintable() and path.rpartition("/")[2] not in archived)
    )


def _lock(path: str, text: str) -> Lock | None:
    if layout.is_accounts_file(path):
        return "accounts"
    if layout.is_extra(path):
        return "extra"
    return "size" if len(text.encode()) > MAX_WRITE_BYTES else None


def read_file(workspace: Workspace, path: str) -> File:
    path = memory_path(workspace.root, path, or_extra=True)
    if not _exists(workspace, path):
        raise NotFound(tr("There is no {path}. If it was archived, a search gives its new place.", path=path))
    shown = shown_lines(path, workspace.read(path))
    text = _text(shown)
    return File(path, text, _version(shown), _lock(path, text), render(path, shown))


def _rewrite(workspace: Workspace, document: Document, shown: list[str], edited: list[str]) -> None:
    """Only the lines that differ, so that all others keep their bytes."""
    real = document.exact_lines(1, len(shown))
    wanted = unmasked(workspace, real, shown, edited)
    for action, start, end, new_start, new_end in reversed(SequenceMatcher(None, real, wanted).get_opcodes()):
        if action != "equal":
            document.replace(start + 1, end, wanted[new_start:new_end])


def save_file(workspace: Workspace, path: str, text: str, version: str | None) -> File:
    """`version` is that of the text that was edited; None makes a new file."""
    path = memory_path(workspace.root, path)
    if layout.is_accounts_file(path):
        raise Forbidden(
            tr("{path} holds secrets, which are not shown here. Change them with `jizhu secret`.", path=path)
        )
    edited = _lines(text)

    def edit(document: Document) -> None:
        shown = shown_lines(path, document)
        if version is None and _exists(workspace, path):
            raise Conflict(tr("{path} exists already. Open it, or choose another name.", path=path))
        if version is not None and version != _version(shown):
            raise Conflict(
                tr(
                    "{path} was changed meanwhile, and nothing was saved. Merge the two versions first.",
                    path=path,
                )
            )
        _rewrite(workspace, document, shown, edited)
        if path.endswith(".json") and document.text.strip():
            try:
                parse_json(document.text, tr("The text"))
            except Unreadable as error:
                raise BadInput(str(error)) from None

    if not _exists(workspace, path):
        if not edited:
            raise BadInput(tr("The text is empty. Give a new file its first line."))
        if any(folder.is_file() for folder in workspace.resolve(path).parents):
            raise BadInput(tr("The path {path} leads through a file. Choose another folder.", path=path))
    with change(workspace, tr("Edited {path}", path=path) if version else tr("Created {path}", path=path)):
        workspace.edit(path, edit)
    return read_file(workspace, path)


def merge_file(workspace: Workspace, path: str, base: str, text: str) -> Merge:
    """Writes nothing: the owner looks the result over, and saves it with the new version."""
    path = memory_path(workspace.root, path)
    before, draft = _lines(base), _lines(text)
    exists = _exists(workspace, path)
    now = shown_lines(path, workspace.read(path))
    merged, clashes = merge_lines(before, draft, now, "plain") if exists else (draft, [])
    diff = "\n".join(list(unified_diff(before, now, lineterm="", n=2))[2:])
    return Merge(_text(merged), _text(now), _version(now) if exists else None, diff, len(clashes))
