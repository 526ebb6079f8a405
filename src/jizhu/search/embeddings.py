"""Gives passages their vectors, at once or behind the caller's back, and compares a text with them."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jizhu import models
from jizhu.errors import JizhuError, Unavailable
from jizhu.models.keys import key_for
from jizhu.search import baseline
from jizhu.search.corpus import Corpus, Mask, Scores
from jizhu.search.database import Cache
from jizhu.search.segment import Column, embedded_text, key_of
from jizhu.search.vectors import Vectors
from jizhu.text.progress import progress_bar
from jizhu.workspace import Workspace
from jizhu.workspace.settings import Models

_YARDSTICK = {key_of(text): text for text in baseline.SENTENCES}
_AT_ONCE = 16
"""A backlog up to this size is embedded with the question, even where nothing may block."""
_BATCH = 64
_RETRY_SECONDS = 30

_one_backlog_at_a_time = threading.Lock()


class Asked(NamedTuple):
    texts: Sequence[str]
    encoding: Future[NDArray[np.float32]] | None = None


class Likeness(NamedTuple):
    """How like a text each passage is."""

    plain: Scores
    centred: Scores
    known: Mask
    """Which passages have a vector."""
    unrelated: tuple[Scores, Scores]
    """The same two cosines for the yardstick."""
    floor: float
    """The usual cosine of two unrelated texts. From there to 1 is the unit below, whatever the model."""

    def closeness(self, rows: Sequence[int]) -> Scores:
        """By how much the plain cosine is above that of a text about nothing."""
        above: Scores = (self.plain[list(rows)] - self.unrelated[0].mean()) / np.float32(1 - self.floor)
        return above

    @property
    def plainness(self) -> float:
        """How much the text is like any text at all. It is low if it names something particular."""
        return (float(self.unrelated[0].mean()) - self.floor) / (1 - self.floor)


class Meaning:
    def __init__(self, workspace: Workspace, cache: Cache, *, background: bool, progress: bool) -> None:
        self._workspace, self._cache = workspace, cache
        self._background, self._progress = background, progress
        self._lock = threading.RLock()
        self._chosen: tuple[Models, models.Encoder, Vectors] | None = None
        self._worker: threading.Thread | None = None
        self._stop = threading.Event()
        self._failure: tuple[Models, float, str] | None = None
        self._latest: tuple[Models, Asked] | None = None
        """A host asks twice: when a message arrives, and when its prompt is built."""

    @property
    def model(self) -> str | None:
        """The model that the settings name, or None if they ask for keywords alone."""
        chosen = self._workspace.settings.models
        name = chosen.embeddings.model if chosen.embeddings else chosen.encoder or models.DEFAULT_ENCODER
        return None if name == "none" else name

    def _local_name(self, chosen: Models) -> str:
        return self._name_or_folder(chosen.encoder or models.DEFAULT_ENCODER)

    def _name_or_folder(self, name: str) -> str:
        folder = self._workspace.folder(name)
        return str(folder) if folder.is_dir() else name

    def _open(self) -> tuple[models.Encoder, Vectors]:
        chosen = self._workspace.settings.models
        if self._chosen is None or self._chosen[0] != chosen:
            if remote := chosen.embeddings:
                key = key_for(remote)
                encoder = models.remote_encoder(remote.url, remote.model, key, timeout=remote.timeout_seconds)
            else:
                encoder = models.local_encoder(self._local_name(chosen), progress=self._progress)
            with self._lock:
                self._chosen = (chosen, encoder, Vectors(self._cache, encoder.name))
        return self._chosen[1:]

    def _is_at_hand(self) -> bool:
        chosen = self._workspace.settings.models
        is_open = self._chosen is not None and self._chosen[0] == chosen
        return is_open or chosen.embeddings is not None or models.is_built(self._local_name(chosen))

    def _backlog(self, corpus: Corpus, vectors: Vectors) -> list[int]:
        """One row for each text that has no vector."""
        with self._lock:
            if (vectors.slots(corpus) < 0).any() or not len(vectors):
                vectors.load()
            rows = np.flatnonzero(vectors.slots(corpus) < 0)
        return list(dict(zip(corpus[Column.VECTOR_KEY][rows].tolist(), rows.tolist(), strict=True)).values())

    def _embed(self, corpus: Corpus, rows: Sequence[int], also: Sequence[str] = ()) -> NDArray[np.float32]:
        """Store the vectors of these passages, and return those of the texts in `also`."""
        encoder, vectors = self._open()
        texts = {int(corpus[Column.VECTOR_KEY][row]): embedded_text(corpus.passage(row)) for row in rows}
        texts |= {key: text for key, text in _YARDSTICK.items() if key not in vectors}
        encoded = encoder.encode([*texts.values(), *also])
        with self._lock:
            vectors.expect_width(encoded.shape[1])
            if texts:
                vectors.add(list(texts), encoded[: len(texts)])
        return encoded[len(texts) :]

    def catch_up(self, corpus: Corpus) -> None:
        """Embed all that lacks a vector. What is done stays done if this is cut short."""
        _, vectors = self._open()
        rows = self._backlog(corpus, vectors)
        batches = [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
        for batch in progress_bar(batches, "Embedding", "batch", shown=self._progress):
            with _one_backlog_at_a_time:
                if self._stop.is_set():
                    return
                self._embed(corpus, batch)

    def _catch_up_quietly(self, corpus: Corpus) -> None:
        try:
            self.catch_up(corpus)
        except JizhuError as error:
            self._remember_failure(error)

    def _start_worker(self, corpus: Corpus) -> None:
        if not (self._worker and self._worker.is_alive()):
            self._worker = threading.Thread(target=self._catch_up_quietly, args=(corpus,), daemon=True)
            self._worker.start()

    def _remember_failure(self, error: JizhuError) -> None:
        self._latest = None
        self._failure = (self._workspace.settings.models, time.monotonic(), str(error))

    def begin(self, texts: Sequence[str]) -> Asked:
        """A local model that is at hand encodes in a thread, while the caller checks the files."""
        chosen = self._workspace.settings.models
        if chosen.embeddings or chosen.encoder == "none" or self._failure or not self._is_at_hand():
            return Asked(texts)
        if (latest := self._latest) is None or (latest[0], latest[1].texts) != (chosen, texts):
            thread = ThreadPoolExecutor(1)
            latest = self._latest = (chosen, Asked(texts, thread.submit(self.encode, texts)))
            thread.shutdown(wait=False)
        return latest[1]

    def compare(self, corpus: Corpus, asked: Asked, wanted: Mask) -> list[Likeness]:
        """Raises `Unavailable`, with the reason, if no vectors can be had just now."""
        if failure := self._failure:
            if (
                failure[0] == self._workspace.settings.models
                and time.monotonic() - failure[1] < _RETRY_SECONDS
            ):
                raise Unavailable(failure[2])
            self._failure = None
        if self._background and not self._is_at_hand():
            self._start_worker(corpus)
            raise Unavailable("The model is being fetched.")
        try:
            early = asked.encoding.result() if asked.encoding else None
            vectors, late = self._encode_with_backlog(corpus, () if asked.encoding else asked.texts, wanted)
        except Unavailable as error:
            self._remember_failure(error)
            raise
        with self._lock:
            slots, others = vectors.slots(corpus), vectors.slots_of(list(_YARDSTICK))
            floor = baseline.usual_cosine(vectors.unit_vectors(others))
            return [
                Likeness(plain[slots], centred[slots], slots >= 0, (plain[others], centred[others]), floor)
                for plain, centred in map(vectors.cosines, late if early is None else early)
            ]

    def _encode_with_backlog(
        self, corpus: Corpus, texts: Sequence[str], wanted: Mask
    ) -> tuple[Vectors, NDArray[np.float32]]:
        _, vectors = self._open()
        rows = self._backlog(corpus, vectors)
        is_long = len(rows) > _AT_ONCE
        is_for_later = False
        if self._background and rows:
            with self._lock:  # a turn does not want the message that it has just written
                is_for_later = is_long or not (wanted & (vectors.slots(corpus) < 0)).any()
        if is_long and not is_for_later:
            self.catch_up(corpus)
        encoded = self._embed(corpus, () if is_long or is_for_later else rows, texts)
        if is_for_later:
            self._start_worker(corpus)
        elif not len(vectors):  # the endpoint's model changed under us, and the old vectors are gone
            return self._encode_with_backlog(corpus, texts, wanted)
        return vectors, encoded

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if self.model is None:
            raise Unavailable('jizhu.toml turns the model off, with encoder = "none".')
        return self._open()[0].encode(texts)

    def unit_vectors(self, corpus: Corpus, rows: Sequence[int]) -> NDArray[np.float32]:
        """The stored vectors of these passages; zeros for those that have none."""
        _, vectors = self._open()
        with self._lock:
            slots = vectors.slots(corpus)[list(rows)]
            return (
                vectors.unit_vectors(slots) * (slots >= 0)[:, None]
                if len(vectors)
                else np.zeros((len(rows), 1), np.float32)
            )

    def directions(self, corpus: Corpus, rows: Sequence[int]) -> NDArray[np.float32]:
        """As `unit_vectors`, without what all notes have in common."""
        _, vectors = self._open()
        with self._lock:
            slots = vectors.slots(corpus)[list(rows)]
            return vectors.directions(slots) * (slots >= 0)[:, None]

    def reranker(self) -> models.Reranker:
        """Waits for its download even in the background: whoever asks for a deep search expects to wait."""
        name = self._workspace.settings.models.reranker or models.DEFAULT_RERANKER
        if name == "none":
            raise Unavailable('jizhu.toml turns it off, with reranker = "none".')
        return models.local_reranker(self._name_or_folder(name), progress=self._progress)

    def embedded(self, corpus: Corpus) -> int:
        """How many passages have a vector. Downloads nothing."""
        if self.model is None or not self._is_at_hand():
            return 0
        _, vectors = self._open()
        with self._lock:
            vectors.load()
            return int((vectors.slots(corpus) >= 0).sum())

    def prune(self, corpus: Corpus) -> None:
        with self._lock:
            vectors = self._chosen[2] if self._chosen else Vectors(self._cache, "")
            vectors.keep_only({*corpus[Column.VECTOR_KEY].tolist(), *_YARDSTICK})

    def close(self) -> None:
        self._stop.set()
        # A download cannot be stopped, and is not waited for; a batch inside ONNX Runtime must end first.
        with _one_backlog_at_a_time:
            self._chosen = self._worker = self._failure = self._latest = None
        self._stop = threading.Event()
