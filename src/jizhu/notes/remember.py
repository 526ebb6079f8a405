"""Keeping a note once, in place of an older one if the caller says so."""

from msgspec import Struct

from jizhu.changes import change
from jizhu.notes.placement import Note, write_note
from jizhu.notes.versions import is_standing, markdown_notes_at, record_ending, retire, rewrite_note, withdraw
from jizhu.records import ledger
from jizhu.records.daily_log import Written
from jizhu.records.statement import RETAIN_KINDS, read_statement
from jizhu.search.excerpts import notes_at
from jizhu.search.passage import Passage
from jizhu.search.results import Hit, Query
from jizhu.search.searcher import Searcher
from jizhu.text.markdown import LIST_MARKER
from jizhu.workspace import Workspace, layout
from jizhu.workspace.audience import Audience

_SIMILAR_NOTES = 5


class Remembered(Struct, frozen=True):
    id: str
    path: str
    line: int
    created: bool
    """False if it was known already; `path` and `line` then say where."""
    similar: list[Hit]
    """Current notes that it may replace."""


def _already_holds(passage: Passage, note: Note) -> bool:
    if (
        passage.path in layout.LEDGERS.values()
        or passage.path == layout.STATE
        or layout.is_copy(passage.path)
    ):
        return False
    if note.shared:
        return layout.scope_of(passage.path) == "team"
    if note.project:
        return layout.project_of(passage.path) == note.project
    if note.home:
        return passage.path == note.home or (not note.core and passage.kind == note.kind)
    is_fact = passage.kind in RETAIN_KINDS.values() or layout.tier_of(passage.path) in (
        "hot",
        "warm",
        "identity",
    )
    confidence = note.statement.confidence
    unchanged = confidence is None or confidence == read_statement(passage.text, in_retain=True).confidence
    return is_fact and unchanged and passage.form != "code"


def _fits_in_place(note: Note, old: Passage) -> bool:
    """A rule that is changed stays where its readers look for it."""
    if not is_standing(old) or old.form not in ("item", "paragraph") or old.path == layout.STATE:
        return False
    if note.core and not note.project:
        return old.path == layout.MEMORY
    return not note.shared or layout.scope_of(old.path) != "private"


def _write_in_place(workspace: Workspace, note: Note, old: Passage) -> Written:
    marker = LIST_MARKER.match(old.text) if old.form == "item" else None
    line = (marker[0] if marker else "") + note.line(workspace, old.path).removeprefix("- ")
    return Written(old.path, rewrite_note(workspace, old, [line]))


def _replace(
    workspace: Workspace, searcher: Searcher, note: Note, olds: list[Passage], why: str | None
) -> Written:
    first, new_id = olds[0], note.statement.id
    if layout.scope_of(first.path) != "private" and not note.core and not _fits_in_place(note, first):
        note = note._replace(shared=True)
    if _fits_in_place(note, first):
        record_ending(workspace, searcher, olds, new_id, why)
        written = _write_in_place(workspace, note, first)
        withdraw(workspace, searcher, olds)
        return written
    if layout.tier_of(first.path) in ("hot", "identity") and first.path != layout.STATE and not note.shared:
        note = note._replace(core=True)
    written = write_note(workspace, note)
    retire(workspace, searcher, olds, new_id, why)
    return written


def _olds(workspace: Workspace, searcher: Searcher, ref: str, new_id: str) -> list[Passage]:
    """What REF names, or what has taken its place since: two notes never both succeed one."""
    corpus, olds = searcher.corpus(), []
    for passage in markdown_notes_at(workspace, searcher, ref):
        current = corpus.versions.current_of(passage.id)
        if current and current != passage.id and corpus.with_id(current):
            # A run that was cut short may have left the old line standing.
            olds += [passage] if is_standing(passage) else []
            [passage] = notes_at(workspace, searcher, current, Audience())
        olds += [passage] if passage.id != new_id else []
    return olds


def keep_note(
    workspace: Workspace, searcher: Searcher, note: Note, replaces: str | None, why: str | None
) -> Remembered:
    """All of `remember` but the search for similar notes, so it needs no model."""
    note_id = note.statement.id
    searcher.corpus()  # a first, long read of the files should not keep other writers waiting
    with change(workspace, f"Remembered: {note.statement.text}") as draft:
        olds = _olds(workspace, searcher, replaces, note_id) if replaces else []
        if olds:
            draft.summary = f'Replaced "{olds[0].words}" with "{note.statement.text}"'
        corpus = searcher.corpus()
        ended = corpus.versions.ended.get(note_id)
        held = [] if ended else [p for p in corpus.with_id(note_id) if _already_holds(p, note)]
        if held and olds and _fits_in_place(note, olds[0]):
            held = [passage for passage in held if passage.path == olds[0].path]
        if held:
            written = Written(held[0].path, held[0].start)
            retire(workspace, searcher, olds, note_id, why)
        elif olds:
            written = _replace(workspace, searcher, note, olds, why)
        else:
            written = write_note(workspace, note)
            if ended:
                event = ledger.Event(workspace.now(), "restored", note_id)
                ledger.record(workspace, layout.scope_of(written.path), event)
        places = [p for p in searcher.corpus().with_id(note_id) if p.path == written.path] if olds else []
    line = min((p.start for p in places), key=lambda start: abs(start - written.line), default=written.line)
    return Remembered(note_id, written.path, line, not held, [])


def remember(
    workspace: Workspace, searcher: Searcher, note: Note, replaces: str | None, why: str | None
) -> Remembered:
    kept = keep_note(workspace, searcher, note, replaces, why)
    query = Query(text=note.statement.with_entities(), without_ids=frozenset([kept.id]), limit=_SIMILAR_NOTES)
    return Remembered(kept.id, kept.path, kept.line, kept.created, searcher.similar(query))
