"""Ending a note without losing it, and its history."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct, field
from msgspec.structs import replace

from jizhu.changes import change
from jizhu.errors import Ambiguous, BadInput, Conflict
from jizhu.notes.look_alikes import Line, alike_in_meaning, look_alikes
from jizhu.records import ledger
from jizhu.records.sources import read_sources, words_of
from jizhu.records.statement import read_statement, without_comments
from jizhu.search.excerpts import notes_at
from jizhu.search.passage import Passage
from jizhu.search.searcher import Searcher
from jizhu.search.sources import passages_of
from jizhu.search.superseded import (
    ending_of,
    has_other_subject,
    is_same_note,
    is_within,
    recorded_ending,
    setting_of,
    subject_of,
)
from jizhu.search.superseded import is_standing as is_standing
from jizhu.text.document import Document
from jizhu.text.limits import storable
from jizhu.text.masking import mask
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout
from jizhu.workspace.audience import Audience


class Version(Struct, frozen=True):
    id: str
    text: str
    since: date | None = field(name="from")
    until: date | None
    why: str | None = None
    source: str | None = None
    """The words that it was learned from. Only the owner is shown them."""


class History(Struct, frozen=True):
    versions: list[Version]


class Forgotten(Struct, frozen=True):
    ids: list[str]
    erased: bool
    changed: list[str]
    """The files that were rewritten."""
    warnings: list[str]
    """Where the words can still be found."""
    removed: list[Line] = []
    """The lines that went or lost words, as they were."""
    look_alikes: list[Line] = []
    """Other notes that may say the same, and were left."""
    dry_run: bool = False


def last_line(document: Document, note: Passage) -> int:
    return next((b.last for b in document.blocks if b.kind == "item" and b.start == note.start), note.end)


def rewrite_note(workspace: Workspace, note: Passage, lines: Sequence[str]) -> int:
    """Put `lines` in the note's place, wherever in its file it has moved to, and return that line.

    With no lines, the details under it go too: left behind, they would read as the note's above.
    """

    def edit(document: Document) -> int:
        found = [
            p for p in passages_of(note.path, document) if (p.id, p.headings) == (note.id, note.headings)
        ]
        if not found:
            raise Conflict(
                tr("{ref} was edited meanwhile. Look at it with `jizhu get`, and try again.", ref=note.ref)
            )
        place = min(found, key=lambda passage: abs(passage.start - note.start))
        document.replace(place.start, place.end if lines else last_line(document, place), lines)
        return place.start

    return workspace.edit(note.path, edit)


def copies_of(searcher: Searcher, note: Passage) -> list[Passage]:
    """Every place that says this note, the note's own among them."""
    setting, twins = setting_of(note), {(p.path, p.start): p for p in searcher.corpus().with_id(note.id)}
    copies = [twin for twin in twins.values() if is_same_note(twin, setting)]
    # A line under no heading is not both the one under Staging and the one under Production.
    if _are_of_several_subjects(copies):
        return [copy for copy in copies if is_within(subject_of(copy), setting.subject)]
    return copies


def _are_of_several_subjects(twins: Sequence[Passage]) -> bool:
    unlike = {subject_of(twin): twin for twin in twins}.values()
    return any(has_other_subject(a, setting_of(b)) for a in unlike for b in unlike)


def whole_text(workspace: Workspace, note: Passage, *, with_details: bool = False) -> str:
    if note.form == "entry":
        return note.text
    document = workspace.read(note.path)
    end = last_line(document, note) if with_details else note.end
    return mask(without_comments("\n".join(document.lines[note.start - 1 : end])))


def record_hand_edits(workspace: Workspace, searcher: Searcher) -> None:
    """Within a change, before it adds to the ledger: what the owner wrote back by hand came first."""
    corpus = searcher.corpus()
    for event in corpus.versions.unrecorded:
        text = next((p.words for p in corpus.with_id(event.id)), "") if event.by else ""
        ledger.record(workspace, layout.scope_of(event.path), replace(event, text=text))


def retire(
    workspace: Workspace, searcher: Searcher, notes: Sequence[Passage], by: str | None, why: str | None
) -> None:
    """Within a change: record that the notes ended, and take them out of the standing files."""
    record_ending(workspace, searcher, notes, by, why, with_details=True)
    withdraw(workspace, searcher, notes)


def record_ending(
    workspace: Workspace,
    searcher: Searcher,
    notes: Sequence[Passage],
    by: str | None,
    why: str | None,
    *,
    with_details: bool = False,
) -> None:
    reason = storable(why, "reason") if why else None
    record_hand_edits(workspace, searcher)
    for note in notes:
        if (ended := recorded_ending(note, searcher.corpus().versions)) and ended.by == by:
            continue
        copies = copies_of(searcher, note)
        began = min((copy.day for copy in copies if copy.day), default=None)
        # The ledger of each scope that holds the note, so that it ends wherever it is read, and no further.
        for scope, copy in {layout.scope_of(copy.path): copy for copy in (*copies, note)}.items():
            if copy is not note and not reaches(note, copy.path):
                continue
            setting = setting_of(copy)
            event = ledger.Event(
                at=workspace.now().replace(microsecond=0),
                action="replaced" if by else "forgotten",
                id=note.id,
                text=whole_text(workspace, copy, with_details=with_details and is_standing(copy)),
                path=copy.path,
                heading=setting.heading,
                since=began.isoformat() if began else None,
                by=by,
                why=reason,
                agent=None if scope == "private" else workspace.agent,
                subject=tuple(sorted(setting.subject)),
            )
            ledger.record(workspace, scope, event)


def withdraw(workspace: Workspace, searcher: Searcher, notes: Sequence[Passage]) -> None:
    for note in notes:
        for copy in reversed(copies_of(searcher, note)):
            if is_standing(copy) and reaches(note, copy.path):
                rewrite_note(workspace, copy, [])


def reaches(note: Passage, path: str) -> bool:
    """Ending a private note does not end the team's copy of it for everyone else."""
    return layout.scope_of(note.path) != "private" or layout.scope_of(path) == "private"


def markdown_notes_at(workspace: Workspace, searcher: Searcher, ref: str) -> list[Passage]:
    notes = notes_at(workspace, searcher, ref, Audience())
    if any(note.kind in ("knowledge", "snippet", "account") for note in notes):
        raise BadInput(
            tr("{ref} is not a Markdown note. Change it with `jizhu kb`, `snippet` or `secret`.", ref=ref)
        )
    return notes


def named_notes(workspace: Workspace, searcher: Searcher, ref: str) -> list[Passage]:
    """The notes that are to end. An id that stands for two facts names neither."""
    notes = markdown_notes_at(workspace, searcher, ref)
    if notes[0].id != ref.strip():
        return notes
    corpus = searcher.corpus()
    twins = [
        p for p in corpus.with_id(notes[0].id) if p.form != "entry" and not ending_of(p, corpus.versions)
    ]
    twins = list(filter(is_standing, twins)) or twins
    if _are_of_several_subjects(twins):
        places = ", ".join(f"{p.ref} ({setting_of(p).heading})" for p in twins[:5])
        raise Ambiguous(
            tr(
                "These words stand under different headings: {places}. Name one of those lines.",
                places=places,
            )
        )
    return twins[:1] if twins and ending_of(notes[0], corpus.versions) else notes


def forget(
    workspace: Workspace, searcher: Searcher, ref: str, why: str | None, dry_run: bool = False
) -> Forgotten:
    with change(workspace, dry_run=dry_run) as draft:
        notes = named_notes(workspace, searcher, ref)
        copies = [copy for note in notes for copy in copies_of(searcher, note) if reaches(note, copy.path)]
        draft.summary = tr("Forgot: {words}", words="; ".join(note.words for note in notes))
        retire(workspace, searcher, notes, None, why)
        left = look_alikes(searcher, [note.words for note in notes], ended_too=False)
    changed = sorted({copy.path for copy in copies if is_standing(copy)})
    removed = [Line(note.ref, note.shown) for note in notes]
    return Forgotten([note.id for note in notes], False, changed, [], removed, left, dry_run)


def with_reworded(searcher: Searcher, result: Forgotten) -> Forgotten:
    """Adds the look-alikes that only the model sees, and a warning that names them all."""
    known = {line.text for line in (*result.removed, *result.look_alikes)}
    text = read_statement(result.removed[0].text).text if result.removed else ""
    more = [line for line in alike_in_meaning(searcher, text, result.ids) if line.text not in known]
    if not (lines := [*result.look_alikes, *more]):
        return result
    warning = tr(
        "These notes may say the same or more about it, and were left as they are: {lines}.",
        lines=", ".join(line.ref for line in lines),
    )
    return replace(result, look_alikes=lines, warnings=[warning, *result.warnings])


def history(workspace: Workspace, searcher: Searcher, ref: str, audience: Audience) -> History:
    note, corpus, zone = notes_at(workspace, searcher, ref, audience)[0], searcher.corpus(), workspace.zone
    versions: list[Version] = []
    began: dict[str, date | None] = {}
    # A message that said the old value is its source, and no version of its own.
    events = [
        e for e in corpus.versions.family(note.id) if e.id == note.id or layout.tier_of(e.path) != "journal"
    ]
    for event in {
        (event.at, event.id, event.by): event
        for event in events
        if audience.may_read(event.path or note.path)
    }.values():
        day = event.at.astimezone(zone).date()
        if event.action != "restored":
            since = began.pop(event.id, None) or (date.fromisoformat(event.since) if event.since else None)
            said = event.text or next(
                (p.text for p in corpus.with_id(event.id) if audience.may_read(p.path)), ""
            )
            if text := read_statement(mask(said), in_retain=True).text:
                versions.append(Version(event.id, text, since, day, event.why))
        if event.action != "forgotten":
            began.setdefault(event.by or event.id, day)
    for note_id, since in (began if events else {note.id: note.day}).items():
        places = [
            p for p in corpus.with_id(note_id) if audience.may_read(p.path) and not p.path.endswith(".jsonl")
        ]
        if places and note_id not in corpus.versions.ended:
            versions.append(Version(note_id, mask(places[0].words), since, None))
    sources = read_sources(workspace) if audience.role == "owner" else {}
    quoted = {v.id: words_of(workspace, sources[v.id]) for v in versions if v.id in sources}
    return History([replace(version, source=quoted.get(version.id)) for version in versions])
