"""What replaced what, when and why: one JSON object a line, in the scope of the note that ended."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from jizhu.text.document import Document
from jizhu.text.jsonlines import json_line, records_in
from jizhu.workspace import Workspace, layout


class Event(Struct, frozen=True, omit_defaults=True):
    at: Annotated[datetime, Meta(tz=True)]
    action: Literal["replaced", "forgotten", "restored"]
    id: str
    text: str = ""
    path: str = ""
    heading: str = ""
    since: str | None = None
    by: str | None = None
    """The id of the note that took its place."""
    why: str | None = None
    agent: str | None = None
    subject: tuple[str, ...] = ()
    """What the headings above it said that it was about."""


def read_events(document: Document) -> Iterator[tuple[int, Event]]:
    return records_in(document, Event)


def record(workspace: Workspace, scope: layout.Scope, event: Event) -> None:
    # Events are replayed by time, and another node's clock may be ahead: one never predates its cause.
    latest = max((past.at for past in read_versions(workspace).family(event.id)), default=event.at)
    if latest > event.at:
        event = msgspec.structs.replace(event, at=latest + timedelta(seconds=1))
    workspace.edit(layout.LEDGERS[scope], lambda document: document.append([json_line(event)]))


class Versions:
    """The ledgers, replayed."""

    def __init__(
        self,
        events: Iterable[Event] = (),
        today: date | None = None,
        unrecorded: Sequence[Event] = (),
        *,
        is_past: bool = False,
    ) -> None:
        self.today = today
        """The day by which a note's `until` is judged."""
        self.is_past = is_past
        """Whether later events were left out, so that the files say nothing about these."""
        self.unrecorded = unrecorded
        """What edits by hand amount to, and no ledger says yet."""
        self.events = sorted([*events, *unrecorded], key=lambda event: event.at)
        self.endings: dict[str, list[Event]] = {}
        """For each id that is not current, the events that ended it: one for each place that it had."""
        for event in self.events:
            if event.by or event.action == "restored":
                self.endings.pop(event.by or event.id, None)
            if event.action != "restored":
                self.endings.setdefault(event.id, []).append(event)
        self.ended = {note_id: events[-1] for note_id, events in self.endings.items()}

    def current_of(self, note_id: str) -> str | None:
        """The id that stands in this note's place today, or None if it was forgotten."""
        seen = set()
        current: str | None = note_id
        while current in self.ended and current not in seen:
            seen.add(current)
            current = self.ended[current].by
        return current

    def family(self, note_id: str) -> list[Event]:
        """The events of all versions of a note, oldest first."""
        ids, size = {note_id}, 0
        while size != len(ids):
            size = len(ids)
            ids |= {i for e in self.events if e.id in ids or e.by in ids for i in (e.id, e.by) if i}
        return [event for event in self.events if event.id in ids]


def read_versions(workspace: Workspace) -> Versions:
    documents = (workspace.read(path) for path in layout.LEDGERS.values())
    return Versions(
        (event for document in documents for _, event in read_events(document)), workspace.today()
    )
