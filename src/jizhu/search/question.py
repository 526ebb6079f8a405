"""What a question asks, apart from its topic."""

import re
from datetime import date
from typing import Literal, NamedTuple

from jizhu.language.dates import Period
from jizhu.language.periods import find_dates
from jizhu.language.terms import STOP_WORDS, term_hash
from jizhu.search.keywords import content_words
from jizhu.search.traits import Trait, asked_for, only_asks
from jizhu.text.normal import HAN, fold, is_chinese
from jizhu.text.patterns import regex

_MAX_PARTS = 4
_LONGEST_NAME = 4
_PART_BREAK = regex(
    r"(?<=[?？])\s*|[;；]\s*|，(?:还有|另外|以及)?|,?(?<!\s)\s++and (?=(?:wh(?:at|o|y|en|ere|ich)|how)\b)",
    re.IGNORECASE,
)
_NOW = regex(
    r"\b(?:now(?:adays)?|current(?:ly)?|latest|newest|most recent(?:ly)?|these days|still|last time)\b"
    r"|现在|目前|当前|如今|最新|最近一次|最终|现行|上次|上回"
)
_PAST = regex(
    r"\b(?:did|was|were|had|used to|first|before|old|ever|why|(?:original|initial|previous)(?:ly)?)\b"
    r"|当初|当时|最初|最早|一开始|原来|原先|以前|之前|曾经|第一次|那次|那回|旧|为什么|为啥"
)

_ANY_EVENT = {
    "happen",
    "happened",
    "work",
    "worked",
    "talk",
    "talked",
    "discuss",
    "discussed",
    "notes",
    "log",
}
_ANY_EVENT |= {
    "做",
    "干",
    "干嘛",
    "干什么",
    "发生",
    "聊",
    "说",
    "讨论",
    "忙",
    "事",
    "事情",
    "记录",
    "日志",
    "那天",
}

Tense = Literal["past", "present", "now"]
"""`now` asks for the latest in so many words."""


class Question(NamedTuple):
    text: str
    topic: str
    """The text without its dates."""
    periods: list[Period]
    wants: Trait
    """What a passage must say to be an answer."""
    names: list[int]
    """The hash of each word that could be a passage's label."""
    tense: Tense
    is_chinese: bool

    @property
    def is_date_alone(self) -> bool:
        """As in "what happened yesterday"."""
        topic = {word.written for word in content_words(self.topic)} if self.topic != self.text else set()
        return bool(self.periods) and topic <= STOP_WORDS | _ANY_EVENT


def _possible_names(text: str) -> set[str]:
    runs = re.findall(f"[{HAN}]+", text)
    sizes = range(2, _LONGEST_NAME + 1)
    pieces = {run[start : start + size] for run in runs for size in sizes for start in range(len(run) - 1)}
    return pieces | set(re.findall(rf"[^\W{HAN}]+", text))


def _tense(text: str) -> Tense:
    return "now" if _NOW.search(text) else "past" if _PAST.search(text) else "present"


def _read(text: str, today: date, periods_of_whole: list[Period]) -> Question:
    dated, folded = find_dates(text, today), fold(text)
    periods = dated.periods or periods_of_whole
    names = [term_hash(name) for name in _possible_names(folded[:500])]
    tense = "past" if periods else _tense(folded)
    return Question(text, dated.rest or text, periods, asked_for(text), names, tense, is_chinese(text))


def _stands_alone(piece: str) -> bool:
    return only_asks(piece) and any(word.written not in STOP_WORDS for word in content_words(piece))


def read_questions(text: str, today: date) -> list[Question]:
    """The whole question, and then its parts if it asks several things."""
    whole, pieces = _read(text, today, []), [piece for piece in _PART_BREAK.split(text) if piece]
    parts = list(filter(_stands_alone, pieces))[:_MAX_PARTS] if len(pieces) > 1 else []
    return [whole, *(_read(part, today, whole.periods) for part in parts if len(parts) > 1)]
