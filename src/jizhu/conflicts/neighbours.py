"""Each vector's nearest others, without comparing all with all."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Indexes = NDArray[np.intp]

_EXACT_PRODUCTS = 4_000_000
_CELLS_EACH = 2
_BLOCK = 1024


def _cells(queries: Matrix, pool: Matrix) -> Iterator[tuple[Indexes, Indexes]]:
    """Which queries meet which of the pool. Many are split around pivots: about n√n comparisons in all."""
    if len(queries) * len(pool) <= _EXACT_PRODUCTS or len(queries) <= 256:
        yield np.arange(len(queries)), np.arange(len(pool))
        return
    count = math.isqrt(len(pool)) + _CELLS_EACH
    pivots = pool[np.random.default_rng(0).choice(len(pool), min(count, len(pool)), replace=False)]
    asked, held = (
        np.concatenate(
            [_best(m[at : at + _BLOCK] @ pivots.T, _CELLS_EACH) for at in range(0, len(m), _BLOCK)]
        )
        for m in (queries, pool)
    )
    for cell in range(len(pivots)):
        ours, theirs = np.flatnonzero((asked == cell).any(1)), np.flatnonzero((held == cell).any(1))
        # Near-copies all fall in one cell. Cut it up, pairing parts that lie at the same place in the files.
        parts = math.ceil(len(theirs) / (16 * count))
        if len(ours) and parts:
            yield from zip(np.array_split(ours, parts), np.array_split(theirs, parts), strict=True)


def _best(scores: Matrix, count: int) -> Indexes:
    count = min(count, scores.shape[1])
    return np.argpartition(scores, -count, axis=1)[:, -count:]


def nearest(queries: Matrix, pool: Matrix, count: int) -> Indexes:
    """Rows of (query, member of the pool): about `count` for each query."""
    found = [np.empty((0, 2), np.intp)]
    for ours, theirs in _cells(queries, pool) if len(pool) else ():
        members = pool if len(theirs) == len(pool) else pool[theirs]
        for at in range(0, len(ours), _BLOCK // 8):
            block = ours[at : at + _BLOCK // 8]
            best = theirs[_best(queries[block] @ members.T, count)]
            found.append(np.stack([np.repeat(block, best.shape[1]), best.ravel()], axis=1))
    return np.concatenate(found)
