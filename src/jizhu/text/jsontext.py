"""JSON as people and other programs leave it: errors by line and column, and values by line."""

import json
import re
from itertools import accumulate
from typing import Any

from jizhu.errors import TooLarge, Unreadable
from jizhu.text.limits import MAX_JSON_DEPTH, MAX_JSON_VALUES
from jizhu.text.patterns import regex
from jizhu.translation import tr

JsonPath = tuple[str | int, ...]

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_NO_BRACKETS = regex(rf'(?:{_STRING}|[^"\[\]{{}}]++)++')
_ESCAPE = regex(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)
_TOKEN = regex(_STRING + r'|[\[\]{},:]|[^\s"\[\]{},:]+')


def without_half_characters(row: bytes) -> bytes:
    """JavaScript can cut an emoji in two, and msgspec refuses the escape that is left. It becomes U+FFFD."""
    if b"\\ud" not in row and b"\\uD" not in row:
        return row
    return _ESCAPE.sub(lambda found: b"\\ufffd" if found[1] else found[0], row)


def parse_json(text: str, name: str) -> Any:
    steps = (1 if bracket in "[{" else -1 for bracket in _NO_BRACKETS.sub("", text))
    if any(depth > MAX_JSON_DEPTH for depth in accumulate(steps)):
        raise TooLarge(
            tr(
                "{name} is nested deeper than the limit of {max_json_depth}. Flatten it.",
                name=name,
                max_json_depth=MAX_JSON_DEPTH,
            )
        )
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(
            tr(
                "{name} is not valid JSON at line {lineno}, column {colno}: {msg}. "
                "Mend it there; until then it is left as it is.",
                name=name,
                lineno=error.lineno,
                colno=error.colno,
                msg=error.msg,
            )
        ) from None
    except ValueError as error:
        raise Unreadable(tr("{name} cannot be read as JSON: {error}.", name=name, error=error)) from None


def value_lines(text: str, name: str) -> dict[JsonPath, tuple[int, int]]:
    """The first and last line of every value in valid JSON, by the keys and indexes that lead to it."""
    line, read_to = 1, 0
    spans: dict[JsonPath, tuple[int, int]] = {}
    path: list[str | int] = []
    expects_key = False
    for match in _TOKEN.finditer(text):
        if len(spans) > MAX_JSON_VALUES:
            raise TooLarge(
                tr(
                    "{name} is over the limit of {max_json_values:,} values. Split it up.",
                    name=name,
                    max_json_values=MAX_JSON_VALUES,
                )
            )
        token, line, read_to = match[0], line + text.count("\n", read_to, match.start()), match.end()
        if token in "[{":
            spans[tuple(path)] = (line, line)
            expects_key = token == "{"
            path.append("" if expects_key else 0)
        elif token in "]}":
            path.pop()
            spans[tuple(path)] = (spans[tuple(path)][0], line)
            expects_key = False
        elif token == ",":
            if isinstance(position := path[-1], int):
                path[-1] = position + 1
            else:
                expects_key = True
        elif expects_key:
            path[-1], expects_key = json.loads(token) if "\\" in token else token[1:-1], False
        elif token != ":":
            spans[tuple(path)] = (line, line)
    return spans
