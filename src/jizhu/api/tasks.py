"""The task board."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jizhu.api.base import Base, Day
from jizhu.errors import BadInput
from jizhu.translation import tr

if TYPE_CHECKING:
    from jizhu.tasks import Status, Task, TaskList


class TasksApi(Base):
    """`task` is an id, `path:line`, or words that only one task's title has."""

    def task_list(self, *, all: bool = False, project: str | None = None) -> TaskList:
        """The unfinished tasks, or all. Those without a project are in the project "inbox"."""
        from jizhu.tasks import task_list

        return task_list(self._workspace, all, project)

    def task_add(self, title: str, *, project: str | None = None, due: Day | None = None) -> Task:
        """Add a task to the board, once, in the board's own style. `due` may be words such as "Friday"."""
        from jizhu.language.dates import date_in
        from jizhu.language.relative_dates import day_meant
        from jizhu.tasks import add_task

        day, today = None, self._workspace.today()
        if due and not (day := day_meant(str(due)[:80], today) or date_in(str(due), today)):
            raise BadInput(
                tr("The due day is not a day. Give a date such as 2026-03-27, or words such as Friday.")
            )
        return add_task(self._workspace, title, project, day)

    def task_start(self, task: str) -> Task:
        """Mark a task as in progress."""
        return self._set_status(task, "doing")

    def task_block(self, task: str) -> Task:
        """Mark a task as waiting for something."""
        return self._set_status(task, "blocked")

    def task_done(self, task: str) -> Task:
        """Mark a task as done."""
        return self._set_status(task, "done")

    def task_cancel(self, task: str) -> Task:
        """Mark a task as given up."""
        return self._set_status(task, "cancelled")

    def task_reopen(self, task: str) -> Task:
        """Make a finished task unfinished again. Any other stays as it is."""
        return self._set_status(task, "open")

    def _set_status(self, task: str, status: Status) -> Task:
        from jizhu.tasks import set_status

        return set_status(self._workspace, task, status)
