"""The knowledge base: entries in `knowledge-base.json`, in whatever shape that file has."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from jizhu.changes import change
from jizhu.errors import Ambiguous, BadInput, NotFound, Unreadable
from jizhu.records import ledger
from jizhu.records.json_entries import CONTENT, CREATED, NOT_PROSE, TITLE, UPDATED, entries_in, id_of, map_key
from jizhu.records.json_fields import (
    key_among,
    label,
    masked_under,
    stamp,
    stores,
    strings_in,
    tags_of,
    text_of,
    time_of,
)
from jizhu.records.json_file import JsonFile, edit_json, read_json
from jizhu.secrets import keep_masked
from jizhu.secrets.unmasking import unmasked
from jizhu.text.jsontext import JsonPath
from jizhu.text.limits import checked
from jizhu.text.masking import mask
from jizhu.text.normal import fold
from jizhu.text.patterns import regex
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout

NODE_FILE = "node"
"""In `.jizhu/`: the tag that keeps this node's ids apart from those of the others on its hub."""

_LISTS = ("entries", "knowledge", "items")
REMOVED = "removed:"
_NUMBERED = regex(rf"(?:{REMOVED})?kb-(\d{{1,15}})(?:-\w+)?")

Fields = Mapping[str, str | Sequence[str] | None]
"""What a caller gives for an entry. None leaves a field alone."""


class Entry(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    content: str
    category: str | None
    tags: list[str]
    project: str | None
    source: str | None
    created: str | None
    updated: str | None
    agent: str | None
    """Who last wrote it."""
    path: str
    cold: bool = False
    """Whether it has gone unused on this node for long."""


class Entries(Struct, frozen=True):
    entries: list[Entry]


def _records(data: Any) -> Iterator[tuple[JsonPath, dict[str, Any]]]:
    return ((at, entry) for at, entry in entries_in(data) if isinstance(entry, dict))


def _title(at: JsonPath, record: dict[str, Any]) -> str:
    return text_of(record.get(key_among(record, TITLE))) or map_key(at)


def _content(record: dict[str, Any]) -> str:
    if (key := key_among(record, CONTENT)) in record:
        return text_of(record[key])
    return text_of([value for key, value in record.items() if key not in NOT_PROSE and key not in TITLE])


def _entry(path: str, at: JsonPath, record: dict[str, Any]) -> Entry:
    def shown(key: str) -> str | None:
        return mask(text_of(record.get(key))) or None

    title = _title(at, record)
    return Entry(
        id=id_of(at, record),
        title=mask(title),
        content=masked_under(title, _content(record)),
        category=shown("category"),
        tags=tags_of(record.get("tags")),
        project=shown("project"),
        source=shown("source"),
        created=time_of(record.get(key_among(record, CREATED))),
        updated=time_of(record.get(key_among(record, UPDATED))),
        agent=shown("agent"),
        path=path,
    )


_last_read: dict[str, tuple[Any, dict[JsonPath, tuple[Any, Entry]]]] = {}


def _entries_in(workspace: Workspace, path: str) -> list[Entry]:
    """Masking thousands of entries is slow, so only those that have changed are read again."""
    data, (last_data, rows) = read_json(workspace, path), _last_read.get(path, (None, {}))
    if data is not last_data:
        rows = {
            at: rows[at] if at in rows and rows[at][0] == record else (record, _entry(path, at, record))
            for at, record in _records(data)
        }
        _last_read[path] = (data, rows)
    return [entry for _, entry in rows.values()]


def read_entries(workspace: Workspace, audience: str = "owner") -> list[Entry]:
    """In file order."""
    workspace.require()
    paths = filter(workspace.audience(audience).may_read, stores(workspace, layout.KNOWLEDGE_BASE))
    return [entry for path in paths for entry in _entries_in(workspace, path)]


def _no_such(entry_id: str) -> NotFound:
    return NotFound(
        tr('The knowledge base has no entry "{entry_id}". `jizhu kb list` shows the ids.', entry_id=entry_id)
    )


def find_entry(workspace: Workspace, entry_id: str, audience: str = "owner") -> Entry:
    entry_id = checked(entry_id, "id", 1024)
    entries = read_entries(workspace, audience)
    found = [e for e in entries if e.id == entry_id] or [e for e in entries if fold(e.id) == fold(entry_id)]
    if not found:
        raise _no_such(entry_id)
    if len(found) > 1:
        where = " and ".join(dict.fromkeys(entry.path for entry in found))
        raise Ambiguous(
            tr(
                '{count} entries in {where} have the id "{entry_id}". Give each its own there.',
                count=len(found),
                where=where,
                entry_id=entry_id,
            )
        )
    return found[0]


def _storable_fields(fields: Fields) -> dict[str, Any]:
    """All but the content. An empty category, project or source clears it."""
    stored: dict[str, Any] = {}
    for name, value in fields.items():
        if value is None or name == "content":
            continue
        if name == "tags":
            tags = [value] if isinstance(value, str) else value
            stored[name] = list(dict.fromkeys(label(tag, "tag") for tag in tags if tag.strip()))
        else:
            stored[name] = label(str(value), name) if name == "title" or str(value).strip() else ""
    return stored


def _next_id(workspace: Workspace, file: JsonFile, path: str) -> str:
    """Above every number in use, and every one that a ledger or this node remembers."""
    others = [read_json(workspace, p) for p in stores(workspace, layout.KNOWLEDGE_BASE) if p != path]
    ids = [str(record.get("id")) for data in (file.data, *others) for _, record in _records(data)]
    ids += [event.id for event in ledger.read_versions(workspace).events]
    last, node = workspace.local("last-knowledge-id"), ""
    with suppress(OSError, UnicodeDecodeError):
        ids.append(last.read_text("ascii"))
    with suppress(OSError, UnicodeDecodeError):
        node = re.sub(r"\W", "", workspace.local(NODE_FILE).read_text("ascii"))
    number = 1 + max((int(found[1]) for found in map(_NUMBERED.fullmatch, ids) if found), default=0)
    return f"kb-{number:03}-{node}" if node else f"kb-{number:03}"


def _append(file: JsonFile, path: str, record: dict[str, Any]) -> None:
    if isinstance(file.data, list):
        return file.append((), record)
    if isinstance(file.data, dict):
        key = key_among(file.data, _LISTS)
        if isinstance(entries := file.data.get(key), list):
            return file.append((key,), record)
        if isinstance(entries, dict):
            return file.set((key, record["id"]), record)
        if entries is None:
            return file.set((key,), [record])
    raise Unreadable(
        tr('{path} holds no list of entries, and is left as it is. Give it {{"entries": []}}.', path=path)
    )


def _twin(workspace: Workspace, given: dict[str, Any]) -> Entry | None:
    """The entry that says the same, unless it says it of another project."""
    title, content, project = fold(given["title"]), given["content"].split(), fold(given["project"])
    for entry in read_entries(workspace):
        is_same = entry.content.split() == content and fold(entry.title) == title
        if is_same and (not project or fold(entry.project or project) == project):
            return entry
    return None


def _completed(workspace: Workspace, entry: Entry, given: dict[str, Any]) -> Entry:
    """With the tags and the fields that it lacked."""
    fields = {name: given[name] for name in ("category", "project", "source") if not getattr(entry, name)}
    return edit_entry(workspace, entry.id, fields | {"tags": [*entry.tags, *given["tags"]]})


def add_entry(workspace: Workspace, title: str, content: str, fields: Fields) -> Entry:
    """Adding the same title and content again gives the entry that is there."""
    typed, title = title, label(title, "title")
    given: dict[str, Any] = {"title": title, "content": masked_under(title, checked(content, "content"))}
    given |= {"category": "", "tags": [], "project": "", "source": ""} | _storable_fields(fields)
    with change(workspace, tr("Added to the knowledge base: {title}", title=title)):
        keep_masked(workspace, typed, *strings_in(list(fields.values())))
        keep_masked(workspace, content, under=title)
        if twin := _twin(workspace, given):
            return _completed(workspace, twin, given)
        path = stores(workspace, layout.KNOWLEDGE_BASE)[0]

        def add(file: JsonFile) -> Entry:
            record = {"id": _next_id(workspace, file, path), **given, **stamp(workspace, path, "created")}
            _append(file, path, record)
            return _entry(path, (0,), record)

        entry = edit_json(workspace, path, add)
        with suppress(OSError):  # it only guards against the reuse of an id that was deleted by hand
            workspace.local("last-knowledge-id").write_text(entry.id, "ascii")
        return entry


def _place(file: JsonFile, entry_id: str) -> tuple[JsonPath, dict[str, Any]]:
    for at, record in _records(file.data):
        if id_of(at, record) == entry_id:
            return at, record
    raise _no_such(entry_id)


def edit_entry(workspace: Workspace, entry_id: str, fields: Fields) -> Entry:
    if all(value is None for value in fields.values()):
        raise BadInput(tr("Nothing to change. Give at least one of: {fields}.", fields=", ".join(fields)))
    given = _storable_fields(fields)
    content = None if fields.get("content") is None else checked(str(fields["content"]), "content")

    def edit(file: JsonFile) -> Entry:
        at, record = _place(file, entry.id)
        old = _entry(entry.path, at, record)
        changes = {
            key_among(record, TITLE) if name == "title" else name: value
            for name, value in given.items()
            if (value or None) != (getattr(old, name) or None)
        }
        if content is not None and content != old.content.strip():
            typed = masked_under(given.get("title", old.title), content)
            lines = unmasked(
                workspace, *(text.split("\n") for text in (_content(record), old.content, typed))
            )
            changes[key_among(record, CONTENT)] = "\n".join(lines)
        if changes:
            # An id that came from the words must outlive them.
            changes |= {} if record.get("id") else {"id": entry.id}
            changes |= stamp(workspace, entry.path, key_among(record, UPDATED))
        for key, value in changes.items():
            file.set((*at, key), value)
        return _entry(entry.path, at, record | changes)

    with change(workspace) as draft:
        entry = find_entry(workspace, entry_id)
        draft.summary = tr("Edited in the knowledge base: {title}", title=entry.title)
        keep_masked(workspace, *strings_in([value for name, value in fields.items() if name != "content"]))
        keep_masked(workspace, content, under=given.get("title", entry.title))
        return edit_json(workspace, entry.path, edit)


def record_removal(workspace: Workspace, name: str, text: str, path: str) -> None:
    scope = layout.scope_of(path)
    event = ledger.Event(
        at=workspace.now().replace(microsecond=0),
        action="forgotten",
        id=REMOVED + name,
        text=text,
        path=path,
        agent=None if scope == "private" else workspace.agent,
    )
    ledger.record(workspace, scope, event)


def remove_entry(workspace: Workspace, entry_id: str) -> Entry:
    """Its words go to the ledger, which also keeps its id from being given out again on any node."""
    with change(workspace) as draft:
        entry = find_entry(workspace, entry_id)
        draft.summary = tr("Removed from the knowledge base: {title}", title=entry.title)

        def remove(file: JsonFile) -> None:
            file.remove(_place(file, entry.id)[0])
            record_removal(workspace, entry.id, f"{entry.title}: {entry.content}", entry.path)

        edit_json(workspace, entry.path, remove)
        return entry
