"""One model's vectors, by the hash of the text that they stand for."""

import sqlite3
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import simsimd
from numpy.typing import NDArray

from jizhu.search.corpus import Corpus, Rows
from jizhu.search.database import Cache
from jizhu.search.segment import Column

if TYPE_CHECKING:
    from jizhu.search.baseline import Baseline

_LOAD_ROWS = 4096
_SAMPLE = 4096


def _quantise(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    peak = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    quantised: NDArray[np.int8] = np.rint(vectors * (127 / peak)).astype(np.int8)
    return quantised


def stored_models(cache: Cache) -> dict[str, int]:
    """How many vectors each model has in the index."""
    return cache.use(lambda db: dict(db.execute("SELECT model, count(*) FROM vectors GROUP BY model"))) or {}


class Vectors:
    """Held as int8 in one flat array, which only grows: a moved or repeated text is never embedded again."""

    def __init__(self, cache: Cache, model: str) -> None:
        self._cache, self.model = cache, model
        self._clear()

    def _clear(self, width: int = 0) -> None:
        self.width, self._count, self._loaded_to = width, 0, 0
        self._slot: dict[int, int] = {}
        self._matrix = np.empty((0, width), np.int8)
        self._scale = np.empty(0, np.float32)
        self.baseline: Baseline | None = None
        self._file_slots: dict[str, tuple[bytes, Rows, bool]] = {}
        """For each file its columns, its slots, and whether those are complete."""
        self._corpus_slots: tuple[Corpus, Rows] | None = None

    def __contains__(self, key: int) -> bool:
        return key in self._slot

    def __len__(self) -> int:
        return self._count

    def load(self) -> None:
        """Take in what is stored, other processes' work included."""

        def read(db: sqlite3.Connection) -> None:
            query = "SELECT row, key, vector FROM vectors WHERE row > ? AND +model = ? ORDER BY row"
            cursor = db.execute(query, (self._loaded_to, self.model))
            while batch := cursor.fetchmany(_LOAD_ROWS):
                width = self.width or len(batch[0][2])
                fitting = [(key, vector) for _, key, vector in batch if len(vector) == width]
                matrix = np.frombuffer(b"".join(vector for _, vector in fitting), np.int8).reshape(-1, width)
                self._take([key for key, _ in fitting], matrix)
                self._loaded_to = batch[-1][0]

        self._cache.use(read)

    def expect_width(self, width: int) -> None:
        """An endpoint may put another model behind the same name; its old vectors then mean nothing."""
        if self.width and width != self.width:
            self._cache.use(lambda db: db.execute("DELETE FROM vectors WHERE model = ?", (self.model,)))
            self._clear()

    def add(self, keys: Sequence[int], vectors: NDArray[np.float32]) -> None:
        self.expect_width(vectors.shape[1])
        matrix = _quantise(vectors)
        self._take(keys, matrix)
        rows = [(self.model, key, vector.tobytes()) for key, vector in zip(keys, matrix, strict=True)]
        insert = "INSERT OR IGNORE INTO vectors (model, key, vector) VALUES (?, ?, ?)"
        self._cache.use(lambda db: db.executemany(insert, rows))

    def _take(self, keys: Sequence[int], matrix: NDArray[np.int8]) -> None:
        new = [index for index, key in enumerate(keys) if key not in self._slot]
        if not new:
            return
        if not self.width:
            self._clear(matrix.shape[1])
        start, end = self._count, self._count + len(new)
        if end > len(self._matrix):
            self._grow(2 * end)
        floats = matrix[new].astype(np.float32)
        self._matrix[start:end] = matrix[new]
        self._scale[start:end] = 1 / np.maximum(np.sqrt(np.einsum("ij,ij->i", floats, floats)), 1)
        self._slot.update(zip((keys[index] for index in new), range(start, end), strict=True))
        self._count, self._corpus_slots = end, None

    def _grow(self, capacity: int) -> None:
        matrix, scale = np.empty((capacity, self.width), np.int8), np.empty(capacity, np.float32)
        matrix[: self._count], scale[: self._count] = self._matrix[: self._count], self._scale[: self._count]
        self._matrix, self._scale = matrix, scale

    def slots_of(self, keys: Sequence[int]) -> Rows:
        return np.array([self._slot.get(key, -1) for key in keys], np.intp)

    def slots(self, corpus: Corpus) -> Rows:
        """For each passage, where its vector is, or -1."""
        if self._corpus_slots is None or self._corpus_slots[0] is not corpus:
            parts = [np.empty(0, np.intp)]
            for path in corpus.paths:
                segment, known = corpus.segments[path], self._file_slots.get(path)
                if known is None or known[0] is not segment.columns or not known[2]:
                    slots = np.full(segment.count, -1, np.intp)
                    if known and segment.columns.startswith(known[0]):
                        slots[: len(known[1])] = known[1]
                    keys, lacking = np.asarray(segment.column(Column.VECTOR_KEY)), slots < 0
                    slots[lacking] = self.slots_of(keys[lacking].tolist())
                    known = self._file_slots[path] = (segment.columns, slots, bool(slots.min() >= 0))
                parts.append(known[1])
            self._corpus_slots = (corpus, np.concatenate(parts))
        return self._corpus_slots[1]

    def unit_vectors(self, slots: Rows) -> NDArray[np.float32]:
        return self._matrix[slots].astype(np.float32) * self._scale[slots, None]

    def mean(self, slots: Rows) -> NDArray[np.float32]:
        """Of an even sample, if they are many."""
        mean: NDArray[np.float32] = self.unit_vectors(slots[:: len(slots) // _SAMPLE + 1]).mean(axis=0)
        return mean

    def dots(self, vectors: NDArray[np.float32], first_slot: int = 0) -> NDArray[np.float32]:
        """A row for each of `vectors`, with its product with each stored one."""
        # Never with `out=`: simsimd then returns None without a reference, and Python 3.11 aborts in time.
        held = slice(first_slot, self._count)
        dots = np.asarray(simsimd.cdist(_quantise(vectors), self._matrix[held], "dot", out_dtype="float32"))
        scaled: NDArray[np.float32] = dots * self._scale[held] * (np.abs(vectors).max(axis=1)[:, None] / 127)
        return scaled

    def keep_only(self, keys: set[int]) -> None:
        """Drop the vectors of texts that no file holds any more, under every model."""

        def prune(db: sqlite3.Connection) -> int:
            stale = [(row,) for row, key in db.execute("SELECT row, key FROM vectors") if key not in keys]
            db.executemany("DELETE FROM vectors WHERE row = ?", stale)
            return len(stale)

        if self._cache.use(prune):
            self._clear()
