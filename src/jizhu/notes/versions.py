"""Ending a note without losing it, and its history."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct, field

from jizhu.changes import change
from jizhu.errors import BadInput, Conflict
from jizhu.records import ledger
from jizhu.records.statement import read_statement, without_comments
from jizhu.search.excerpts import notes_at
from jizhu.search.passage import Passage
from jizhu.search.searcher import Searcher
from jizhu.search.sources import passages_of
from jizhu.search.superseded import is_same_note
from jizhu.text.document import Document
from jizhu.text.limits import storable
from jizhu.text.masking import mask
from jizhu.workspace import Workspace, layout
from jizhu.workspace.audience import Audience


class Version(Struct, frozen=True):
    id: str
    text: str
    since: date | None = field(name="from")
    until: date | None
    why: str | None = None


class History(Struct, frozen=True):
    versions: list[Version]


class Forgotten(Struct, frozen=True):
    ids: list[str]
    erased: bool
    changed: list[str]
    """The files that were rewritten."""
    warnings: list[str]
    """Where the words can still be found."""


def is_standing(passage: Passage) -> bool:
    """Whether agents take it as true just because it is there. Such a line must leave when it ends."""
    if passage.form == "entry" or passage.path.startswith(f"{layout.TEAM}/history/"):
        return False
    tier, project = layout.tier_of(passage.path), layout.project_of(passage.path)
    if project and passage.path.removeprefix(f"{layout.PROJECTS}/{project}") in (".md", "/README.md"):
        return True
    return tier in ("hot", "identity", "shared", "team") and (
        tier == "hot" or not layout.period_of(passage.path)
    )


def rewrite_note(workspace: Workspace, note: Passage, lines: Sequence[str]) -> int:
    """Put `lines` in the note's place, wherever in its file it has moved to, and return that line."""

    def edit(document: Document) -> int:
        found = [
            p for p in passages_of(note.path, document) if (p.id, p.headings) == (note.id, note.headings)
        ]
        if not found:
            raise Conflict(f"{note.ref} was edited meanwhile. Look at it with `jizhu get`, and try again.")
        place = min(found, key=lambda passage: abs(passage.start - note.start))
        document.replace(place.start, place.end, lines)
        return place.start

    return workspace.edit(note.path, edit)


def _heading(passage: Passage) -> str:
    return passage.headings[-1] if passage.headings else ""


def copies_of(searcher: Searcher, note: Passage) -> list[Passage]:
    """Every place that says this note, the note's own among them."""
    twins = {(p.path, p.start): p for p in searcher.corpus().with_id(note.id)}.values()
    return [twin for twin in twins if is_same_note(twin, note.path, _heading(note))]


def whole_text(workspace: Workspace, note: Passage) -> str:
    if note.form == "entry":
        return note.text
    return mask(without_comments("\n".join(workspace.read(note.path).lines[note.start - 1 : note.end])))


def retire(
    workspace: Workspace, searcher: Searcher, notes: Sequence[Passage], by: str | None, why: str | None
) -> None:
    """Within a change: record that the notes ended, and take them out of the standing files."""
    record_ending(workspace, searcher, notes, by, why)
    withdraw(workspace, searcher, notes)


def record_ending(
    workspace: Workspace, searcher: Searcher, notes: Sequence[Passage], by: str | None, why: str | None
) -> None:
    reason = storable(why, "reason") if why else None
    for note in notes:
        if (ended := searcher.corpus().versions.ended.get(note.id)) and ended.by == by:
            continue
        copies = copies_of(searcher, note)
        began = min((copy.day for copy in copies if copy.day), default=None)
        # The ledger of each scope that holds the note, so that it ends wherever it is read, and no further.
        for scope, copy in {layout.scope_of(copy.path): copy for copy in (*copies, note)}.items():
            if copy is not note and not reaches(note, copy.path):
                continue
            event = ledger.Event(
                at=workspace.now().replace(microsecond=0),
                action="replaced" if by else "forgotten",
                id=note.id,
                text=whole_text(workspace, copy),
                path=copy.path,
                heading=_heading(copy),
                since=began.isoformat() if began else None,
                by=by,
                why=reason,
                agent=None if scope == "private" else workspace.agent,
            )
            ledger.record(workspace, scope, event)


def withdraw(workspace: Workspace, searcher: Searcher, notes: Sequence[Passage]) -> None:
    for note in notes:
        for copy in copies_of(searcher, note):
            if is_standing(copy) and reaches(note, copy.path):
                rewrite_note(workspace, copy, [])


def reaches(note: Passage, path: str) -> bool:
    """Ending a private note does not end the team's copy of it for everyone else."""
    return layout.scope_of(note.path) != "private" or layout.scope_of(path) == "private"


def markdown_notes_at(workspace: Workspace, searcher: Searcher, ref: str) -> list[Passage]:
    notes = notes_at(workspace, searcher, ref, Audience())
    if any(note.kind in ("knowledge", "snippet", "account") for note in notes):
        raise BadInput(f"{ref} is not a Markdown note. Change it with `jizhu kb`, `snippet` or `secret`.")
    return notes


def forget(workspace: Workspace, searcher: Searcher, ref: str, why: str | None) -> Forgotten:
    with change(workspace) as draft:
        notes = markdown_notes_at(workspace, searcher, ref)
        copies = [copy for note in notes for copy in copies_of(searcher, note) if reaches(note, copy.path)]
        draft.summary = f"Forgot: {'; '.join(note.words for note in notes)}"
        retire(workspace, searcher, notes, None, why)
    return Forgotten(
        [note.id for note in notes], False, sorted({c.path for c in copies if is_standing(c)}), []
    )


def history(workspace: Workspace, searcher: Searcher, ref: str, audience: Audience) -> History:
    note, corpus, zone = notes_at(workspace, searcher, ref, audience)[0], searcher.corpus(), workspace.zone
    versions: list[Version] = []
    began: dict[str, date | None] = {}
    events = corpus.versions.family(note.id)
    for event in {
        (event.at, event.id, event.by): event
        for event in events
        if audience.may_read(event.path or note.path)
    }.values():
        day = event.at.astimezone(zone).date()
        if event.action != "restored":
            since = began.pop(event.id, None) or (date.fromisoformat(event.since) if event.since else None)
            text = read_statement(mask(event.text), in_retain=True).text
            versions.append(Version(event.id, text, since, day, event.why))
        if event.action != "forgotten":
            began.setdefault(event.by or event.id, day)
    for note_id, since in (began if events else {note.id: note.day}).items():
        places = [
            p for p in corpus.with_id(note_id) if audience.may_read(p.path) and not p.path.endswith(".jsonl")
        ]
        if places and note_id not in corpus.versions.ended:
            versions.append(Version(note_id, mask(places[0].words), since, None))
    return History(versions)
