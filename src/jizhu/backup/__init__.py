"""The time machine: the memory files in a git repository, and on its remote."""

from jizhu.backup.history import Version, Versions, commits_holding, held, text_at, versions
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
    "text_at",
    "versions",
]
