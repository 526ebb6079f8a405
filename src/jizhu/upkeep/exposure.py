"""Upkeep copies words from file to file, and must not give them a new reader."""

from jizhu.workspace import Workspace, layout
from jizhu.workspace.audience import Audience


def outside_readers(workspace: Workspace, path: str) -> list[Audience]:
    """Who besides the owner may read this file."""
    audiences = (workspace.audience("group"), workspace.audience("subagent", layout.project_of(path)))
    return [audience for audience in audiences if audience.may_read(path)]
