"""Keeping a note once, in place of an older one if the caller says so."""

from datetime import date

import numpy as np
from msgspec import Struct

from jizhu.changes import change
from jizhu.notes.placement import NOTE_KINDS, Note, marks_of, write_note
from jizhu.notes.versions import (
    is_standing,
    named_notes,
    record_ending,
    record_hand_edits,
    retire,
    rewrite_note,
    withdraw,
)
from jizhu.records import ledger
from jizhu.records.daily_log import Written, append_retain
from jizhu.records.statement import RETAIN_KINDS, Marks, read_statement, without_marks
from jizhu.search.corpus import Corpus
from jizhu.search.keywords import content_words
from jizhu.search.passage import Passage
from jizhu.search.results import Hit, Query
from jizhu.search.searcher import Searcher
from jizhu.search.superseded import ending_of, has_other_subject, recorded_ending, setting_of, subject_of
from jizhu.text.markdown import LIST_MARKER
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout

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
    for passage in named_notes(workspace, searcher, ref):
        ending, old = ending_of(passage, corpus.versions), passage
        if current := ending and ending.by and corpus.versions.current_of(ending.by):
            heirs = [p for p in corpus.with_id(current) if not has_other_subject(p, setting_of(passage))]
            old = min(
                heirs,
                key=lambda p: (p.form == "entry", bool(p.speaker), p.path == layout.STATE),
                default=old,
            )
        olds += [old] if old.id != new_id else []
    return olds


def _held(corpus: Corpus, note: Note, old: Passage | None) -> list[Passage]:
    """Where the note stands already. "Port: 81" under Blog is not the new line for Shop."""
    twins = corpus.with_id(note.statement.id)
    held = [p for p in twins if _already_holds(p, note) and not recorded_ending(p, corpus.versions)]
    if old and _fits_in_place(note, old):
        return [p for p in held if (p.path, subject_of(p)) == (old.path, subject_of(old))]
    return [p for p in held if not (old and has_other_subject(p, setting_of(old)))]


def _is_later(other: Passage, passage: Passage) -> bool:
    if other.day and other.day != passage.day:
        return other.day > (passage.day or date.min)
    is_alongside = other.path == passage.path and (other.day or other.headings == passage.headings)
    return bool(is_alongside) and other.start > passage.start


def _was_overtaken(corpus: Corpus, note: Note) -> bool:
    """Whether a note on the same matter was kept since this one was last said."""
    terms = [word.term for word in content_words(note.statement.text) if not word.is_part]
    said = [p for p in corpus.with_id(note.statement.id) if p.form != "entry" and not p.speaker]
    said = [p for p in said if p.day] or said
    shares = np.mean([corpus.holding(term) for term in terms], axis=0) if terms else np.zeros(0)
    return any(
        other.id != note.statement.id
        and (other.kind in NOTE_KINDS or layout.tier_of(other.path) == "hot")
        and not other.noise
        and all(_is_later(other, passage) for passage in said)
        and not ending_of(other, corpus.versions)
        for other in map(corpus.passage, np.flatnonzero(shares >= 0.5).tolist())
    )


def _say_again(workspace: Workspace, note: Note, held: Passage) -> Written:
    """Under today's date, so that it counts as the newest word."""
    if not is_standing(held):
        return write_note(workspace, note)
    if held.day:
        return _write_in_place(workspace, note, held)
    return append_retain(workspace, [note.statement.retain_line() + note.marks.comments()])


def _remark(workspace: Workspace, note: Note, held: Passage) -> None:
    """The same words with another last day, or with cues that it lacked."""
    *lines, last = workspace.read(held.path).lines[held.start - 1 : held.end]
    has_lapsed = held.until and held.until < workspace.today()
    if (any(note.marks) or has_lapsed) and held.form in ("item", "paragraph"):
        old = marks_of(last)
        marks = Marks(old.cues or note.marks.cues, note.marks.until, old.about or note.marks.about)
        if marks != old:
            rewrite_note(workspace, held, [*lines, without_marks(last) + marks.comments()])


def keep_note(
    workspace: Workspace, searcher: Searcher, note: Note, replaces: str | None, why: str | None
) -> Remembered:
    """All of `remember` but the search for similar notes, so it needs no model."""
    note_id = note.statement.id
    searcher.corpus()  # a first, long read of the files should not keep other writers waiting
    with change(workspace, tr("Remembered: {text}", text=note.statement.text)) as draft:
        olds = _olds(workspace, searcher, replaces, note_id) if replaces else []
        if olds:
            draft.summary = tr('Replaced "{old}" with "{new}"', old=olds[0].words, new=note.statement.text)
        corpus = searcher.corpus()
        held = _held(corpus, note, olds[0] if olds else None)
        if held and not replaces and _was_overtaken(corpus, note):
            written, held = _say_again(workspace, note, held[0]), []
        elif held:
            written = Written(held[0].path, held[0].start)
            _remark(workspace, note, held[0])
            if olds:
                retire(workspace, searcher, olds, note_id, why)
        elif olds:
            written = _replace(workspace, searcher, note, olds, why)
        else:
            if note_id in corpus.versions.ended:
                record_hand_edits(workspace, searcher)
                event = ledger.Event(workspace.now(), "restored", note_id)
                ledger.record(workspace, layout.scope_of(note.home or layout.MEMORY), event)
            written = write_note(workspace, note)
        places = [p for p in searcher.corpus().with_id(note_id) if p.path == written.path] if olds else []
    line = min((p.start for p in places), key=lambda start: abs(start - written.line), default=written.line)
    return Remembered(note_id, written.path, line, not held, [])


def remember(
    workspace: Workspace, searcher: Searcher, note: Note, replaces: str | None, why: str | None
) -> Remembered:
    kept = keep_note(workspace, searcher, note, replaces, why)
    query = Query(text=note.statement.with_entities(), without_ids=frozenset([kept.id]), limit=_SIMILAR_NOTES)
    return Remembered(kept.id, kept.path, kept.line, kept.created, searcher.similar(query))
