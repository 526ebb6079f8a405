"""An encoder behind an OpenAI-compatible embeddings endpoint."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import httpx2
import msgspec
import numpy as np

from jizhu.models.endpoint import Endpoint
from jizhu.translation import tr

if TYPE_CHECKING:
    from jizhu.models.network import Floats

_BATCH = 32
_MAX_BYTES = 2000  # about 500 tokens of English or of Chinese
_MIN_BYTES = 100  # a text that is refused at this length is not refused for its length


class _Item(msgspec.Struct):
    embedding: list[float]
    index: int = 0  # servers that speak protobuf leave out a zero


class _Answer(msgspec.Struct):
    data: list[_Item]


class RemoteEncoder:
    def __init__(self, url: str, model: str, api_key: str | None, timeout: float) -> None:
        self._endpoint = Endpoint(
            url, "/embeddings", api_key, timeout, kind="embedding", command="jizhu index"
        )
        self._model = model
        self._width, self._batch = 0, _BATCH
        self.name = f"{model}@{self._endpoint.shown_url}"

    def encode(self, texts: Sequence[str]) -> "Floats":
        # OpenAI refuses an empty input.
        inputs = [_cut(text, _MAX_BYTES) or " " for text in texts]
        rows: list[Floats] = []
        while len(rows) < len(inputs):
            rows.extend(self._embed(inputs[len(rows) : len(rows) + self._batch]))
        return np.array(rows, np.float32).reshape(len(rows), self._width)

    def _embed(self, texts: list[str]) -> "Floats":
        """Endpoints do not state their limits, so a refused batch is halved and a refused text cut."""
        response = self._endpoint.post({"model": self._model, "input": texts, "encoding_format": "float"})
        if response.is_success:
            return self._vectors(response, len(texts))
        if _may_be_too_large(response):
            if len(texts) > 1:
                half = len(texts) // 2
                rows = np.concatenate([self._embed(texts[:half]), self._embed(texts[half:])])
                # Not below 8: one long text is refused in a batch of any size.
                self._batch = min(self._batch, max(half, 8))
                return rows
            if (size := len(texts[0].encode())) > _MIN_BYTES:
                return self._embed([_cut(texts[0], size * 2 // 3)])
        raise self._endpoint.refusal(response)

    def _vectors(self, response: httpx2.Response, count: int) -> "Floats":
        remedy = tr("Check that the URL is that of an OpenAI-compatible API, and that the model embeds text")
        try:
            items = sorted(msgspec.json.decode(response.content, type=_Answer).data, key=lambda i: i.index)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise self._endpoint.failure(
                tr("sent no embeddings ({text})", text=self._endpoint.quote(response.text)), remedy
            ) from None
        if [item.index for item in items] != list(range(count)):
            raise self._endpoint.failure(
                tr("did not send one vector for each of {count} texts", count=count), remedy
            )
        width = self._width or len(items[0].embedding)
        if other := {len(item.embedding) for item in items} - {width}:
            raise self._endpoint.failure(
                tr(
                    "sent vectors of width {other} after ones of width {width}", other=min(other), width=width
                ),
                tr("If its model was changed, restart jizhu and run `jizhu index --rebuild`"),
            )
        vectors = np.array([item.embedding for item in items])
        with np.errstate(over="ignore"):
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise self._endpoint.failure(tr("sent a vector that is empty, zero or not finite"), remedy)
        self._width = width
        return np.asarray(vectors / lengths, np.float32)


def _cut(text: str, size: int) -> str:
    return text[:size].encode(errors="replace")[:size].decode(errors="ignore")


def _may_be_too_large(response: httpx2.Response) -> bool:
    if response.status_code == 500:  # how llama.cpp and Ollama refuse a long input
        return any(words in response.text for words in ("too large", "context length"))
    return response.status_code in (400, 413, 422)
