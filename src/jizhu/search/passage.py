"""The unit of search: a bullet, a table row, a short paragraph or a JSON entry."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

from msgspec import Struct

from jizhu.records.statement import without_comments
from jizhu.text.patterns import regex
from jizhu.text.tokens import count_tokens

MAX_TOKENS = 256
KINDS = (
    *("world", "activity", "opinion", "fact", "rule", "decision", "lesson", "incident"),
    *("knowledge", "snippet", "task", "account", "chat", "message", "note"),
)

_BREAKS = (
    regex(r"(?<=[。！？；\n])|(?<=[.!?;]\s)"),
    regex(r"(?<=[\s，、,])(?!\s)"),
)


Speaker = Literal["owner", "agent", "outside"]
"""`outside` is the agent in a reply that drew on the web or on someone else's text."""


class Said(Struct, frozen=True, gc=False):
    """The journal entry that another one answers."""

    id: str
    speaker: Speaker
    text: str
    """Empty unless the answer is too short to be understood without it."""


class Passage(Struct, array_like=True, gc=False):
    id: str
    path: str
    start: int
    end: int
    text: str
    """The cited lines, with secrets masked. Of a very long line, one piece."""
    words: str
    """What it says, without list marker, stamp or Retain head."""
    headings: tuple[str, ...] = ()
    context: str = ""
    """The item that it is nested in, or its table's header."""
    form: str = "item"
    """A block kind, or "entry" for JSON."""
    kind: str = "note"
    """One of KINDS. A "message" is the owner's, in the journal; a "chat" is a reply or a transcript."""
    day: date | None = None
    entities: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    project: str | None = None
    noise: bool = False
    """Heartbeats, channel metadata and text that another tool derived."""
    cues: str = ""
    """Searched, and never shown."""
    until: date | None = None
    """The last day on which it holds."""
    speaker: Speaker | None = None
    """Who said it, if it is from the journal."""
    answers: Said | None = None
    talk: str | None = None
    """The conversation that it is from."""

    @property
    def shown(self) -> str:
        """The text without its hidden comments."""
        return self.text if self.form in ("code", "comment", "entry") else without_comments(self.text)

    @property
    def ref(self) -> str:
        return f"{self.path}:{self.start}" + (f"-{self.end}" if self.end > self.start else "")


def pieces(text: str, level: int = 0) -> Iterator[str]:
    """The text in runs of at most MAX_TOKENS, cut at sentence ends, else between words, else anywhere."""
    if level == 0 and (len(text) <= MAX_TOKENS or _cost(text) <= MAX_TOKENS):
        yield text
        return
    if level == len(_BREAKS):
        yield from filter(str.strip, (text[at : at + MAX_TOKENS] for at in range(0, len(text), MAX_TOKENS)))
        return
    run, spent = "", 0
    for part in _BREAKS[level].split(text):
        cost = _cost(part)
        if run and spent + cost > MAX_TOKENS:
            yield run
            run, spent = "", 0
        if cost > MAX_TOKENS:
            yield from pieces(part, level + 1)
        else:
            run, spent = run + part, spent + cost
    if run.strip():
        yield run


def _cost(text: str) -> int:
    return max(count_tokens(text), len(text) // 8)
