"""Small facts about past upkeep on this machine. They hold ids and dates, never a note's words."""

import msgspec

from jizhu.workspace import Workspace, disk, layout

Marks = dict[str, str]


def read_marks(workspace: Workspace, name: str) -> Marks:
    """Lost or damaged marks read as none: upkeep then only starts its count again."""
    try:
        return msgspec.json.decode((workspace.root / layout.LOCAL / f"{name}.json").read_bytes(), type=Marks)
    except (OSError, ValueError, RecursionError):
        return {}


def write_marks(workspace: Workspace, name: str, marks: Marks) -> None:
    if marks != read_marks(workspace, name):
        path = workspace.local(f"{name}.json")
        with disk.reporting(path):
            disk.replace(path, msgspec.json.encode(marks))
