"""Adding a task, and changing its status or its due day."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import partial

from jizhu.changes import change
from jizhu.errors import BadInput, Conflict, NotFound, TooLarge
from jizhu.secrets import keep_masked
from jizhu.tasks.adding import NewTask, additions, next_own_id
from jizhu.tasks.board import Board, Entry, title_key
from jizhu.tasks.due import DUE_MARK, dated_title, due_date, due_mark, undated, work_key
from jizhu.tasks.idle import observe
from jizhu.tasks.listing import Task, as_task, board_at, board_paths, read_boards, tasks_on
from jizhu.tasks.lookup import find_task, tasks_named
from jizhu.tasks.markers import FINISHED, Status
from jizhu.tasks.record import EVENTS, Past, past_tasks, record_event, records
from jizhu.tasks.status import readings, status_edits
from jizhu.text.document import Document
from jizhu.text.inert import one_line
from jizhu.text.limits import MAX_QUERY_BYTES, checked, storable
from jizhu.text.normal import is_chinese
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout

MAX_TITLE = 1000
MAX_PROJECT = 80


def _edit_board(workspace: Workspace, path: str, edit: Callable[[Document], Entry]) -> Task:
    def observed(document: Document) -> Entry:
        observe(workspace, path, board_at(path, document.to_bytes()))
        return edit(document)

    if (workspace.root / path).is_symlink() and not workspace.exists(path):
        raise NotFound(tr("{path} is a link that leads nowhere. Mend or remove it.", path=path))
    entry = workspace.edit(path, observed)
    observe(workspace, path, board_at(path, workspace.read(path).to_bytes()), just_written=True)
    return as_task(entry, path, workspace.today())


def _stands_as(entry: Entry, status: Status) -> bool:
    """Reopening asks only that the task be unfinished: one under "In progress" is in progress again."""
    return entry.status not in FINISHED if status == "open" else entry.status == status


def _restated(document: Document, task: Task, status: Status) -> Entry:
    data = document.to_bytes()
    board = board_at(task.path, data)
    if (entry := board.entry(task.id)) is None:
        raise Conflict(
            tr("Task {id} has just been changed or removed in {path}. Try again.", id=task.id, path=task.path)
        )
    for proposal in status_edits(data, board, entry, status):
        after = board_at(task.path, proposal.to_bytes())
        changed = after.entry(task.id)
        same = changed and (changed.title, changed.project) == (entry.title, entry.project)
        if (
            changed
            and same
            and _stands_as(changed, status)
            and readings(after, changed) == readings(board, entry)
        ):
            document.set_bytes(proposal.to_bytes())
            return changed
    raise Conflict(
        tr(
            "Cannot mark {path}:{line} as {status} without changing how the board reads. Edit it by hand.",
            path=task.path,
            line=task.line,
            status=status,
        )
    )


def _find(workspace: Workspace, words: str, status: Status, swept: list[Past]) -> Task:
    boards = read_boards(workspace)
    try:
        return find_task([*tasks_on(boards, workspace.today()), *(one.task for one in swept)], words, status)
    except NotFound as error:
        raise NotFound(" ".join([str(error), *boards.unreadable])) from None


def _swept_away(workspace: Workspace, words: str) -> list[Past]:
    """The finished tasks that have left the boards, unless the words name one that has not."""
    tasks = tasks_on(read_boards(workspace), workspace.today())
    if any(task.status in FINISHED or task.id == words for task in tasks_named(tasks, words)):
        return []
    seen, swept = {_identity(task) for task in tasks}, []
    for past in past_tasks(workspace):
        if _identity(past.task) not in seen:
            seen.add(_identity(past.task))
            swept.append(past)
    return swept


def _identity(task: Task | Entry) -> tuple[str, str]:
    return title_key(task.title), title_key(task.project)


def set_status(workspace: Workspace, id_or_words: str, status: Status) -> Task:
    """Doing it twice changes and records nothing the second time."""
    words = checked(id_or_words, "task's id or words", MAX_QUERY_BYTES)
    with change(workspace) as draft:
        swept = _swept_away(workspace, words) if status == "open" else []
        task, boards = _find(workspace, words, status, swept), read_boards(workspace)
        if past := next((one for one in swept if one.task is task), None):
            draft.summary = EVENTS[status][workspace.language(task.title) == "zh"] + task.title
            task = _add(workspace, task.title, task.project, past)
            record_event(workspace, task, status)
            return task
        entry = boards.by_path[task.path].entry(task.id)
        if entry is None or _stands_as(entry, status):
            return task
        draft.summary = EVENTS[status][workspace.language(task.title) == "zh"] + task.title
        changed = _edit_board(workspace, task.path, lambda document: _restated(document, task, status))
        record_event(workspace, changed, status, entry.fields.get("status", ""))
        return changed


def _line_of_text(text: str, what: str, limit: int) -> str:
    line = one_line(storable(text, what)).replace("<\\!--", "<!--")
    if len(line) > limit:
        raise TooLarge(
            tr(
                "The {what} is over the limit of {limit:,} characters. Shorten it.",
                what=tr(what),
                limit=limit,
            )
        )
    if not any(map(str.isalnum, line)):
        raise BadInput(tr("The {what} has no letter or digit. Say it in a few words.", what=tr(what)))
    return line


def _with_details(document: Document, path: str, new: Entry, details: list[str]) -> None:
    """Put back the lines that stood below a swept task, if they read as its own here."""
    before, proposal = board_at(path, document.to_bytes()), Document(document.to_bytes())
    proposal.insert(new.node.last, details)
    after = board_at(path, proposal.to_bytes())
    again = after.entry(new.id)
    fits = again and again.status == "open" and again.node.last == new.node.last + len(details)
    if fits and not readings(before) - readings(after):
        document.set_bytes(proposal.to_bytes())


def _added(
    workspace: Workspace, document: Document, path: str, title: str, project: str | None, past: Past | None
) -> Entry:
    data = document.to_bytes()
    board = board_at(path, data)
    own_id = past.own_id if past and past.own_id and not board.entry(past.own_id) else None
    if not own_id and next_own_id(board, ""):
        own_id = next_own_id(board, "\n".join(record.text for _, record in records(workspace)))
    chinese = is_chinese(document.text[:2000]) if document.lines else workspace.language(title) == "zh"
    known = {entry.id for entry in board.entries}
    for proposal in additions(data, board, NewTask(title, project, own_id, chinese)):
        after = board_at(path, proposal.to_bytes())
        new = next((entry for entry in after.entries if entry.id not in known), None)
        as_asked = new and (new.title, title_key(new.project), new.status) == (
            title,
            title_key(project),
            "open",
        )
        if new and as_asked and readings(after, new) == readings(board):
            document.set_bytes(proposal.to_bytes())
            if past and past.details:
                _with_details(document, path, new, past.details)
            return new
    raise Conflict(
        tr("Cannot add this task to {path} without changing how the board reads. Add it by hand.", path=path)
    )


def _add(workspace: Workspace, title: str, project: str | None, past: Past | None = None) -> Task:
    boards = read_boards(workspace).by_path
    has_list = layout.MEMORY in boards and boards[layout.MEMORY].sections
    path = next((p for p in board_paths(workspace) if p != layout.MEMORY or has_list), layout.BOARD)
    return _edit_board(
        workspace, path, lambda document: _added(workspace, document, path, title, project, past)
    )


def add_task(
    workspace: Workspace,
    title: str,
    project: str | None = None,
    due: date | None = None,
    *,
    said_on: date | None = None,
) -> Task:
    """A task that is on a board already is returned: reopened if it was finished, and moved to its new day.

    "Tomorrow" in the title counts from `said_on`, which is today unless given.
    """
    typed, said = title, _line_of_text(title, "title", MAX_TITLE)
    title = dated_title(said, said_on or workspace.today(), due)
    project = (
        _line_of_text(project, "project's name", MAX_PROJECT) if project and project != "inbox" else None
    )
    with change(workspace, tr("Added the task: {title}", title=title)):
        keep_masked(workspace, typed)
        boards = read_boards(workspace).by_path.values()
        entries = [entry for board in boards for entry in board.entries if not entry.parent]
        entries = [entry for entry in entries if title_key(entry.project) == title_key(project)]
        if twins := [entry for entry in entries if title_key(entry.title) == title_key(title)]:
            return set_status(workspace, min(twins, key=lambda entry: entry.status in FINISHED).id, "open")
        today = workspace.today()
        key, due = work_key(title, today), due or due_date(title, None, today)
        for entry in sorted(entries, key=lambda entry: entry.status in FINISHED):
            if (due or entry.status not in FINISHED) and work_key(entry.title, today) == key:
                task = set_status(workspace, entry.id, "open")
                return _moved(workspace, task, DUE_MARK.sub("", title), due) if due else task
        return _add(workspace, title, project)


def _moved(workspace: Workspace, task: Task, title: str, due: date) -> Task:
    """The new words for its deadline take the place of the old, where the board allows it."""
    if title_key(title) != title_key(DUE_MARK.sub("", task.title)):
        with suppress(Conflict):
            task = _edit_board(workspace, task.path, partial(_reworded, task=task, title=title))
    return set_due(workspace, task.id, due)


def _due_edits(board: Board, entry: Entry, due: date) -> Iterator[tuple[int, str]]:
    """A line's number and its new text: the task's own field if it has one, else a mark on its title."""
    if old := entry.fields.get("due"):
        for number in range(entry.node.last, entry.node.line - 1, -1):
            line = board.lines[number - 1]
            for found in re.finditer(re.escape(old), line):
                yield number, f"{line[: found.start()]}{due}{line[found.end() :]}"
        return
    line = DUE_MARK.sub("", board.lines[entry.node.line - 1])
    for end in reversed(list(re.finditer(r"(?<=\S)(?=[\s|(（*~]|$)", line))[-20:]):
        yield entry.node.line, line[: end.start()] + due_mark(entry.title, due) + line[end.start() :]


def _redated(document: Document, task: Task, due: date, today: date) -> Entry:
    board = board_at(task.path, document.to_bytes())
    entry = board.entry(task.id)
    for number, line in _due_edits(board, entry, due) if entry else ():
        proposal = Document(document.to_bytes())
        proposal.replace(number, number, [line])
        after = board_at(task.path, proposal.to_bytes())
        new = next((one for one in after.entries if one.node.line == task.line), None)
        if not new or not entry or due_date(new.title, new.fields.get("due"), today) != due:
            continue
        was, now = ((undated(one.title), one.project, one.status) for one in (entry, new))
        if was == now and readings(after, new) == readings(board, entry):
            document.set_bytes(proposal.to_bytes())
            return new
    raise Conflict(
        tr(
            "Cannot date {path}:{line} without changing how the board reads. Edit it by hand.",
            path=task.path,
            line=task.line,
        )
    )


def set_due(workspace: Workspace, id_or_words: str, due: date) -> Task:
    """A task without an id of the board's own gets a new id, as with any change to its title."""
    with change(workspace) as draft:
        task = _find(workspace, checked(id_or_words, "task's id or words", MAX_QUERY_BYTES), "done", [])
        if task.due == due:
            return task
        draft.summary = tr("Due on {due}: {title}", due=due, title=undated(task.title))
        return _edit_board(
            workspace, task.path, lambda document: _redated(document, task, due, workspace.today())
        )


def _reworded(document: Document, task: Task, title: str) -> Entry:
    line = document.lines[task.line - 1]
    document.replace(task.line, task.line, [line.replace(task.title, title)])
    entries = board_at(task.path, document.to_bytes()).entries
    if found := [entry for entry in entries if (entry.node.line, entry.title) == (task.line, title)]:
        return found[0]
    raise Conflict(
        tr(
            "Cannot reword {path}:{line} without changing how the board reads.",
            path=task.path,
            line=task.line,
        )
    )


def retitle(workspace: Workspace, id_or_words: str, title: str) -> Task:
    """It keeps its place, its status and its due day."""
    title = _line_of_text(title, "title", MAX_TITLE)
    with change(workspace, tr("Reworded the task: {title}", title=title)):
        task = _find(workspace, id_or_words, "open", [])
        changed = _edit_board(workspace, task.path, partial(_reworded, task=task, title=title))
        return set_due(workspace, changed.id, task.due) if task.due else changed
