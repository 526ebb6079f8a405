"""One score for each passage, from its words, its meaning, its surroundings, its date and its form.

The weights are rounded from a log-linear fit, so a point more is about e times as likely to be the answer.
"""

import math
from typing import NamedTuple

import numpy as np

from jizhu.language.dates import Period
from jizhu.search.corpus import Corpus, Mask, Rows, Scores
from jizhu.search.embeddings import Likeness
from jizhu.search.keywords import Matches
from jizhu.search.question import Question
from jizhu.search.segment import Column
from jizhu.search.traits import Trait

KEYWORDS = 1.6
NEARBY_KEYWORDS = 2.4
MEANING = 1.15
CENTRED = 0.6
"""The share of meaning that is measured after taking away what all notes have in common."""
LENT_KEYWORDS = 5.6
"""The weight of keywords in what a passage lends to those around it."""
NEIGHBOUR = 0.04
REPLY = 0.24
SECTION = 0.45
ON_THE_DAY = 2.0
"""For each factor e by which the question's dates narrow the search, up to `_NARROWEST`."""
WEEK_AFTER = 0.8
RIGHT_SORT = 2.0
NAMED = 1.2
FRAGMENT = 0.6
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


def _meaning(corpus: Corpus, visible: Mask, question: Question, likeness: Likeness) -> Scores:
    """In standard deviations above the usual note."""
    known = visible & likeness.known & corpus.real
    among = slice(None) if known.all() else known
    scores = np.zeros(corpus.size, np.float32)
    for share, cosines, unrelated in zip(
        (1 - CENTRED, CENTRED), likeness[:2], likeness.unrelated, strict=True
    ):
        sample = np.concatenate([cosines[among], unrelated])
        scores += (cosines - sample.mean()) * np.float32(share / max(sample.std(), 1e-6))
    foreign = known & (corpus[Column.CHINESE] != question.is_chinese)
    scores *= known + np.float32(FOREIGN) * foreign
    return scores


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
        self, corpus: Corpus, visible: Mask, question: Question, matches: Matches, likeness: Likeness | None
    ) -> None:
        self._corpus, self.question, self.matches, self.likeness = corpus, question, matches, likeness
        nothing = np.zeros(corpus.size, np.float32)
        self.meaning = _meaning(corpus, visible, question, likeness) if likeness else nothing
        self._dates = _on_dates(corpus, visible, question.periods) if question.periods else nothing
        self._worth = corpus.derive(_worth)
        self._own = np.maximum(LENT_KEYWORDS * matches.scores + self.meaning, 0) * self._worth
        self._section_best = np.maximum.reduceat(self._own, corpus.section_starts)
        around = self._section_best[corpus.section]
        self.rough = self._own + SECTION * around + self._dates * self._worth
        on_the_day = self._dates > np.float32(WEEK_AFTER)
        is_about_day = question.is_date_alone and on_the_day.any()
        self.matched = on_the_day if is_about_day else on_the_day | ((around if likeness else self._own) > 0)

    def score(self, rows: Rows) -> Scored:
        corpus, traits = self._corpus, self._corpus[Column.TRAITS]
        window = np.clip(rows[:, None] + _WINDOW, 0, corpus.size - 1)
        beside = (corpus.section[window] == corpus.section[rows, None]) & (window == rows[:, None] + _WINDOW)
        before, after = (self._own[window[:, side]] * beside[:, side] for side in (1, 3))
        replies = traits[window[:, 1]] & Trait.QUESTION.value > 0
        covered = self.matches.coverage(np.where(beside, window, rows[:, None]))
        parts = {
            "keywords": KEYWORDS * self.matches.scores[rows] + NEARBY_KEYWORDS * covered,
            "meaning": MEANING * self.meaning[rows],
            "context": NEIGHBOUR * np.maximum(before, after)
            + REPLY * before * replies
            + SECTION * self._section_best[corpus.section[rows]],
            "date": self._dates[rows],
            "form": self._form(rows),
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


def _worth(corpus: Corpus) -> Scores:
    return np.where(corpus.real, np.where(corpus.second_hand, SECOND_HAND, 1), NOISE).astype(np.float32)
