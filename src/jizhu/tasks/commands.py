"""Adding a task, changing its status and clearing it away, each with its record in memory/daily-tasks/."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, timedelta

from jizhu.changes import change
from jizhu.errors import BadInput, Conflict, JizhuError, NotFound, TooLarge
from jizhu.records.daily_log import start_log
from jizhu.tasks.adding import NewTask, additions, next_own_id
from jizhu.tasks.board import Entry, title_key
from jizhu.tasks.idle import observe
from jizhu.tasks.listing import Task, as_task, board_at, board_paths, read_boards, tasks_on
from jizhu.tasks.lookup import find_task
from jizhu.tasks.markers import FINISHED, Status, status_named
from jizhu.tasks.status import readings, status_edits
from jizhu.text.document import Document
from jizhu.text.inert import one_line
from jizhu.text.limits import MAX_QUERY_BYTES, checked, storable
from jizhu.text.masking import mask
from jizhu.text.normal import is_chinese
from jizhu.workspace import Workspace, layout

MAX_TITLE = 1000
MAX_PROJECT = 80

_EVENTS: dict[Status, tuple[str, str]] = {
    "open": ("Reopened: ", "重新打开："),
    "doing": ("Started: ", "开始："),
    "blocked": ("Blocked: ", "受阻："),
    "done": ("Done: ", "完成："),
    "cancelled": ("Cancelled: ", "取消："),
}


def record_path(day: date) -> str:
    return f"{layout.DAILY_TASKS}/{day}.md"


def _edit_board(workspace: Workspace, path: str, edit: Callable[[Document], Entry]) -> Task:
    def observed(document: Document) -> Entry:
        observe(workspace, path, board_at(path, document.to_bytes()))
        return edit(document)

    if (workspace.root / path).is_symlink() and not workspace.exists(path):
        raise NotFound(f"{path} is a link that leads nowhere. Mend or remove it.")
    entry = workspace.edit(path, observed)
    observe(workspace, path, board_at(path, workspace.read(path).to_bytes()), just_written=True)
    return as_task(entry, path, workspace.today())


def _record(workspace: Workspace, task: Task, status: Status, was: str) -> None:
    now, chinese = workspace.now(), workspace.language(task.title) == "zh"
    facts = [f"id {task.id}"]
    if task.project:
        facts.append(f"{'项目' if chinese else 'project'} {task.project}")
    if was and not status_named(was):  # words that the new status took the place of
        facts.append(f"{'原为' if chinese else 'was'} {mask(was)}")
    line = f"- [{now:%H:%M}] " + one_line(f"{_EVENTS[status][chinese]}{task.title} ({'; '.join(facts)})")

    def add(document: Document) -> None:
        start_log(document, now.date())
        if any(text.startswith("## ") for text in document.lines):
            document.append_section(f"## {now:%H:%M}", [line])
        else:
            document.append([line])

    workspace.edit(record_path(now.date()), add)


def just_finished(workspace: Workspace, tasks: Sequence[Task]) -> set[str]:
    """The ids of those tasks that were finished today or yesterday, as far as the records tell."""
    finished, records = [task.id for task in tasks if task.status in FINISHED], ""
    for days in (0, 1) if finished else ():
        with suppress(JizhuError):
            records += workspace.read(record_path(workspace.today() - timedelta(days))).text
    return {task_id for task_id in finished if f"(id {task_id})" in records or f"(id {task_id};" in records}


def _stands_as(entry: Entry, status: Status) -> bool:
    """Reopening asks only that the task be unfinished: one under "In progress" is in progress again."""
    return entry.status not in FINISHED if status == "open" else entry.status == status


def _restated(document: Document, task: Task, status: Status) -> Entry:
    data = document.to_bytes()
    board = board_at(task.path, data)
    if (entry := board.entry(task.id)) is None:
        raise Conflict(f"Task {task.id} has just been changed or removed in {task.path}. Try again.")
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
        f"Cannot mark {task.path}:{task.line} as {status} without changing how the board reads. "
        "Edit it by hand."
    )


def set_status(workspace: Workspace, id_or_words: str, status: Status) -> Task:
    """Doing it twice changes and records nothing the second time."""
    words = checked(id_or_words, "task's id or words", MAX_QUERY_BYTES)
    with change(workspace) as draft:
        boards = read_boards(workspace)
        try:
            task = find_task(tasks_on(boards, workspace.today()), words, status)
        except NotFound as error:
            raise NotFound(" ".join([str(error), *boards.unreadable])) from None
        entry = boards.by_path[task.path].entry(task.id)
        if entry is None or _stands_as(entry, status):
            return task
        draft.summary = _EVENTS[status][workspace.language(task.title) == "zh"] + task.title
        changed = _edit_board(workspace, task.path, lambda document: _restated(document, task, status))
        _record(workspace, changed, status, entry.fields.get("status", ""))
        return changed


def _line_of_text(text: str, what: str, limit: int) -> str:
    line = one_line(storable(text, what)).replace("<\\!--", "<!--")
    if len(line) > limit:
        raise TooLarge(f"The {what} is over the limit of {limit:,} characters. Shorten it.")
    if not any(map(str.isalnum, line)):
        raise BadInput(f"The {what} has no letter or digit. Say it in a few words.")
    return line


def _past_records(workspace: Workspace) -> str:
    files = sorted((workspace.root / layout.DAILY_TASKS).glob("*.md"))
    return "\n".join(file.read_text("utf-8", "replace") for file in files if file.is_file())


def _added(workspace: Workspace, document: Document, path: str, title: str, project: str | None) -> Entry:
    data = document.to_bytes()
    board = board_at(path, data)
    own_id = next_own_id(board, "") and next_own_id(board, _past_records(workspace))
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
            return new
    raise Conflict(f"Cannot add this task to {path} without changing how the board reads. Add it by hand.")


def add_task(workspace: Workspace, title: str, project: str | None = None) -> Task:
    """A task that is on a board already is returned, and reopened if it was finished."""
    title = _line_of_text(title, "title", MAX_TITLE)
    project = (
        _line_of_text(project, "project's name", MAX_PROJECT) if project and project != "inbox" else None
    )
    with change(workspace, f"Added the task: {title}"):
        boards = read_boards(workspace).by_path
        wanted = (title_key(title), title_key(project))
        entries = [entry for board in boards.values() for entry in board.entries if not entry.parent]
        twins = [entry for entry in entries if (title_key(entry.title), title_key(entry.project)) == wanted]
        if twins:
            return set_status(workspace, min(twins, key=lambda entry: entry.status in FINISHED).id, "open")
        has_list = layout.MEMORY in boards and boards[layout.MEMORY].sections
        path = next((p for p in board_paths(workspace) if p != layout.MEMORY or has_list), layout.BOARD)
        return _edit_board(
            workspace, path, lambda document: _added(workspace, document, path, title, project)
        )
