"""How the last backup went. It mostly runs unattended, so `doctor` has to be able to tell."""

from contextlib import suppress
from datetime import datetime

from msgspec import Struct, field

from jizhu.errors import WriteFailed
from jizhu.workspace import Workspace, layout
from jizhu.workspace.local_state import LocalState


class Outcome(Struct):
    at: datetime
    """When it was last tried."""
    succeeded_at: datetime | None = None
    error: str | None = None
    """Why nothing could be committed, with the remedy."""
    left_out: list[str] = field(default_factory=list)
    """The memory files that it does not hold. `warnings` says why."""
    warnings: list[str] = field(default_factory=list)
    remote: str | None = None
    pushed: bool = False
    """Whether the remote has the latest backup."""
    pushed_at: datetime | None = None
    """When it last took one, which may be an earlier one."""
    push_error: str | None = None
    """It stands until a push succeeds or is no longer asked for."""
    kept_home: list[str] = field(default_factory=list)
    """The files that are backed up here, but not sent."""
    stopped: str | None = None
    """That backups used to be pushed and no longer are, with the command that resumes it."""

    def unlink_remote(self) -> None:
        self.remote = self.pushed_at = self.push_error = None
        self.pushed, self.kept_home = False, []


_LAST: LocalState[Outcome | None] = LocalState("backup.json", Outcome, lambda: None)


def last_outcome(workspace: Workspace) -> Outcome | None:
    return _LAST.load(workspace.root / layout.LOCAL)


def save_outcome(workspace: Workspace, outcome: Outcome) -> None:
    with suppress(WriteFailed):  # the backup's own result matters more
        _LAST.save(workspace.root / layout.LOCAL, outcome)
