"""The unit of search: a bullet, a table row, a short paragraph or a JSON entry."""

import re
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from jizhu.text.tokens import count_tokens

MAX_TOKENS = 256
KINDS = (
    *("world", "activity", "opinion", "fact", "rule", "decision", "lesson", "incident"),
    *("knowledge", "snippet", "task", "account", "chat", "message", "note"),
)

_BREAKS = (
    re.compile(r"(?<=[。！？；\n])|(?<=[.!?;]\s)"),
    re.compile(r"(?<=[\s，、,])(?!\s)"),
)


class Passage(Struct, array_like=True, gc=False):
    id: str
    path: str
    start: int
    end: int
    text: str
    """As shown: the cited lines, with secrets masked. Of a very long line, one piece."""
    words: str
    """What it says, without list marker, stamp or Retain head."""
    headings: tuple[str, ...] = ()
    context: str = ""
    """The item that it is nested in, or its table's header."""
    form: str = "item"
    """A block kind, or "entry" for JSON."""
    kind: str = "note"
    """One of KINDS. A "chat" is a quoted conversation; a "message" is from the journal."""
    day: date | None = None
    entities: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    project: str | None = None
    noise: bool = False
    """Heartbeats, channel metadata and text that another tool derived."""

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
