"""Which open tasks an owner's message reports done.

Closing a wrong task is far worse than leaving one open. So a clause closes a task only when every word of it
is accounted for: by the task's title, by a verb that finishes that task, or as a word that changes nothing.
Whatever is not understood leaves the task to the agent, as "maybe done".
"""

from jizhu.tasks.reports.closing import Reports, close_reported
from jizhu.tasks.reports.deciding import reported_done

__all__ = ["Reports", "close_reported", "reported_done"]
