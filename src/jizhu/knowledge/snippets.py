"""Snippets: named values in `snippets.json`, as a list of objects or as a map by name."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from jizhu.changes import change
from jizhu.errors import NotFound, Unreadable
from jizhu.knowledge.entries import record_removal
from jizhu.records.json_entries import entries_in, id_of
from jizhu.records.json_fields import key_among, label, masked_under, stamp, stores, text_of, time_of
from jizhu.records.json_file import JsonFile, edit_json, read_json
from jizhu.secrets import keep_masked
from jizhu.secrets.unmasking import unmasked
from jizhu.text.jsontext import JsonPath
from jizhu.text.limits import checked
from jizhu.text.masking import mask
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout

_KEY = ("key", "name", "title", "id")
_VALUE = ("value", "content", "code", "text", "command")
_ADDED = ("added", "created", "createdAt", "created_at")
_UPDATED = ("updated", "updatedAt", "updated_at")
_ABOUT_THE_FILE = {"version", "$schema", "lastUpdated", "last_updated", *_UPDATED}


class Snippet(Struct, frozen=True):
    key: str
    value: str
    added: str | None
    agent: str | None
    """Who last wrote it."""
    path: str


class Snippets(Struct, frozen=True):
    snippets: list[Snippet]


def _holder(data: Any) -> tuple[JsonPath, Any]:
    return (("snippets",), data["snippets"]) if isinstance(data, dict) and "snippets" in data else ((), data)


def _records(data: Any) -> Iterator[tuple[JsonPath, str, Any]]:
    """Each snippet's place, its key, and what the file holds for it: an object or the bare value."""
    at, holder = _holder(data)
    if isinstance(holder, list):
        for index, record in enumerate(holder):
            if isinstance(record, dict) and (key := text_of(record.get(key_among(record, _KEY)))):
                yield (*at, index), key, record
    elif isinstance(holder, dict):
        for key, record in holder.items():
            if at or key not in _ABOUT_THE_FILE:
                yield (*at, key), text_of(key), record


def _value(record: Any) -> str:
    return text_of(record.get(key_among(record, _VALUE), record) if isinstance(record, dict) else record)


def _snippet(path: str, key: str, record: Any) -> Snippet:
    fields = record if isinstance(record, dict) else {}
    added, agent = time_of(fields.get(key_among(fields, _ADDED))), mask(text_of(fields.get("agent")))
    return Snippet(mask(key), masked_under(key, _value(record)), added, agent or None, path)


def read_snippets(workspace: Workspace, audience: str = "owner") -> list[Snippet]:
    workspace.require()
    paths = filter(workspace.audience(audience).may_read, stores(workspace, layout.SNIPPETS))
    return [_snippet(p, key, record) for p in paths for _, key, record in _records(read_json(workspace, p))]


def _add(workspace: Workspace, file: JsonFile, path: str, key: str, value: str) -> Any:
    at, holder = _holder(file.data)
    siblings = [record for _, _, record in _records(file.data)]
    last = siblings[-1] if siblings and isinstance(siblings[-1], dict) else {}
    record = {key_among(last, _VALUE): value, **stamp(workspace, path, "added")}
    if isinstance(holder, list):
        file.append(at, {key_among(last, _KEY): key, **record})
    elif holder is None or not (at or siblings):
        if not isinstance(file.data, dict):
            raise Unreadable(
                tr('{path} holds no snippets, and is left as it is. Give it {{"snippets": []}}.', path=path)
            )
        file.set(("snippets",), [{"key": key, **record}])
    elif not isinstance(holder, dict):
        raise Unreadable(
            tr('"snippets" in {path} is neither a list nor a map, so the file is left as it is.', path=path)
        )
    elif not at and key in (*_ABOUT_THE_FILE, "snippets"):
        raise Unreadable(
            tr(
                'In {path}, "{key}" would describe the file and not a snippet. Choose another key.',
                path=path,
                key=key,
            )
        )
    else:
        file.set((*at, key), value if siblings and not last else record)
        return value if siblings and not last else record
    return record


def _path_of(workspace: Workspace, key: str) -> str | None:
    return next((snippet.path for snippet in read_snippets(workspace) if snippet.key == key), None)


def set_snippet(workspace: Workspace, key: str, value: str) -> Snippet:
    key = label(key, "key")
    checked(typed := value, "value")
    # Spaces are part of a command or a template. Only the line ends around it, as from a pipe, are not.
    value = masked_under(key, value.lstrip("\ufeff").strip("\r\n"))

    def edit(file: JsonFile) -> Snippet:
        for at, name, record in _records(file.data):
            if mask(name) != key:
                continue
            old = _snippet(path, name, record)
            if old.value == value:
                return old
            stored = "\n".join(
                unmasked(workspace, *(text.split("\n") for text in (_value(record), old.value, value)))
            )
            if not isinstance(record, dict):
                file.set(at, stored)
                return _snippet(path, name, stored)
            changes = {
                key_among(record, _VALUE): stored,
                **stamp(workspace, path, key_among(record, _UPDATED)),
            }
            for field, new in changes.items():
                file.set((*at, field), new)
            return _snippet(path, name, record | changes)
        return _snippet(path, key, _add(workspace, file, path, key, value))

    with change(workspace, tr("Set the snippet {key}", key=key)):
        keep_masked(workspace, typed, under=key)
        path = _path_of(workspace, key) or stores(workspace, layout.SNIPPETS)[0]
        return edit_json(workspace, path, edit)


def key_of(workspace: Workspace, path: str, note_id: str) -> str | None:
    """Of the snippet that a search finds under this id."""
    data = read_json(workspace, path)
    places = (
        at
        for at, value in entries_in(data)
        if id_of(at, value if isinstance(value, dict) else {"": value}) == note_id
    )
    return next(
        (mask(key) for found in places for at, key, _ in _records(data) if found[: len(at)] == at), None
    )


def remove_snippet(workspace: Workspace, key: str, path: str | None = None) -> Snippet:
    """Its words go to the ledger, as an entry's do, where an erasure can name them."""
    key = label(key, "key")
    absent = NotFound(tr('There is no snippet "{key}". `jizhu snippet list` shows the keys.', key=key))

    def remove(file: JsonFile, path: str) -> Snippet:
        for at, name, record in _records(file.data):
            if mask(name) == key:
                file.remove(at)
                return _snippet(path, name, record)
        raise absent

    with change(workspace, tr("Removed the snippet {key}", key=key)):
        if (store := path or _path_of(workspace, key)) is None:
            raise absent
        removed = edit_json(workspace, store, lambda file: remove(file, store))
        record_removal(workspace, key, f"{key}: {removed.value}", store)
        return removed
