"""A low-rank adapter (Hu et al., 2021) that turns the default encoder into a classifier.

Its matrices are inputs of the encoder's graph. Search leaves them out, so its vectors do not change.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jizhu.errors import Unavailable
from jizhu.models.vocabulary import Vocabulary
from jizhu.translation import tr

ADAPTED_LAYERS = 10  # the top ones
WINDOW = 64  # tokens; about 100 ms on two cores

_TAIL_CHARACTERS = 400


class Adapter(NamedTuple):
    digest: str  # of the weights that it was trained on
    labels: list[str]
    head: NDArray[np.float32]  # (hidden, labels)
    bias: NDArray[np.float32]
    matrices: dict[str, NDArray[np.float32]]  # by the name of the graph's input

    @classmethod
    def load(cls, path: Path) -> "Adapter":
        try:
            with path.open("rb") as file, np.load(file) as saved:
                arrays = dict(saved)  # the zip's checksums are tested here
            digest, labels = str(arrays.pop("digest")), arrays.pop("labels").tolist()
            floats = {name: array.astype(np.float32) for name, array in arrays.items()}
            return cls(digest, labels, floats.pop("head"), floats.pop("bias"), floats)
        except Exception as error:  # a damaged archive fails in many ways
            raise Unavailable(
                tr(
                    "The reader's adapter {path} is missing or damaged ({error}). Reinstall jizhu.",
                    path=path,
                    error=error,
                )
            ) from error

    def save(self, path: Path) -> None:
        halves = {name: matrix.astype(np.float16) for name, matrix in self.matrices.items()}
        about = {"digest": self.digest, "labels": self.labels, "head": self.head, "bias": self.bias}
        np.savez_compressed(path, **about, **halves)  # type: ignore[arg-type]

    def probabilities(self, vectors: NDArray[np.float32]) -> list[dict[str, float]]:
        logits = vectors @ self.head + self.bias
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return [dict(zip(self.labels, (row / row.sum()).tolist(), strict=True)) for row in odds]


def tokens(vocabulary: Vocabulary, text: str) -> list[int]:
    """Of a long text both ends are read, where people say what they want done with the middle."""
    room = WINDOW - 1
    ids = vocabulary.ids(text, room + 1)
    if len(ids) > room:
        tail = vocabulary.ids(text[-_TAIL_CHARACTERS:], 4 * _TAIL_CHARACTERS)[-(room * 2 // 5) :]
        ids = ids[: room - len(tail)] + tail
    return [vocabulary.start, *ids]
