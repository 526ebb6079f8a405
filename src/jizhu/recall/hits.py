"""From scores to the hits that a reader gets: each note once, current before old, within the budget."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from jizhu.recall.corpus import Corpus, Mask, Scores
from jizhu.recall.passage import Passage
from jizhu.recall.results import Hit
from jizhu.recall.standing import Standing, ending_of
from jizhu.text.tokens import clip, count_tokens
from jizhu.workspace import layout

_JUST_ABOVE = 0.001


class Candidate(NamedTuple):
    row: int
    score: float
    passage: Passage


def _best_first(scores: Scores, among: Mask, expected: int) -> Iterator[int]:
    """Sorts only as many rows as are asked for."""
    rows = np.flatnonzero(among)
    while len(rows):
        order = np.argpartition(-scores[rows], min(expected, len(rows) - 1))
        best, rows = np.sort(rows[order[:expected]]), rows[order[expected:]]
        yield from best[np.argsort(-scores[best], kind="stable")].tolist()
        expected *= 4


def _first_hand(corpus: Corpus, standing: Standing, row: int) -> int:
    """The live note, where this row is its echo in a backup, the journal or a ledger."""
    if not corpus.second_hand[row]:
        return row
    twins = corpus.rows_with_id(corpus.passage(row).id)
    live = twins[standing.wanted[twins] & ~corpus.second_hand[twins]]
    return (
        int(live[0]) if len(live) and corpus.passage(int(live[0])).words == corpus.passage(row).words else row
    )


def _successor(corpus: Corpus, standing: Standing, passage: Passage) -> int | None:
    current = ending_of(passage, standing.versions) and standing.versions.current_of(passage.id)
    rows = [row for row in corpus.rows_with_id(current).tolist() if standing.wanted[row]] if current else []
    return min(rows, key=lambda row: corpus.second_hand[row], default=None)


def candidates(
    corpus: Corpus, standing: Standing, scores: Scores, among: Mask, count: int
) -> list[Candidate]:
    chosen: list[Candidate] = []
    seen: set[object] = set()

    def take(row: int, score: float) -> None:
        passage = corpus.passage(row)
        # Ids in JSON are their author's own, and two files may use the same.
        marks = {(passage.id, passage.path if passage.kind in ("knowledge", "snippet") else "")}
        marks |= set() if passage.form == "entry" else {(passage.path, str(passage.start))}
        if not marks & seen and standing.is_shown(passage):
            seen.update(marks)
            chosen.append(Candidate(row, score, passage))

    for row in _best_first(scores, among & standing.wanted, 2 * count):
        score = float(scores[row])
        if (successor := _successor(corpus, standing, corpus.passage(row))) is not None:
            take(successor, score + _JUST_ABOVE)
        take(_first_hand(corpus, standing, row), score)
        if len(chosen) >= count:
            break
    return chosen


def as_hit(
    passage: Passage, standing: Standing, score: float = 0, explain: dict[str, float] | None = None
) -> Hit:
    ending = ending_of(passage, standing.versions)
    trail = (*passage.headings, passage.context) if passage.context else passage.headings
    return Hit(
        id=passage.id,
        path=passage.path,
        start_line=passage.start,
        end_line=passage.end,
        text=passage.text,
        heading=" > ".join(trail),
        date=passage.day,
        status="superseded" if ending else "current",
        until=standing.day(ending) if ending else None,
        kind=passage.kind,
        scope="private" if layout.scope_of(passage.path) == "private" else "shared",
        score=round(score, 3),
        explain=explain,
    )


def within_budget(hits: list[Hit], budget: int) -> list[Hit]:
    """The leading hits whose text fits. The best one is cut rather than dropped."""
    spent = np.cumsum([count_tokens(hit.text) for hit in hits])
    fitting = hits[: int(np.searchsorted(spent, budget, side="right"))]
    return fitting or [replace(hit, text=clip(hit.text, budget)) for hit in hits[:1]]
