"""A reminder is a task with a day. It comes up from that day until it is closed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from jizhu.errors import JizhuError
from jizhu.language.relative_dates import mentions
from jizhu.records.session_state import Captured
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
# "Remind me on \0 to" and \0提醒我, where \0 stands for the day.
_ASKING = re.compile(
    r"(?:(?:on )?\0,? ?)?(?:please |请|记得)?"
    r"(?:remind me (?:(?:on |by )?\0,? )?(?:to|that) |提醒我(?:一下)?[,，:：]?)(?=.{2})",
    re.IGNORECASE,
)


def add_reminders(workspace: Workspace, lines: Sequence[Captured], project: str | None = None) -> list[Task]:
    """Make a task of each line that asks to be reminded, if it names a day that is still to come."""
    tasks = []
    for line in lines:
        said_on = date.fromisoformat(line.at[:10])
        days = mentions(line.text, said_on) if line.kind == "todo" else []
        if day := next((one for one in days if one.period.last >= said_on), None):
            words = line.text[: day.start] + "\0" + line.text[day.end :]
            asking = _ASKING.match(words)
            title = words[asking.end() if asking else 0 :].replace("\0", line.text[day.start : day.end])
            with suppress(JizhuError):  # a board that cannot take it must not cost the message
                due = max(day.period.first, said_on)
                tasks.append(add_task(workspace, title.rstrip(".。!！"), project, due, said_on=said_on))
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
