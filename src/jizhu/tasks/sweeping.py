"""Finished tasks leave the board, word for word, for the day's record."""

from functools import partial
from itertools import groupby
from typing import NamedTuple

from jizhu.changes import change
from jizhu.records.daily_log import start_log
from jizhu.tasks.board import Board, Entry
from jizhu.tasks.listing import Task, as_task, board_at, read_boards
from jizhu.tasks.markers import FINISHED, Status
from jizhu.tasks.record import record_path, swept_heading
from jizhu.text.document import Document
from jizhu.translation import tr
from jizhu.workspace import Workspace


class Swept(NamedTuple):
    task: Task
    to: str


def _finished(board: Board) -> list[Entry]:
    """A task goes with all its steps, so each of them waits for the others."""
    held = set()
    for entry in board.entries:
        top = entry
        while top.parent:
            top = top.parent
        if entry.status not in FINISHED:
            held.add(top.id)
    return [entry for entry in board.entries if not entry.parent and entry.id not in held]


def _group(entry: Entry) -> tuple[Status, str | None, int, str]:
    return entry.status, entry.section.project, entry.node.header, entry.node.kind


def _keep(workspace: Workspace, path: str, source: Document, entries: list[Entry], record: Document) -> None:
    chinese = workspace.language(entries[0].title) == "zh"
    start_log(record, workspace.today())
    exact = source.exact_lines(1, len(source.lines))
    for (status, name, header_line, kind), group in groupby(entries, _group):
        gap = [""] * (kind == "heading")
        lines = [line for entry in group for line in (*gap, *exact[entry.node.line - 1 : entry.node.last])]
        header = exact[header_line - 1 : header_line + 1] if header_line else []
        record.append_section(swept_heading(status, path, name, chinese), ["", *header, *lines[len(gap) :]])


def _clear(workspace: Workspace, path: str, document: Document) -> list[Entry]:
    entries = _finished(board_at(path, document.to_bytes()))
    if entries:
        workspace.edit(record_path(workspace.today()), partial(_keep, workspace, path, document, entries))
    gone: set[int] = set()
    for node in (entry.node for entry in entries):
        # Of the blank lines around a heading's task, one is enough.
        spare = node.kind == "heading" and node.line > 1 and not document.lines[node.line - 2].strip()
        gone.update(range(node.line - spare, node.last + 1))
    document.delete_lines(gone)
    return entries


def sweep_finished(workspace: Workspace, dry_run: bool = False) -> list[Swept]:
    today, swept = workspace.today(), []
    with change(workspace, tr("Took finished tasks off the board"), dry_run=dry_run):
        for path in [path for path, board in read_boards(workspace).by_path.items() if _finished(board)]:
            entries = workspace.edit(path, partial(_clear, workspace, path))
            swept += [Swept(as_task(entry, path, today), record_path(today)) for entry in entries]
    return swept
