"""The time machine: the memory files in a git repository of ours, and on a remote that the owner chose."""

from jizhu.backup.history import Version, Versions, commits_holding, held, never_send, text_at, versions
from jizhu.backup.outcome import Outcome, last_outcome
from jizhu.backup.run import Backup, back_up

__all__ = [
    "Backup",
    "Outcome",
    "Version",
    "Versions",
    "back_up",
    "commits_holding",
    "held",
    "last_outcome",
    "never_send",
    "text_at",
    "versions",
]
