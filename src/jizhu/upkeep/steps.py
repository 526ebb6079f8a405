"""Upkeep lists its steps, backs up, then takes them. A dry run stops after the list."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from jizhu.backup import back_up
from jizhu.errors import Busy, JizhuError, Unavailable
from jizhu.upkeep.results import Action
from jizhu.workspace import Workspace, disk, layout


class Step(NamedTuple):
    """Safe to take on files that changed since it was planned, and to plan again after a crash."""

    actions: list[Action]
    take: Callable[[], object]


class Round:
    def __init__(self, workspace: Workspace, command: str, dry_run: bool) -> None:
        self._workspace, self._command, self.dry_run = workspace, command, dry_run
        self._has_begun = self.has_backup = False
        self.actions: list[Action] = []
        self.warnings: list[str] = []
        self.failures: list[JizhuError] = []

    def back_up(self, *, again: bool = False) -> None:
        if self.dry_run or (self._has_begun and not again):
            return
        self._has_begun = True
        self._clear_drafts()
        try:
            self.warnings += back_up(self._workspace, push=False, reason=f"before {self._command}").warnings
            self.has_backup = True
        except Unavailable as error:
            # Moving loses nothing, and a machine without git needs upkeep too.
            self.warnings.append(f"No backup was made first. {error}")

    def _clear_drafts(self) -> None:
        """A writer that was killed may have left one in a folder that holds nothing else yet."""
        root = self._workspace.root
        folders = [root]
        for top in layout.FOLDERS:
            for name, inner, _ in os.walk(root / top):
                inner[:] = filter(layout.is_searched_folder, inner)
                folders.append(Path(name))
        with self._workspace.locked():
            for folder in folders:
                disk.remove_drafts(folder)

    def take(self, steps: Iterable[Step]) -> None:
        """The writers' lock is held for one step at a time, so that a conversation never waits long."""
        for step in steps:
            self.back_up()
            try:
                if not self.dry_run:
                    with self._workspace.locked():
                        step.take()
                self.actions += step.actions
            except Busy:
                raise
            except JizhuError as error:  # one read-only file must not stop the upkeep of all the others
                self.failures.append(error)


@contextmanager
def upkeep_round(workspace: Workspace, command: str, dry_run: bool) -> Iterator[Round]:
    """One round at a time in a workspace. The first step that failed is raised once all were tried."""
    workspace.require()
    current = Round(workspace, command, dry_run)
    with nullcontext() if dry_run else workspace.lock(workspace.local("upkeep.lock")).held():
        yield current
    current.warnings[:] = dict.fromkeys(current.warnings)
    if current.failures:
        first = current.failures[0]
        raise type(first)(f"{first} (Steps done: {len(current.actions)}; left: {len(current.failures)}.)")
