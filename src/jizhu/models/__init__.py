"""The models that recall uses: a text encoder, local or remote, and a cross-encoder.

Importing this package is cheap. numpy, ONNX Runtime and the HTTP clients load when a model is used.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

SMALL_ENCODER = "ibm-granite/granite-embedding-97m-multilingual-r2"
LARGE_ENCODER = "ibm-granite/granite-embedding-311m-multilingual-r2"
DEFAULT_ENCODER = LARGE_ENCODER
DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
DEFAULT_JUDGE = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"


class Encoder(Protocol):
    @property
    def name(self) -> str:
        """The vector space. Vectors made under different names must never be compared."""

    def encode(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One unit-length row for each text; a long text is cut. Thread-safe. Raises `Unavailable`."""


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> "NDArray[np.float32]":
        """A logit for each text: how well it answers the query. Thread-safe. Raises `Unavailable`."""


class Judge(Protocol):
    @property
    def name(self) -> str:
        """The model and its weights."""

    def contradiction(self, pairs: Sequence[tuple[str, str]]) -> "NDArray[np.float32]":
        """For each pair, the log-odds that its texts contradict. Thread-safe. Raises `Unavailable`."""


def local_encoder(model: str, *, progress: bool = False) -> Encoder:
    """The process's one encoder for a hub name or a folder, downloaded and built if it has to be."""
    from jizhu.models.local import LocalEncoder

    return LocalEncoder.shared(model, progress)


def local_reranker(model: str, *, progress: bool = False) -> Reranker:
    """The process's one cross-encoder for a hub name or a folder, downloaded and built if it has to be."""
    from jizhu.models.local import LocalReranker

    return LocalReranker.shared(model, progress)


def local_judge(model: str, *, progress: bool = False) -> Judge:
    """The process's one inference model for a hub name or a folder, downloaded and built if it has to be."""
    from jizhu.models.local import LocalJudge

    return LocalJudge.shared(model, progress)


def remote_encoder(url: str, model: str, api_key: str | None, *, timeout: float = 60) -> Encoder:
    """An encoder behind an OpenAI-compatible `POST {url}/embeddings`. Nothing is sent until it is used."""
    from jizhu.models.remote import RemoteEncoder

    return RemoteEncoder(url, model, api_key, timeout)


def is_built(model: str) -> bool:
    """Whether a local model is ready without a download or a build."""
    from jizhu.models import cache

    return cache.find(cache.canonical(model)) is not None
