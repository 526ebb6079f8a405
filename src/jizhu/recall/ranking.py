"""One score for each passage, from its words, its meaning, its surroundings and its date."""

from typing import NamedTuple

import numpy as np

from jizhu.recall.corpus import Corpus, Mask, Scores
from jizhu.recall.keywords import Matches
from jizhu.recall.meaning import Likeness
from jizhu.recall.segment import Column
from jizhu.workspace.layout import Period

KEYWORDS = 8.0
CENTRED = 0.6
NEIGHBOUR = 0.3
FILE = 0.25
ON_THE_DAY = 3.0
WEEK_AFTER = 1.0
NOISE = 0.4
SECOND_HAND = 0.85


class Ranking(NamedTuple):
    total: Scores
    parts: dict[str, Scores]
    matched: Mask


def _standardised(cosines: Scores, among: Mask, unrelated: Scores) -> Scores:
    sample = np.concatenate([cosines[among], unrelated])
    scores: Scores = (cosines - sample.mean()) / max(sample.std(), 1e-6)
    return scores


def _meaning(likeness: Likeness, visible: Mask) -> Scores:
    among = visible & likeness.known
    plain = _standardised(likeness.plain, among, likeness.unrelated[0])
    centred = _standardised(likeness.centred, among, likeness.unrelated[1])
    return np.where(among, (1 - CENTRED) * plain + CENTRED * centred, 0)


def _surroundings(corpus: Corpus, own: Scores) -> Scores:
    own = np.maximum(own, 0)
    together = corpus.section[1:] == corpus.section[:-1]
    neighbour = np.zeros_like(own)
    neighbour[1:] = own[:-1] * together
    neighbour[:-1] = np.maximum(neighbour[:-1], own[1:] * together)
    scores: Scores = NEIGHBOUR * neighbour + FILE * np.maximum.reduceat(own, corpus.file_starts)[corpus.file]
    return scores


def _on_dates(corpus: Corpus, periods: list[Period]) -> Scores:
    first, last = corpus[Column.FIRST_DAY], corpus[Column.LAST_DAY]
    scores = np.zeros(corpus.size, np.float32)
    for period in periods:
        start, end = period.first.toordinal(), period.last.toordinal()
        boost = np.where(first <= end, ON_THE_DAY, WEEK_AFTER) * ((last >= start) & (first <= end + 7))
        scores = np.maximum(scores, boost.astype(np.float32))
    return scores


def rank(
    corpus: Corpus, visible: Mask, matches: Matches, likeness: Likeness | None, periods: list[Period]
) -> Ranking:
    parts = {"keywords": KEYWORDS * matches.scores}
    if likeness:
        parts["meaning"] = _meaning(likeness, visible)
    worth = np.where(corpus[Column.NOISE], NOISE, np.where(corpus.second_hand, SECOND_HAND, 1)).astype(
        np.float32
    )
    own = np.sum(list(parts.values()), axis=0)
    parts["context"] = _surroundings(corpus, own * worth)
    matched = (matches.scores > 0) | (own > 0)
    if periods:
        parts["date"] = _on_dates(corpus, periods)
        matched |= parts["date"] >= ON_THE_DAY
    total = np.sum(list(parts.values()), axis=0)
    parts["source"] = np.maximum(total, 0) * (worth - 1)
    return Ranking(total + parts["source"], parts, matched | (parts["context"] > 0) if likeness else matched)
