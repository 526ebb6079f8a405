"""How the last backup went. It mostly runs unattended, so `doctor` has to be able to tell."""

from contextlib import suppress
from datetime import datetime

import msgspec
from msgspec import Struct, field

from jizhu.errors import WriteFailed
from jizhu.workspace import Workspace, disk, layout

_FILE = "backup.json"


class Outcome(Struct):
    at: datetime
    """When it was last tried."""
    succeeded_at: datetime | None = None
    error: str | None = None
    """Why nothing could be committed, with the remedy."""
    pushed_at: datetime | None = None
    push_error: str | None = None
    """It stands until a push succeeds or is no longer asked for."""
    warnings: list[str] = field(default_factory=list)


def last_outcome(workspace: Workspace) -> Outcome | None:
    try:
        return msgspec.json.decode((workspace.root / layout.LOCAL / _FILE).read_bytes(), type=Outcome)
    except (OSError, msgspec.DecodeError):
        return None


def save_outcome(workspace: Workspace, outcome: Outcome) -> None:
    with suppress(OSError, WriteFailed):  # the backup's own result matters more
        disk.replace(workspace.local(_FILE), msgspec.json.encode(outcome))
