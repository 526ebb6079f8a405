"""Where each term occurs. After a write, only the files that changed are sorted again."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from jizhu.search.segment import TERM_COUNTS, Column, Segment

Places = NDArray[np.intp]
"""Twice the row, plus one for a term in the passage's own words."""

_MOST_CHANGED = 0.03
_GONE = -(2**40)


class Sorted:
    """Every occurrence in some files, as a term's hash and a place in one number."""

    def __init__(self, segments: Mapping[str, Segment]) -> None:
        self.segments = segments
        self.counts = np.array([segment.count for segment in segments.values()], np.intp)
        table = np.frombuffer(b"".join(segment.columns for segment in segments.values()), np.int64)
        lengths = table.reshape(-1, len(Column))[:, TERM_COUNTS]
        places = 2 * np.arange(len(lengths), dtype=np.uint32)[:, None] + np.array([1, 0, 0], np.uint32)
        self._keys = np.empty(lengths.sum(), "<u8")
        halves = self._keys.view("<u4")
        halves[::2] = np.repeat(places.ravel(), lengths.ravel())
        halves[1::2] = np.frombuffer(b"".join(segment.terms for segment in segments.values()), np.uint32)
        self._keys.sort()

    def places(self, term_hash: int) -> Places:
        bounds = np.array([term_hash << 32, term_hash << 32 | 0xFFFFFFFF], np.uint64)
        start, end = self._keys.searchsorted(bounds).tolist()
        return self._keys[start:end].view("<u4")[::2].astype(np.intp)

    def shifts(self, first_rows: Mapping[str, int]) -> Places:
        """For each row here, what makes its place one of the corpus, whose files start at `first_rows`."""
        starts = np.array([first_rows.get(path, _GONE) for path in self.segments], np.intp)
        return np.repeat(2 * (starts - self.counts.cumsum() + self.counts), self.counts)


class Postings:
    def __init__(
        self, segments: Mapping[str, Segment], first_rows: Mapping[str, int], bulk: Sorted | None
    ) -> None:
        """`bulk` is that of an earlier corpus. It is kept while it holds nearly all of this one."""
        known = bulk.segments if bulk else {}
        changed, kept, first_new = {}, dict(first_rows), {}
        for path, segment in segments.items():
            if (old := known.get(path)) is None or not segment.extends(old):
                changed[path], first_new[path] = segment, kept.pop(path)
            elif segment.count > old.count:
                changed[path], first_new[path] = segment.after(old), first_rows[path] + old.count
        total = sum(segment.count for segment in segments.values())
        if bulk is None or sum(segment.count for segment in changed.values()) > _MOST_CHANGED * total:
            bulk, changed, kept = Sorted(segments), {}, dict(first_rows)
        self.bulk = bulk
        self._parts = [(bulk, bulk.shifts(kept))]
        if changed:
            rest = Sorted(changed)
            self._parts.append((rest, rest.shifts(first_new)))

    def places(self, term_hash: int) -> Places:
        """In order of row."""
        found = [(part.places(term_hash), shifts) for part, shifts in self._parts]
        places = np.concatenate([own + shifts[own >> 1] for own, shifts in found])
        return np.sort(places[places >= 0], kind="stable")
