"""One route of an OpenAI-compatible service: its address, its key, retries, and errors that hide the key."""

import threading
import time
import weakref
from base64 import b64encode

import httpx2

from jizhu.errors import TooSlow, Unavailable
from jizhu.translation import tr

_CONNECT_SECONDS = 5
_GATEWAY_TIMEOUTS = (504, 524)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_BUSY = (429, 502, 503, 504)
_PAUSES = (0.25, 1.0)  # seconds before each retry of a busy endpoint
_LONGEST_PAUSE = 5


class Endpoint:
    """`kind` names it in errors, and `command` is what the user should run again."""

    def __init__(
        self, url: str, route: str, api_key: str | None, timeout: float, *, kind: str, command: str
    ) -> None:
        try:
            base = httpx2.URL(url.strip())
        except httpx2.InvalidURL:
            base = httpx2.URL()
        if base.scheme not in ("http", "https") or not base.host:
            raise Unavailable(
                tr(
                    "The {kind} endpoint's URL is not valid. Write it like http://localhost:11434/v1.",
                    kind=kind,
                )
            )
        key = (api_key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise Unavailable(
                tr("The {kind} API key holds characters that no key has. Copy it again.", kind=kind)
            )
        path = base.path.rstrip("/").removesuffix(route)
        self._url = base.copy_with(path=path + route)
        self.shown_url = f"{base.scheme}://{base.netloc.decode()}{path}"
        basic = b64encode(f"{base.username}:{base.password}".encode()).decode() if base.userinfo else ""
        self._secrets = [text for text in (key, basic, base.password, *base.params.values()) if len(text) > 3]
        self._kind, self._command = kind, command
        self._timeout = httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._lock = threading.Lock()
        self._client: httpx2.Client | None = None

    def post(self, body: object, patience: float = _LONGEST_PAUSE) -> httpx2.Response:
        """`patience` is the longest Retry-After that is waited for. Unattended work also retries a 500."""
        busy = (*_BUSY, 500) if patience > _LONGEST_PAUSE else _BUSY
        response = self._send(body)
        for pause in _PAUSES:
            asked = response.headers.get("Retry-After", "")
            wait = int(asked) if asked.isdecimal() else pause
            if response.status_code not in busy or wait > patience:
                break
            time.sleep(wait)
            response = self._send(body)
        return response

    def _send(self, body: object) -> httpx2.Response:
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
        except httpx2.TimeoutException as error:
            kind = TooSlow if isinstance(error, httpx2.ReadTimeout) else Unavailable
            raise self.failure(
                tr("did not answer in time"), tr("Check that it is running, and try again"), kind
            ) from None
        except (httpx2.HTTPError, ImportError) as error:  # a SOCKS proxy needs a package that may be missing
            cause = tr("cannot be reached ({error})", error=self.quote(str(error)))
            raise self.failure(cause, tr("Check that it is running, and its URL in jizhu.toml")) from None

    def without_key(self, text: str) -> str:
        """Some servers repeat the key that they refuse."""
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def quote(self, text: str) -> str:
        """The start of what the other side said."""
        text = self.without_key(text)
        return "".join(filter(str.isprintable, " ".join(text[:1000].split())))[:200] or tr("no detail")

    def failure(self, cause: str, remedy: str, kind: type[Unavailable] = Unavailable) -> Unavailable:
        return kind(
            tr(
                "The {kind} endpoint {shown_url} {cause}. {remedy}.",
                kind=self._kind,
                shown_url=self.shown_url,
                cause=cause,
                remedy=remedy,
            )
        )

    def refusal(self, response: httpx2.Response) -> Unavailable:
        status = response.status_code
        kind = TooSlow if status in _GATEWAY_TIMEOUTS else Unavailable
        return self.failure(
            tr("answered HTTP {status} ({text})", status=status, text=self.quote(response.text)),
            self._remedy(status),
            kind,
        )

    def _remedy(self, status: int) -> str:
        if status in (401, 403):
            return tr("Check the API key")
        if status == 429:
            return tr("Check your quota, or wait and run `{command}`", command=self._command)
        if status >= 500:
            return tr("Check the server, or wait and run `{command}`", command=self._command)
        return tr("Check the URL and the model's name in jizhu.toml")
