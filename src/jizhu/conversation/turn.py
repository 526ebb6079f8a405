"""One incoming message: on disk first, then what memory has to say about it."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from jizhu.changes import change
from jizhu.conversation.capture import worth_keeping
from jizhu.conversation.related import Wanted, related_block
from jizhu.errors import BadInput, JizhuError
from jizhu.language.messages import ends_of, is_small_talk, typed_text
from jizhu.records import journal, ledger, session_state
from jizhu.records.session_state import Captured, Kind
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
    standing: str = ""
    """The rules, open tasks and work state: the same bytes until one of them changes."""
    reminders: str = ""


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


def _still_to_close(workspace: Workspace, earlier: journal.Heard) -> list[Task]:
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
    workspace: Workspace, text: str, at: datetime, dry_run: bool = False
) -> tuple[list[Kept], Reports]:
    with change(workspace, quote=text, dry_run=dry_run) as draft:
        kept, reports = _keep(workspace, _lines_of(text, at)), close_reported(workspace, ends_of(text))
        said = [f"Kept: {line.text}" for line in kept] + [f"Done: {task.title}" for task in reports.closed]
        draft.summary = "; ".join(said)
    return kept, reports


def _record(workspace: Workspace, text: str, key: str | None) -> tuple[list[Kept], Reports]:
    """The journal goes first and names the tasks to close, so that a retry can finish the rest."""
    with workspace.locked():
        if key and (earlier := journal.find_message(workspace, key)):
            with change(workspace, "Finished saving a message", quote=text):
                lines = _lines_of(text, earlier.at) if earlier.says(text) else []
                kept = _keep(workspace, _unwritten(workspace, lines, earlier.at))
                closed = [set_status(workspace, t.id, "done") for t in _still_to_close(workspace, earlier)]
            return kept, Reports(closed, [])
        now, reports = workspace.now(), close_reported(workspace, ends_of(text), dry_run=True)
        journal.append_message(workspace, text, now, key, [task.id for task in reports.closed])
        return _act_on(workspace, text, now)


def _try(workspace: Workspace, text: str, key: str | None) -> tuple[list[Kept], Reports]:
    if key and journal.find_message(workspace, key):
        return [], Reports([], [])
    return _act_on(workspace, text, workspace.now(), dry_run=True)


def turn(
    workspace: Workspace,
    searcher: Callable[[], "Searcher"] | None,
    message: str,
    *,
    session: str | None,
    message_id: str | None,
    wanted: Wanted,
    mode: Literal["write", "try", "read"],
) -> Turn:
    """Without a `searcher`, nothing is recalled."""
    workspace.require()
    if wanted.budget is not None and wanted.budget < 1:
        raise BadInput("The budget must be 1 or more.")
    text = typed_text(checked(message, "message")) if message.strip("\ufeff \t\r\n") else ""
    if is_small_talk(text):
        return Turn([], [], [], "", [])
    text, kept, reports = mask(text), list[Kept](), Reports([], [])
    if wanted.audience.role == "owner" and mode != "read":
        key = journal.message_key(session, message_id) if message_id else None
        kept, reports = (_try if mode == "try" else _record)(workspace, text, key)
    if reports.closed:  # the record that was just made would only echo the message
        wanted = wanted._replace(without=wanted.without | {record_path(workspace.today())})
    context, warnings = "", []
    try:
        context = related_block(workspace, searcher(), text, wanted) if searcher else ""
    except Exception as error:  # the message is on disk: no fault of the search may make that look untrue
        warnings = [f"Nothing was recalled. {error if isinstance(error, JizhuError) else repr(error)}"]
    return Turn(kept, reports.closed, reports.maybe_done, context, warnings)
