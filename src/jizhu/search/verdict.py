"""Whether the best hits answer the question, are only near it, or have nothing to do with it."""

from typing import NamedTuple

import numpy as np

from jizhu.search.candidates import Candidate
from jizhu.search.corpus import Corpus
from jizhu.search.embeddings import Likeness
from jizhu.search.ranking import WEEK_AFTER, Ranking
from jizhu.search.results import Verdict
from jizhu.search.segment import Column


class Signs(NamedTuple):
    closeness: float
    plainness: float
    """A question in plain words is close to nothing in particular, its answer included."""
    prominence: float
    """The closeness in standard deviations. Of two notes as close, the lone one is likelier mere chance."""
    lead: float
    """How far the best hit is ahead of the tenth. With no answer, many notes are about as near."""
    foreign: float
    """Its centred cosine, if it is in the other language: there the same meaning looks less close."""
    covered: float
    on_the_day: float
    named: float
    """The name of a speaker makes all that they said look close."""
    reading: float
    constant: float = 1


# Rounded from logistic fits on questions with and without an answer. Above 0 is `found`.
WEIGHTS = Signs(10.6, 15.2, -0.84, 0.42, 2.1, -0.84, 1.45, -0.9, 0, -2.43)
# Shared words count against a deep answer, since they also sway the cross-encoder.
DEEP_WEIGHTS = Signs(7.9, 15.5, -0.92, 0.35, 1.5, -1.5, 2, -1.25, 0.23, -0.3)
NONE_BELOW = -2.7

_JUDGED = 3
_CROWD = 10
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
        plainness=likeness.plainness,
        prominence=float(ranking.meaning[rows].max()),
        lead=best[0].score - crowd,
        foreign=float(likeness.centred[rows].max()) if is_foreign else 0,
        covered=max(candidate.covered for candidate in best),
        on_the_day=any(map(_is_on_the_day, best)),
        named=not set(corpus[Column.LABEL][rows].tolist()).isdisjoint(ranking.question.names),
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
