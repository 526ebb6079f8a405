"""Giving a private note to the team."""

from msgspec import Struct

from jizhu.changes import change
from jizhu.errors import BadInput, Conflict
from jizhu.notes.placement import NOTE_KINDS, Note, make_note, marks_of
from jizhu.notes.remember import keep_note
from jizhu.notes.versions import markdown_notes_at, rewrite_note, whole_text
from jizhu.records.statement import read_statement
from jizhu.search.passage import Passage
from jizhu.search.searcher import Searcher
from jizhu.search.superseded import ending_of
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout


class SharedNote(Struct, frozen=True):
    id: str
    text: str
    path: str
    line: int
    created: bool
    """False if the team had it already."""


class Promoted(Struct, frozen=True):
    notes: list[SharedNote]


def as_note(workspace: Workspace, passage: Passage, kind: str | None, *, shared: bool) -> Note:
    """Its own words alone: the headings and lines around it stay private."""
    is_retained = passage.kind in ("world", "activity", "opinion", "fact")
    statement = read_statement(whole_text(workspace, passage), in_retain=is_retained)
    kind = kind or (passage.kind if passage.kind in NOTE_KINDS else None)
    marks = marks_of(workspace.read(passage.path).lines[passage.end - 1])
    note = make_note(statement.text, kind, None, statement.confidence, core=False, shared=shared, marks=marks)
    return note._replace(statement=note.statement._replace(entities=statement.entities))


def _leaves_its_file(workspace: Workspace, passage: Passage) -> bool:
    """A copy in MEMORY.md would outlive the team's next change to it. One with details under it stays."""
    if passage.path != layout.MEMORY:
        return False
    blocks = workspace.read(passage.path).blocks
    return not any(block.start == passage.start and block.last > passage.end for block in blocks)


def promote(workspace: Workspace, searcher: Searcher, ref: str, kind: str | None) -> Promoted:
    with change(workspace) as draft:
        passages = [p for p in markdown_notes_at(workspace, searcher, ref) if p.form != "heading"]
        if not passages or any(p.form not in ("item", "paragraph", "entry") for p in passages):
            raise BadInput(
                tr(
                    "Only list items and paragraphs can be promoted, and {ref} names something else. "
                    "Copy a table or code into a file under {team}/.",
                    ref=ref,
                    team=layout.TEAM,
                )
            )
        if ended := next((p for p in passages if ending_of(p, searcher.corpus().versions)), None):
            raise Conflict(
                tr("{ref} was replaced or forgotten. `jizhu history` shows what is current.", ref=ended.ref)
            )
        notes = [as_note(workspace, passage, kind, shared=True) for passage in passages]
        draft.summary = tr(
            "Gave to the team: {notes}", notes="; ".join(note.statement.text for note in notes)
        )
        leaving = [passage for passage in passages if _leaves_its_file(workspace, passage)]
        shared = []
        for note in notes:
            kept = keep_note(workspace, searcher, note, None, None)
            shared.append(SharedNote(kept.id, note.statement.text, kept.path, kept.line, kept.created))
        for passage in leaving:
            rewrite_note(workspace, passage, [])
    return Promoted(shared)
