"""The web application: routes, the OpenAPI document and the dashboard's files, behind the guard."""

import mimetypes
import os
from collections.abc import Awaitable, Callable
from functools import cache, partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from jizhu.errors import JizhuError
from jizhu.memory import Memory
from jizhu.server import dashboard_routes, openapi, routes
from jizhu.server.endpoint import Endpoint
from jizhu.server.guards import Guard, read_body
from jizhu.server.replies import CHANGE_HEADER, failure, failure_of, reply
from jizhu.server.request_queue import Turns
from jizhu.translation import requesting, speaking, tr

GROUPS = (*routes.GROUPS, dashboard_routes.dashboard)

_ASSETS = Path(__file__).with_name("dashboard")


def _call(memory: Memory, endpoint: Endpoint, request: Request, body: bytes) -> Response:
    arguments = endpoint.arguments(request.scope["query_string"], body)
    with memory.workspace.call():
        result = endpoint.function(memory, *request.path_params.values(), **arguments)
        made = memory.workspace.made
    headers = {CHANGE_HEADER: made[-1]} if made else None
    return reply(result, 409 if endpoint.refused and endpoint.refused(result) else 200, headers)


def _handler(
    memory: Memory, by_method: dict[str, Endpoint], turns: Turns
) -> Callable[[Request], Awaitable[Response]]:
    async def handle(request: Request) -> Response:
        endpoint = by_method["GET" if request.method == "HEAD" else request.method]
        try:
            body = await read_body(request)
            return await turns.run(
                partial(_call, memory, endpoint, request, body), writes=endpoint.method != "GET"
            )
        except JizhuError as error:
            return failure_of(error)
        except ClientDisconnect:
            return failure("bad-input", tr("The body was cut short. Send it again."))

    return handle


async def _no_route(request: Request, error: Exception) -> Response:
    message = f"There is no route {request.method} {request.url.path[:200]}. /openapi.json lists them all."
    status = getattr(error, "status_code", 404)
    return failure("not-found", message, status, getattr(error, "headers", None))


async def _fault(request: Request, error: Exception) -> Response:
    return failure(
        "failed", tr("The server met a fault. Its standard error has the details; please report it.")
    )


def _in_callers_language(app: ASGIApp, memory: Memory) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        tag = dict(scope.get("headers", ())).get(b"accept-language", b"").decode("latin-1")
        with speaking(memory.workspace.message_language), requesting(tag):
            await app(scope, receive, send)

    return serve


def make_app(memory: Memory, token: str | None = None) -> ASGIApp:
    # Some systems call .js plain text, and browsers refuse such a module.
    mimetypes.add_type("text/javascript", ".js")
    by_path: dict[str, dict[str, Endpoint]] = {}
    for group in GROUPS:
        for endpoint in group.endpoints:
            by_path.setdefault(endpoint.path, {})[endpoint.method] = endpoint
    turns = Turns()
    described = cache(lambda: openapi.document(GROUPS, needs_token=bool(token)))
    table: list[BaseRoute] = [
        *(Route(path, _handler(memory, each, turns), methods=list(each)) for path, each in by_path.items()),
        Route("/openapi.json", lambda _: reply(described())),
        Route("/", lambda _: FileResponse(_ASSETS / "index.html")),
        Mount("/assets", StaticFiles(directory=_ASSETS)),
    ]
    app = Starlette(routes=table, exception_handlers={404: _no_route, 405: _no_route, Exception: _fault})
    # Root can read the files anyway. A server that root starts still serves the workspace's owner.
    return _in_callers_language(Guard(app, token, {0, os.geteuid(), memory.path.stat().st_uid}), memory)
