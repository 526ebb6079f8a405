"""One score for each passage, from its words, its meaning, its surroundings, its date and its form.

The weights are rounded from a log-linear fit, so a point more is about e times as likely to be the answer.
"""

import math
from typing import NamedTuple

import numpy as np

from jizhu.language.dates import Period
from jizhu.search.baseline import Likeness
from jizhu.search.corpus import Corpus, Mask, Rows, Scores
from jizhu.search.keywords import Matches
from jizhu.search.question import Question
from jizhu.search.segment import Column
from jizhu.search.traits import Trait
from jizhu.search.visibility import Standing

KEYWORDS = 1.6
NEARBY_KEYWORDS = 2.4
MEANING = 1.35
LENT_KEYWORDS = 5.6
"""The weight of keywords in what a passage lends to those around it."""
REPLY = 0.24
CHAT = 0.35
"""A line of a conversation carries on the subject of the two before it."""
SECTION = 0.35
ROUTINE = 1.5
"""For each factor e in how often a line recurs with other numbers, unless the question has its words."""
ON_THE_DAY = 2.0
"""For each factor e by which the question's dates narrow the search, up to `_NARROWEST`."""
WEEK_AFTER = 0.8
RIGHT_SORT = 2.0
NAMED = 1.2
FRAGMENT = 1.0
LENGTHY = 0.8
"""For each factor e below and above `_FULL_TOKENS`: a fragment says little, and a long hit costs much."""
FOREIGN = 0.35
"""Added to the weight of meaning for a note in the other language, which cannot score by its words."""
NOISE = 0.4
SECOND_HAND = 0.85

_NARROWEST = 4
_WINDOW = np.arange(-2, 3)
_FULL_TOKENS = 40


class Scored(NamedTuple):
    total: Scores
    parts: dict[str, Scores]
    covered: Scores
    """The share of the question's words, by rarity, that stand in the passage or within two of it."""


def _on_dates(corpus: Corpus, visible: Mask, periods: list[Period]) -> Scores:
    first, last = corpus[Column.FIRST_DAY], corpus[Column.LAST_DAY]
    scores = np.zeros(corpus.size, np.float32)
    for period in periods:
        start, end = period.first.toordinal(), period.last.toordinal()
        near = visible & (last >= start) & (first <= end + 7)
        within = near & (first <= end)
        narrowing = math.log((np.count_nonzero(visible) + 1) / (np.count_nonzero(within) + 1))
        boost = ON_THE_DAY * min(max(narrowing, 0.5), _NARROWEST)
        scores = np.maximum(scores, np.float32(WEEK_AFTER) * near + np.float32(boost - WEEK_AFTER) * within)
    return scores


class Ranking:
    """`rough` orders all passages cheaply; `score` is exact, for the few that lead."""

    def __init__(
        self,
        corpus: Corpus,
        standing: Standing,
        question: Question,
        matches: Matches,
        likeness: Likeness | None,
    ) -> None:
        self._corpus, self.question, self.matches, self.likeness = corpus, question, matches, likeness
        self._meaning = self._dates = np.zeros(corpus.size, np.float32)
        if likeness:
            foreign = corpus[Column.CHINESE] != question.is_chinese
            self._meaning = (
                likeness.scores * (standing.counted & corpus.real) * (1 + np.float32(FOREIGN) * foreign)
            )
        if question.periods:
            self._dates = _on_dates(corpus, standing.counted, question.periods)
        self._worth = corpus.derive(_worth)
        self._routine = corpus.derive(_routine) * np.maximum(1 - matches.scores, 0)
        own = LENT_KEYWORDS * matches.scores + self._meaning
        self._own = np.maximum(own - self._routine, 0) * self._worth
        self._around = np.maximum.reduceat(self._own, corpus.section_starts)[corpus.section]
        rough = (own - self._routine + self._dates) * self._worth + SECTION * self._around
        self.rough: Scores = rough.astype(np.float32, copy=False)
        on_the_day = self._dates > np.float32(WEEK_AFTER)
        is_about_day = question.is_date_alone and on_the_day.any()
        is_near = (own > 0) | (self._around > 0) if likeness else own > 0
        self.matched = on_the_day if is_about_day else on_the_day | is_near

    def score(self, rows: Rows) -> Scored:
        corpus, traits = self._corpus, self._corpus[Column.TRAITS]
        window = np.clip(rows[:, None] + _WINDOW, 0, corpus.size - 1)
        beside = (corpus.section[window] == corpus.section[rows, None]) & (window == rows[:, None] + _WINDOW)
        before = self._own[window[:, :2]] * beside[:, :2]
        replies = traits[window[:, 1]] & Trait.QUESTION.value > 0
        is_chat = traits[rows] & Trait.CHAT.value > 0
        covered = self.matches.coverage(np.where(beside, window, rows[:, None]))
        parts = {
            "keywords": KEYWORDS * self.matches.scores[rows] + NEARBY_KEYWORDS * covered,
            "meaning": MEANING * self._meaning[rows],
            "context": np.maximum(REPLY * before[:, 1] * replies, CHAT * before.max(axis=1) * is_chat)
            + SECTION * self._around[rows],
            "date": self._dates[rows],
            "form": self._form(rows),
            "routine": -self._routine[rows],
        }
        total = sum(parts.values(), np.zeros(len(rows), np.float32))
        parts["source"] = np.maximum(total, 0) * (self._worth[rows] - 1)
        return Scored(total + parts["source"], parts, covered)

    def _form(self, rows: Rows) -> Scores:
        """An answer says the sort of thing asked for, comes from whoever was named, and is no fragment."""
        corpus = self._corpus
        right_sort = corpus[Column.TRAITS][rows] & self.question.wants.value > 0
        named = (corpus[Column.LABEL][rows, None] == np.array(self.question.names)).any(axis=1)
        size = np.log((corpus[Column.TOKENS][rows] + 3) / _FULL_TOKENS)
        misfit = np.maximum(-FRAGMENT * size, LENGTHY * size)
        scores: Scores = (RIGHT_SORT * right_sort + NAMED * named - misfit).astype(np.float32)
        return scores


def _routine(corpus: Corpus) -> Scores:
    return np.float32(ROUTINE) * np.log(corpus.variants, dtype=np.float32)


def _worth(corpus: Corpus) -> Scores:
    return np.where(corpus.real, np.where(corpus.second_hand, SECOND_HAND, 1), NOISE).astype(np.float32)
