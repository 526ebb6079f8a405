"""Keeps the passages in step with the files: each refresh re-reads what changed, and only that."""

import sqlite3
import time
from contextlib import suppress
from zlib import crc32

import msgspec

from jizhu.errors import JizhuError
from jizhu.records.ledger import Event, Versions, read_events
from jizhu.search.corpus import Corpus
from jizhu.search.database import Cache
from jizhu.search.markdown_passages import with_new_entries
from jizhu.search.passage import Passage
from jizhu.search.segment import Segment, appended, make_segment
from jizhu.search.sources import passages_of, problem_in
from jizhu.search.superseded import watched_files, with_hand_edits
from jizhu.text.progress import progress_bar
from jizhu.workspace import Workspace, layout
from jizhu.workspace.plan import Plan
from jizhu.workspace.scan import Listing, Stamp

INDEX_FILE = "index.sqlite"
RECIPE = 14
"""Raise it when the same file would give other passages or terms: stored ones are then read again."""

SCHEMA = """
CREATE TABLE IF NOT EXISTS segments (path TEXT PRIMARY KEY, recipe INTEGER, segment BLOB);
CREATE TABLE IF NOT EXISTS vectors (
    row INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT, key INTEGER, vector BLOB, UNIQUE (model, key)
);
"""
_COARSEST_CLOCK_NS = 2_000_000_000

_decode_segment = msgspec.msgpack.Decoder(Segment).decode


def _is_settled(stamp: Stamp) -> bool:
    return abs(time.time_ns() - stamp[2]) > _COARSEST_CLOCK_NS


class Index:
    def __init__(self, workspace: Workspace, cache: Cache, progress: bool) -> None:
        self._workspace, self._cache, self._progress = workspace, cache, progress
        self._segments: dict[str, Segment] = {}
        self._settled: dict[str, Stamp] = {}
        self._corpus: Corpus | None = None
        self._versions = Versions()
        self._grown: dict[str, list[Passage]] = {}
        """The journals that this refresh found to have grown at the end."""

    def refresh(self) -> Corpus:
        listing = self._workspace.scan()
        if self._workspace.settings.extra_paths:
            extra = self._workspace.scan_extra()
            listing = Listing(listing.files | extra.files, listing.skipped | extra.skipped)
        if self._corpus is None:
            self._segments = self._cache.use(self._load) or {}
            self._settled = {path: s.stamp for path, s in self._segments.items() if s.settled}
        if (
            self._corpus is None
            or listing.files != self._settled
            or len(self._segments) != len(self._settled)
        ):
            changed = self._catch_up(listing.files)
            if self._corpus is None or changed & {*layout.LEDGERS.values(), *watched_files(self._versions)}:
                self._versions = with_hand_edits(self._workspace, self._read_versions())
            if self._corpus is None or changed:
                self._corpus = Corpus(dict(self._segments), self._versions, self._corpus)
            while self._grown:
                self._corpus.keep_decoded(*self._grown.popitem())
        if self._versions.today != self._workspace.today():
            self._versions = with_hand_edits(self._workspace, self._read_versions())
            self._corpus = Corpus(self._corpus.segments, self._versions, self._corpus)
        self._corpus.skipped = listing.skipped
        return self._corpus

    def planned(self, corpus: Corpus, plan: Plan) -> Corpus:
        """The corpus as it would be. Nothing of it is stored, and no other thread sees it."""
        segments = dict(corpus.segments)
        for path, data in plan.files.items():
            known = segments.pop(path, None)
            if data is not None and layout.is_memory_file(path):
                segments[path] = self._read(path, (len(data), 0, 0), known)
        has_new_events = plan.files.keys() & layout.LEDGERS.values()
        return Corpus(segments, self._read_versions() if has_new_events else corpus.versions, corpus)

    def reset(self) -> None:
        self._corpus = None

    @staticmethod
    def _load(db: sqlite3.Connection) -> dict[str, Segment]:
        rows = db.execute("SELECT path, segment FROM segments WHERE recipe = ?", (RECIPE,))
        return {path: _decode_segment(blob) for path, blob in rows}

    def _catch_up(self, files: dict[str, Stamp]) -> set[str]:
        gone = self._segments.keys() - files.keys()
        for path in gone:
            del self._segments[path]
            self._settled.pop(path, None)
        changed, unsaved = set(gone), []
        stale = [path for path, stamp in files.items() if self._settled.get(path) != stamp]
        for path in progress_bar(stale, "Reading", "file", shown=self._progress and len(stale) > 200):
            known = self._segments.get(path)
            grown = known and self._read_on(path, files[path], known)
            segment = self._segments[path] = grown or self._read(path, files[path], known)
            self._settled.pop(path, None)
            if segment.settled:
                self._settled[path] = segment.stamp
            if known is None or segment.packed is not known.packed:
                changed.add(path)
            if segment != known and not grown:  # what is stored of it is still true, and can be read on from
                unsaved.append((path, RECIPE, msgspec.msgpack.encode(segment)))

        def save(db: sqlite3.Connection) -> None:
            db.executemany("DELETE FROM segments WHERE path = ?", [(path,) for path in gone])
            db.executemany("REPLACE INTO segments VALUES (?, ?, ?)", unsaved)

        if gone or unsaved:
            self._cache.use(save)
        return changed

    def _read_on(self, path: str, stamp: Stamp, known: Segment) -> Segment | None:
        """A journal's new entries are added to its segment, so that a long day's turns are no slower."""
        size, corpus = known.stamp[0], self._corpus
        if layout.tier_of(path) != "journal" or stamp[0] <= size or known.problem:
            return None
        try:
            data = self._workspace.read(path).to_bytes()
        except JizhuError:
            return None
        if len(data) != stamp[0] or crc32(memoryview(data)[:size]) != known.checksum:
            return None
        is_current = corpus and path in corpus.segments and corpus.segments[path].packed is known.packed
        earlier = corpus.passages_in(path) if corpus and is_current else known.passages()
        if not (passages := with_new_entries(path, earlier, data, size)):
            return None
        self._grown[path] = passages
        return msgspec.structs.replace(appended(path, known, passages, data), stamp=stamp)

    def _read(self, path: str, stamp: Stamp, known: Segment | None) -> Segment:
        settled = _is_settled(stamp)
        try:
            document = self._workspace.read(path)
            data = document.to_bytes()
            if known and not known.problem and (known.stamp[0], known.checksum) == (len(data), crc32(data)):
                segment = known
            else:
                passages = passages_of(path, document)
                segment = make_segment(path, passages, stamp, data, problem_in(path, document), known)
        except JizhuError as error:
            segment = make_segment(path, [], stamp, b"", str(error))
        return msgspec.structs.replace(segment, stamp=stamp, settled=settled)

    def _read_versions(self) -> Versions:
        events: list[Event] = []
        for path in layout.LEDGERS.values():
            with suppress(JizhuError):  # its segment names the problem
                events += (event for _, event in read_events(self._workspace.read(path)))
        return Versions(events, self._workspace.today())
