"""What the model proposes, and what is left of a proposal once it has been checked."""

from datetime import date, datetime
from typing import Any, Literal

from msgspec import Struct, field

from jizhu.notes.placement import NoteKind
from jizhu.search.passage import Passage

KINDS: dict[str, NoteKind] = {
    "fact": "world",
    "preference": "opinion",
    "rule": "rule",
    "decision": "decision",
    "lesson": "lesson",
}


class Answer(Struct):
    edits: list[Any]
    """Each is read by itself, so that a malformed one spoils no other."""


class Edit(Struct, frozen=True, omit_defaults=True):
    """The fields that `instructions.md` describes."""

    op: Literal["add", "replace", "end", "forget", "task", "unpin"]
    why: str = ""
    message: str = field(default="", name="from")
    quote: str = ""
    id: str = ""
    text: str = ""
    kind: str = "fact"
    about: str = ""
    cues: list[str] = []
    stands: bool = False
    until: date | None = None
    everywhere: bool = False
    team: str = ""
    old: str | list[str] = ""
    outdated: list[str] = []
    due: date | None = None
    status: Literal["done", "dropped", "open"] | None = None

    @property
    def old_values(self) -> list[str]:
        return [value for value in ([self.old] if isinstance(self.old, str) else self.old) if value.strip()]


class Target(Struct, frozen=True):
    """A note as the model saw it. If its words have changed since, so has its id, and it is not found."""

    id: str
    path: str
    line: int
    headings: tuple[str, ...]

    @classmethod
    def of(cls, passage: Passage) -> "Target":
        return cls(passage.id, passage.path, passage.start, passage.headings)


class Checked(Struct, frozen=True, omit_defaults=True):
    """An edit that is to be applied. It needs nothing more from its batch, so it can wait on disk."""

    edit: Edit
    said_at: datetime
    key: str = ""
    span: tuple[int, int] = (0, 0)
    project: str | None = None
    note: Target | None = None
    task: str | None = None
    outdated: list[Target] = []
    pinned: list[Target] = []
    """Lines that jizhu put in hot memory, and that this edit makes needless."""


class Refusal(Struct, frozen=True):
    edit: dict[str, Any]
    why: str
    at: datetime
