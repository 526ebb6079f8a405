"""The one path by which a change reaches the files.

Its record is written first, as `pending`. Then the files are written, and the record takes its name.
Whoever finds a pending record finishes it, so a kill leaves a change whole or absent.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from jizhu.changes import record
from jizhu.changes.record import Record, Step, hash_of
from jizhu.errors import Conflict, JizhuError
from jizhu.text.inert import one_line
from jizhu.text.masking import mask
from jizhu.text.patch import LinesChanged, apply_exactly, is_applied, rebase
from jizhu.text.tokens import clip
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk, layout
from jizhu.workspace.plan import Move, Write
from jizhu.workspace.snapshot import Actor

_ATTEMPTS = 8
_SUMMARY_TOKENS = 80
_QUOTE_TOKENS = 200
_READ_CHARACTERS = 4000
_PRUNE_EVERY = 50


@dataclass
class Draft:
    """A change while it is planned. Its words may be set until the block ends."""

    summary: str
    quote: str = ""
    undoes: str | None = None
    steps: list[Write | Move] = field(default_factory=list)
    """What was planned, once the block has ended."""
    record: Record | None = None
    """Once the block has ended, if anything was planned. That of a dry run is not stored."""


@contextmanager
def change(
    workspace: Workspace,
    summary: str = "",
    *,
    by: Actor | None = None,
    quote: str = "",
    dry_run: bool = False,
    listed: bool = True,
) -> Iterator[Draft]:
    """Within the block, writes are only planned, and reads see them. They are applied when it ends.

    An error leaves nothing of the block. A change inside another is a part of that one.
    One that is not `listed` is just as atomic, but leaves no record and cannot be undone.
    """
    draft, is_part = Draft(summary, quote), workspace.plan is not None
    with workspace.call(), nullcontext() if dry_run else workspace.locked():
        if not is_part and not dry_run:
            recover(workspace)
        with workspace.planning(keep=is_part and not dry_run) as plan:
            yield draft
        draft.steps = [step for step in plan.steps if isinstance(step, Move) or step.before != step.after]
        if draft.steps and not is_part:
            draft.record = _record_of(workspace, draft, by, listed)
            if not dry_run:
                _apply(workspace, draft.record)
                if draft.record.listed:
                    workspace.made.append(draft.record.id)


def record_made(workspace: Workspace, summary: str, by: Actor, writes: Iterable[Write]) -> None:
    """Under the lock: list what sync has written in its own crash-safe way."""
    if steps := list[Write | Move](writes):
        made = _record_of(workspace, Draft(summary, steps=steps), by, True)
        # Never by way of the pending change: recovery would write again what the owner has since deleted.
        record.write(_place_of(workspace, made), made)
        _prune_now_and_then(workspace, made)


def _record_of(workspace: Workspace, draft: Draft, by: Actor | None, listed: bool) -> Record:
    steps = list(map(record.step_of, draft.steps))
    return Record(
        id=os.urandom(4).hex(),
        at=workspace.now().replace(microsecond=0),
        by=by or workspace.actor,
        summary=clip(one_line(mask(draft.summary[:_READ_CHARACTERS])), _SUMMARY_TOKENS),
        steps=steps,
        quote=clip(mask(draft.quote[:_READ_CHARACTERS]), _QUOTE_TOKENS),
        undoes=draft.undoes,
        listed=listed and not all(step.is_local for step in steps),
    )


def _pending(workspace: Workspace) -> Path:
    return workspace.local(layout.PENDING_CHANGE)


def patched(step: Step, data: bytes | None) -> bytes | None:
    """The file after this step, with whatever else was edited since the step was planned."""
    if hash_of(data) == step.before:
        return None if step.after is None else apply_exactly(step.patch, data or b"")
    if data is None:
        if step.after is None:
            return None
        raise Conflict(tr("{path} has been moved or deleted since.", path=step.path))
    is_json = step.path.lower().endswith(".json")
    try:
        result = rebase(step.patch, data, is_json=is_json)
        if is_json and result.strip():
            json.loads(result)
    except LinesChanged as error:
        raise Conflict(
            tr("The lines at {path}:{line} have been changed since.", path=step.path, line=error.line)
        ) from None
    except ValueError:
        raise Conflict(tr("That part of {path} has been changed since.", path=step.path)) from None
    return None if step.after is None and not result.strip() else result


def _take(workspace: Workspace, step: Step, is_copy: bool) -> None:
    if step.moved_to:
        workspace.move(step.path, step.moved_to)
        return
    for _ in range(_ATTEMPTS):
        data = workspace.content(step.path)
        with suppress(Conflict) if step.is_local else nullcontext():
            if not workspace.store(step.path, data, patched(step, data), is_copy=is_copy):
                continue
        return
    raise Conflict(tr("Another program keeps changing {path}.", path=step.path))


def _is_taken(workspace: Workspace, step: Step) -> bool:
    if step.moved_to:
        return workspace.exists(step.moved_to) or not workspace.exists(step.path)
    data = workspace.content(step.path)
    if hash_of(data) in (step.before, step.after):
        return hash_of(data) == step.after
    return is_applied(step.patch, data or b"")


def _copies_words(made: Record) -> bool:
    """Whether it may carry words from one file to another."""
    return made.by in ("upkeep", "learning")


def _roll_back(workspace: Workspace, taken: list[Step]) -> None:
    for step in reversed(taken):
        with suppress(JizhuError):
            _take(workspace, step.reversed(), False)
    _pending(workspace).unlink(missing_ok=True)


def _apply(workspace: Workspace, made: Record) -> None:
    if len(made.steps) == 1 and made.steps[0].is_local and not made.undoes:
        # As most turns end. One file is replaced whole or not at all, and nothing is to be listed.
        _take(workspace, made.steps[0], False)
        return
    record.write(_pending(workspace), made)
    for count, step in enumerate(made.steps):
        try:
            _take(workspace, step, _copies_words(made))
        except JizhuError as error:
            _roll_back(workspace, made.steps[:count])
            if isinstance(error, Conflict):
                raise Conflict(tr("{error} Nothing was saved; try again.", error=error)) from None
            raise
    # The files hold it now. Should the record not take its name, the next call sees to that.
    with suppress(JizhuError):
        _conclude(workspace, made)


def _conclude(workspace: Workspace, made: Record) -> None:
    pending, folder = _pending(workspace), record.folder(workspace)
    with disk.reporting(folder):
        if made.undoes:
            record.mark_undone(workspace, made.undoes)
        if not made.listed:
            pending.unlink()
            return
        if any(step.is_local for step in made.steps):
            record.write(pending, replace(made, steps=[step for step in made.steps if not step.is_local]))
        disk.make_folder(folder)
        pending.rename(_place_of(workspace, made))
        _prune_now_and_then(workspace, made)


def _place_of(workspace: Workspace, made: Record) -> Path:
    return record.folder(workspace) / f"{time.time_ns():016x}-{made.id}"


def _prune_now_and_then(workspace: Workspace, made: Record) -> None:
    if int(made.id, 16) % _PRUNE_EVERY == 0:
        record.prune(workspace)


def recover(workspace: Workspace) -> None:
    """Finish the change of a writer that was killed. Lines that were edited since stay as they are."""
    if not workspace.has_pending_change():
        return
    with workspace.locked():
        if (made := record.read(_pending(workspace))) is None:
            _pending(workspace).unlink(missing_ok=True)
            return
        for count, step in enumerate(made.steps):
            try:
                with suppress(Conflict):
                    if not _is_taken(workspace, step):
                        _take(workspace, step, _copies_words(made))
            except JizhuError:
                _roll_back(workspace, made.steps[:count])
                return
        _conclude(workspace, made)
