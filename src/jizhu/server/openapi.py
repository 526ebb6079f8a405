"""The OpenAPI document, made from the routes' own types."""

import inspect
from collections.abc import Sequence
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import msgspec

from jizhu.server.endpoint import Endpoint, Routes
from jizhu.server.replies import CHANGE_HEADER, STATUSES, Failure

Json = dict[str, Any]


def _content(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def _without_null(schema: Json) -> Json:
    """In a query, a field is left out rather than null."""
    choices = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
    rest = {key: value for key, value in schema.items() if key != "anyOf" and value is not None}
    return rest | (choices[0] if choices else {})


def _operation(endpoint: Endpoint, fields: Json, result: Json, failure: Json, needs_token: bool) -> Json:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string", "minLength": 1}}
        for name in endpoint.path_parameters
    ]
    summary, _, description = (inspect.getdoc(endpoint.function) or "").partition("\n\n")
    responses: Json = {"200": {"description": "OK", **_content(result)}}
    if endpoint.has_body:
        about = "The id of the change that this made, if any, for `POST /api/undo`."
        responses["200"]["headers"] = {CHANGE_HEADER: {"description": about, "schema": {"type": "string"}}}
    for status in sorted(set(STATUSES.values()) - (set() if needs_token else {401})):
        schema = {"anyOf": [result, failure]} if endpoint.refused and status == 409 else failure
        responses[str(status)] = {"description": HTTPStatus(status).phrase, **_content(schema)}
    operation: Json = {"operationId": endpoint.function.__name__, "tags": [endpoint.tag], "summary": summary}
    if description:
        operation["description"] = description
    if endpoint.has_body:
        ignored = {name: {"description": "Ignored."} for name in endpoint.ignored}
        body = fields | {"properties": fields["properties"] | ignored, "additionalProperties": False}
        operation["requestBody"] = {"required": bool(fields["required"]), **_content(body)}
    else:
        parameters += [
            {"name": name, "in": "query", "required": name in fields["required"], "schema": _without_null(s)}
            for name, s in fields["properties"].items()
        ]
    return operation | {"parameters": parameters, "responses": responses}


def document(groups: Sequence[Routes], *, needs_token: bool) -> Json:
    endpoints = [endpoint for group in groups for endpoint in group.endpoints]
    (failure, *results), schemas = msgspec.json.schema_components(
        [Failure, *(endpoint.result for endpoint in endpoints)], ref_template="#/components/schemas/{name}"
    )
    paths: dict[str, Json] = {}
    for endpoint, result in zip(endpoints, results, strict=True):
        fields = msgspec.json.schema(endpoint.fields)["$defs"][endpoint.fields.__name__]
        operation = _operation(endpoint, fields, result, failure, needs_token)
        paths.setdefault(endpoint.template, {})[endpoint.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "jizhu", "version": version("jizhu"), "description": "One workspace's memory."},
        "tags": [{"name": group.tag, "description": group.description} for group in groups],
        "paths": paths,
        "security": [{"token": []}] if needs_token else [],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
