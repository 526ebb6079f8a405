"""Tasks, on the boards that people keep by hand."""

from jizhu.tasks.commands import add_task, set_due, set_status
from jizhu.tasks.due import undated
from jizhu.tasks.idle import idle_days
from jizhu.tasks.listing import Task, TaskList, boards_without_tasks, list_tasks, task_lines, task_list
from jizhu.tasks.markers import FINISHED, Status
from jizhu.tasks.record import just_finished
from jizhu.tasks.sweeping import Swept, sweep_finished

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
    "set_due",
    "set_status",
    "sweep_finished",
    "task_lines",
    "task_list",
    "undated",
]
