"""Whether the best hits answer the question, are only near it, or have nothing to do with it."""

from typing import NamedTuple

import numpy as np

from jizhu.search.baseline import Likeness
from jizhu.search.candidates import Candidate
from jizhu.search.corpus import Corpus, Mask
from jizhu.search.ranking import WEEK_AFTER, Ranking
from jizhu.search.results import Verdict
from jizhu.search.segment import Column


class Signs(NamedTuple):
    """That the notes are on the subject."""

    closeness: float
    """Of the best hits, above what an unrelated message would reach."""
    on_topic: float
    covered: float
    on_the_day: float
    low_bar: float
    """Among few notes, to be the nearest by far is reason to give one, but not to be sure of it."""
    constant: float = 1


class AnswerSigns(NamedTuple):
    """That the answer is there too.

    A question with no answer names a subject that the notes know. So what naming it would explain by itself
    counts against the hits: shared words, a speaker's name, and standing out from notes on other subjects.
    """

    similarity: float
    lead: float
    """How far the best hit is ahead of the tenth. With no answer, many notes are about as near."""
    on_the_day: float
    prominence: float
    shared_words: float
    named: float
    missing: float
    """Whether the question has a word that no note holds. That is often the very thing asked for."""
    constant: float = 1


# Rounded from logistic fits of questions against unrelated messages. Above 0 is yes.
MAY_HELP = Signs(14.5, 14, 5, 4.5, 0, -4.7)
ON_THE_SUBJECT = Signs(14.5, 14, 2, 4.5, -14.5, -5.1)
# And of questions with an answer against those without. The constant lets four in five casual ones pass.
ANSWERS = AnswerSigns(6.7, 0.35, 0.5, -0.9, -2.9, -0.65, -1.05, 1.4)
NONE_BELOW = -2.2
USUAL_BAR = 0.25
JOURNAL_MARGIN = 0.15
"""A request is often much like an earlier one, which answers nothing."""
READING, READING_FROM = 0.7, -1
"""The weight of the cross-encoder's logit in a deep search, and the logit that says nothing either way."""

_JUDGED = 3
_CROWD = 10
_SUBJECT_DOUBT = 1.25
"""How much doubt about the subject signs of an answer may outweigh. Among few notes a lead comes cheap."""
_SURE = 10
_SURE_UNREAD = 2
"""In a deep search the signs tell the subject, and the cross-encoder whether the answer is there."""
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


def _answer_signs(
    corpus: Corpus, ranking: Ranking, likeness: Likeness, best: list[Candidate], crowd: float
) -> AnswerSigns:
    rows = np.array([candidate.row for candidate in best])
    return AnswerSigns(
        similarity=float(likeness.similarity(rows).max()),
        lead=best[0].score - crowd,
        on_the_day=any(map(_is_on_the_day, best)),
        prominence=float(likeness.scores[rows].max()),
        shared_words=ranking.matches.coverage(rows[None]).item(),
        named=not set(corpus[Column.LABEL][rows].tolist()).isdisjoint(ranking.question.names),
        missing=bool(ranking.matches.missing),
    )


def _odds(
    corpus: Corpus, wanted: Mask, ranking: Ranking, best: list[Candidate], crowd: float
) -> tuple[float, float, float]:
    """The log-odds that the hits may help, that they are on the subject, and that they hold the answer."""
    rows = np.array([candidate.row for candidate in best])
    has_all_words = ranking.matches.coverage(rows[:, None]).max() > _ALL_WORDS
    if has_all_words or (ranking.question.is_date_alone and _is_on_the_day(best[0])):
        return _SURE, _SURE, _SURE
    if ranking.likeness and ranking.likeness.known[rows].all():
        signs = signs_of(corpus, wanted, ranking.likeness, best)
        helps, subject = float(np.dot(signs, MAY_HELP)), float(np.dot(signs, ON_THE_SUBJECT))
        answers = float(np.dot(_answer_signs(corpus, ranking, ranking.likeness, best, crowd), ANSWERS))
        doubt = max(_SUBJECT_DOUBT + ON_THE_SUBJECT.low_bar * signs.low_bar, 0)
        return helps, subject, min(helps, subject + doubt, answers)
    covered = max(candidate.covered for candidate in best)
    return covered - _ENOUGH_WORDS, covered - _MOST_WORDS, covered - _MOST_WORDS


def judge(
    corpus: Corpus, wanted: Mask, ranking: Ranking, chosen: list[Candidate], reading: float | None
) -> Judgement:
    """`reading` is the cross-encoder's best logit, in a deep search."""
    covered = max((candidate.covered for candidate in chosen[:_JUDGED]), default=0)
    if not (best := [candidate for candidate in chosen if not candidate.is_noise][:_JUDGED]):
        return Judgement("weak" if covered else "none", False)
    crowd = chosen[_CROWD - 1].score if len(chosen) >= _CROWD else 0
    helps, subject, answers = _odds(corpus, wanted, ranking, best, crowd)
    if reading is not None:
        answers = min(subject, _SURE_UNREAD) + READING * (reading - READING_FROM)
    if answers >= 0:
        return Judgement("found", True)
    return Judgement("weak" if helps >= NONE_BELOW or covered >= _SOME_WORDS else "none", helps >= 0)
