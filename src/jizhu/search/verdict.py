"""Whether the best hits answer the question, are only near it, or have nothing to do with it."""

from typing import NamedTuple

import numpy as np

from jizhu.search.baseline import Likeness
from jizhu.search.candidates import Candidate
from jizhu.search.corpus import Corpus, Mask
from jizhu.search.ranking import WEEK_AFTER, Ranking
from jizhu.search.results import Verdict


class Signs(NamedTuple):
    closeness: float
    """Of the best hits, above what an unrelated message would reach."""
    on_topic: float
    covered: float
    on_the_day: float
    constant: float = 1


# Rounded from a logistic fit: the log-odds that a message is about something in memory.
WEIGHTS = Signs(14.5, 14, 5, 4.5, -5)
FOUND_FROM = 0.7
MAY_HELP_FROM = 0
NONE_BELOW = -2.5
READING, READING_FROM = 1, 0
"""The weight of the cross-encoder's logit in a deep search, and the logit that says nothing either way."""

_JUDGED = 3
_SURE = 10
_ALL_WORDS, _MOST_WORDS, _SOME_WORDS = 0.99, 0.5, 0.25
_BY_WORDS_ALONE = 6


class Judgement(NamedTuple):
    verdict: Verdict
    may_help: bool
    """Whether the hits are worth giving unasked. A missed note costs more than a spare one."""


def _is_on_the_day(candidate: Candidate) -> bool:
    return candidate.parts["date"] > WEEK_AFTER + 0.1


def signs_of(corpus: Corpus, wanted: Mask, likeness: Likeness, best: list[Candidate]) -> Signs:
    # The journal holds talk on any subject. That raises the bar for its own lines, and not for the notes.
    pools = (wanted & corpus.real & ~corpus.second_hand, wanted & corpus.real)
    rows = [candidate.row for candidate in best]
    echoes = corpus.second_hand[rows].tolist()
    bars = {is_echo: likeness.bar(pools[is_echo]) for is_echo in set(echoes)}
    return Signs(
        closeness=float((likeness.closeness(rows) - [bars[is_echo] for is_echo in echoes]).max()),
        on_topic=likeness.on_topic,
        covered=max(candidate.covered for candidate in best),
        on_the_day=any(map(_is_on_the_day, best)),
    )


def _odds(corpus: Corpus, wanted: Mask, ranking: Ranking, best: list[Candidate]) -> float:
    rows = np.array([candidate.row for candidate in best])
    if ranking.matches.coverage(rows[:, None]).max() > _ALL_WORDS:
        return _SURE
    if ranking.question.is_date_alone and _is_on_the_day(best[0]):
        return _SURE
    if ranking.likeness and ranking.likeness.known[rows].all():
        return float(np.dot(signs_of(corpus, wanted, ranking.likeness, best), WEIGHTS))
    return FOUND_FROM + _BY_WORDS_ALONE * (max(candidate.covered for candidate in best) - _MOST_WORDS)


def judge(
    corpus: Corpus, wanted: Mask, ranking: Ranking, chosen: list[Candidate], reading: float | None
) -> Judgement:
    """`reading` is the cross-encoder's best logit, in a deep search."""
    covered = max((candidate.covered for candidate in chosen[:_JUDGED]), default=0)
    if not (best := [candidate for candidate in chosen if not candidate.is_noise][:_JUDGED]):
        return Judgement("weak" if covered else "none", False)
    odds = _odds(corpus, wanted, ranking, best)
    if odds + (0 if reading is None else READING * (reading - READING_FROM)) >= FOUND_FROM:
        return Judgement("found", True)
    is_near = odds >= NONE_BELOW or covered >= _SOME_WORDS
    return Judgement("weak" if is_near else "none", odds >= MAY_HELP_FROM)
