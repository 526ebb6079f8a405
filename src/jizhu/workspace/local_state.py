"""A small JSON file in `.jizhu/`, for what this machine alone needs to remember."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from jizhu.errors import JizhuError
from jizhu.workspace import disk, layout
from jizhu.workspace.root import Workspace

T = TypeVar("T")


class LocalState(Generic[T]):
    """Inside a change, a write waits for it and is as atomic as it is, but undo leaves it alone."""

    def __init__(self, name: str, shape: type[T], default: Callable[[], T] | None = None) -> None:
        self._name, self._shape, self._default = name, shape, default or shape
        self._path = f"{layout.LOCAL}/{name}"

    def read(self, workspace: Workspace) -> T:
        """A missing or damaged file reads as a new one."""
        try:
            return msgspec.json.decode(workspace.content(self._path) or b"", type=self._shape)
        except (JizhuError, ValueError, RecursionError):
            return self._default()

    def write(self, workspace: Workspace, value: T) -> None:
        if value == self.read(workspace):
            return
        if workspace.plan:
            workspace.plan.write(self._path, workspace.content(self._path), msgspec.json.encode(value))
            return
        with disk.reporting(self._path):
            disk.replace(workspace.local(self._name), msgspec.json.encode(value))

    def load(self, folder: Path) -> T:
        """From a folder that may lie outside `.jizhu/`, as a team's does."""
        try:
            return msgspec.json.decode((folder / self._name).read_bytes(), type=self._shape)
        except (OSError, ValueError, RecursionError):
            return self._default()

    def save(self, folder: Path, value: T) -> None:
        """At once, even inside a change: for what has happened whether or not that is applied."""
        with disk.reporting(folder):
            disk.replace(folder / self._name, msgspec.json.encode(value))
