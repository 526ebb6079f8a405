"""Upkeep lists its steps, backs up, then takes them. A dry run stops after the list."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from jizhu.backup import back_up
from jizhu.changes import change
from jizhu.changes.apply import Draft
from jizhu.errors import JizhuError, Unavailable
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
        self._change = ExitStack()
        self._draft: Draft | None = None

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
        """A round's steps are one change. The writers' lock is held from its first step until `apply`."""
        for step in list(steps):
            self.back_up()
            if not self.dry_run and self._draft is None:
                self._draft = self._change.enter_context(change(self._workspace, by="upkeep"))
            try:
                if not self.dry_run:
                    with change(self._workspace):
                        step.take()
                self.actions += step.actions
            except JizhuError as error:  # one read-only file must not stop the upkeep of all the others
                self.failures.append(error)

    def apply(self) -> None:
        if self._draft:
            counts = Counter(action.action for action in self.actions)
            self._draft.summary = f"{self._command}: " + ", ".join(f"{a} {n}" for a, n in counts.items())
        self._draft = None
        self._change.close()


@contextmanager
def upkeep_round(workspace: Workspace, command: str, dry_run: bool) -> Iterator[Round]:
    """One round at a time in a workspace. The first step that failed is raised once all were tried."""
    workspace.require()
    current = Round(workspace, command, dry_run)
    with nullcontext() if dry_run else workspace.lock(workspace.local("upkeep.lock")).held(), current._change:
        yield current
        current.apply()
    current.warnings[:] = dict.fromkeys(current.warnings)
    if current.failures:
        first = current.failures[0]
        raise type(first)(f"{first} (Steps done: {len(current.actions)}; left: {len(current.failures)}.)")
