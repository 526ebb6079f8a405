"""Whether the best hits answer the question, are only near it, or have nothing to do with it."""

import math
from typing import NamedTuple

import numpy as np

from jizhu.recall.candidates import Candidate
from jizhu.recall.corpus import Corpus
from jizhu.recall.meaning import Likeness
from jizhu.recall.ranking import WEEK_AFTER, Ranking
from jizhu.recall.results import Verdict
from jizhu.recall.segment import Column


class Signs(NamedTuple):
    closeness: float
    lead: float
    """How far the best hit is ahead of the tenth. With no answer, many notes are about as near."""
    foreign: float
    """Its centred cosine, if it is in the other language: there the same meaning looks less close."""
    covered: float
    on_the_day: float
    few_notes: float
    """Among few notes, one is less likely to be close by chance."""
    reading: float
    constant: float = 1


# Rounded from logistic fits on questions with and without an answer. Above 0 is `found`.
WEIGHTS = Signs(21, 0.27, 3.3, 1, 2.2, 0.1, 0, -4.65)
# Shared words count against a deep answer, since they also sway the cross-encoder.
DEEP_WEIGHTS = Signs(11.5, 0.28, 1.5, -1.7, 2.6, 0.05, 0.38, -2.6)
NONE_BELOW = -2.7

_JUDGED = 3
_CROWD = 10
_USUAL_SIZE = 400
_ALL_WORDS, _MOST_WORDS, _SOME_WORDS = 0.99, 0.5, 0.25


def _is_on_the_day(candidate: Candidate) -> bool:
    return candidate.parts["date"] > WEEK_AFTER + 0.1


def _signs(corpus: Corpus, ranking: Ranking, likeness: Likeness, notes: list[Candidate]) -> Signs:
    best = notes[:_JUDGED]
    rows = [candidate.row for candidate in best]
    is_foreign = corpus[Column.CHINESE][rows[0]] != ranking.question.is_chinese
    crowd = notes[_CROWD - 1].score if len(notes) >= _CROWD else 0
    return Signs(
        closeness=float(likeness.closeness(rows).max()),
        lead=best[0].score - crowd,
        foreign=float(likeness.centred[rows].max()) if is_foreign else 0,
        covered=max(candidate.covered for candidate in best),
        on_the_day=any(map(_is_on_the_day, best)),
        few_notes=max(math.log(_USUAL_SIZE / corpus.size), 0),
        reading=0,
    )


def judge(corpus: Corpus, ranking: Ranking, chosen: list[Candidate], reading: float | None) -> Verdict:
    """`reading` is the cross-encoder's best logit, in a deep search."""
    covered = max((candidate.covered for candidate in chosen[:_JUDGED]), default=0)
    notes = [candidate for candidate in chosen if not candidate.is_noise]
    if not (best := notes[:_JUDGED]):
        return "weak" if covered else "none"
    rows = np.array([candidate.row for candidate in best])
    if ranking.matches.coverage(rows[:, None]).max() > _ALL_WORDS:
        return "found"
    if ranking.question.is_date_alone and _is_on_the_day(best[0]):
        return "found"
    if not ranking.likeness or not ranking.likeness.known[rows].all():
        return "found" if max(candidate.covered for candidate in best) >= _MOST_WORDS else "weak"
    signs = _signs(corpus, ranking, ranking.likeness, notes)._replace(reading=reading or 0)
    if np.dot(signs, WEIGHTS if reading is None else DEEP_WEIGHTS) > 0:
        return "found"
    return "weak" if np.dot(signs, WEIGHTS) > NONE_BELOW or covered >= _SOME_WORDS else "none"
