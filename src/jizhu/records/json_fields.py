"""The values of a JSON entry as other programs write them, as text that may be shown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from jizhu.errors import Unreadable
from jizhu.text.inert import one_line
from jizhu.text.jsontext import JsonPath
from jizhu.text.limits import storable
from jizhu.text.masking import MASK, mask
from jizhu.text.patterns import regex
from jizhu.workspace import Workspace, layout

_STRING = r'(?:[^"\\\n]|\\.)*+'
_STRING_FIELD = regex(rf'"(\w+)"\s*:\s*"({_STRING})"')
_FLAT_OBJECT = regex(rf'(?:"(?P<key>[^"\n]{{1,200}})"\s*:\s*)?\{{(?P<body>(?:"{_STRING}"|[^{{}}"])*+)\}}')
_EPOCH = regex(r"(?:[0-9]{9,10}|[0-9]{12,13})(?:\.[0-9]+)?")
_NAMING = ("title", "key", "name")
_NAMED = ("value", "content", "code", "text", "body", "command")
_ANY_SECRET = "x7Kq9mZp2Lw4Rt8Vb3Nc"


def placed_strings(value: Any, at: JsonPath) -> Iterator[tuple[JsonPath, str]]:
    if isinstance(value, str) and value.strip():
        yield at, value.encode(errors="replace").decode()
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from placed_strings(child, (*at, key))


def strings_in(value: Any) -> list[str]:
    return [text for _, text in placed_strings(value, ())]


def tags_of(value: Any) -> list[str]:
    """From a list, or from one string with commas."""
    tags = re.split("[,，]", value) if isinstance(value, str) else value
    return [mask(tag).strip() for tag in strings_in(tags)]


def text_of(value: Any) -> str:
    return str(value) if isinstance(value, int | float) else "\n".join(strings_in(value))


def key_among(entry: Mapping[str, Any], names: Sequence[str]) -> str:
    """The name that this entry uses for a field; ours, the first, if it has none."""
    return next((name for name in names if name in entry), names[0])


def time_of(value: Any) -> str | None:
    """A time as it was written; one in epoch seconds or milliseconds, as ISO 8601."""
    text = text_of(value)
    if not _EPOCH.fullmatch(text):
        return mask(text) or None
    seconds = float(text) / 1000 if float(text) > 1e11 else float(text)
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def masked_under(name: str, value: str) -> str:
    """A value with its secrets masked, also where only its name, such as "password", gives one away."""
    lead = f"{name}: "
    together = mask(lead + value)
    return together.removeprefix(lead) if together.startswith(lead) and MASK in together else mask(value)


def masked_by_name(text: str) -> str:
    """JSON text, valid or not, without the values that an entry's name gives away as secrets."""

    def hide(entry: re.Match[str]) -> str:
        fields = dict(_STRING_FIELD.findall(entry["body"]))
        name = next((fields[key] for key in _NAMING if key in fields), entry["key"] or "")

        def hide_value(field: re.Match[str]) -> str:
            hidden = masked_under(name, field[2]) if field[1] in _NAMED else field[2]
            return field[0].removesuffix(f'{field[2]}"') + f'{hidden}"'

        names_a_secret = MASK in mask(f"{name}: {_ANY_SECRET}")
        return _STRING_FIELD.sub(hide_value, entry[0]) if names_a_secret else entry[0]

    return _FLAT_OBJECT.sub(hide, text)


def label(text: str, what: str) -> str:
    """A caller's title, name or tag, fit to store."""
    return storable(one_line(storable(text, what)), what)


def stamp(workspace: Workspace, path: str, key: str) -> dict[str, str]:
    """When a write was made and, in a shared file, by which agent."""
    by = {} if layout.scope_of(path) == "private" else {"agent": workspace.agent}
    return {key: workspace.now().isoformat(timespec="seconds"), **by}


def stores(workspace: Workspace, usual: str) -> list[str]:
    """The files of this name that exist, else the usual one. New entries go to the first."""
    name = usual.rpartition("/")[2]
    places = (usual, f"memory/{name}", f"{layout.TEAM}/{name}")
    if others := [
        other for path in places if not workspace.exists(path) for other in workspace.respellings(path)
    ]:
        raise Unreadable(layout.misnamed(others[0]) or "")
    return [path for path in places if workspace.exists(path)] or [usual]
