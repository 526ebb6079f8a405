"""Checked edits become changes, one each."""

from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from jizhu.changes import change, record
from jizhu.changes.history import Change, as_change
from jizhu.errors import Busy, Conflict, JizhuError, WriteFailed
from jizhu.language.relative_dates import with_dates
from jizhu.learning.checks import refusal
from jizhu.learning.edits import KINDS, Checked, Refusal, Target
from jizhu.learning.progress import QUEUE_FILE, account
from jizhu.notes.placement import make_note
from jizhu.notes.remember import keep_note
from jizhu.notes.versions import record_ending, retire, rewrite_note
from jizhu.records.sources import Source, record_source
from jizhu.records.statement import Marks, Statement
from jizhu.search.passage import Passage
from jizhu.search.searcher import Searcher
from jizhu.search.superseded import ending_of, is_standing
from jizhu.tasks import Status, add_task, set_due, set_status
from jizhu.tasks.commands import retitle
from jizhu.text.inert import one_line
from jizhu.text.markdown import table_cells
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout
from jizhu.workspace.local_state import LocalState

QUEUE = LocalState(QUEUE_FILE, list[Checked])
"""Each edit leaves it in the change that applies it, so a kill neither loses nor doubles one."""

_STATUSES: dict[str, Status] = {"done": "done", "dropped": "cancelled", "open": "open"}
_MOST_CUES = 6
_CHANGES_LOOKED_AT = 500
_NEWS_KEPT = 20


class _Applier:
    def __init__(self, workspace: Workspace, searcher: Searcher, checked: Checked) -> None:
        self._workspace, self._searcher, self._checked, self._edit = (
            workspace,
            searcher,
            checked,
            checked.edit,
        )

    def _find(self, target: Target) -> Passage | None:
        corpus = self._searcher.corpus()
        twins = (
            p for p in corpus.with_id(target.id) if (p.path, p.headings) == (target.path, target.headings)
        )
        current = (passage for passage in twins if not ending_of(passage, corpus.versions))
        return min(current, key=lambda passage: abs(passage.start - target.line), default=None)

    def _found(self, targets: Iterable[Target]) -> Iterator[Passage]:
        return filter(None, map(self._find, targets))

    def _old(self) -> Passage | None:
        old = self._find(self._checked.note) if self._checked.note else None
        if self._checked.note and not old:
            raise Conflict(tr("The note was changed while the model was reading."))
        return old

    def _replace_row(self, old: Passage, row: str) -> str:
        if len(table_cells(row)) != len(table_cells(old.text)):
            raise Conflict(tr("The note is a table's row, and its new text is not."))
        record_ending(self._workspace, self._searcher, [old], Statement(row).id, self._edit.why or None)
        rewrite_note(self._workspace, old, [row])
        return Statement(row).id

    def _write(self, old: Passage | None) -> tuple[str, str]:
        edit, checked = self._edit, self._checked
        text = one_line(edit.text if old else with_dates(edit.text, checked.said_at.date()))
        if old and old.form == "row" and is_standing(old):
            return self._replace_row(old, text), text
        stays = bool(old and is_standing(old) and old.path != layout.STATE)
        project = old.project if old and stays else None if edit.team else checked.project
        is_core = edit.stands and not edit.team and not stays
        kind = (
            "world" if edit.kind == "rule" and not (edit.stands or edit.team or stays) else KINDS[edit.kind]
        )
        marks = Marks(tuple(edit.cues[:_MOST_CUES]), edit.until, edit.about or None)
        note = make_note(text, kind, None, None, is_core, bool(edit.team), project=project, marks=marks)
        # Under the day on which it was said, or it would pass for newer than it is.
        with self._workspace.as_of(checked.said_at):
            kept = keep_note(
                self._workspace, self._searcher, note, old.ref if old else None, edit.why or None
            )
        return kept.id, text

    def _note(self) -> str:
        edit, checked, old = self._edit, self._checked, self._old()
        note_id, text = self._write(old) if edit.op in ("add", "replace") else (None, "")
        ending = [*([old] if old and not note_id else ()), *self._found(checked.outdated)]
        for passage in (passage for passage in ending if passage.id != note_id):
            retire(self._workspace, self._searcher, [passage], note_id, edit.why or None)
        if note_id and checked.key:
            record_source(self._workspace, Source(note_id, checked.said_at, checked.key, checked.span))
        if old and note_id:
            return tr('Replaced "{old}" with "{new}"', old=old.words, new=text)
        if old:
            return (
                tr("Forgot: {words}", words=old.words)
                if edit.op == "forget"
                else tr("No longer holds: {words}", words=old.words)
            )
        return tr("Told the team: {text}", text=text) if edit.team else tr("Learned: {text}", text=text)

    def _task(self) -> str:
        workspace, edit, checked = self._workspace, self._edit, self._checked
        name, summary = checked.task, ""
        if name is None:
            task = add_task(workspace, edit.text, checked.project, edit.due, said_on=checked.said_at.date())
            name, summary = task.id, tr("Added the task: {title}", title=task.title)
        elif edit.text:
            task = retitle(workspace, name, edit.text)
            name, summary = task.id, tr("Reworded the task: {title}", title=task.title)
        if checked.task and edit.due:
            task = set_due(workspace, name, edit.due)
            name, summary = task.id, summary or tr("Moved the task: {title}", title=task.title)
        if edit.status and (checked.task or edit.status != "open"):
            title = set_status(workspace, name, _STATUSES[edit.status]).title
            summary = {
                "done": tr("Done: {title}", title=title),
                "dropped": tr("Dropped: {title}", title=title),
            }.get(edit.status, tr("Reopened: {title}", title=title))
        return summary

    def _unpin(self) -> str:
        words = []
        for passage in self._found(self._checked.pinned):
            rewrite_note(self._workspace, passage, [])
            words.append(passage.words)
        return tr("Took out of hot memory: {words}", words="; ".join(words))

    def apply(self) -> str:
        """Returns what it did, in plain words."""
        return {"unpin": self._unpin, "task": self._task}.get(self._edit.op, self._note)()


def _was_undone(undone: list[record.Record], checked: Checked, summary: str) -> bool:
    """Only what the owner says after the undo brings it back."""
    quote = one_line(checked.edit.quote)
    alike = (
        made
        for made in undone
        if one_line(summary).startswith(made.summary.rstrip("…")) or (quote and made.quote == quote)
    )
    return any(made.undone_at and checked.said_at <= made.undone_at for made in alike)


def apply_all(
    workspace: Workspace, searcher: Searcher, edits: list[Checked]
) -> tuple[list[Change], list[Refusal]]:
    """The edits that wait in the queue."""
    latest = (made for _, made in islice(record.records(workspace), _CHANGES_LOOKED_AT if edits else 0))
    undone = [made for made in latest if made.by == "learning" and made.undone_at]
    applied, unpinned, refused = list[Change](), list[Change](), []
    for done, checked in enumerate(edits, 1):
        with change(workspace, by="learning", quote=one_line(checked.edit.quote)) as draft:
            QUEUE.write(workspace, edits[done:])
            try:
                with change(workspace):
                    draft.summary = _Applier(workspace, searcher, checked).apply()
                    if _was_undone(undone, checked, draft.summary):
                        raise Conflict(tr("The owner has undone this before."))
            except (Busy, WriteFailed):
                raise
            except Exception as error:  # an edit that stayed in the queue would stop all learning
                why = (
                    str(error)
                    if isinstance(error, JizhuError)
                    else tr("It could not be applied: {error!r}.", error=error)
                )
                refused.append(refusal(msgspec.to_builtins(checked.edit), why, workspace.now()))
        if draft.record and draft.record.listed:
            (unpinned if checked.edit.op == "unpin" else applied).append(as_change(draft.record))
            with account(workspace) as held:
                held.news = [*held.news, *[draft.record.id] * (checked.edit.op != "unpin")][-_NEWS_KEPT:]
    return applied + unpinned, refused
