"""The knowledge base, the snippets and the ledgers as passages."""

from datetime import date
from typing import Any

from msgspec.structs import replace

from jizhu.language.dates import date_in
from jizhu.records.json_entries import CREATED, UPDATED, entries_in, id_of, prose_of, wording_of
from jizhu.records.json_fields import strings_in, tags_of, time_of
from jizhu.records.ledger import read_events
from jizhu.records.statement import read_statement
from jizhu.search.passage import Passage, pieces
from jizhu.text.document import Document
from jizhu.text.jsontext import parse_json, value_lines
from jizhu.text.masking import mask


def _day(entry: dict[str, Any]) -> date | None:
    times = (time_of(entry[key]) for key in (*UPDATED, *CREATED) if key in entry)
    return next(filter(None, (date_in(time) for time in times if time)), None)


def json_passages(path: str, document: Document) -> list[Passage]:
    if not document.text.strip():
        return []
    data, spans = parse_json(document.text, path), value_lines(document.text, path)
    kind = "snippet" if path.endswith("snippets.json") else "knowledge"
    passages = []
    for at, value in entries_in(data):
        entry = value if isinstance(value, dict) else {"": value}
        lines = [number for place, _ in prose_of(at, entry) for number in spans.get(place) or spans[at]]
        if not lines:
            continue
        title, text = wording_of(at, entry)
        whole = Passage(id_of(at, entry), path, min(lines), max(lines), text, text, form="entry", kind=kind)
        whole.day, whole.project = _day(entry), next(map(mask, strings_in(entry.get("project"))), None)
        whole.tags = (*tags_of(entry.get("tags")), *map(mask, strings_in(entry.get("category"))))
        lead = mask(title)[:200]
        passages += [
            replace(whole, text=piece, words=piece, context="" if text.startswith(piece) else lead)
            for piece in pieces(text)
        ]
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
            passage.day = date_in(event.since or "")
            passages.append(passage)
    return passages
