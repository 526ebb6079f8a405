"""The commands for the task board."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from jizhu.cli.app import STORED_TEXT, TEXT, App, cli
from jizhu.translation import tr

if TYPE_CHECKING:
    from jizhu.tasks import Task, TaskList


def _task_text(task: Task) -> str:
    due = f"{'OVERDUE since' if task.overdue else 'due'} {task.due}" if task.due else None
    facts = [task.project and f"project {task.project}", task.owner, due, f"{task.path}:{task.line}"]
    return f"{task.id:<10}  {task.status:<9}  {task.title}  ({', '.join(filter(None, facts))})"


def _list_text(listed: TaskList) -> str:
    return "\n".join(map(_task_text, listed.tasks)) or (
        tr("No tasks were found.") if listed.warnings else tr("No tasks.")
    )


@cli.group(example="jizhu task list")
def task() -> None:
    """List and change tasks. They are in active-tasks.md and in MEMORY.md's to-do list."""


@task.command("list", example="jizhu task list --project infra")
@click.option("--all", "everything", is_flag=True, help="Also the finished tasks that are still on a board.")
@click.option("--project", help="Only this project's; inbox for those without one.")
@click.pass_obj
def list_(app: App, everything: bool, project: str | None) -> None:
    """Show the unfinished tasks."""
    listed = app.memory.task_list(all=everything, project=project)
    app.warn(listed.warnings)
    app.show(listed, _list_text)


@task.command(example='jizhu task add "续费域名，截止 03-27" --project infra')
@click.argument("title", type=STORED_TEXT)
@click.option("--project", help="The project that it belongs to.")
@click.option("--due", metavar="DAY", help="A date, or words such as Friday or 下周一.")
@click.pass_obj
def add(app: App, title: str, project: str | None, due: str | None) -> None:
    """Add a task, in the board's own style."""
    app.show(app.memory.task_add(title, project=project, due=due), _task_text)


def _status_command(name: str, summary: str, example: str) -> None:
    @task.command(name, help=summary, example=f"jizhu task {name} {example}")
    @click.argument("words", metavar="ID_OR_WORDS", nargs=-1, required=True, type=TEXT)
    @click.pass_obj
    def change(app: App, words: tuple[str, ...]) -> None:
        app.show(getattr(app.memory, f"task_{name}")(" ".join(words)), _task_text)


_status_command("start", "Mark a task as in progress.", "T-36")
_status_command("block", "Mark a task as waiting for something.", '"case study"')
_status_command("done", "Mark a task as done, and record it in memory/daily-tasks/.", "巡检报告")
_status_command("cancel", "Mark a task as given up.", "播客")
_status_command("reopen", "Make a finished task unfinished again.", "T-31")
