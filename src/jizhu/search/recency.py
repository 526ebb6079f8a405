"""Of several notes on one thing, the latest comes first, though nobody said that it replaced the others."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from jizhu.search.candidates import JUST_ABOVE, Candidate, best_first
from jizhu.search.corpus import Corpus
from jizhu.search.keywords import content_words
from jizhu.search.question import Question
from jizhu.search.segment import Column
from jizhu.search.traits import Trait
from jizhu.search.visibility import Standing

RIVALS = 12
AS_APT = 0.55
"""How well an update must match the question, as a share of the note that it overtakes."""
SAME_SUBJECT = 0.3
"""The centred cosine from which two notes are taken to be about one thing."""
_SAME_WORDS = 0.3
_LEADERS = 3

Directions = Callable[[Sequence[int]], NDArray[np.float32]]


def _latest_of_series(corpus: Corpus, standing: Standing, chosen: list[Candidate]) -> list[Candidate]:
    """Lines that differ only in their numbers, such as a daily reading, are led by the last one."""
    series, days = corpus[Column.SERIES], corpus[Column.LAST_DAY]
    for leader in chosen[:_LEADERS]:
        rows = np.flatnonzero(series == series[leader.row])
        rows = rows[standing.wanted[rows] & (days[rows] > days[leader.row])] if days[leader.row] else rows[:0]
        if len(rows):
            row = int(rows[::-1][days[rows][::-1].argmax()])
            passage = corpus.passage(row)
            ahead = any(c.passage.id == passage.id and c.score >= leader.score for c in chosen)
            if not ahead and standing.is_shown(passage):
                latest = leader._replace(row=row, passage=passage).moved(JUST_ABOVE, "newer")
                chosen = [*(c for c in chosen if c.passage.id != passage.id), latest]
    return best_first(chosen)


def _same_subject(rivals: list[Candidate], directions: Directions | None) -> NDArray[np.bool_]:
    """For each pair: by meaning, or with no model by the words that they share."""
    if directions:
        vectors = directions([candidate.row for candidate in rivals])
        same: NDArray[np.bool_] = vectors @ vectors.T >= SAME_SUBJECT
        return same
    terms = [{word.term for word in content_words(candidate.passage.words)} for candidate in rivals]
    return np.array([[len(a & b) >= _SAME_WORDS * len(a | b) for a in terms] for b in terms])


def _updates_first(
    corpus: Corpus, question: Question, chosen: list[Candidate], directions: Directions | None
) -> list[Candidate]:
    rivals = chosen[:RIVALS]
    rows = [candidate.row for candidate in rivals]
    days, traits = corpus[Column.LAST_DAY][rows], corpus[Column.TRAITS][rows]
    tells_change = traits & Trait.CHANGE.value > 0
    is_update = (tells_change | (question.tense == "now")) & corpus.real[rows]
    if question.wants:
        is_update &= traits & question.wants.value > 0
    scores = np.array([candidate.score for candidate in rivals])
    aptness = np.array([candidate.parts["keywords"] + candidate.parts["meaning"] for candidate in rivals])
    # In these tables a row is the update and a column the note that it may overtake.
    gap = scores - scores[:, None]
    # An undated note may well be the newer one, so only a note that tells of a change overtakes it.
    later = (days[:, None] > days) & ((days > 0) | tells_change[:, None])
    overtakes = is_update[:, None] & later & (gap >= 0) & (aptness[:, None] >= AS_APT * aptness)
    if overtakes.any():
        overtakes &= _same_subject(rivals, directions)
    lifts = np.where(overtakes, gap + JUST_ABOVE * (1 + later.sum(axis=1))[:, None], 0).max(axis=1)
    lifted = [c.moved(lift, "newer") if lift else c for c, lift in zip(rivals, lifts.tolist(), strict=True)]
    return best_first(lifted + chosen[RIVALS:])


def newest_first(
    corpus: Corpus,
    standing: Standing,
    question: Question,
    chosen: list[Candidate],
    directions: Directions | None,
) -> list[Candidate]:
    if question.tense != "past" and chosen:
        if not any(map(str.isdigit, question.topic)):
            chosen = _latest_of_series(corpus, standing, chosen)
        chosen = _updates_first(corpus, question, chosen, directions)
    return chosen
