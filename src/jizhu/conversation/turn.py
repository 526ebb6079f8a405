"""One incoming message: on disk first, then what memory has to say about it."""

import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from jizhu.changes import change
from jizhu.conversation.capture import worth_keeping
from jizhu.conversation.journalling import Talk, is_answer, withhold
from jizhu.conversation.related import Wanted, related_notes
from jizhu.conversation.reminders import add_reminders
from jizhu.conversation.transcript import Said
from jizhu.errors import BadInput, JizhuError
from jizhu.language.messages import ends_of, is_courtesy, is_small_talk, typed_text
from jizhu.language.privacy import is_off_the_record
from jizhu.records import journal, ledger, session_state
from jizhu.records.session_state import Captured, Kind
from jizhu.secrets import keep_masked
from jizhu.tasks import Task, list_tasks, set_status
from jizhu.tasks.record import record_path
from jizhu.tasks.reports import Reports, close_reported
from jizhu.text.limits import checked
from jizhu.text.masking import mask
from jizhu.workspace import Workspace, layout

if TYPE_CHECKING:
    from jizhu.search.searcher import Searcher


class Kept(Struct, frozen=True):
    kind: Kind
    text: str
    path: str
    line: int


class Turn(Struct, frozen=True):
    kept: list[Kept]
    """What this call wrote to the state file."""
    closed: list[Task]
    maybe_done: list[Task]
    """Tasks that the message may have reported done, for the agent to settle."""
    context: str
    """Related memory as one quoted block, or nothing."""
    warnings: list[str]
    off_record: bool = False
    """Whether the owner asked that it not be kept, and so it was not."""
    standing: str = ""
    """The rules, open tasks and work state: the same bytes until one of them changes."""
    reminders: str = ""
    context_ids: list[str] = []
    """The notes in `context`."""


def _lines_of(text: str, at: datetime) -> list[Captured]:
    return [Captured(kind, words, session_state.stamp(at)) for kind, words in worth_keeping(text)]


def _unwritten(workspace: Workspace, lines: Sequence[Captured], at: datetime) -> list[Captured]:
    """Of a repeated message's lines, those that a crash kept from the state file."""
    logs = (workspace.read(layout.daily_log(day)) for day in {at.date(), workspace.today()})
    held = session_state.captured_lines(workspace.read(session_state.state_path(workspace)))
    held += [line for log in logs for line in session_state.moved_lines(log)]
    known = {line.id for line in held} | set(ledger.read_versions(workspace).ended)
    return [line for line in lines if line.id not in known]


def _keep(workspace: Workspace, lines: Sequence[Captured]) -> list[Kept]:
    if not lines:
        return []
    path, placed = session_state.state_path(workspace), session_state.keep_lines(workspace, lines)
    # The owner has said it anew, so it holds again.
    for note_id in {line.id for line in placed} & set(ledger.read_versions(workspace).ended):
        ledger.record(workspace, "private", ledger.Event(workspace.now(), "restored", note_id))
    return [Kept(line.kind, line.text, path, line.start) for line in placed]


def _still_to_close(workspace: Workspace, earlier: journal.Entry) -> list[Task]:
    """A task with a record since the message was closed then. If it is open now, someone reopened it."""
    records = (
        line
        for day in {earlier.at.date(), workspace.today()}
        for line in workspace.read(record_path(day)).lines
        if (session_state.heard_at(line, day) or "") >= session_state.stamp(earlier.at)
    )
    settled = {found for line in records for found in re.findall(r"\(id ([^;)]+)", line)}
    return [task for task in list_tasks(workspace) if task.id in set(earlier.closes) - settled]


def _act_on(
    workspace: Workspace, text: str, at: datetime, project: str | None, dry_run: bool = False
) -> tuple[list[Kept], Reports]:
    with change(workspace, quote=text, dry_run=dry_run) as draft:
        lines = _lines_of(text, at)
        kept, reports = _keep(workspace, lines), close_reported(workspace, ends_of(text))
        add_reminders(workspace, lines, project)
        said = [f"Kept: {line.text}" for line in kept] + [f"Done: {task.title}" for task in reports.closed]
        draft.summary = "; ".join(said)
    return kept, reports


def _finish(workspace: Workspace, text: str, earlier: journal.Entry) -> tuple[list[Kept], Reports]:
    with change(workspace, "Finished saving a message", quote=text):
        lines = _lines_of(text, earlier.at) if earlier.says(text) else []
        kept = _keep(workspace, lines := _unwritten(workspace, lines, earlier.at))
        add_reminders(workspace, lines, earlier.project)
        closed = [set_status(workspace, task.id, "done") for task in _still_to_close(workspace, earlier)]
    return kept, Reports(closed, [])


def _record(workspace: Workspace, talk: Talk, raw: str, message_id: str | None, dry_run: bool) -> Turn:
    """The journal goes first and names the tasks to close, so that a retry can finish the rest."""
    entry = talk.entry(Said(text := mask(raw), id=message_id), workspace.now())
    nothing, last = Turn([], [], [], "", []), journal.last_of_talk(workspace, entry.talk)
    earlier = journal.find_message(workspace, entry.key) if message_id else None
    if earlier and (earlier.off or dry_run):
        return replace(nothing, off_record=earlier.off)
    if earlier:
        kept, reports = _finish(workspace, text, earlier)
    elif is_off_the_record(text) or (last and last.off_next):
        if not dry_run:
            withhold(workspace, entry)
        return replace(nothing, off_record=True)
    elif is_small_talk(text):
        if not dry_run and is_answer(text, last):
            journal.append(workspace, [entry])
        return nothing
    else:
        if not dry_run and text != raw:
            keep_masked(workspace, raw)
        if not dry_run and (message_id or not last or last.is_reply or not last.says(text)):
            closing = close_reported(workspace, ends_of(text), dry_run=True).closed
            journal.append(workspace, [replace(entry, closes=tuple(task.id for task in closing))])
        kept, reports = _act_on(workspace, text, entry.at, talk.project, dry_run)
    return Turn(kept, reports.closed, reports.maybe_done, "", [])


def turn(
    workspace: Workspace,
    searcher: Callable[[], "Searcher"] | None,
    message: str,
    *,
    talk: Talk,
    message_id: str | None,
    wanted: Wanted,
    mode: Literal["write", "try", "read"],
) -> Turn:
    """Without a `searcher`, nothing is recalled."""
    workspace.require()
    if wanted.budget is not None and wanted.budget < 1:
        raise BadInput("The budget must be 1 or more.")
    text = typed_text(checked(message, "message")) if message.strip("\ufeff \t\r\n") else ""
    result = Turn([], [], [], "", [])
    if wanted.audience.role == "owner" and mode != "read" and not is_courtesy(text):
        with nullcontext() if mode == "try" else workspace.locked():
            result = _record(workspace, talk, text, message_id, mode == "try")
    if not searcher or is_small_talk(text):
        return result
    if result.closed:  # the record that was just made would only echo the message
        wanted = wanted._replace(without=wanted.without | {record_path(workspace.today())})
    try:
        related = related_notes(workspace, searcher(), mask(text), wanted)
        return replace(result, context=related.text, context_ids=related.ids)
    except Exception as error:  # the message is on disk: no fault of the search may make that look untrue
        cause = error if isinstance(error, JizhuError) else repr(error)
        return replace(result, warnings=[f"Nothing was recalled. {cause}"])
