"""One statement as a line: its id, its time stamp and its Retain head."""

import hashlib
import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from jizhu.text.inert import one_line
from jizhu.text.markdown import LIST_MARKER, Block
from jizhu.text.normal import HAN, fold, heading_key
from jizhu.text.patterns import regex

RETAIN_KINDS = {"W": "world", "B": "activity", "O": "opinion"}

_SHORT = 500
_HEAD = regex(
    r"""\**+(?P<letter>[A-Z])\**+\s*+
        (?:[(（]\s*(?:c(?:onf\w*)?\s*[=＝:]\s*)?(?P<confidence>\d{0,9}[.,]?\d{1,20})\s*[)）])?\**+\s*+
        (?P<entities>[@＠][^:：\n]{1,200})?[:：]\**(?![\\/])\s*""",
    re.VERBOSE,
)
_ABOUT = regex(r"(?P<entities>@[^\s:：/@]{1,100}(?: @[^\s:：/@]{1,100})*)[:：] ")
_STAMP = regex(r"\[(?=\d)(?P<day>\d{4}-\d\d-\d\d)?[ T]?(?:\d\d?:\d\d(?::\d\d)?)?\](?!\()\s*")
_COMMENT = regex(r"(?<!\s)\s*+<!--.{0,500}?-->")
_MARK = regex(r"<!-- (about|until|cues): (.{1,490}?) -->")
_MARK_CHARACTERS, _MOST_CUES = 38, 12
_RETAIN_HEADING = regex(r"(?:retain|retained)\b|[^\x00-\x7f]{1,6} retain$")
# "Remember: X" is the note X, or the owner's message would go on speaking for X after it was replaced.
_ASKING_TO_KEEP = regex(
    r"^(?:(?:ok|okay|also|好的|对了|另外)[,.。] ?"
    r"|(?:please )?(?:remember|note|keep in mind)(?: that |(?: this)?[:,] ?)"
    r"|(?:fyi|from now on|going forward)[:, ] ?|请?(?:帮我)?(?:记住|记一下|别忘了|以后|今后)[:,]?)+(?=\w.)"
)
_SPACE_BY_HAN = regex(f" (?=[{HAN},;:])|(?<=[{HAN},;:]) ")


def normal_form(text: str) -> str:
    """The same for any spacing, width or case, and with or without a leading "remember that"."""
    words = " ".join(fold(text).replace("\\", "").split())
    return _ASKING_TO_KEEP.sub("", _SPACE_BY_HAN.sub("", words).rstrip(".。! "))


def _id(text: str, entities: tuple[str, ...]) -> str:
    words = normal_form(text)
    about = "".join(f"@{fold(entity_name(name))}" for name in entities)
    return hashlib.sha256(f"{about}\n{words}".encode()).hexdigest()[:12]


# Today's log is read again after each write, with all its earlier lines.
_recent_id = lru_cache(maxsize=8192)(_id)


class Statement(NamedTuple):
    """What a list item or paragraph says, apart from how it is marked up."""

    text: str
    entities: tuple[str, ...] = ()
    letter: str | None = None
    """Its Retain letter, if it is a Retain line."""
    confidence: float | None = None
    day: date | None = None
    """From a leading `[2026-03-04]` or `[2026-03-04 09:15]`."""

    @property
    def id(self) -> str:
        """A hash of the words, so that it is the same in any file and under any stamp or Retain letter."""
        return (_recent_id if len(self.text) <= _SHORT else _id)(self.text, self.entities)

    def retain_line(self) -> str:
        confidence = "" if self.confidence is None else f"(c={self.confidence:g})"
        head = " ".join([f"{self.letter}{confidence}", *(f"@{entity_name(e)}" for e in self.entities)])
        return f"- {head}: {one_line(self.text)}"

    def with_entities(self) -> str:
        """The text for a line that has no Retain head."""
        about = " ".join(f"@{entity_name(name)}" for name in self.entities)
        return f"{about}: {self.text}" if about else self.text


class Marks(NamedTuple):
    """What the comments at the end of a note's line say. They are no part of its words or its id."""

    cues: tuple[str, ...] = ()
    """Other words that should find it."""
    until: date | None = None
    """The last day on which it holds."""
    about: str | None = None

    def comments(self) -> str:
        """With a leading space, or empty."""
        cues = ", ".join(filter(None, map(_mark_value, self.cues[:_MOST_CUES])))
        values = {"about": _mark_value(self.about or ""), "until": self.until, "cues": cues}
        return "".join(f" <!-- {name}: {value} -->" for name, value in values.items() if value)


def _mark_value(text: str) -> str:
    return one_line(re.sub(r"[<>,]|-{2,}", " ", text))[:_MARK_CHARACTERS].strip()


def marks_in(line: str) -> str:
    """As `Marks.comments` gives them."""
    return "".join(f" {mark[0]}" for mark in _MARK.finditer(line))


def without_marks(line: str) -> str:
    return re.sub(f" ?{_MARK.pattern}", "", line)


def entity_name(name: str) -> str:
    """A name as it stands after `@`."""
    return "-".join(re.sub(r"[@＠:：/<>]", " ", name).split())


def is_retain_heading(title: str) -> bool:
    return _RETAIN_HEADING.match(heading_key(title)) is not None


def in_retain_section(block: Block) -> bool:
    return any(is_retain_heading(title) for title in block.headings)


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text) if "<!--" in text else text


def read_statement(source: str, *, in_retain: bool = False) -> Statement:
    """Outside a Retain section, only W, B or O with an entity or a confidence makes a Retain line."""
    return (_recent_statement if len(source) <= _SHORT else _statement)(source, in_retain)


def _statement(source: str, in_retain: bool) -> Statement:
    marker = LIST_MARKER.match(source)
    text, day = without_comments(source[marker.end() if marker else 0 :]).strip(), None
    if stamp := _STAMP.match(text):
        try:
            text, day = text[stamp.end() :], date.fromisoformat(stamp["day"]) if stamp["day"] else None
        except ValueError:
            day = None
    head = _HEAD.match(text) if marker or in_retain else None
    if head and (in_retain or (head["letter"] in RETAIN_KINDS and (head["entities"] or head["confidence"]))):
        confidence = float(head["confidence"].replace(",", ".")) if head["confidence"] else None
        return Statement(text[head.end() :], _entities(head["entities"]), head["letter"], confidence, day)
    if about := _ABOUT.match(text):
        return Statement(text[about.end() :], _entities(about["entities"]), day=day)
    return Statement(text, day=day)


_recent_statement = lru_cache(maxsize=8192)(_statement)


def statement_of(block: Block) -> Statement:
    if block.kind not in ("item", "paragraph") or block.quoted:
        return Statement(block.text)
    return read_statement(block.text, in_retain=block.kind == "item" and in_retain_section(block))


def _entities(head: str | None) -> tuple[str, ...]:
    return tuple(name for part in re.split("[@＠]", head or "") if (name := part.strip(" *,，、")))
