"""The best passages of a ranking: each note once, and the current version before the old."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from jizhu.search.corpus import Corpus, Mask, Rows, Scores
from jizhu.search.passage import Passage
from jizhu.search.ranking import Ranking, Scored
from jizhu.search.segment import Column
from jizhu.search.superseded import ending_of
from jizhu.search.traits import is_noise
from jizhu.search.visibility import Standing

JUST_ABOVE = 0.001
_SHORTLIST = 160
_MOST_LOOKED_AT = 3000
_REPEAT = 2.5


class Candidate(NamedTuple):
    row: int
    passage: Passage
    score: float
    parts: dict[str, float]
    covered: float

    @property
    def is_noise(self) -> bool:
        return is_noise(self.passage)

    def moved(self, by: float, why: str) -> "Candidate":
        return self._replace(score=self.score + by, parts=self.parts | {why: self.parts.get(why, 0) + by})


def best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _shortlists(scores: Scores, among: Mask, size: int) -> Iterator[Rows]:
    """The best rows, then the next best: copies of one line may fill a whole list."""
    rows = np.flatnonzero(among)
    while len(rows):
        order = np.argpartition(-scores[rows], min(size, len(rows) - 1))
        yield np.sort(rows[order[:size]])
        rows, size = rows[order[size:]], 4 * size


def _first_hand(corpus: Corpus, standing: Standing, row: int) -> int:
    """The live note, where this row is its echo in a backup, the journal or a ledger."""
    if not corpus.second_hand[row]:
        return row
    echo = corpus.passage(row)
    twins = corpus.rows_with_id(echo.id)
    live = twins[standing.wanted[twins] & ~corpus.second_hand[twins]]
    return int(live[0]) if len(live) and corpus.passage(int(live[0])).words == echo.words else row


def _marks(passage: Passage, standing: Standing) -> set[tuple[str, str]]:
    # Ids in JSON are their author's own, and two files may use the same.
    own = (passage.id, passage.path if passage.kind in ("knowledge", "snippet") else "")
    if ending_of(passage, standing.versions):  # it must not stand for the same words said anew
        own = (passage.id, "ended")
    return {own} if passage.form == "entry" else {own, (passage.path, str(passage.start))}


def _in_order(standing: Standing, ranking: Ranking, count: int) -> Iterator[tuple[int, Scored, int]]:
    for rows in _shortlists(ranking.rough, ranking.matched & standing.wanted, max(_SHORTLIST, 2 * count)):
        scored = ranking.score(rows)
        for index in np.argsort(-scored.total, kind="stable").tolist():
            yield rows.item(index), scored, index


def candidates(corpus: Corpus, standing: Standing, ranking: Ranking, count: int) -> list[Candidate]:
    """Lines that differ only in their numbers give way to others, unless the question names a date."""
    chosen: list[Candidate] = []
    seen: set[tuple[str, str]] = set()
    series, taken, varied = corpus[Column.SERIES], Counter[int](), 0
    for found, scored, index in islice(_in_order(standing, ranking, count), max(_MOST_LOOKED_AT, 2 * count)):
        repeats = 0 if ranking.question.periods else taken[series.item(found)]
        if repeats >= count:
            continue
        row = _first_hand(corpus, standing, found)
        passage = corpus.passage(row)
        if seen.isdisjoint(marks := _marks(passage, standing)) and standing.is_shown(passage):
            seen |= marks
            taken[series.item(found)] += 1
            parts = {name: part.item(index) for name, part in scored.parts.items()}
            candidate = Candidate(row, passage, scored.total.item(index), parts, scored.covered.item(index))
            chosen.append(candidate.moved(-_REPEAT * (repeats - 1), "repeat") if repeats > 1 else candidate)
            if (varied := varied + (repeats <= 1)) == count:
                break
    return best_first(chosen)


def with_successors(corpus: Corpus, standing: Standing, chosen: list[Candidate]) -> list[Candidate]:
    """A note that was replaced brings in what replaced it, just above itself."""
    for old in [candidate for candidate in chosen if ending_of(candidate.passage, standing.versions)]:
        current = standing.versions.current_of(old.passage.id)
        rows = (
            [row for row in corpus.rows_with_id(current).tolist() if standing.wanted[row]]
            if current and current != old.passage.id
            else []
        )
        if rows and not any(c.passage.id == current and c.score > old.score for c in chosen):
            row = min(rows, key=lambda row: corpus.second_hand[row])
            successor = old._replace(row=row, passage=corpus.passage(row)).moved(JUST_ABOVE, "newer")
            chosen = [*(c for c in chosen if c.passage.id != current), successor]
    return best_first(chosen)
