"""A round of upkeep: planned without the writers' lock, backed up, and applied as one change."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from jizhu.backup import back_up
from jizhu.changes import change
from jizhu.errors import Conflict, JizhuError, Unavailable
from jizhu.upkeep.exposure import close_copies
from jizhu.upkeep.results import Action
from jizhu.workspace import Workspace, disk, layout
from jizhu.workspace.plan import Move, Write

_DID = {
    "archive": ("archived an old log", "archived {} old logs"),
    "repoint": ("updated the links in a file", "updated the links in {} files"),
    "sweep": ("took a finished task off the board", "took {} finished tasks off the board"),
    "cool": ("let an unused knowledge entry go cold", "let {} unused knowledge entries go cold"),
    "warm": ("warmed a knowledge entry", "warmed {} knowledge entries"),
    "move": ("moved a section out of hot memory", "moved {} sections out of hot memory"),
    "retire": ("archived notes that had ended", "archived notes that had ended from {} sections"),
    "promote": ("added a note to MEMORY.md", "added {} notes to MEMORY.md"),
    "retain": ("drew Retain lines from a log", "drew Retain lines from {} logs"),
    "entity": ("updated an entity page", "updated {} entity pages"),
    "digest": ("wrote a weekly digest", "wrote {} weekly digests"),
    "reflect": ("updated the reflections", "updated the reflections"),
    "confirm": ("found that two notes contradict", "found {} pairs of notes that contradict"),
    "dismiss": ("found that two similar notes both hold", "found {} pairs of similar notes that both hold"),
}


def _sentence(actions: Sequence[Action]) -> str:
    counts = Counter(action.action for action in actions)
    *first, last = [_DID[name][count > 1].format(count) for name, count in counts.items()] or ["did upkeep"]
    said = f"{', '.join(first)} and {last}" if first else last
    return said[0].upper() + said[1:]


class Round:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.actions: list[Action] = []
        self.warnings: list[str] = []
        self.failures: list[JizhuError] = []

    @contextmanager
    def step(self, *actions: Action) -> Iterator[None]:
        """One that fails is left out whole: one read-only file must not stop the upkeep of all the others."""
        try:
            with change(self.workspace):
                yield
            self.actions += actions
        except JizhuError as error:
            self.failures.append(error)


def back_up_first(workspace: Workspace, command: str) -> tuple[bool, list[str]]:
    """Whether a backup was made, and warnings. Moving loses nothing, so upkeep goes on without one."""
    try:
        return True, list(back_up(workspace, push=False, reason=f"before {command}").warnings)
    except Unavailable as error:
        return False, [f"No backup was made first. {error}"]


def clear_drafts(workspace: Workspace) -> None:
    """A writer that was killed may have left one in a folder that holds nothing else yet."""
    folders = [workspace.root]
    for top in layout.FOLDERS:
        for name, inner, _ in os.walk(workspace.root / top):
            inner[:] = filter(layout.is_searched_folder, inner)
            folders.append(Path(name))
    with workspace.locked():
        for folder in folders:
            disk.remove_drafts(folder)


def _do(
    workspace: Workspace, work: Callable[[Round], None], dry_run: bool
) -> tuple[Round, list[Write | Move]]:
    this = Round(workspace)
    with change(workspace, by="upkeep", dry_run=dry_run) as draft:
        work(this)
        draft.summary = _sentence(this.actions)
    return this, draft.steps


def _replay(workspace: Workspace, steps: Sequence[Write | Move]) -> None:
    for step in steps:
        if isinstance(step, Move):
            workspace.move(step.path, step.to)
        elif not workspace.store(*step):
            raise Conflict(f"{step.path} has been changed since.")


def _plan_and_apply(workspace: Workspace, command: str, work: Callable[[Round], None]) -> Round:
    clear_drafts(workspace)
    close_copies(workspace)
    workspace.refresh()
    seen = dict(workspace.scan().files)
    this, steps = _do(workspace, work, dry_run=True)
    warnings = back_up_first(workspace, command)[1] if this.actions else []
    with suppress(Conflict):
        with change(workspace, _sentence(this.actions), by="upkeep"):
            if steps and workspace.scan().files != seen:
                raise Conflict("Memory has been changed since.")
            _replay(workspace, steps)
        this.warnings += warnings
        return this
    this = _do(workspace, work, dry_run=False)[0]  # under the lock this time
    this.warnings += warnings
    return this


def run_round(workspace: Workspace, command: str, work: Callable[[Round], None], dry_run: bool) -> Round:
    """`work` runs again if somebody wrote meanwhile. The first step that failed is raised at the end."""
    workspace.require()
    if dry_run:
        this = _do(workspace, work, dry_run=True)[0]
    else:
        with workspace.lock(workspace.local("upkeep.lock")).held():
            this = _plan_and_apply(workspace, command, work)
    this.warnings[:] = dict.fromkeys(this.warnings)
    if this.failures:
        first = this.failures[0]
        raise type(first)(f"{first} (Steps done: {len(this.actions)}; left: {len(this.failures)}.)")
    return this
