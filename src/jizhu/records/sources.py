"""Which words each learned note came from. It points into the journal, so it holds no words to erase."""

from datetime import datetime

from msgspec import Struct

from jizhu.records import journal
from jizhu.text.jsonlines import json_line, records_in
from jizhu.workspace import Workspace, layout


class Source(Struct, frozen=True):
    id: str
    at: datetime
    """When it was said."""
    key: str
    """That of the journal entry."""
    span: tuple[int, int]
    """The words that were quoted, within its text."""


def record_source(workspace: Workspace, source: Source) -> None:
    workspace.edit(layout.SOURCES, lambda document: document.append([json_line(source)]))


def read_sources(workspace: Workspace) -> dict[str, Source]:
    """The latest for each note."""
    return {source.id: source for _, source in records_in(workspace.read(layout.SOURCES), Source)}


def entry_of(workspace: Workspace, source: Source) -> journal.Entry | None:
    """It may have been archived, or filed under the next day in another time zone."""
    days = ((path, layout.day_of(path)) for path in journal.journal_paths(workspace))
    near = [path for path, day in days if day and abs((day - source.at.date()).days) <= 1]
    return journal.find_message(workspace, source.key, near) if near else None


def words_of(workspace: Workspace, source: Source) -> str | None:
    entry = entry_of(workspace, source)
    return entry.text[slice(*source.span)] or None if entry else None
