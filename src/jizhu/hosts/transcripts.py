"""A conversation as a host stored it, reduced to what was said."""

import hashlib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from jizhu.text.jsontext import without_half_characters
from jizhu.translation import tr

Instant = Annotated[datetime, Meta(tz=True)]

JUNK = (msgspec.DecodeError, ValueError, RecursionError)
"""What a row in a form that we do not know raises."""


class Exchange(Struct):
    """A prompt, and the last thing that the agent said to it."""

    turn: str
    at: datetime
    text: str
    by_owner: bool
    reply: str = ""
    replied_at: datetime | None = None
    tainted: bool = True

    @property
    def id(self) -> str:
        return message_id(self.turn, self.text)


class Conversation:
    def __init__(self, source: str, session: str = "") -> None:
        self.source, self.session = source, session
        self.folder: str | None = None
        """Where the host worked."""
        self.provider: str | None = None
        """The model's provider, if the host names it."""
        self.exchanges: list[Exchange] = []
        self.rows = self.unknown_rows = 0
        self.unmarked = 0
        """Messages that may be the owner's, though the host does not say so."""
        self.tainted = False
        """Whether text from outside may have been read. It stays in the model's context."""
        self._has_gap = False
        """Whether a row that was not understood may have been a prompt, which the next reply answers."""

    def prompted(self, turn: str, at: datetime, text: str, *, by_owner: bool) -> None:
        self.exchanges.append(Exchange(turn, at, text, by_owner))
        self._has_gap = False

    def within(self, turn: str | None) -> None:
        """A row names its turn. If that is still the last prompt's, no prompt was lost."""
        if self.exchanges and turn == self.exchanges[-1].turn:
            self._has_gap = False

    def replied(self, at: datetime, text: str) -> None:
        if self.exchanges and text.strip():
            if self._has_gap:
                self.prompted("", at, "", by_owner=False)
            last = self.exchanges[-1]
            last.reply, last.replied_at, last.tainted = text, at, self.tainted or not last.by_owner

    def not_understood(self) -> None:
        self.unknown_rows += 1
        self.tainted = self._has_gap = True


class Stored(NamedTuple):
    """A conversation that is not read yet."""

    source: str
    read: Callable[[], Conversation]


class Transcript(Conversation):
    """A file of JSON lines, to which the host may still be adding."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), path.stem)
        self._path, self._offset = path, 0
        self.is_subagent = False
        self.unattended = False
        """Whether a program began the latest turn."""
        self.scheduled: str | None = None
        """The prompt that a schedule has just sent."""

    def _take(self, row: bytes) -> None:
        raise NotImplementedError

    def read_on(self) -> None:
        """Take in the rows that are new since the last call. Raises `OSError`."""
        if not self._path.is_file():  # a named pipe would hang us
            raise FileNotFoundError(2, tr("It is not a file"))
        with self._path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                try:
                    if row := line.removeprefix(b"\xef\xbb\xbf").strip():
                        self._take(without_half_characters(row))
                        self.rows += 1
                except JUNK:
                    if not line.endswith(b"\n"):  # it is still being written
                        return
                    self.not_understood()
                self._offset += len(line)


def message_id(turn: str, text: str) -> str:
    """The same from a hook and from a transcript. A turn has several prompts if the owner types on."""
    return f"{turn}:{hashlib.sha256(text.strip().encode(errors='replace')).hexdigest()[:8]}"


def reply_id(turn: str, text: str) -> str:
    return message_id(f"{turn}:reply", text)
