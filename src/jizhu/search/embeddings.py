"""Gives passages their vectors, at once or behind the caller's back, and compares a text with them."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jizhu import models
from jizhu.errors import JizhuError, Unavailable
from jizhu.models.keys import key_for
from jizhu.search.baseline import PROBES, Baseline, Likeness
from jizhu.search.corpus import Corpus, Mask
from jizhu.search.database import Cache
from jizhu.search.segment import Column, embedded_text
from jizhu.search.vectors import Vectors, stored_models
from jizhu.text.progress import progress_bar
from jizhu.translation import later, tr
from jizhu.workspace import Workspace, layout
from jizhu.workspace.settings import Models

_AT_ONCE = 16
"""A backlog up to this size is embedded with the question, even where nothing may block."""
_WORTH_WAITING_FOR = 128
"""After a change of model, a search waits for no larger backlog."""
_LONG_HISTORY = 500
"""No search waits for more journal passages than this, as an import leaves."""
_BATCH = 64
_QUESTIONS_KEPT = 64
_CHANGING = later("The notes are being embedded again for a new model.")
_PARTLY = later("Some notes are still being embedded; they were searched by keywords.")
_UNFINISHED = later("Some past conversations were searched by keywords alone. `jizhu index` embeds them.")
_RETRY_SECONDS = 30

_one_backlog_at_a_time = threading.Lock()


class Asked(NamedTuple):
    texts: Sequence[str]
    encoding: Future[tuple[models.Encoder, NDArray[np.float32]]] | None = None


class Space(NamedTuple):
    """A model and the vectors that it made."""

    encoder: models.Encoder
    vectors: Vectors


class Compared(NamedTuple):
    likenesses: list[Likeness]
    shortfall: str | None
    """Why meaning was not searched in full by the chosen model."""


class Meaning:
    def __init__(self, workspace: Workspace, cache: Cache, *, background: bool, progress: bool) -> None:
        self._workspace, self._cache = workspace, cache
        self._background, self._progress = background, progress
        self._lock, self._embedding = threading.RLock(), threading.Lock()
        self._chosen: tuple[Models, Space] | None = None
        self._former: Space | None = None
        self._worker: threading.Thread | None = None
        self._stop = threading.Event()
        self._failure: tuple[Models, float, str] | None = None
        self._asked: dict[tuple[str, ...], Asked] = {}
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

    def _open(self) -> Space:
        chosen = self._workspace.settings.models
        if self._chosen is None or self._chosen[0] != chosen:
            if remote := chosen.embeddings:
                key = key_for(remote)
                encoder = models.remote_encoder(remote.url, remote.model, key, timeout=remote.timeout_seconds)
            else:
                encoder = models.local_encoder(self._local_name(chosen), progress=self._progress)
            with self._lock:
                self._chosen = (chosen, Space(encoder, Vectors(self._cache, encoder.name)))
        return self._chosen[1]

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

    def _embed(
        self, space: Space, corpus: Corpus, rows: Sequence[int], also: Sequence[str] = ()
    ) -> NDArray[np.float32]:
        """Store the vectors of these passages, and return those of the texts in `also`."""
        encoder, vectors = space
        # Searches that run side by side find the same backlog. One embeds it, and the others wait for that.
        with self._embedding if rows else nullcontext():
            missing = {int(corpus[Column.VECTOR_KEY][row]): row for row in rows}
            texts = {
                key: embedded_text(corpus.passage(row)) for key, row in missing.items() if key not in vectors
            }
            texts |= {key: text for key, text in PROBES.items() if key not in vectors}
            if rows and not texts and not also:
                return np.empty((0, vectors.width), np.float32)
            encoded = self._encode_new(encoder, [*texts.values(), *also])
            with self._lock:
                vectors.expect_width(encoded.shape[1])
                if texts:
                    vectors.add(list(texts), encoded[: len(texts)])
        return encoded[len(texts) :]

    def _encode_new(self, encoder: models.Encoder, texts: list[str]) -> NDArray[np.float32]:
        """A message or a note that has just been written was searched for too, and so has its vector."""
        known: dict[str, NDArray[np.float32]] = {}
        for (whole, *_), encoding in self._asked.values() if texts else ():
            if whole in texts and encoding and encoding.done() and not encoding.exception():
                maker, vectors = encoding.result()
                if maker is encoder:
                    known[whole] = vectors[0]
        if len(new := [text for text in texts if text not in known]) == len(texts):
            return encoder.encode(texts)
        known.update(zip(new, encoder.encode(new), strict=True))
        return np.array([known[text] for text in texts])

    def _split_backlog(self, corpus: Corpus, vectors: Vectors) -> tuple[list[int], list[int]]:
        """What a search may wait for; and a long history, the newest first."""
        rows = self._backlog(corpus, vectors)
        if len(rows) > _LONG_HISTORY:
            is_journal = np.array([layout.tier_of(path) == "journal" for path in corpus.paths])[corpus.file]
            if len(history := [row for row in rows if is_journal[row]]) > _LONG_HISTORY:
                return [row for row in rows if not is_journal[row]], history[::-1]
        return rows, []

    def catch_up(self, corpus: Corpus, batch_size: int = _BATCH, *, history: bool = True) -> None:
        """Embed all that lacks a vector. What is done stays done if this is cut short."""
        space = self._open()
        rows, later = self._split_backlog(corpus, space.vectors)
        rows += later if history else []
        batches = [rows[start : start + batch_size] for start in range(0, len(rows), batch_size)]
        for batch in progress_bar(batches, "Embedding", "batch", shown=self._progress):
            with _one_backlog_at_a_time:
                if self._stop.is_set():
                    return
                self._embed(space, corpus, batch)

    def _catch_up_quietly(self, corpus: Corpus) -> None:
        try:
            self.catch_up(corpus, _AT_ONCE)
        except JizhuError as error:
            self._remember_failure(error)

    def _start_worker(self, corpus: Corpus) -> None:
        if not (self._worker and self._worker.is_alive()) and not self._recent_failure():
            self._worker = threading.Thread(target=self._catch_up_quietly, args=(corpus,), daemon=True)
            self._worker.start()

    def _remember_failure(self, error: JizhuError) -> None:
        self._asked = {}
        self._failure = (self._workspace.settings.models, time.monotonic(), str(error))

    def _recent_failure(self) -> str | None:
        if failure := self._failure:
            chosen, at, cause = failure
            if chosen == self._workspace.settings.models and time.monotonic() - at < _RETRY_SECONDS:
                return cause
            self._failure = None
        return None

    def begin(self, texts: Sequence[str]) -> Asked:
        """A local model that is at hand encodes in a thread, while the caller checks the files."""
        chosen = self._workspace.settings.models
        if chosen.embeddings or chosen.encoder == "none" or self._failure or self._former:
            return Asked(texts)
        if not self._is_at_hand():
            return Asked(texts)
        key = (self._local_name(chosen), *texts)
        if (asked := self._asked.get(key)) is None:
            thread = ThreadPoolExecutor(1)
            asked = Asked(texts, thread.submit(self._encoded_by, texts))
            thread.shutdown(wait=False)
            self._asked = dict([*self._asked.items(), (key, asked)][-_QUESTIONS_KEPT:])
        return asked

    def _is_changing_model(self, corpus: Corpus) -> bool:
        """Whether another model made the index, and the chosen one is still far from done."""
        own = self._open().vectors if self._is_at_hand() else None
        if own is not None and len(self._backlog(corpus, own)) <= _WORTH_WAITING_FOR:
            return False
        counts = stored_models(self._cache)
        done = counts.pop(own.model, 0) if own is not None else 0
        return max(counts.values(), default=0) > done

    def _former_space(self) -> Space | None:
        """The local model that made the index, if it is still on disk."""
        if self._former is None:
            counts, own = stored_models(self._cache), self._local_name(self._workspace.settings.models)
            names = (name for name in (models.SMALL_ENCODER, models.LARGE_ENCODER) if name != own)
            for encoder in map(models.local_encoder, filter(models.is_built, names)):
                if encoder.name in counts:
                    self._former = Space(encoder, Vectors(self._cache, encoder.name))
        return self._former

    def compare(self, corpus: Corpus, asked: Asked, wanted: Mask) -> Compared:
        """Raises `Unavailable`, with the reason, if no vectors can be had just now."""
        is_changing = self._is_changing_model(corpus)
        notice = (
            tr(_CHANGING)
            if self._background
            else tr("{changing} Run `jizhu index` to finish.", changing=tr(_CHANGING))
        )
        if is_changing and self._background:
            self._start_worker(corpus)
        if is_changing and (former := self._former_space()):
            rows = self._backlog(corpus, former.vectors)[-_AT_ONCE:]
            encoded = self._embed(former, corpus, rows, asked.texts)
            return Compared(self._likenesses(corpus, former.vectors, encoded), notice)
        self._former = None
        if cause := self._recent_failure():
            raise Unavailable(cause)
        if self._background and not self._is_at_hand():
            self._start_worker(corpus)
            raise Unavailable(tr("The model is being fetched."))
        if is_changing and not self._background:
            raise Unavailable(notice)
        try:
            early = asked.encoding.result()[1] if asked.encoding else None
            vectors, late = self._encode_with_backlog(corpus, () if asked.encoding else asked.texts, wanted)
        except Unavailable as error:
            self._remember_failure(error)
            raise
        likenesses = self._likenesses(corpus, vectors, late if early is None else early)
        partly = tr(_PARTLY) if self._background else tr(_UNFINISHED)
        return Compared(likenesses, partly if (wanted & ~likenesses[0].known).any() else None)

    def _likenesses(self, corpus: Corpus, vectors: Vectors, encoded: NDArray[np.float32]) -> list[Likeness]:
        with self._lock:
            slots = vectors.slots(corpus)
            if vectors.baseline is None or not vectors.baseline.holds_for(slots):
                vectors.baseline = Baseline(vectors, corpus)
            return [Likeness(vectors.baseline, slots, vector) for vector in encoded]

    def _encode_with_backlog(
        self, corpus: Corpus, texts: Sequence[str], wanted: Mask
    ) -> tuple[Vectors, NDArray[np.float32]]:
        space = _, vectors = self._open()
        rows, history = self._split_backlog(corpus, vectors)
        is_long = len(rows) > _AT_ONCE
        is_for_later = False
        if rows:
            with self._lock:  # a turn does not want the message that it has just written
                is_needed = (wanted & (vectors.slots(corpus) < 0)).any()
            is_for_later = (self._background and is_long) or not is_needed
        if is_long and not is_for_later:
            self.catch_up(corpus, history=False)
        encoded = self._embed(space, corpus, () if is_long or is_for_later else rows, texts)
        if (is_for_later or history) and self._background:
            self._start_worker(corpus)
        elif not len(vectors):  # the endpoint's model changed under us, and the old vectors are gone
            return self._encode_with_backlog(corpus, texts, wanted)
        return vectors, encoded

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._encoded_by(texts)[1]

    def _encoded_by(self, texts: Sequence[str]) -> tuple[models.Encoder, NDArray[np.float32]]:
        if self.model is None:
            raise Unavailable(tr('jizhu.toml turns the model off, with encoder = "none".'))
        encoder = self._open().encoder
        return encoder, encoder.encode(texts)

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

    def reranker(self) -> models.Reranker:
        """Waits for its download even in the background: whoever asks for a deep search expects to wait."""
        name = self._workspace.settings.models.reranker or models.DEFAULT_RERANKER
        if name == "none":
            raise Unavailable(tr('jizhu.toml turns it off, with reranker = "none".'))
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
            vectors = self._chosen[1].vectors if self._chosen else Vectors(self._cache, "")
            self._former, self._asked = None, {}
            vectors.keep_only({*corpus[Column.VECTOR_KEY].tolist(), *PROBES})

    def close(self) -> None:
        self._stop.set()
        # A download cannot be stopped, and is not waited for; a batch inside ONNX Runtime must end first.
        with _one_backlog_at_a_time:
            self._chosen = self._former = self._worker = self._failure = None
            self._asked = {}
        self._stop = threading.Event()
