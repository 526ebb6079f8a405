"""A reminder is a task with a day. It comes up from that day until it is closed."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from jizhu.errors import JizhuError
from jizhu.language.relative_dates import reminder_day
from jizhu.tasks import FINISHED, Task, add_task
from jizhu.text.inert import one_line, quoted_block
from jizhu.text.tokens import clip
from jizhu.workspace import Workspace

_AT_ONCE = 5
_TITLE_TOKENS = 50
_NOTICE = (
    "Reminders. Today is {today:%A}, {today}. Bring each of these up with the owner, unless you have today. "
    "One comes back until its task is closed or has a later day."
)
_LONGEST_TITLE_TOKENS = 80


def add_tasks(workspace: Workspace, titles: Sequence[str], said_on: date, project: str | None) -> list[Task]:
    tasks = []
    for title in (clip(one_line(title), _LONGEST_TITLE_TOKENS) for title in titles):
        with suppress(JizhuError):  # a board that cannot take it must not cost the message
            tasks.append(add_task(workspace, title, project, reminder_day(title, said_on), said_on=said_on))
    return tasks


def reminders_block(tasks: Sequence[Task], today: date) -> str:
    """Today's come first, so that a board full of old deadlines cannot hide them."""
    dated = ((task.due, task) for task in tasks if task.due and task.status not in FINISHED)
    due = sorted((pair for pair in dated if pair[0] <= today), key=lambda pair: pair[0], reverse=True)
    lines = [
        f"- {'Due today' if day == today else f'Overdue since {day}'}: "
        f"{clip(one_line(task.title), _TITLE_TOKENS)} (id {task.id})"
        for day, task in due[:_AT_ONCE]
    ]
    if len(due) > _AT_ONCE:
        lines.append(f"- And {len(due) - _AT_ONCE} more, which the task list shows.")
    return quoted_block(_NOTICE.format(today=today), "\n".join(lines)) if lines else ""
