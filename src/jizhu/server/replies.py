"""Results and failures as HTTP responses, in the command line's JSON."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct
from starlette.responses import Response

from jizhu.errors import JizhuError

CHANGE_HEADER = "Jizhu-Change"
"""The id of the change that a request made, if it made one."""

STATUSES = {
    "bad-input": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not-found": 404,
    "ambiguous": 409,
    "conflict": 409,
    "unreadable": 409,
    "too-large": 413,
    "failed": 500,
    "busy": 503,
    "unavailable": 503,
    "write-failed": 507,
}


class Cause(Struct, frozen=True):
    code: str
    message: str


class Failure(Struct, frozen=True):
    """Nothing was changed. The message gives the cause and the remedy."""

    error: Cause


def reply(result: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(result) + b"\n", status, headers, "application/json; charset=utf-8")


def failure(code: str, message: str, status: int = 0, headers: Mapping[str, str] | None = None) -> Response:
    cause = Cause(code, message.encode(errors="replace").decode())
    return reply(Failure(cause), status or STATUSES.get(code, 500), headers)


def failure_of(error: JizhuError) -> Response:
    return failure(error.code, str(error))
