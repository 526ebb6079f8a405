"""Upkeep copies words from file to file, and must not give them a new reader."""

from contextlib import suppress

from jizhu.workspace import Workspace, disk, layout
from jizhu.workspace.audience import Audience

_COPIED_TO = ("bank/", f"{layout.WEEKLY}/", "memory/archive", layout.REFLECTIONS)


def close_copies(workspace: Workspace) -> None:
    """Earlier versions left their copies open to the machine's other users, whatever the source's mode."""
    files = [path for path in workspace.scan().files if layout.scope_of(path) == "private"]
    with suppress(OSError):
        sources = (path for path in files if layout.tier_of(path) in ("hot", "identity", "daily", "tasks"))
        if any(disk.is_closed(workspace.root / path) for path in sources):
            for path in files:
                if layout.holds_copies(path) or path.startswith(_COPIED_TO):
                    disk.close_to_others(workspace.root / path)


def outside_readers(workspace: Workspace, path: str) -> list[Audience]:
    """Who besides the owner may read this file."""
    audiences = (workspace.audience("group"), workspace.audience("subagent", layout.project_of(path)))
    return [audience for audience in audiences if audience.may_read(path)]
