"""Tasks, on the boards that people keep by hand."""

from jizhu.records.tasks.changes import add_task, just_finished, set_status
from jizhu.records.tasks.idle import idle_days
from jizhu.records.tasks.listing import (
    Task,
    TaskList,
    boards_without_tasks,
    list_tasks,
    task_lines,
    task_list,
)
from jizhu.records.tasks.sweeping import Swept, sweep_finished
from jizhu.records.tasks.vocabulary import FINISHED, Status

__all__ = [
    "FINISHED",
    "Status",
    "Swept",
    "Task",
    "TaskList",
    "add_task",
    "boards_without_tasks",
    "idle_days",
    "just_finished",
    "list_tasks",
    "set_status",
    "sweep_finished",
    "task_lines",
    "task_list",
]
