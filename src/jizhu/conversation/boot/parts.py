"""A file as whole entries, each of which is shown entire or not at all."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from jizhu.records.statement import without_comments
from jizhu.text.markdown import Block
from jizhu.text.patterns import regex
from jizhu.text.tokens import count_tokens

Line = tuple[int, str]

_LONG_TOKENS = 250
"""Past this size a paragraph is taken line by line, and an item child by child."""
_LOOKS_LIKE_A_LABEL = regex(r"^(?=[^\S\n]*==>)", re.MULTILINE)


class Entry(NamedTuple):
    line: int
    text: str
    above: tuple[Line, ...] = ()
    """The headings, table header or parent item without which it would be misread."""
    id: str = ""
    """That of the note, if it is a file's own text."""
    is_passing: bool = False
    """A line on the task in hand, which the next reply may replace."""

    @property
    def key(self) -> str:
        """The same wherever in its section it stands."""
        return Held.key_of("\n".join([*(text for _, text in self.above), self.text]))


class Part(NamedTuple):
    path: str
    entries: list[Entry]
    """The most needed first."""
    rank: float
    """Parts of a lower rank get room first."""
    share: float
    """How much of the budget it may take before every other part has had its own share."""
    note: str = ""
    is_spare: bool = False
    """It only fills room that is left, so it is not missed."""

    def only(self, wanted: Callable[[Entry], bool]) -> "Part":
        return self._replace(entries=list(filter(wanted, self.entries)))

    @property
    def label(self) -> str:
        return f"==> {self.path}{f' ({self.note})' if self.note else ''} <=="

    @property
    def text(self) -> str:
        """Under its label, in the order of the file. No stored line can pass for another file's label."""
        lines = sorted({line for entry in self.entries for line in (*entry.above, (entry.line, entry.text))})
        return f"{self.label}\n" + _LOOKS_LIKE_A_LABEL.sub(r"\\", "\n".join(text for _, text in lines))


class Held(Struct, frozen=True):
    """What a conversation has been given, as hashes: it may be stored, and keeps no erased word alive."""

    entries: dict[str, list[str]] = {}
    """By file."""
    footer: str = ""
    given: list[str] = []
    """Reminders and related notes."""

    @staticmethod
    @lru_cache(maxsize=8192)
    def key_of(text: str) -> str:
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]

    @classmethod
    def of(cls, parts: Iterable[Part], footer: str = "") -> "Held":
        entries: dict[str, list[str]] = {}
        for part in parts:
            entries.setdefault(part.path, []).extend(entry.key for entry in part.entries)
        return cls({path: sorted(set(keys)) for path, keys in entries.items() if keys}, footer)

    def _sift(self, part: Part, *, is_held: bool) -> Part:
        keys = set(self.entries.get(part.path, ()))
        return part.only(lambda entry: (entry.key in keys) == is_held)

    def among(self, parts: Iterable[Part]) -> list[Part]:
        return [self._sift(part, is_held=True) for part in parts]

    def lacking(self, parts: Iterable[Part]) -> list[Part]:
        return [self._sift(part, is_held=False) for part in parts]

    def ended(self, parts: Iterable[Part]) -> list[str]:
        """The files that no longer have all that is held of them."""
        now = Held.of(parts).entries
        return [path for path, keys in self.entries.items() if set(keys).difference(now.get(path, ()))]


class _Splitter:
    def __init__(self, lines: list[str], blocks: list[Block], hidden: Collection[int]) -> None:
        self.lines, self.blocks, self.hidden = lines, blocks, hidden

    def text(self, start: int, end: int) -> str:
        shown = (self.lines[n - 1] for n in range(start, end + 1) if n not in self.hidden)
        return "\n".join(text for line in shown if (text := without_comments(line).rstrip()))

    def parents(self, block: Block) -> tuple[Line, ...]:
        if (parent := block.parent) is None:
            return ()
        end = parent.end + (parent.kind == "header")
        return (*self.parents(parent), (parent.start, self.text(parent.start, end)))

    def spans(self, block: Block) -> list[tuple[int, int]]:
        if count_tokens(self.text(block.start, block.last)) <= _LONG_TOKENS or block.kind == "code":
            return [(block.start, block.last)]
        if block.kind == "paragraph":
            return [(number, number) for number in range(block.start, block.end + 1)]
        return [(block.start, block.end)]

    def entries(self) -> Iterator[Entry]:
        read_to = 0
        for block in self.blocks:
            if block.start <= read_to or block.kind in ("comment", "header", "heading"):
                continue
            above = (*((h.start, self.text(h.start, h.end)) for h in block.above), *self.parents(block))
            for start, read_to in self.spans(block):
                if text := self.text(start, read_to):
                    yield Entry(start, f"{text}\n{block.open_fence}".rstrip(), above)


def entries_of(lines: list[str], blocks: list[Block], hidden: Collection[int]) -> list[Entry]:
    """In file order, without comments and the `hidden` lines."""
    entries = list(_Splitter(lines, blocks, hidden).entries())
    # A heading with words of its own and nothing under it, as in `## Office moved to Suzhou`, is a note too.
    lone = (b for b in blocks if b.kind == "heading" and b.last == b.start and b.start not in hidden)
    notes = [Entry(b.start, without_comments(lines[b.start - 1])) for b in lone if count_tokens(b.text) > 7]
    return sorted(entries + notes)
