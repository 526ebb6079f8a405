"""Opening the port and serving on it."""

import asyncio
import errno
import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import h11
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from jizhu.errors import BadInput, Busy, JizhuError
from jizhu.memory import Memory
from jizhu.server.app import make_app
from jizhu.server.guards import is_loopback
from jizhu.server.replies import failure
from jizhu.translation import tr

_TOKEN = re.compile(r"[!-~]{16,}")
_NEW_TOKEN = "export JIZHU_TOKEN=$(openssl rand -hex 16)"
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_MAX_HEAD_BYTES = 128 << 10
"""Past the longest query, percent-encoded, so that the core refuses that one by name."""


class _Protocol(H11Protocol):
    """curl sends `?q=代理` as it is typed, which HTTP forbids. It is escaped here, ahead of the parser."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        # Each request gets a shallow copy, so the guard looks up a connection's user only once.
        self.app_state = {"connection": {}}
        super().connection_made(transport)

    def data_received(self, data: bytes) -> None:
        if self.conn.their_state is h11.IDLE and b"\n" not in self.conn.trailing_data[0]:
            line, newline, rest = data.partition(b"\n")
            data = _NOT_ASCII.sub(lambda byte: b"%%%02X" % byte[0][0], line) + newline + rest
        super().data_received(data)

    def send_400_response(self, msg: str) -> None:
        message = (
            "This is not a valid HTTP request, or its head is over 128 KB. If the query holds a space, "
            "escape it: curl -G URL --data-urlencode 'q=two words'."
        )
        response = failure("bad-input", message)
        head = h11.Response(status_code=400, headers=[*response.raw_headers, (b"connection", b"close")])
        with suppress(h11.LocalProtocolError):  # an answer has gone out already
            self.transport.write(self.conn.send(head) + bytes(response.body))
        self.transport.close()


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Busy(
                tr(
                    "Port {port} is in use. Stop the program that holds it (`lsof -i :{port}` names it), or "
                    "choose another, as in `jizhu serve --port {other}`.",
                    port=port,
                    other=port % 65535 + 1,
                )
            ) from None
        raise BadInput(
            tr(
                "Cannot listen on {host}, port {port}: {reason}. "
                "Give one of this machine's addresses as --host, and a --port above 1023.",
                host=host,
                port=port,
                reason=error.strerror,
            )
        ) from None
    # Connections inherit it. Without it, each answer's body waits 40 ms for the client to confirm its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_server(memory: Memory, token: str | None) -> uvicorn.Server:
    config = uvicorn.Config(
        make_app(memory, token),
        http=_Protocol,
        ws="none",
        lifespan="off",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        h11_max_incomplete_event_size=_MAX_HEAD_BYTES,
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)


def _warm_up(memory: Memory) -> None:
    """Load the index and the model, and set the embedding going, ahead of the first request."""
    with suppress(JizhuError):  # the first request will report it
        memory.browse("memory")


def serve(workspace: Path, host: str, port: int, token: str | None, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the address once the port is open."""
    if not token and not is_loopback(host):
        raise BadInput(
            tr(
                "Other machines could reach {host}, so it needs a token. "
                "Make one with `{new_token}`, or leave out --host to serve this machine alone.",
                host=host,
                new_token=_NEW_TOKEN,
            )
        )
    if token and not _TOKEN.fullmatch(token):
        raise BadInput(
            tr(
                "The token needs 16 or more ASCII characters and no space. Try `{new_token}`.",
                new_token=_NEW_TOKEN,
            )
        )
    with Memory(workspace, background=True) as memory, listen(host, port) as listener:
        memory.workspace.require()
        server = make_server(memory, token)
        threading.Thread(target=_warm_up, args=(memory,), daemon=True).start()
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        with suppress(KeyboardInterrupt):
            server.run([listener])
