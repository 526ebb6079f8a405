"""What unrelated texts look like to the model in use, against these notes.

Cosines mean little alone: they differ by model, and the best of many notes is close to anything. So a fixed
set of messages that need no memory is put through the same search, and a real message must do better.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from jizhu.search.corpus import Corpus, Mask, Rows, Scores
from jizhu.search.segment import Column, key_of
from jizhu.search.vectors import Vectors

_MESSAGES = (
    "hey, how was your weekend?",
    "lol that made my day",
    "Write a short story about a lighthouse keeper.",
    "What causes the tides?",
    "Solve 3x + 7 = 22 and show the steps.",
    "how do I sort a dictionary by value",
    "What is the difference between TCP and UDP?",
    "Fix this: TypeError: undefined is not a function",
    "Make this sentence sound more formal: we can't come.",
    "Who was the first emperor of Rome?",
    "Pretend you are a pirate and greet me.",
    "Explain inflation like I'm five.",
    "list the planets in order",
    "what does ubiquitous mean",
    "Can you suggest a name for a fantasy kingdom?",
    "Write a SQL query that counts rows per group.",
    "周末过得怎么样呀",
    "哈哈，有点意思",
    "写一个关于灯塔的小故事",
    "潮汐是怎么形成的？",
    "解方程 3x+7=22，写出步骤",
    "字典怎么按值排序",
    "TCP和UDP有什么不同",
    "这个报错是什么意思：空指针异常",
    "把这句话改得正式一点：我们来不了",
    "秦始皇是怎么统一六国的",
    "你来扮演一个侠客跟我说话",
    "通俗地讲讲什么是通货膨胀",
    "按顺序列出八大行星",
    "“踌躇”怎么读，什么意思",
    "给小说里的王国起个名字",
    "写一条按组计数的SQL",
)
PROBES = {key_of(text): text for text in _MESSAGES}

_FEW = 500
_DRIFT = 0.03
"""Among more than `_FEW` notes, the statistics are kept until the count has changed by this share."""


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    unit: NDArray[np.float32] = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return unit


class Origin:
    """A point from which cosines are measured, so that what it stands for counts for nothing."""

    def __init__(self, vectors: Vectors, point: NDArray[np.float32]) -> None:
        self._vectors, self.point = vectors, point
        self.dots = self._distances = np.empty(0, np.float32)

    def catch_up(self) -> None:
        if len(self.dots) < len(self._vectors):
            new = self._vectors.dots(self.point[None], len(self.dots))[0]
            distances = np.sqrt(np.maximum(1 - 2 * new + self.point @ self.point, 1e-4))
            self.dots = np.concatenate([self.dots, new])
            self._distances = np.concatenate([self._distances, distances])

    def cosines(self, vector: NDArray[np.float32], plain: Scores, slots: Rows | slice) -> Scores:
        """From the plain cosines of `vector` with the vectors in these slots."""
        own = vector - self.point
        dots = plain - self.dots[slots] - np.float32(own @ self.point)
        cosines: Scores = dots / (self._distances[slots] * np.float32(max(float(np.linalg.norm(own)), 1e-6)))
        return cosines


class Baseline:
    def __init__(self, vectors: Vectors, corpus: Corpus) -> None:
        self._vectors, self._slots = vectors, vectors.slots(corpus)
        probe_slots = vectors.slots_of(list(PROBES))
        self._probes = vectors.unit_vectors(probe_slots)
        self._known = np.count_nonzero(self._slots >= 0)
        # A report that repeats daily counts once, or it would pass for what all notes are about.
        rows = np.flatnonzero(corpus.real & (self._slots >= 0))
        rows = rows[np.unique(corpus[Column.SERIES][rows], return_index=True)[1]]
        self.typical = np.concatenate([self._slots[rows], probe_slots])
        self.centre = Origin(vectors, vectors.mean(self.typical))
        notes = self._slots[rows[~corpus.second_hand[rows]]]
        self.topic = vectors.mean(np.concatenate([notes, probe_slots]))
        """Without the journal, which holds talk on any subject."""
        self.generic = Origin(vectors, self._probes.mean(axis=0))
        self.span = max(1 - float(self.generic.point @ self.generic.point), 0.01)
        """From the usual cosine of two unrelated texts to 1."""
        self._bars: dict[bytes | int, float] = {}

    def holds_for(self, slots: Rows) -> bool:
        if self._known <= _FEW:
            return np.array_equal(slots, self._slots)
        return bool(abs(np.count_nonzero(slots >= 0) - self._known) <= _DRIFT * self._known)

    def plain(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        """Cosines by slot. Only the part that differs from the centre is rounded to int8."""
        self.centre.catch_up()
        self.generic.catch_up()
        return self._vectors.dots(vectors - self.centre.point) + self.centre.dots

    def bar(self, slots: Rows) -> float:
        """How close the best of these vectors comes to a message that has nothing to do with them."""
        key = slots.tobytes() if len(slots) <= _FEW else round(math.log(len(slots)) / _DRIFT)
        if key not in self._bars:
            if len(self._bars) > 64:
                self._bars.clear()
            if len(slots) <= _FEW:
                plain = self._probes @ self._vectors.unit_vectors(slots).T
            else:
                plain = self.plain(self._probes)[:, slots]
            best = (
                self.generic.cosines(*each, slots).max() for each in zip(self._probes, plain, strict=True)
            )
            self._bars[key] = float(np.median(list(best)))
        return self._bars[key]

    def directions(self, slots: Rows) -> NDArray[np.float32]:
        """Unit vectors of what sets each text apart from all notes."""
        return _unit(self._vectors.unit_vectors(slots) - self.centre.point) * (slots >= 0)[:, None]


class Likeness:
    """How like one text each passage is."""

    def __init__(self, baseline: Baseline, slots: Rows, vector: NDArray[np.float32]) -> None:
        self._baseline, self._slots, self._vector = baseline, slots, vector
        self._plain = baseline.plain(vector[None])[0]
        self.known: Mask = slots >= 0
        """Which passages have a vector."""
        centred = baseline.centre.cosines(vector, self._plain, slice(len(self._plain)))
        usual = centred[baseline.typical]
        self.scores: Scores = ((centred - usual.mean()) / max(usual.std(), 1e-6))[slots] * self.known
        """In standard deviations above the usual note."""
        generic = baseline.generic.point
        self.on_topic = float((vector - generic) @ (baseline.topic - generic)) / baseline.span
        """How far the text leans from messages in general towards these notes as a whole."""

    def closeness(self, rows: Sequence[int] | Rows) -> Scores:
        """The cosine, without what any two messages have in common. 0 for a passage with no vector."""
        slots = self._slots[rows]
        return self._baseline.generic.cosines(self._vector, self._plain[slots], slots) * (slots >= 0)

    def similarity(self, rows: Rows) -> Scores:
        """The plain cosine, on a scale from that of unrelated texts, 0, to 1. The rows must have vectors."""
        scaled: Scores = 1 - (1 - self._plain[self._slots[rows]]) / np.float32(self._baseline.span)
        return scaled

    def bar(self, among: Mask) -> float:
        """The closeness that the best of these passages would have by chance."""
        slots = self._slots[among & self.known]
        return self._baseline.bar(slots) if len(slots) else 0

    def directions(self, rows: Sequence[int]) -> NDArray[np.float32]:
        return self._baseline.directions(self._slots[rows])
