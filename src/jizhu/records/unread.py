"""The journal's messages that the reader has yet to read.

Any of them may turn out to be off the record. Until then they go to no remote and no chat model.
"""

from collections.abc import Collection, Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from jizhu.records.journal import Entry, journal_path
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState

_MOST_WITH_NO_READER = 500
"""With the reader switched off, the latest wait in case it is switched on."""


class Unread(Struct, frozen=True, array_like=True):
    key: str
    at: datetime
    is_late: bool = False
    """Its turn is over, and did what needs no model."""

    @property
    def path(self) -> str:
        return journal_path(self.at.date())


_UNREAD = LocalState("unread.json", list[Unread], list)


def waiting(workspace: Workspace) -> list[Unread]:
    return _UNREAD.read(workspace)


def add(workspace: Workspace, entries: Iterable[Entry], *, is_late: bool = False) -> None:
    """Under the lock, and before they are journalled, so that no crash lets one pass for read."""
    said = (entry for entry in entries if not entry.is_reply and not entry.off)
    new = {e.key: Unread(e.key, e.at.astimezone(workspace.zone), is_late) for e in said}
    listed = sorted([*(u for u in waiting(workspace) if u.key not in new), *new.values()], key=lambda u: u.at)
    _UNREAD.write(workspace, listed if workspace.settings.models.reads else listed[-_MOST_WITH_NO_READER:])


def put_off(workspace: Workspace, key: str) -> None:
    _UNREAD.write(workspace, [replace(u, is_late=True) if u.key == key else u for u in waiting(workspace)])


def remove(workspace: Workspace, keys: Collection[str]) -> None:
    _UNREAD.write(workspace, [u for u in waiting(workspace) if u.key not in keys])


def held_back(workspace: Workspace) -> list[Unread]:
    """Oldest first. With the reader switched off, nothing waits for it."""
    return waiting(workspace) if workspace.settings.models.reads else []
