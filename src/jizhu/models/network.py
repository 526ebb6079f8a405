"""Running a built model on ONNX Runtime."""

import os
import weakref
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jizhu.models.adapter import Adapter, tokens
from jizhu.models.cache import Precision, Role
from jizhu.models.vocabulary import load_vocabulary

MAX_TOKENS = 512
MAX_PAIR_TOKENS = 128  # for the judge: up to here, DeBERTa tells every distance apart
MASKED = -1e4  # added to the attention score of a token that must not be seen
WORD_TABLE = "words.float16"

_MAX_QUERY_TOKENS = 128  # of a pair, so that a long query leaves room for the text
_BATCH_TOKENS = 256  # larger batches are no faster, and ONNX Runtime keeps the memory that they took
_MAX_THREADS = 4  # these matrices are too small to share out further
_MIN_COSINE = 0.995
_MAX_LOGIT_ERROR = 0.75  # logits run from about -10 to 10

Floats = NDArray[np.float32]


class Network:
    """A graph with its vocabulary and word table. It gives one row of output for each token sequence."""

    def __init__(self, folder: Path, precision: Precision) -> None:
        # ONNX Runtime's official builds report usage to Microsoft unless this is set before they load.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # failures come as exceptions
        options.intra_op_num_threads = min(_usable_cores(), _MAX_THREADS)
        # The graph is written with fused operators, so optimising it would only slow the load.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # it keeps a plan for every input shape
        # Spinning threads gain a little on an idle machine, and lose more on a busy one.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            folder / f"{precision}.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._hidden: int = self._session.get_inputs()[0].shape[-1]
        self._width: int = self._session.get_outputs()[0].shape[-1]
        self._table = os.open(folder / WORD_TABLE, os.O_RDONLY)
        weakref.finalize(self, os.close, self._table)
        self._vocabulary = load_vocabulary(folder)

    def encode(self, texts: Sequence[str]) -> Floats:
        return self._run([self._vocabulary.sequence(text, MAX_TOKENS) for text in texts])

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        words = self._vocabulary
        head = [words.start, *words.ids(query, _MAX_QUERY_TOKENS), words.end, words.end]
        room = MAX_TOKENS - len(head) - 1
        return self._run([[*head, *words.ids(text, room), words.end] for text in texts])[:, 0]

    def compare(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        words, room = self._vocabulary, (MAX_PAIR_TOKENS - 3) // 2
        return self._run(
            [[words.start, *words.ids(a, room), words.end, *words.ids(b, room), words.end] for a, b in pairs]
        )[:, 0]

    def classify(self, adapter: Adapter, texts: Sequence[str]) -> list[dict[str, float]]:
        """The chance of each label, for each text."""
        sequences = [tokens(self._vocabulary, text) for text in texts]
        return adapter.probabilities(self._run(sequences, adapter.matrices))

    def probe(self) -> Floats:
        """The output for a fixed input, to tell whether the graph still computes what it did."""
        return self.encode(["记住 it"]).ravel()

    def _run(self, sequences: list[list[int]], adapter: Mapping[str, Floats] | None = None) -> Floats:
        outputs = np.empty((len(sequences), self._width), np.float32)
        for batch in _batches([len(ids) for ids in sequences]):
            longest = len(sequences[batch[-1]])
            words = np.zeros((len(batch), longest, self._hidden), np.float32)
            mask = np.zeros((len(batch), 1, longest, longest), np.float32)
            for row, index in enumerate(batch):
                ids = sequences[index]
                words[row, : len(ids)] = self._look_up(ids)
                mask[row, :, :, len(ids) :] = MASKED
            outputs[batch] = self._session.run(None, {"words": words, "mask": mask, **(adapter or {})})[0]
        return outputs

    def _look_up(self, ids: list[int]) -> NDArray[np.float16]:
        # Read, not mapped: with a mapping, most of the table ends up resident after indexing.
        size = 2 * self._hidden
        rows = b"".join([os.pread(self._table, size, token * size) for token in ids])
        return np.frombuffer(rows, np.float16).reshape(len(ids), self._hidden)


def agree(found: Floats, expected: Floats, role: Role) -> bool:
    """Whether two sets of outputs differ by no more than 8-bit rounding explains."""
    if role == "encoder":
        return bool((found * expected).sum(axis=-1).min() >= _MIN_COSINE)
    return bool(np.abs(found - expected).max() <= _MAX_LOGIT_ERROR)


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Indexes grouped by similar length, shortest first, so that little work goes into padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[index]
        if batch and (length * (len(batch) + 1) > _BATCH_TOKENS or length > 1.1 * lengths[batch[0]] + 1):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
