"""The knowledge base, the snippets and the ledgers as passages."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from jizhu.recall.passage import Passage, pieces
from jizhu.records.facts import Statement, read_statement
from jizhu.records.ledger import read_events
from jizhu.text.document import Document
from jizhu.text.jsontext import JsonPath, parse_json, value_lines
from jizhu.text.masking import mask

_TITLES = ("title", "key", "name")
_DATES = (
    "updated",
    "created",
    "added",
    "date",
    "updatedAt",
    "createdAt",
    "updated_at",
    "created_at",
    "timestamp",
)
_LABELS = ("tags", "category", "project", "source")
_NOT_PROSE = {"id", "version", "lang", "agent", *_DATES, *_LABELS}


def _strings(value: Any, at: JsonPath) -> Iterator[tuple[JsonPath, str]]:
    if isinstance(value, str) and value.strip():
        yield at, value.encode(errors="replace").decode()
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(child, (*at, key))


def _entries(value: Any, at: JsonPath) -> Iterator[tuple[JsonPath, dict[str, Any]]]:
    """The objects that hold prose, in whatever lists and maps they stand."""
    if (
        isinstance(value, dict)
        and at
        and any(isinstance(value.get(k), str) for k in (*_TITLES, "content", "value"))
    ) or (isinstance(value, dict) and at and isinstance(at[-1], int)):
        yield at, value
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if at or key not in _NOT_PROSE:
                yield from _entries(child, (*at, key))
    elif isinstance(value, str):
        yield at, {"": value}


def _day(entry: dict[str, Any]) -> date | None:
    for value in (entry.get(key) for key in _DATES):
        with suppress(ValueError, OverflowError, OSError):
            if isinstance(value, str):
                return date.fromisoformat(value[:10])
            if isinstance(value, int | float):
                return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC).date()
    return None


def _labels(entry: dict[str, Any], key: str) -> tuple[str, ...]:
    found = [mask(text) for _, text in _strings(entry.get(key), ())]
    if key == "tags" and isinstance(entry.get(key), str):
        return tuple(tag.strip() for text in found for tag in text.replace("，", ",").split(","))
    return tuple(found)


def json_passages(path: str, document: Document) -> list[Passage]:
    if not document.text.strip():
        return []
    data, spans = parse_json(document.text, path), value_lines(document.text)
    kind = "snippet" if path.endswith("snippets.json") else "knowledge"
    passages = []
    for at, entry in _entries(data, ()):
        prose = list(_strings({key: value for key, value in entry.items() if key not in _NOT_PROSE}, at))
        if not prose:
            continue
        lines = [number for place, _ in prose for number in spans.get(place) or spans[at]]
        name = (
            [text for _, text in _strings(at[-1], ())] if len(at) > 1 and not entry.keys() & _TITLES else []
        )
        title, *body = [*name, *(text for _, text in prose)]
        text = mask(f"{title}: " + "\n".join(body) if body else title)
        entry_id = next((text for _, text in _strings(str(entry.get("id") or ""), ())), Statement(text).id)
        for piece in pieces(text):
            passage = Passage(entry_id, path, min(lines), max(lines), piece, piece, form="entry", kind=kind)
            passage.context = "" if text.startswith(piece) else mask(title)[:200]
            passage.day, passage.project = _day(entry), next(iter(_labels(entry, "project")), None)
            passage.tags = (*_labels(entry, "tags"), *_labels(entry, "category"))
            passages.append(passage)
    return passages


def ledger_passages(path: str, document: Document) -> list[Passage]:
    """Notes that ended, so that one which left its file can still be found as history."""
    passages = []
    for line, event in read_events(document):
        statement = read_statement(mask(event.text))
        for piece in pieces(statement.with_entities()) if event.text and event.action != "restored" else ():
            passage = Passage(
                event.id, path, line, line, piece, piece, form="entry", entities=statement.entities
            )
            passage.headings = (event.heading,) if event.heading else ()
            passage.day = _day({"date": event.since})
            passages.append(passage)
    return passages
