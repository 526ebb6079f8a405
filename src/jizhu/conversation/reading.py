"""Reading the journal's messages and acting on them: in their turn, or later if the model was not there."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from jizhu.changes import change
from jizhu.conversation.assignments import task_titles
from jizhu.conversation.capture import Line, is_command, worth_keeping
from jizhu.conversation.quarantine import quarantine
from jizhu.conversation.reminders import add_tasks
from jizhu.errors import JizhuError, Unavailable
from jizhu.language.asking import asks_to_forget
from jizhu.language.messages import ends_of, is_small_talk
from jizhu.models.reader import Reader, open_reader
from jizhu.records import journal, ledger, session_state, unread
from jizhu.records.journal import Entry
from jizhu.records.session_state import Captured, Kind
from jizhu.tasks import Task
from jizhu.tasks.reports import close_reported
from jizhu.translation import later, tr
from jizhu.workspace import Workspace, layout

if TYPE_CHECKING:
    from jizhu.search.results import Hit
    from jizhu.search.searcher import Searcher

Searching = Callable[[], "Searcher"]

_LONGEST_TURN = timedelta(minutes=2)
_RETRY_SECONDS = 300
_NOT_HERE = later("The reader's model is not here yet. Run `jizhu index` to fetch it.")
_MEANWHILE = later("Until then messages are journalled, and only an explicit “remember” is kept at once.")

_fetching = threading.Lock()


class Kept(Struct, frozen=True):
    kind: Kind
    text: str
    path: str
    line: int


class Outcome(NamedTuple):
    kept: Sequence[Kept] = ()
    closed: Sequence[Task] = ()
    maybe_done: Sequence[Task] = ()
    forgotten: Sequence[str] = ()
    off_record: bool = False


def _fetch(workspace: Workspace) -> None:
    if _fetching.acquire(blocking=False):
        with suppress(JizhuError):  # `jizhu index` says why
            open_reader(workspace, fetch=True)
        pause = threading.Timer(_RETRY_SECONDS, _fetching.release)
        pause.daemon = True
        pause.start()


def reader_at_hand(workspace: Workspace, *, background: bool = False) -> tuple[Reader | None, list[str]]:
    """The loaded reader, or a warning that says why there is none. With `background`, it is sent for."""
    try:
        if reader := open_reader(workspace):
            return reader.loaded(), []
    except Unavailable as error:
        return None, [f"{error} {tr(_MEANWHILE)}"]
    if not workspace.settings.models.reads:
        return None, []
    if background:
        threading.Thread(target=_fetch, args=(workspace,), daemon=True).start()
    return None, [f"{tr(_NOT_HERE)} {tr(_MEANWHILE)}"]


def _unwritten(workspace: Workspace, lines: Sequence[Captured], entry: Entry) -> list[Captured]:
    """Read late, a line must not displace a later saying of it, or bring back what has ended since."""
    logs = (workspace.read(layout.daily_log(day)) for day in {entry.at.date(), workspace.today()})
    held = session_state.captured_lines(workspace.read(session_state.state_path(workspace)))
    held += [line for log in logs for line in session_state.moved_lines(log)]
    known = {line.id for line in held} | set(ledger.read_versions(workspace).ended)
    return [line for line in lines if line.id not in known]


def _keep(workspace: Workspace, said: Sequence[Line], entry: Entry, is_late: bool) -> list[Kept]:
    at = session_state.stamp(entry.at)
    lines = [Captured(kind, words, at, project=entry.project) for kind, words in said]
    if not (lines := _unwritten(workspace, lines, entry) if is_late and lines else lines):
        return []
    path, placed = session_state.state_path(workspace), session_state.keep_lines(workspace, lines)
    # The owner has said it anew, so it holds again.
    for note_id in {line.id for line in placed} & set(ledger.read_versions(workspace).ended):
        ledger.record(workspace, "private", ledger.Event(workspace.now(), "restored", note_id))
    return [Kept(new.kind, new.text, path, line.start) for new, line in zip(lines, placed, strict=True)]


def _forget(workspace: Workspace, searcher: "Searcher", note: "Hit", entry: Entry) -> list[str]:
    from jizhu.notes.versions import forget

    with suppress(JizhuError):  # someone has edited it meanwhile
        forget(workspace, searcher, note.id, "The owner asked to forget it.")
        if asking := journal.find_message(workspace, entry.key):  # it says the note again
            forget(workspace, searcher, f"{asking.path}:{asking.start}", None)
        return [note.text]
    return []


def act_on(
    workspace: Workspace, searcher: Searching, entry: Entry, reader: Reader | None, *, dry_run: bool = False
) -> Outcome:
    """Do once what an unread message asks for. The model runs before the writers' lock is taken."""
    text, note = entry.text, None
    reading = reader.read(text) if reader and not is_small_talk(text) else None
    if reading and reading.off_record:
        if not dry_run:
            quarantine(workspace, entry)
        return Outcome(off_record=True)
    lines = worth_keeping(text, reader)
    titles = task_titles(text, entry.at.date(), reader) if any(kind == "todo" for kind, _ in lines) else []
    if asks_to_forget(text) or (reading and reading.forget):
        from jizhu.conversation.forgetting import note_to_forget

        note = note_to_forget(searcher(), text, entry.at.date())
    with change(workspace, quote=text, dry_run=dry_run) as draft:
        waiting = next((one for one in unread.waiting(workspace) if one.key == entry.key), None)
        is_late = bool(waiting and waiting.is_late)
        if reader:
            unread.remove(workspace, {entry.key})
        else:
            unread.put_off(workspace, entry.key)
        if not (waiting or dry_run) or (is_late and (not reader or is_command(text))):
            return Outcome()
        is_report = not is_late and not (reading and reading.quoted)  # its turn has closed them already
        closed, maybe = close_reported(workspace, ends_of(text)) if is_report else ([], [])
        tasks = add_tasks(workspace, titles, entry.at.date(), entry.project)
        kept = [Kept("todo", task.title, task.path, task.line) for task in tasks]
        kept += _keep(workspace, [line for line in lines if not (kept and line[0] == "todo")], entry, is_late)
        forgotten = _forget(workspace, searcher(), note, entry) if note else []
        said = [tr("Kept: {text}", text=line.text) for line in kept] + [
            tr("Done: {title}", title=task.title) for task in closed
        ]
        draft.summary = "; ".join(said + [tr("Forgot: {words}", words=words) for words in forgotten])
    return Outcome(kept, closed, maybe, forgotten)


def _entries(workspace: Workspace, waiting: Sequence[unread.Unread]) -> list[Entry]:
    """One that the journal lacks was erased, or its writer was killed first. It waits no longer."""
    with workspace.locked():
        keys, paths = {one.key for one in waiting}, sorted({one.path for one in waiting})
        held = (entry for path in paths for entry in journal.entries_in(workspace, path))
        found = [entry for entry in held if entry.key in keys and not entry.off]
        unread.remove(workspace, keys - {entry.key for entry in found})
    return found


def screen(workspace: Workspace, entries: Sequence[Entry], reader: Reader) -> None:
    """Read messages only for whether they are off the record."""
    for entry, reading in zip(entries, reader.read_all([entry.text for entry in entries]), strict=True):
        if reading.off_record and not is_small_talk(entry.text):
            quarantine(workspace, entry)
    with workspace.locked():
        unread.remove(workspace, {entry.key for entry in entries})


def catch_up(workspace: Workspace, searcher: Searching, reader: Reader, most: int | None = None) -> None:
    """Read what waits, the oldest first. What is done stays done if this is cut short.

    A turn reads only the `most` oldest, and leaves alone what another turn may still be reading.
    """
    waiting = unread.waiting(workspace)
    if most:
        before = workspace.now() - _LONGEST_TURN
        waiting = [one for one in waiting if one.is_late or one.at < before][:most]
    for entry in _entries(workspace, waiting) if waiting else ():
        act_on(workspace, searcher, entry, reader)
