"""Whether the best hits answer the question, are only near it, or have nothing to do with it.

The weights are rounded from a logistic fit on questions with and without an answer.
"""

import math

import numpy as np

from jizhu.recall.candidates import Candidate
from jizhu.recall.corpus import Corpus
from jizhu.recall.meaning import Likeness
from jizhu.recall.ranking import WEEK_AFTER, Ranking
from jizhu.recall.results import Verdict
from jizhu.recall.segment import Column

CLOSENESS = 21.0
LEAD = 0.27
FOREIGN = 3.3
COVERED = 1.0
ON_THE_DAY = 2.2
FEW_NOTES = 0.2
"""For each factor e below `_USUAL_SIZE`: among few notes, one is less likely to be close by chance."""
FOUND_FROM = 4.65
NONE_BELOW = 2.0
READING = 0.3
UNREAD = 0.5
"""The share of the first stage's evidence that counts beside the cross-encoder's."""
READ_FOUND_FROM = 0.0

_JUDGED = 3
_CROWD = 10
_USUAL_SIZE = 400
_ALL_WORDS = 0.99
_MOST_WORDS = 0.5


def _evidence(corpus: Corpus, ranking: Ranking, likeness: Likeness, notes: list[Candidate]) -> float:
    best = notes[:_JUDGED]
    rows = [candidate.row for candidate in best]
    is_foreign = corpus[Column.CHINESE][rows[0]] != ranking.question.is_chinese
    lead = best[0].score - (notes[_CROWD - 1].score if len(notes) >= _CROWD else 0)
    return float(
        CLOSENESS * likeness.closeness(rows).max()
        + LEAD * lead
        + FOREIGN * is_foreign * likeness.centred[rows].max()
        + COVERED * max(candidate.covered for candidate in best)
        + FEW_NOTES * max(math.log(_USUAL_SIZE / corpus.size), 0)
        + ON_THE_DAY * any(map(_is_on_the_day, best))
    )


def _is_on_the_day(candidate: Candidate) -> bool:
    return candidate.parts["date"] > WEEK_AFTER + 0.1


def judge(corpus: Corpus, ranking: Ranking, chosen: list[Candidate], reading: float | None) -> Verdict:
    """`reading` is the cross-encoder's best logit, in a deep search."""
    covered = max((candidate.covered for candidate in chosen[:_JUDGED]), default=0)
    notes = [candidate for candidate in chosen if not candidate.is_noise]
    if not (best := notes[:_JUDGED]):
        return "weak" if covered else "none"
    rows, dated = np.array([candidate.row for candidate in best]), any(map(_is_on_the_day, best))
    if ranking.matches.coverage(rows[:, None]).max() > _ALL_WORDS or (
        dated and ranking.question.is_date_alone
    ):
        return "found"
    if not ranking.likeness or not ranking.likeness.known[rows].all():
        return "found" if max(c.covered for c in best) >= _MOST_WORDS else "weak"
    evidence = _evidence(corpus, ranking, ranking.likeness, notes)
    surplus = evidence - FOUND_FROM
    if (surplus if reading is None else UNREAD * surplus + READING * reading - READ_FOUND_FROM) > 0:
        return "found"
    return "weak" if evidence > NONE_BELOW or covered >= _MOST_WORDS / 2 else "none"
