"""Recognising a statement in other text without keeping its words.

A fingerprint is a keyed hash over the pairs of neighbouring words, taken as a ring. So "my locker is
heron-731" matches "heron-731 is your locker", while "Ana owes Sam" does not match "Sam owes Ana".
Fingerprints are stored, so nothing here may depend on a segmenter or stemmer that can change.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from jizhu.text.normal import HAN, fold, has_han
from jizhu.text.patterns import regex

ERASED = "[erased]"

Extent = Literal["sentence", "clause", "fragment"]
"""What a match must be in the owner's own text: a sentence's opening, or any clause. A fragment is not
looked for there. In text that merely repeats, such as a reply, all three match anywhere."""

_MODULUS = 1 << 63
_WORD = regex(f"[{HAN}]|[^\\W_{HAN}]+")
_ENDING = regex(r"(?<=[a-z]{3})(?:ing|ed|es|s|e)$")
# What changes when one side repeats the other's words.
_SKIPPED = frozenset(
    """a an the is are am was were be m s re ve i me my you your owner user that at in on of to for
    我 你 您 的 了 是 在 啊 呀 吧 哦""".split()  # noqa: SIM905
)
_MARKUP = regex(
    r"""<!--.{0,500}?--> | \[erased\] | (?:^|(?<=\s))(?:用户|主人)
      | ^[ \t>#]*+(?:(?:[-*+]|\d{1,9}[.)])\ )?(?:\[.\]\ )?
        (?:\[[\d: -]{4,19}\]\ |(?<=\#\ )\d\d:\d\d\ )?(?:↳\ )?
        (?:(?:[WBO](?:\(c=[\d.]+\))?(?:\ @[^\s:]+)*|@[^\s:]+):\ )?""",
    re.VERBOSE | re.MULTILINE,
)
_SENTENCE_BREAK = regex(r"[.!?;][\"')*]*(?:\s|$)|[。！？；\n]")
_CLAUSE_BREAK = regex(
    rf"{_SENTENCE_BREAK.pattern}|[,:](?:\s|$)|[，：、()（）\"“”「」|—…]| - |(?<=[{HAN}])[,:]"
)
_LEAD_IN = (
    r"(?:\b(?:please|remember(?: this)?|note|keep in mind|from now on|fyi|btw|also|ok|okay)"
    r"|请|帮我|记住|记一下|别忘了|以后|今后|对了|另外|好的)"
)
_ENDS_IN_LEAD_IN = regex(f"{_LEAD_IN}$", re.IGNORECASE)
_LEAD_INS = regex(_LEAD_IN, re.IGNORECASE)
_TOKEN = regex(r"[A-Za-z0-9]+(?:[-./:@_][A-Za-z0-9]+)*")
_VALUE = regex(r"(?=.*\d)(?!\d{4}-\d\d-\d\d$|\d\d?:\d\d$|(?:19|20)\d\d$).{4,}")
_NAME = regex(rf"(?:(?<=[a-z,] )|(?<=[{HAN}])|(?<=[{HAN}] ))[A-Z][A-Za-z]{{2,}}")
_RUN_WORDS, _RUN_CHARACTERS = 3, 5


class Fingerprint(NamedTuple):
    size: int
    digest: int
    extent: Extent


class _Word(NamedTuple):
    key: str
    start: int
    end: int


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    return "" if (folded := fold(word)) in _SKIPPED else _ENDING.sub("", folded)


def _blanked(text: str) -> str:
    """Without stamps, list markers and comments, each character in its place."""
    return _MARKUP.sub(lambda found: " " * len(found[0]), text)


def _words(text: str) -> list[_Word]:
    return [_Word(key, *found.span()) for found in _WORD.finditer(text) if (key := _key(found[0]))]


@lru_cache(maxsize=50_000)
def _hashes(salt: str, key: str) -> tuple[int, int]:
    digest = hashlib.blake2b(key.encode(errors="replace"), key=salt.encode(), digest_size=16).digest()
    return int.from_bytes(digest[:8]), int.from_bytes(digest[8:])


class _Text:
    def __init__(self, salt: str, text: str) -> None:
        self.text = _blanked(text)
        self.words = _words(self.text)
        self._hashes = [_hashes(salt, word.key) for word in self.words]
        self._sums = [0, *accumulate(a[0] * b[1] for a, b in pairwise(self._hashes))]

    def digest(self, first: int, size: int) -> int:
        last = first + size - 1
        return (
            self._sums[last] - self._sums[first] + self._hashes[last][0] * self._hashes[first][1]
        ) % _MODULUS

    def opening(self, first: int, extent: Extent) -> int | None:
        """Where the sentence or clause starts that this word opens, if it opens one."""
        after, start = self.words[first - 1].end if first else 0, self.words[first].start
        breaks = list(
            (_SENTENCE_BREAK if extent == "sentence" else _CLAUSE_BREAK).finditer(self.text, after, start)
        )
        if first and not breaks and not _ENDS_IN_LEAD_IN.search(self.text[max(0, after - 20) : after]):
            return None
        found = _WORD.search(self.text, breaks[-1].end() if breaks else after)
        return found.start() if found else start

    def closing(self, last: int) -> int | None:
        end, is_last = self.words[last].end, last + 1 == len(self.words)
        before = len(self.text) if is_last else self.words[last + 1].start
        # One more character, so that the point in "80.5" is not taken for the end of the text.
        found = _CLAUSE_BREAK.search(self.text, end, before + 1)
        if not found and not is_last:
            return None
        return max(
            [
                end,
                *(word.end() for word in _WORD.finditer(self.text, end, found.start() if found else before)),
            ]
        )


def values_in(text: str) -> list[str]:
    """Codes, addresses and long numbers: what gives a statement away by itself."""
    return [token for token in _TOKEN.findall(_blanked(text)) if _VALUE.match(token)]


def names_in(text: str) -> list[str]:
    return _NAME.findall(text)


def clauses_of(text: str) -> list[str]:
    return [clause for clause in _CLAUSE_BREAK.split(_blanked(text)) if _is_telling(_words(clause))]


def _is_telling(words: list[_Word]) -> bool:
    return len(words) >= (_RUN_CHARACTERS if all(has_han(word.key) for word in words) else _RUN_WORDS)


def is_telling(text: str) -> bool:
    """Whether it has too many words to turn up elsewhere by chance."""
    return _is_telling(_words(_blanked(text)))


def says_nothing(text: str) -> bool:
    """Whether no more is left than a stamp, a "remember that" and what was erased."""
    return not _words(_LEAD_INS.sub(" ", _blanked(text)))


def fingerprints(salt: str, texts: Iterable[str], extent: Extent) -> set[Fingerprint]:
    """One for each text that has words."""
    read = (_Text(salt, text) for text in texts)
    return {
        Fingerprint(len(text.words), text.digest(0, len(text.words)), extent) for text in read if text.words
    }


def run_fingerprints(salt: str, text: str) -> set[Fingerprint]:
    """Of every few words in a row, so that a part of the text is recognised too."""
    read = _Text(salt, text)
    return {
        Fingerprint(size, read.digest(first, size), "fragment")
        for size in (_RUN_WORDS, _RUN_CHARACTERS)
        for first in range(len(read.words) - size + 1)
        if _is_telling(read.words[first : first + size])
    }


class Matcher:
    def __init__(self, salt: str, prints: Iterable[Fingerprint]) -> None:
        self._salt = salt
        self._by_size: dict[int, dict[int, set[Extent]]] = {}
        for size, digest, extent in prints:
            self._by_size.setdefault(size, {}).setdefault(digest, set()).add(extent)

    def _spans(self, text: _Text, anywhere: bool, spared: _Text) -> Iterator[tuple[int, int]]:
        for size, known in self._by_size.items():
            said = {spared.digest(first, size) for first in range(len(spared.words) - size + 1)}
            for first in range(len(text.words) - size + 1):
                digest = text.digest(first, size)
                for extent in () if digest in said else known.get(digest, ()):
                    last = first + size - 1
                    start, end = text.opening(first, extent), text.closing(last)
                    if start is not None and end is not None and extent != "fragment":
                        yield start, end
                    elif anywhere and (size > 1 or extent == "fragment"):
                        yield text.words[first].start, text.words[last].end

    def erase(self, text: str, *, anywhere: bool, unless_in: str = "") -> str:
        """The text with `[erased]` for each match, except those that the text `unless_in` has too."""
        if not self._by_size:
            return text
        parts, kept_from = list[str](), 0
        for start, end in sorted(
            self._spans(_Text(self._salt, text), anywhere, _Text(self._salt, unless_in))
        ):
            if not parts or text[kept_from:start].strip():
                parts += [text[kept_from:start], ERASED]
            kept_from = max(kept_from, end)
        return "".join([*parts, text[kept_from:]])
