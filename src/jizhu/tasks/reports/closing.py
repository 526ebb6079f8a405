"""Acting on a message's reports."""

from typing import NamedTuple

from jizhu.errors import Conflict
from jizhu.tasks import Task, just_finished, list_tasks, set_status
from jizhu.tasks.reports.deciding import reported_done
from jizhu.workspace import Workspace


class Reports(NamedTuple):
    closed: list[Task]
    maybe_done: list[Task]


def close_reported(workspace: Workspace, text: str, *, dry_run: bool = False) -> Reports:
    """`text` is the owner's own. With `dry_run`, the tasks that would be closed are returned as they are."""
    tasks = list_tasks(workspace, all=True)
    done, maybe = reported_done(text, tasks, just_finished(workspace, tasks))
    if dry_run:
        return Reports(done, maybe)
    closed = []
    for task in done:
        try:
            closed.append(set_status(workspace, task.id, "done"))
        except Conflict:  # a board that cannot be edited safely must not cost the owner the whole turn
            maybe.append(task)
    return Reports(closed, maybe)
