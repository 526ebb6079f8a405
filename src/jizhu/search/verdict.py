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
    low_bar: float
    """Among few notes, to be the nearest by far is reason to give one, but not to be sure of it."""
    constant: float = 1


# Rounded from logistic fits of questions against unrelated messages. Above 0 is yes.
MAY_HELP = Signs(14.5, 14, 5, 4.5, 0, -4.7)
FOUND = Signs(14.5, 14, 2, 4.5, -14.5, -5.1)
NONE_BELOW = -2.2
USUAL_BAR = 0.25
JOURNAL_MARGIN = 0.15
"""A request is often much like an earlier one, which answers nothing."""
READING, READING_FROM = 0.7, -1
"""The weight of the cross-encoder's logit in a deep search, and the logit that says nothing either way."""

_JUDGED = 3
_SURE = 10
_SURE_UNREAD = 2
"""The other signs tell the subject. Only the cross-encoder can tell whether the answer is there."""
_ALL_WORDS, _MOST_WORDS, _ENOUGH_WORDS, _SOME_WORDS = 0.99, 0.5, 0.4, 0.25


class Judgement(NamedTuple):
    verdict: Verdict
    may_help: bool
    """Whether the hits are worth giving unasked. A missed note costs more than a spare one."""


def _is_on_the_day(candidate: Candidate) -> bool:
    return candidate.parts["date"] > WEEK_AFTER + 0.1


def signs_of(corpus: Corpus, wanted: Mask, likeness: Likeness, best: list[Candidate]) -> Signs:
    def bar(is_echo: bool) -> float:
        """The journal holds talk on any subject. That raises the bar for its own lines, not for the notes."""
        if is_echo:
            return likeness.bar(wanted & corpus.real) + JOURNAL_MARGIN
        return likeness.bar(wanted & corpus.real & ~corpus.second_hand)

    rows = [candidate.row for candidate in best]
    echoes = corpus.second_hand[rows].tolist()
    bars = {is_echo: bar(is_echo) for is_echo in set(echoes)}
    above = likeness.closeness(rows) - [bars[is_echo] for is_echo in echoes]
    return Signs(
        closeness=float(above.max()),
        on_topic=likeness.on_topic,
        covered=max(candidate.covered for candidate in best),
        on_the_day=any(map(_is_on_the_day, best)),
        low_bar=max(USUAL_BAR - bars[echoes[above.argmax()]], 0),
    )


def _odds(corpus: Corpus, wanted: Mask, ranking: Ranking, best: list[Candidate]) -> tuple[float, float]:
    """The log-odds that the hits may help, and that they are what was asked for."""
    rows = np.array([candidate.row for candidate in best])
    has_all_words = ranking.matches.coverage(rows[:, None]).max() > _ALL_WORDS
    if has_all_words or (ranking.question.is_date_alone and _is_on_the_day(best[0])):
        return _SURE, _SURE
    if ranking.likeness and ranking.likeness.known[rows].all():
        signs = signs_of(corpus, wanted, ranking.likeness, best)
        return float(np.dot(signs, MAY_HELP)), float(np.dot(signs, FOUND))
    covered = max(candidate.covered for candidate in best)
    return covered - _ENOUGH_WORDS, covered - _MOST_WORDS


def judge(
    corpus: Corpus, wanted: Mask, ranking: Ranking, chosen: list[Candidate], reading: float | None
) -> Judgement:
    """`reading` is the cross-encoder's best logit, in a deep search."""
    covered = max((candidate.covered for candidate in chosen[:_JUDGED]), default=0)
    if not (best := [candidate for candidate in chosen if not candidate.is_noise][:_JUDGED]):
        return Judgement("weak" if covered else "none", False)
    helps, answers = _odds(corpus, wanted, ranking, best)
    if reading is not None:
        answers = min(answers, _SURE_UNREAD) + READING * (reading - READING_FROM)
    if answers >= 0:
        return Judgement("found", True)
    return Judgement("weak" if helps >= NONE_BELOW or covered >= _SOME_WORDS else "none", helps >= 0)
