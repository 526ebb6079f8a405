"""An encoder behind an OpenAI-compatible embeddings endpoint."""

import threading
import time
import weakref
from base64 import b64encode
from collections.abc import Sequence
from typing import TYPE_CHECKING

import httpx2
import msgspec
import numpy as np

from jizhu.errors import Unavailable

if TYPE_CHECKING:
    from jizhu.models.network import Floats

_BATCH = 32
_CONNECT_SECONDS = 5
_MAX_BYTES = 2000  # about 500 tokens of English or of Chinese
_MIN_BYTES = 100  # a text that is refused at this length is not refused for its length
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_BUSY = (429, 502, 503, 504)
_PAUSES = (0.25, 1.0)  # seconds before each retry of a busy endpoint
_LONGEST_PAUSE = 5


class _Item(msgspec.Struct):
    embedding: list[float]
    index: int = 0  # servers that speak protobuf leave out a zero


class _Answer(msgspec.Struct):
    data: list[_Item]


class RemoteEncoder:
    def __init__(self, url: str, model: str, api_key: str | None, timeout: float) -> None:
        try:
            base = httpx2.URL(url.strip())
        except httpx2.InvalidURL:
            base = httpx2.URL()
        if base.scheme not in ("http", "https") or not base.host:
            raise Unavailable(
                "The embedding endpoint's URL is not valid. Write it like http://localhost:11434/v1."
            )
        key = (api_key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise Unavailable("The embedding API key holds characters that no key has. Copy it again.")
        path = base.path.rstrip("/").removesuffix("/embeddings")
        self._url = base.copy_with(path=f"{path}/embeddings")
        self._shown_url = f"{base.scheme}://{base.netloc.decode()}{path}"
        basic = b64encode(f"{base.username}:{base.password}".encode()).decode() if base.userinfo else ""
        self._secrets = [text for text in (key, basic, base.password, *base.params.values()) if len(text) > 3]
        self._model = model
        self._timeout = httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._lock = threading.Lock()
        self._client: httpx2.Client | None = None
        self._width = 0
        self.name = f"{model}@{self._shown_url}"

    def encode(self, texts: Sequence[str]) -> "Floats":
        # OpenAI refuses an empty input.
        inputs = [_cut(text, _MAX_BYTES) or " " for text in texts]
        rows: list[Floats] = []
        while len(rows) < len(inputs):
            rows.extend(self._embed(inputs[len(rows) : len(rows) + _BATCH]))
        return np.array(rows, np.float32).reshape(len(rows), self._width)

    def _embed(self, texts: list[str]) -> "Floats":
        """Endpoints do not state their limits, so a refused batch is halved and a refused text cut."""
        response = self._post(texts)
        if response.is_success:
            return self._vectors(response, len(texts))
        if _may_be_too_large(response):
            if len(texts) > 1:
                half = len(texts) // 2
                return np.concatenate([self._embed(texts[:half]), self._embed(texts[half:])])
            if (size := len(texts[0].encode())) > _MIN_BYTES:
                return self._embed([_cut(texts[0], size * 2 // 3)])
        raise self._failure(
            f"answered HTTP {response.status_code} ({self._quote(response.text)})",
            _remedy(response.status_code),
        )

    def _post(self, texts: list[str]) -> httpx2.Response:
        response = self._send(texts)
        for pause in _PAUSES:
            asked = response.headers.get("Retry-After", "")
            wait = int(asked) if asked.isdecimal() else pause
            if response.status_code not in _BUSY or wait > _LONGEST_PAUSE:
                break
            time.sleep(wait)
            response = self._send(texts)
        return response

    def _send(self, texts: list[str]) -> httpx2.Response:
        body = {"model": self._model, "input": texts, "encoding_format": "float"}
        try:
            with self._lock:
                if self._client is None:
                    # A proxy set for the whole shell is not meant for a server on this machine.
                    direct = httpx2.HTTPTransport() if self._url.host in _LOOPBACK else None
                    self._client = httpx2.Client(
                        headers=self._headers, timeout=self._timeout, transport=direct
                    )
                    weakref.finalize(self, self._client.close)
            return self._client.post(self._url, json=body)
        except httpx2.TimeoutException:
            raise self._failure("did not answer in time", "Check that it is running, and try again") from None
        except (httpx2.HTTPError, ImportError) as error:  # a SOCKS proxy needs a package that may be missing
            cause = f"cannot be reached ({self._quote(str(error))})"
            raise self._failure(cause, "Check that it is running, and its URL in jizhu.toml") from None

    def _vectors(self, response: httpx2.Response, count: int) -> "Floats":
        remedy = "Check that the URL is that of an OpenAI-compatible API, and that the model embeds text"
        try:
            items = sorted(msgspec.json.decode(response.content, type=_Answer).data, key=lambda i: i.index)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise self._failure(f"sent no embeddings ({self._quote(response.text)})", remedy) from None
        if [item.index for item in items] != list(range(count)):
            raise self._failure(f"did not send one vector for each of {count} texts", remedy)
        width = self._width or len(items[0].embedding)
        if other := {len(item.embedding) for item in items} - {width}:
            raise self._failure(
                f"sent vectors of width {min(other)} after ones of width {width}",
                "If its model was changed, restart jizhu and run `jizhu index --rebuild`",
            )
        vectors = np.array([item.embedding for item in items])
        with np.errstate(over="ignore"):
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise self._failure("sent a vector that is empty, zero or not finite", remedy)
        self._width = width
        return np.asarray(vectors / lengths, np.float32)

    def _quote(self, text: str) -> str:
        """The start of what the other side said. Some servers repeat the key that they refuse."""
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return "".join(filter(str.isprintable, " ".join(text[:1000].split())))[:200] or "no detail"

    def _failure(self, cause: str, remedy: str) -> Unavailable:
        return Unavailable(f"The embedding endpoint {self._shown_url} {cause}. {remedy}.")


def _cut(text: str, size: int) -> str:
    return text[:size].encode(errors="replace")[:size].decode(errors="ignore")


def _may_be_too_large(response: httpx2.Response) -> bool:
    if response.status_code == 500:  # how llama.cpp and Ollama refuse a long input
        return any(words in response.text for words in ("too large", "context length"))
    return response.status_code in (400, 413, 422)


def _remedy(status: int) -> str:
    if status in (401, 403):
        return "Check the API key"
    if status == 429:
        return "Check your quota, or wait and run `jizhu index`"
    if status >= 500:
        return "Check the server, or wait and run `jizhu index`"
    return "Check the URL and the model's name in jizhu.toml"
