"""A typed function as a route. Its signature gives the validation and the OpenAPI entry alike."""

import inspect
import re
from collections.abc import Callable, Collection
from typing import Any, TypeVar, get_type_hints
from urllib.parse import parse_qsl

import msgspec
from msgspec import Struct

from jizhu.errors import BadInput
from jizhu.translation import tr

Handler = TypeVar("Handler", bound=Callable[..., object])

_PATH_PARAMETER = re.compile(r"\{(\w+)(?::path)?\}")
_AT_FIELD = re.compile(r"(.*) - at `\$\.(.+)`", re.DOTALL)


class Endpoint:
    """The function takes the memory, then the path's parameters, then its fields as keywords."""

    def __init__(
        self,
        method: str,
        path: str,
        function: Callable[..., object],
        tag: str,
        ignored: Collection[str],
        refused: Callable[[Any], bool] | None,
    ) -> None:
        self.method, self.path, self.function, self.tag = method, path, function, tag
        self.ignored, self.refused = ignored, refused
        self.template = _PATH_PARAMETER.sub(r"{\1}", path)
        self.path_parameters: list[str] = _PATH_PARAMETER.findall(path)
        self.has_body = method != "GET"
        hints = get_type_hints(function, include_extras=True)
        self.result: type = hints["return"]
        fields = [
            (p.name, hints[p.name]) if p.default is p.empty else (p.name, hints[p.name], p.default)
            for p in inspect.signature(function).parameters.values()
            if p.kind is p.KEYWORD_ONLY
        ]
        name = function.__name__.title().replace("_", "") + "Request"
        self.fields: type[Struct] = msgspec.defstruct(name, fields, kw_only=True)

    def arguments(self, query: bytes, body: bytes) -> dict[str, Any]:
        given = _from_query(query)
        if self.has_body:
            if given:
                raise BadInput(
                    tr("Give `{field}` in the JSON body, not in the query.", field=next(iter(given)))
                )
            given = _from_body(body)
        known = self.fields.__struct_fields__
        if unknown := [name for name in given if name not in known and name not in self.ignored]:
            takes = ", ".join(known) or "none"
            raise BadInput(
                tr(
                    "There is no field `{field}`. This route takes: {takes}.",
                    field=unknown[0][:80],
                    takes=takes,
                )
            )
        try:
            return msgspec.structs.asdict(msgspec.convert(given, self.fields, strict=self.has_body))
        except msgspec.ValidationError as error:
            cause = _AT_FIELD.sub(r"Field `\2`: \1", str(error)).replace("Object missing", "Missing")
            raise BadInput(tr("{cause}. See /openapi.json for this route's fields.", cause=cause)) from None


def _from_query(query: bytes) -> dict[str, Any]:
    """An empty value, as in `?project=`, is no filter. An empty audience is an unknown caller."""
    try:
        pairs = parse_qsl(query.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise BadInput(tr("The query is not UTF-8. Convert it to UTF-8, then percent-encode it.")) from None
    given: dict[str, Any] = {}
    for name, value in pairs:
        if (value or name == "audience") and given.setdefault(name, value) != value:
            raise BadInput(tr("`{name}` is given twice in the query. Give it once.", name=name[:80]))
    return given


def _from_body(body: bytes) -> dict[str, Any]:
    """JSON whatever the Content-Type says, since `curl -d` calls everything a form."""
    try:
        given = msgspec.json.decode(body.decode("utf-8-sig").strip() or "{}")
    except UnicodeDecodeError:
        raise BadInput(tr("The body is not UTF-8. Convert it to UTF-8 and send it again.")) from None
    except RecursionError:
        raise BadInput(tr("The body is nested too deep. Send one flat JSON object.")) from None
    except msgspec.DecodeError as error:
        raise BadInput(tr("The body cannot be read: {error}. Send one JSON object.", error=error)) from None
    if not isinstance(given, dict):
        raise BadInput(tr('The body must be one JSON object, as in {"field": "value"}.'))
    return given


class Routes:
    def __init__(self, tag: str, description: str) -> None:
        self.tag, self.description = tag, description
        self.endpoints: list[Endpoint] = []

    def __call__(
        self, route: str, *, ignored: Collection[str] = (), refused: Callable[[Any], bool] | None = None
    ) -> Callable[[Handler], Handler]:
        """`ignored` fields may be sent and mean nothing. A `refused` result goes out with status 409."""

        def add(function: Handler) -> Handler:
            method, path = route.split()
            self.endpoints.append(Endpoint(method, path, function, self.tag, ignored, refused))
            return function

        return add
