"""A round of upkeep: planned without the writers' lock, backed up, and applied as one change."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from jizhu.backup import back_up
from jizhu.changes import change
from jizhu.errors import Conflict, JizhuError, Unavailable
from jizhu.translation import later_plural, tr, trn
from jizhu.upkeep.exposure import close_copies
from jizhu.upkeep.results import Action
from jizhu.workspace import Workspace, disk, layout
from jizhu.workspace.plan import Move, Write

_DID = {
    "archive": later_plural("archived an old log", "archived {count} old logs"),
    "repoint": later_plural("updated the links in a file", "updated the links in {count} files"),
    "sweep": later_plural("took a finished task off the board", "took {count} finished tasks off the board"),
    "cool": later_plural(
        "let an unused knowledge entry go cold", "let {count} unused knowledge entries go cold"
    ),
    "warm": later_plural("warmed a knowledge entry", "warmed {count} knowledge entries"),
    "move": later_plural("moved a section out of hot memory", "moved {count} sections out of hot memory"),
    "retire": later_plural(
        "archived notes that had ended", "archived notes that had ended from {count} sections"
    ),
    "promote": later_plural("added a note to MEMORY.md", "added {count} notes to MEMORY.md"),
    "retain": later_plural("drew Retain lines from a log", "drew Retain lines from {count} logs"),
    "entity": later_plural("updated an entity page", "updated {count} entity pages"),
    "digest": later_plural("wrote a weekly digest", "wrote {count} weekly digests"),
    "reflect": later_plural("updated the reflections", "updated the reflections"),
    "confirm": later_plural(
        "found that two notes contradict", "found {count} pairs of notes that contradict"
    ),
    "dismiss": later_plural(
        "found that two similar notes both hold", "found {count} pairs of similar notes that both hold"
    ),
}


def _sentence(actions: Sequence[Action]) -> str:
    counts = Counter(action.action for action in actions)
    *first, last = [trn(*_DID[name], count) for name, count in counts.items()] or [tr("did upkeep")]
    said = tr("{first} and {last}", first=tr(", ").join(first), last=last) if first else last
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
        return False, [tr("No backup was made first. {error}", error=error)]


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
            raise Conflict(tr("{path} has been changed since.", path=step.path))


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
                raise Conflict(tr("Memory has been changed since."))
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
        raise type(first)(
            tr(
                "{error} (Steps done: {done}; left: {left}.)",
                error=first,
                done=len(this.actions),
                left=len(this.failures),
            )
        )
    return this
