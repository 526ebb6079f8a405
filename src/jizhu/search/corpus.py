"""All passages at one moment, as columns that can be scored at once."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jizhu.language.terms import term_hash
from jizhu.records.ledger import Versions
from jizhu.search.passage import Passage
from jizhu.search.postings import Postings, Sorted
from jizhu.search.segment import Column, Segment, key_of
from jizhu.search.traits import Trait
from jizhu.workspace import layout
from jizhu.workspace.audience import Audience

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
Scores = NDArray[np.float32]

_DECODED_FILES = 256


@lru_cache(maxsize=100_000)
def _may_read(audience: Audience, path: str) -> bool:
    return audience.may_read(path)


@lru_cache(maxsize=100_000)
def _is_second_hand(path: str) -> bool:
    return layout.is_copy(path) or layout.tier_of(path) == "journal" or path in layout.LEDGERS.values()


def _among(hashes: NDArray[np.int64], some: NDArray[np.int64]) -> Mask:
    """As `np.isin`, without sorting all the hashes."""
    table = np.zeros(1 << 16, bool)
    table[some.astype(np.uint16)] = True
    mask: Mask = table.take(hashes.astype(np.uint16))
    mask[mask] = np.isin(hashes[mask], some)
    return mask


class _Variants(NamedTuple):
    """Of an earlier corpus, so that only the series which changed are counted again."""

    segments: dict[str, Segment]
    first_rows: dict[str, int]
    counts: Rows


class Corpus:
    """A passage is known by its row. Rows run through the files in path order, and down each file."""

    def __init__(
        self, segments: dict[str, Segment], versions: Versions, earlier: "Corpus | None" = None
    ) -> None:
        self.segments, self.versions = segments, versions
        self.skipped: dict[str, str] = {}
        self.paths = sorted(path for path, segment in segments.items() if segment.count)
        ordered = [segments[path] for path in self.paths]
        self._counts = np.array([segment.count for segment in ordered], np.intp)
        self.file_starts = np.cumsum(self._counts) - self._counts
        self.size = int(self._counts.sum())
        self.file = np.repeat(np.arange(len(ordered)), self._counts)
        table = np.frombuffer(b"".join(segment.columns for segment in ordered), np.int64)
        self._table = table.reshape(self.size, len(Column))
        self._columns: dict[Column, NDArray[np.int64]] = {}
        self._bulk: Sorted | None = earlier._bulk if earlier else None
        kept = earlier._decoded.copy().items() if earlier else ()
        self._decoded: dict[str, tuple[bytes, list[Passage]]] = {
            path: entry for path, entry in kept if path in segments and segments[path].packed is entry[0]
        }
        self._readable: dict[Audience, Mask] = {}
        self._derived: dict[object, Scores] = {}
        self._earlier = earlier._variants_so_far() if earlier else None

    def __getitem__(self, column: Column) -> NDArray[np.int64]:
        if column not in self._columns:
            self._columns[column] = np.ascontiguousarray(self._table[:, column])
        return self._columns[column]

    @property
    def own(self) -> "Corpus":
        """Memory itself, without the files of `extra_paths`."""
        if own := self._without_extra:
            own.skipped = self.skipped
        return own or self

    @cached_property
    def _without_extra(self) -> "Corpus | None":
        own = {path: segment for path, segment in self.segments.items() if not layout.is_extra(path)}
        return Corpus(own, self.versions) if len(own) < len(self.segments) else None

    def problems(self, audience: Audience) -> dict[str, str]:
        """The files that could not be read in full, each with cause and remedy."""
        found = self.skipped | self._file_problems
        return {path: problem for path, problem in sorted(found.items()) if audience.may_read(path)}

    @cached_property
    def _file_problems(self) -> dict[str, str]:
        return {path: segment.problem for path, segment in self.segments.items() if segment.problem}

    def passages_in(self, path: str) -> list[Passage]:
        if path not in self.segments:
            return []
        if (entry := self._decoded.get(path)) is None:
            if len(self._decoded) >= _DECODED_FILES:
                self._decoded = {}
            entry = self._decoded[path] = (self.segments[path].packed, self.segments[path].passages())
        return entry[1]

    def keep_decoded(self, path: str, passages: list[Passage]) -> None:
        self._decoded[path] = (self.segments[path].packed, passages)

    def passage(self, row: int) -> Passage:
        file = int(self.file[row])
        return self.passages_in(self.paths[file])[row - int(self.file_starts[file])]

    def passages(self) -> Iterator[Passage]:
        for path in self.paths:
            yield from self.segments[path].passages()

    def rows_with_id(self, note_id: str) -> Rows:
        return np.flatnonzero(self[Column.ID] == key_of(note_id))

    def with_id(self, note_id: str) -> list[Passage]:
        return [self.passage(row) for row in self.rows_with_id(note_id).tolist()]

    def with_ids(self, note_ids: Collection[str]) -> Mask:
        if not note_ids:
            return np.zeros(self.size, bool)
        return _among(self[Column.ID], np.array([key_of(note_id) for note_id in note_ids]))

    def in_paths(self, paths: Collection[str]) -> Mask:
        mask = np.zeros(self.size, bool)
        for path in paths:
            if (file := bisect_left(self.paths, path)) < len(self.paths) and self.paths[file] == path:
                mask[self.file_starts[file] : self.file_starts[file] + self._counts[file]] = True
        return mask

    def in_files(self, chosen: Callable[[str], bool]) -> Mask:
        return np.repeat(np.array([chosen(path) for path in self.paths], bool), self._counts)

    def readable(self, audience: Audience) -> Mask:
        if audience not in self._readable:
            self._readable[audience] = self.in_files(lambda path: _may_read(audience, path))
        return self._readable[audience]

    @cached_property
    def second_hand(self) -> Mask:
        """Backups, the journal and the ledgers: the note itself should come before its echo there."""
        return self.in_files(_is_second_hand)

    @cached_property
    def real(self) -> Mask:
        """All but noise, which would skew what counts as a rare word or a close meaning."""
        real: Mask = self[Column.TRAITS] & Trait.NOISE.value == 0
        return real

    @cached_property
    def stands(self) -> Mask:
        stands: Mask = self[Column.TRAITS] & Trait.STANDS.value > 0
        return stands

    def _variants_so_far(self) -> "_Variants | None":
        if "variants" not in vars(self):
            return self._earlier
        return _Variants(self.segments, self._first_rows, self.variants)

    @cached_property
    def variants(self) -> Rows:
        """How many different lines are the same as this one but for their numbers."""
        series, counts, stale = self[Column.SERIES], np.ones(self.size, np.intp), np.arange(self.size)
        if earlier := self._earlier:
            was = {path: earlier.segments.get(path) for path in self.paths}
            same = {path for path, old in was.items() if old and self.segments[path].extends(old)}
            kept = np.array(
                [earlier.segments[path].count if path in same else 0 for path in self.paths], np.intp
            )
            starts = np.array([earlier.first_rows.get(path, 0) for path in self.paths], np.intp)
            within = stale - self.file_starts[self.file]
            is_kept = within < kept[self.file]
            counts[is_kept] = earlier.counts[(starts[self.file] + within)[is_kept]]
            gone = [earlier.segments[path].column(Column.SERIES) for path in earlier.first_rows.keys() - same]
            stale = np.flatnonzero(_among(series, np.concatenate([series[~is_kept], *map(np.asarray, gone)])))
        names, of_row = np.unique(series[stale], return_inverse=True)
        distinct = np.unique(self[Column.VECTOR_KEY][stale] + 2 * series[stale], return_index=True)[1]
        counts[stale] = np.bincount(of_row[distinct], minlength=len(names))[of_row]
        self._earlier = None
        return counts

    @cached_property
    def _first_rows(self) -> dict[str, int]:
        return dict(zip(self.paths, self.file_starts.tolist(), strict=True))

    @cached_property
    def section_starts(self) -> Rows:
        starts = np.diff(self[Column.SECTION], prepend=-1) != 0
        starts[self.file_starts] = True
        return np.flatnonzero(starts)

    @cached_property
    def section(self) -> Rows:
        """A number that neighbouring rows share when they stand under one heading."""
        return np.repeat(np.arange(len(self.section_starts)), np.diff(self.section_starts, append=self.size))

    def derive(self, make: Callable[["Corpus"], Scores]) -> Scores:
        """What `make` gives for this corpus, worked out once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return self._derived[make]

    @cached_property
    def _postings(self) -> Postings:
        postings = Postings({path: self.segments[path] for path in self.paths}, self._first_rows, self._bulk)
        self._bulk = postings.bulk
        return postings

    def occurrences(self, term: str) -> tuple[Rows, Mask]:
        """The row of each occurrence, and whether it is in the passage's own words or in its headings."""
        places = self._postings.places(term_hash(term))
        return places >> 1, (places & 1).astype(bool)

    def holding(self, term: str) -> Mask:
        mask = np.zeros(self.size, bool)
        mask[self.occurrences(term)[0]] = True
        return mask
