"""The entries of a JSON store of any shape: where they stand, and what they say."""

from collections.abc import Iterator, Mapping
from typing import Any

from jizhu.records.json_fields import placed_strings, text_of
from jizhu.records.statement import Statement
from jizhu.text.jsontext import JsonPath
from jizhu.text.masking import mask

TITLE = ("title", "name", "key")
CONTENT = ("content", "value", "text", "body")
CREATED = ("created", "createdAt", "created_at", "added", "date", "timestamp")
UPDATED = ("updated", "updatedAt", "updated_at", "lastUpdated", "last_updated")
NOT_PROSE = {"id", "version", "lang", "agent", "tags", "category", "project", "source", *CREATED, *UPDATED}
_LEADING = (*TITLE, *CONTENT)


def entries_in(value: Any, at: JsonPath = ()) -> Iterator[tuple[JsonPath, dict[str, Any] | str]]:
    """The objects that hold prose, in whatever lists and maps they stand, and any string outside them."""
    if isinstance(value, str) or (isinstance(value, dict) and _is_entry(value, at)):
        yield at, value
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if at or key not in NOT_PROSE:
                yield from entries_in(child, (*at, key))


def _is_entry(value: dict[str, Any], at: JsonPath) -> bool:
    has_prose = any(isinstance(value.get(key), str) for key in (*TITLE, "content", "value"))
    return bool(at) and (has_prose or isinstance(at[-1], int))


def map_key(at: JsonPath) -> str:
    return text_of(at[-1]) if isinstance(at[-1], str) else ""


def prose_of(at: JsonPath, entry: Mapping[str, Any]) -> list[tuple[JsonPath, str]]:
    """Its strings with their places. Title and content lead, in whatever order a program wrote the keys."""
    keys = dict.fromkeys(key for key in (*_LEADING, *entry) if key in entry and key not in NOT_PROSE)
    return [found for key in keys for found in placed_strings(entry[key], (*at, key))]


def wording_of(at: JsonPath, entry: Mapping[str, Any]) -> tuple[str, str]:
    """Its title, and all that it says with secrets masked."""
    name = [map_key(at)] if len(at) > 1 and map_key(at) and not entry.keys() & TITLE else []
    title, *body = [*name, *(text for _, text in prose_of(at, entry))] or [""]
    return title, mask(f"{title}: " + "\n".join(body) if body else title)


def id_of(at: JsonPath, entry: Mapping[str, Any]) -> str:
    """Its own id, else a hash of its words."""
    return text_of(str(entry.get("id") or "")) or Statement(wording_of(at, entry)[1]).id
