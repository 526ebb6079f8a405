"""The pairs worth judging: each rule with its nearest neighbours, by words and by meaning."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jizhu.conflicts.candidates import Candidates
from jizhu.conflicts.judge import Nearness
from jizhu.conflicts.neighbours import Indexes, Matrix, nearest
from jizhu.search.corpus import Corpus
from jizhu.search.segment import Column

_NEIGHBOURS = 5
_WORD_WIDTH = 256
_BLOCK = 8192
_USUAL_COSINE = 0.75
"""Between unrelated notes under the default model. It stands in where there are too few notes to tell."""


class Nominee(NamedTuple):
    first: int
    second: int
    near: Nearness


def _unit(matrix: Matrix) -> Matrix:
    matrix /= np.maximum(np.sqrt(np.einsum("ij,ij->i", matrix, matrix)), 1e-6)[:, None]
    return matrix


class Words:
    """The indexed words of some passages, weighted by rarity."""

    def __init__(self, corpus: Corpus, rows: list[int]) -> None:
        terms = np.frombuffer(b"".join(corpus.segments[path].terms for path in corpus.paths), np.uint32)
        sizes = corpus[Column.BODY_TERMS] + corpus[Column.CONTEXT_TERMS] + corpus[Column.FACETS]
        starts, self._counts = (np.cumsum(sizes) - sizes)[rows], corpus[Column.BODY_TERMS][rows]
        self._starts = np.cumsum(self._counts) - self._counts
        self._hashes = terms[np.arange(self._counts.sum()) + np.repeat(starts - self._starts, self._counts)]
        _, which, uses = np.unique(self._hashes, return_inverse=True, return_counts=True)
        self._weights = np.log((len(rows) + 50) / uses[which]).clip(0.1).astype(np.float32)

    def vectors(self) -> Matrix:
        """Hashed into few dimensions: good enough to find neighbours."""
        matrix = np.zeros((len(self._counts), _WORD_WIDTH), np.float32)
        owners = np.repeat(np.arange(len(matrix)), self._counts)
        np.add.at(
            matrix,
            (owners, self._hashes % _WORD_WIDTH),
            np.where(self._hashes >> 31, -self._weights, self._weights),
        )
        return _unit(matrix)

    def _of(self, index: int) -> dict[int, float]:
        own = slice(self._starts[index], self._starts[index] + self._counts[index])
        return dict(zip(self._hashes[own].tolist(), self._weights[own].tolist(), strict=True))

    def cosine(self, first: int, second: int) -> float:
        a, b = self._of(first), self._of(second)
        lengths = math.hypot(*a.values()) * math.hypot(*b.values())
        return sum(weight * b.get(word, 0) for word, weight in a.items()) / (lengths or 1)


def centred(vectors: Matrix, chinese: NDArray[np.bool_]) -> Matrix:
    """Without what all notes of a language share, a translation is as near as a paraphrase."""
    vectors = vectors.copy()
    overall = vectors.mean(axis=0)
    for language in (chinese, ~chinese):
        count = int(language.sum())
        vectors[language] -= (vectors[language].sum(axis=0) + 5 * overall) / (count + 5.5)
    return _unit(vectors)


def _cosines(matrix: Matrix, pairs: Indexes) -> NDArray[np.float32]:
    blocks = (pairs[at : at + _BLOCK] for at in range(0, len(pairs), _BLOCK))
    return np.concatenate([np.einsum("ij,ij->i", matrix[b[:, 0]], matrix[b[:, 1]]) for b in blocks])


def _meaning(vectors: Matrix, pairs: Indexes) -> NDArray[np.float32]:
    """Cosines on a scale that does not depend on the model or on how narrow the workspace's topic is."""
    count, mean = len(vectors), vectors.mean(axis=0)
    measured = (count * float(mean @ mean) - 1) / (count - 1)
    usual = min((measured * count**2 + _USUAL_COSINE * 200) / (count**2 + 200), 0.95)
    return (_cosines(vectors, pairs) - usual) / (1 - usual)


def _lead(pairs: Indexes, scores: NDArray[np.float32], count: int, floor: float) -> NDArray[np.float32]:
    """Each pair's score, less what its notes reach with their fourth-nearest.

    Not their second-nearest, which may be a copy of the other rule. Among few notes, `floor` stands in.
    """
    notes, both = pairs.T.ravel(), np.tile(scores, 2)
    order = np.lexsort((-both, notes))
    sizes = np.bincount(notes, minlength=count)
    places = np.cumsum(sizes) - sizes + np.minimum(sizes - 1, 3)
    crowding = np.where(sizes > 2, both[order[places.clip(0)]], 0)
    lead: NDArray[np.float32] = scores - crowding.clip(floor)[pairs].mean(axis=1)
    return lead


def nominate(corpus: Corpus, chosen: Candidates, vectors: Matrix | None, facts: int = 1) -> Iterator[Nominee]:
    """Nearest first, with so many facts for each rule. Of a rule and a fact, the rule is `first`."""
    if not chosen.rules or len(chosen.rows) < 2:
        return
    terms = Words(corpus, chosen.rows)
    words, rules = terms.vectors(), chosen.rules
    spaces = [words]
    if vectors is not None:
        spaces.append(centred(vectors, corpus[Column.CHINESE][chosen.rows] > 0))
    found = []
    for space in spaces:
        found.append(nearest(space[:rules], space[:rules], _NEIGHBOURS + 1))
        found.append(nearest(space[:rules], space[rules:], facts) + np.array([0, rules]))
    ordered = np.sort(np.concatenate(found), axis=1)
    keys = np.unique((ordered @ np.array([len(words), 1]))[ordered[:, 0] != ordered[:, 1]])
    pairs = np.stack(np.divmod(keys, len(words)), axis=1)
    if not len(pairs):
        return
    by_words = _cosines(words, pairs)
    by_meaning = None
    if vectors is not None:
        # Centring needs many notes: of two, it makes opposites.
        trust = len(words) / (len(words) + 20)
        by_meaning = trust * _cosines(spaces[1], pairs) + (1 - trust) * _meaning(vectors, pairs)
    scores = by_words if by_meaning is None else by_meaning
    lead = _lead(pairs, scores, len(words), 0.1 if by_meaning is None else 0.2)
    for at in np.argsort(-(scores + lead + by_words), kind="stable")[: 4 * rules].tolist():
        first, second = pairs[at].tolist()
        meaning = None if by_meaning is None else float(by_meaning[at])
        yield Nominee(first, second, Nearness(terms.cosine(first, second), meaning, float(lead[at])))
