"""How long each task has stood still.

A board has no history of its own, so `.jizhu/tasks-seen.json` keeps when each task was first seen as it is.
"""

import hashlib
from contextlib import suppress
from datetime import date, datetime

from jizhu.errors import WriteFailed
from jizhu.language.dates import date_in
from jizhu.tasks.board import Board, Entry
from jizhu.tasks.listing import Task, as_task, read_boards
from jizhu.tasks.markers import FINISHED, STAMP
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState

Seen = dict[str, date]
_SEEN = LocalState("tasks-seen.json", dict[str, Seen])


def _fingerprint(board: Board, entry: Entry) -> str:
    first, *rest = board.lines[entry.node.line - 1 : entry.node.last]
    text = "\n".join([entry.id, entry.status, first[entry.node.start :], *rest])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _last_change(workspace: Workspace, path: str, board: Board, first_sight: bool) -> date:
    """Nothing on the board has changed since its file did. A copy resets that time; a stamp survives it."""
    today = workspace.today()
    days = [today]
    with suppress(OSError):
        days.append(datetime.fromtimestamp((workspace.root / path).stat().st_mtime, workspace.zone).date())
    for line in board.lines if first_sight else ():
        if (stamp := STAMP.match(line)) and (day := date_in(line[stamp.end() - 1 :], today)):
            return min(*days, day)
    return min(days)


def observe(workspace: Workspace, path: str, board: Board, *, just_written: bool = False) -> Seen:
    known = _SEEN.read(workspace)
    before = known.get(path, {})
    since = workspace.today() if just_written else _last_change(workspace, path, board, path not in known)
    prints = (_fingerprint(board, entry) for entry in board.entries if entry.status not in FINISHED)
    seen = {fingerprint: before.get(fingerprint, since) for fingerprint in prints}
    if seen != known.get(path):
        with suppress(OSError, WriteFailed):  # losing it only restarts the count
            _SEEN.write(workspace, known | {path: seen})
    return seen


def idle_days(workspace: Workspace) -> list[tuple[Task, int]]:
    """Each unfinished task, with the days for which its lines have not changed, at the least."""
    today, found = workspace.today(), []
    for path, board in read_boards(workspace).by_path.items():
        seen = observe(workspace, path, board)
        for entry in board.entries:
            if entry.status not in FINISHED:
                since = seen[_fingerprint(board, entry)]
                found.append((as_task(entry, path, today), max((today - since).days, 0)))
    return found
