"""Where memory lives, and the only code that writes to it."""

from jizhu.workspace.root import Workspace, find_workspace

__all__ = ["Workspace", "find_workspace"]
