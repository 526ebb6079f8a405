"""How far learning has come on this machine, what it has cost today, and how it last went."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any

from msgspec import Struct

from jizhu.records import journal, session_state
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState

MOST_STRIKES = 4
"""After so many failures, only a typed `learn` tries an entry again."""
QUEUE_FILE = "learning-queue.json"


class Cursor(Struct):
    read: dict[date, set[str]] = {}
    """The keys of the entries that were read. A reply may arrive late, so no line number would do."""
    strikes: dict[str, int] = {}
    """How often a batch with this entry has failed."""
    has_made_first_pass: bool = False

    def has_read(self, entry: journal.Entry) -> bool:
        return entry.key in self.read.get(day_of(entry), ())


class Account(Struct):
    day: date = date.min
    spent: int = 0
    """Tokens, on that day."""
    failure: str | None = None
    failed_at: datetime | None = None
    failures: int = 0
    """In a row."""
    refused: list[dict[str, Any]] = []
    learned_at: datetime | None = None
    reflected_on: date | None = None
    is_owner_told: bool = False
    news: list[str] = []
    """The ids of the changes that the agent has not heard of."""


CURSOR = LocalState("learning-cursor.json", Cursor)
ACCOUNT = LocalState("learning.json", Account)


def day_of(entry: journal.Entry) -> date:
    """In UTC, so that a change of time zone makes nothing unread."""
    return date(*entry.at.utctimetuple()[:3])


@contextmanager
def account(workspace: Workspace) -> Iterator[Account]:
    """To be changed in place."""
    with workspace.locked():
        held = ACCOUNT.read(workspace)
        if held.day != workspace.today():
            held.day, held.spent = workspace.today(), 0
        yield held
        ACCOUNT.write(workspace, held)


def spent_today(workspace: Workspace) -> int:
    held = ACCOUNT.read(workspace)
    return held.spent if held.day == workspace.today() else 0


def has_judged(workspace: Workspace, stamp: str) -> bool:
    """Whether a chat model has read the owner's messages of this minute, as a state line gives it."""
    cursor = workspace.once(CURSOR, lambda: CURSOR.read(workspace))
    entries = journal.entries(workspace, date.fromisoformat(stamp[:10])) if cursor.read else ()
    said = [entry for entry in entries if session_state.stamp(entry.at) == stamp and not entry.is_reply]
    return bool(said) and all(map(cursor.has_read, said))
