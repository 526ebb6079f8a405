"""The workspace's boards, and the tasks on them as callers see them."""

from datetime import date
from typing import NamedTuple

from msgspec import Struct

from jizhu.errors import Forbidden, TooLarge, Unreadable
from jizhu.tasks.board import Board, Entry, parse_board, title_key
from jizhu.tasks.due import due_date
from jizhu.tasks.elsewhere import open_items_hint
from jizhu.tasks.markers import FINISHED, Status
from jizhu.text.masking import mask
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout


class Task(Struct, frozen=True):
    id: str
    title: str
    status: Status
    project: str | None
    path: str
    line: int
    owner: str | None = None
    due: date | None = None
    overdue: bool = False


class TaskList(Struct, frozen=True):
    tasks: list[Task]
    warnings: list[str]


class Boards(NamedTuple):
    by_path: dict[str, Board]
    unreadable: list[str]
    """Why a board was skipped."""


def board_paths(workspace: Workspace) -> list[str]:
    """The boards that exist, MEMORY.md last. One file under two names counts once."""
    found: dict[object, str] = {}
    usual = (layout.BOARD, f"memory/{layout.BOARD}")
    for path in (*usual, *(other for one in usual for other in workspace.respellings(one)), layout.MEMORY):
        file = workspace.root / path
        try:
            found.setdefault((file.stat().st_dev, file.stat().st_ino), path)
        except OSError:
            if file.is_symlink() or workspace.exists(path):  # a dead link, or a board that is only planned
                found[path] = path
    return list(found.values())


def board_at(path: str, data: bytes) -> Board:
    return parse_board(data, path == layout.MEMORY)


def read_boards(workspace: Workspace) -> Boards:
    workspace.require()
    boards = Boards({}, [])
    for path in board_paths(workspace):
        try:
            boards.by_path[path] = board_at(path, workspace.read(path).to_bytes())
        except (Unreadable, TooLarge, Forbidden) as error:
            boards.unreadable.append(str(error))
    return boards


def as_task(entry: Entry, path: str, today: date) -> Task:
    due = due_date(entry.title, entry.fields.get("due"), today)
    overdue = due is not None and due < today and entry.status not in FINISHED
    project, owner = (text and mask(text) for text in (entry.project, entry.fields.get("owner")))
    return Task(
        entry.id, mask(entry.title), entry.status, project, path, entry.node.line, owner, due, overdue
    )


def tasks_on(boards: Boards, today: date) -> list[Task]:
    return [as_task(entry, path, today) for path, board in boards.by_path.items() for entry in board.entries]


def _without_tasks(boards: Boards) -> list[str]:
    found = boards.by_path.items()
    return [path for path, board in found if path != layout.MEMORY and board.unread and not board.entries]


def boards_without_tasks(workspace: Workspace) -> list[str]:
    """Boards that hold text but no task that we can read."""
    return _without_tasks(read_boards(workspace))


def _in_open_fence(workspace: Workspace, path: str) -> str | None:
    document = workspace.read(path)
    last = document.blocks[-1] if "```" in document.text or "~~~" in document.text else None
    if not last or not last.open_fence or (path == layout.MEMORY and "[ ]" not in last.text):
        return None
    return tr(
        "The code fence at {path}:{line} is never closed, so no task below it is read. Close it.",
        path=path,
        line=last.start,
    )


def task_list(workspace: Workspace, all: bool = False, project: str | None = None) -> TaskList:
    boards = read_boards(workspace)
    tasks = list_tasks(workspace, all)
    if project is not None:
        tasks = [task for task in tasks if title_key(task.project or "inbox") == title_key(project)]
    silent = [
        tr("{path} holds text but no task. Write each task as a line such as `- [ ] Order glaze`.", path=path)
        for path in _without_tasks(boards)
    ]
    silent += [why for path in boards.by_path if (why := _in_open_fence(workspace, path))]
    hint = [] if tasks or project else open_items_hint(workspace)
    return TaskList(tasks, boards.unreadable + silent + hint)


def list_tasks(workspace: Workspace, all: bool = False) -> list[Task]:
    """The unfinished tasks, or all. A board that cannot be read is skipped."""
    tasks = tasks_on(read_boards(workspace), workspace.today())
    return [task for task in tasks if all or task.status not in FINISHED]


def task_lines(workspace: Workspace, path: str) -> set[int]:
    """The lines of a file that belong to its tasks."""
    board = read_boards(workspace).by_path.get(path)
    entries = board.entries if board else []
    return {line for entry in entries for line in range(entry.node.line, entry.node.last + 1)}
