"""A reminder is a task with a day. It comes up from that day until it is closed."""

from collections.abc import Sequence
from datetime import date

from jizhu.tasks import FINISHED, Task
from jizhu.text.inert import one_line, quoted_block
from jizhu.text.tokens import clip

_AT_ONCE = 5
_TITLE_TOKENS = 50
_NOTICE = (
    "Reminders. Today is {today:%A}, {today}. Bring each of these up with the owner, unless you have today. "
    "One comes back until its task is closed or has a later day."
)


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
