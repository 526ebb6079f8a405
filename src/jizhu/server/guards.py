"""Who may call, and what a browser may do with the answer."""

import hmac
import ipaddress
import re
from collections.abc import Collection

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from jizhu.errors import TooLarge
from jizhu.server.peers import is_one_of
from jizhu.server.replies import failure, failure_of
from jizhu.translation import later, tr

MAX_BODY_BYTES = 3 << 20
"""Room for the longest write, 1 MB, from a client that escapes Chinese as \\uXXXX."""

_TOO_LARGE = later("The body is over the limit of 3 MB. Shorten it, or send it in parts.")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _is_api(scope: Scope) -> bool:
    return bool(scope["path"].startswith("/api/"))


async def read_body(request: Request) -> bytes:
    """A chunked body declares no length, so it is cut off as it passes the limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise TooLarge(tr(_TOO_LARGE))
    return bytes(body)


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, users: Collection[int]) -> None:
        """Without a `token`, only programs of these `users` are answered."""
        self._app, self._token, self._users = app, token, users

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-store" if _is_api(scope) else "no-cache"
            await send(message)

        refusal = self._refusal(scope) or await self._refusal_of_user(scope)
        await (refusal or self._app)(scope, receive, send_guarded)

    async def _refusal_of_user(self, scope: Scope) -> Response | None:
        connection = scope.get("state", {}).get("connection", {})
        if self._token or connection.get("is_owners"):
            return None
        client, server = scope.get("client"), scope.get("server")
        if client and server and await run_in_threadpool(is_one_of, self._users, client, server):
            connection["is_owners"] = True
            return None
        return failure(
            "forbidden",
            tr(
                "This server answers only the user who runs it, and this call is not known to be theirs. "
                "To admit anyone else, start it with a token in JIZHU_TOKEN."
            ),
        )

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        named = _HOST.fullmatch(host)
        # A site can point its own name at 127.0.0.1. With a token it gains nothing by that.
        if not self._token and not (named and is_loopback(named[1] or named[2])):
            return failure(
                "forbidden",
                tr(
                    "The Host {host!r} is not this machine. Call 127.0.0.1 or localhost, or start the "
                    "server with a token to reach it under another name.",
                    host=host[:80],
                ),
            )
        origin = headers.get("origin")
        is_foreign = origin is not None and origin.partition("://")[2].lower() != host.lower()
        # An <img> or a link on another site sends no Origin, but it does send this.
        is_embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and _is_api(scope)
        if is_foreign or is_embedded:
            return failure(
                "forbidden", tr("The Origin is another site. Only the dashboard's own pages may call.")
            )
        if self._token and _is_api(scope) and not self._has_token(headers, self._token):
            message = tr("The token is missing or wrong. Send the header `Authorization: Bearer TOKEN`.")
            return failure("unauthorized", message, headers={"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return failure_of(TooLarge(tr(_TOO_LARGE)))
        return None

    @staticmethod
    def _has_token(headers: Headers, token: str) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return hmac.compare_digest(given.strip().encode(), token.encode()) and scheme.lower() == "bearer"
