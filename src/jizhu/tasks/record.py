"""The record of tasks in memory/daily-tasks/: writing it, and reading finished tasks back from it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from jizhu.errors import JizhuError
from jizhu.records.daily_log import start_log
from jizhu.tasks.board import hashed_id, parse_board
from jizhu.tasks.listing import Task
from jizhu.tasks.markers import FINISHED, SPELLINGS, Status, status_named
from jizhu.text.document import Document
from jizhu.text.inert import one_line
from jizhu.text.masking import mask
from jizhu.text.patterns import regex
from jizhu.workspace import Workspace, layout

EVENTS: dict[Status, tuple[str, str]] = {
    "open": ("Reopened: ", "重新打开："),
    "doing": ("Started: ", "开始："),
    "blocked": ("Blocked: ", "受阻："),
    "done": ("Done: ", "完成："),
    "cancelled": ("Cancelled: ", "取消："),
}
_CLOSING = regex(
    rf"- \[\d\d:\d\d\] (?:{'|'.join(word for status in FINISHED for word in EVENTS[status])})"
    r"(.+) \(id ([\w.-]+)(?:; (?:project|项目) (.+?))?(?:; (?:was|原为) .*)?\)"
)
_SWEPT = regex(r"## (?:\w+，移自|\w+, from) (\S+\.md)(?: \((.+)\))?", re.I)
_OURS = regex(rf"{_SWEPT.pattern}|## \d\d:\d\d", re.I)


class Past(NamedTuple):
    """A finished task, at its place in a record."""

    task: Task
    own_id: str | None
    details: list[str]


def record_path(day: date) -> str:
    return f"{layout.DAILY_TASKS}/{day}.md"


def swept_heading(status: Status, path: str, project: str | None, chinese: bool) -> str:
    spelling = SPELLINGS[status]
    heading = f"## {spelling.zh}，移自 {path}" if chinese else f"## {spelling.en.capitalize()}, from {path}"
    return heading + (f" ({project})" if project else "")


def record_event(workspace: Workspace, task: Task, status: Status, was: str = "") -> None:
    now, chinese = workspace.now(), workspace.language(task.title) == "zh"
    facts = [f"id {task.id}"]
    if task.project:
        facts.append(f"{'项目' if chinese else 'project'} {task.project}")
    if was and not status_named(was):  # words that the new status took the place of
        facts.append(f"{'原为' if chinese else 'was'} {mask(was)}")
    line = f"- [{now:%H:%M}] " + one_line(f"{EVENTS[status][chinese]}{task.title} ({'; '.join(facts)})")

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


def records(workspace: Workspace) -> Iterator[tuple[str, Document]]:
    """Newest first, the archived ones too."""
    paths = [path for path in workspace.scan().files if "/daily-tasks/" in path]
    for path in sorted(paths, key=lambda path: path.rpartition("/")[2], reverse=True):
        with suppress(JizhuError):
            yield path, workspace.read(path)


def _own(task_id: str) -> str | None:
    return None if re.fullmatch(r"t-[0-9a-f]{8}(?:-\d+)?", task_id) else task_id


def _swept(path: str, lines: list[str], heading: re.Match[str], start: int) -> Iterator[Past]:
    end = next((at for at in range(start, len(lines)) if _OURS.fullmatch(lines[at])), len(lines))
    board = parse_board(
        "\n".join(["## Done", *(re.sub("^> ?", "", line) for line in lines[start:end])]).encode()
    )
    for entry in (entry for entry in board.entries if not entry.parent):
        project, node = entry.project or heading[2], entry.node
        task_id = _own(entry.id) or hashed_id(entry.title, project, heading[1] == layout.MEMORY)
        task = Task(task_id, mask(entry.title), "done", project, path, start + node.line - 1)
        yield Past(task, _own(entry.id), board.lines[node.line : node.last])


def past_tasks(workspace: Workspace) -> Iterator[Past]:
    """Newest first. A task that was closed and then swept comes twice."""
    for path, document in records(workspace):
        for number, line in reversed(list(enumerate(document.lines, 1))):
            if heading := _SWEPT.fullmatch(line):
                yield from _swept(path, document.lines, heading, number)
            elif found := _CLOSING.fullmatch(line):
                yield Past(Task(found[2], mask(found[1]), "done", found[3], path, number), _own(found[2]), [])
