"""The scheduled work, whichever host runs it, and how it last went in each workspace."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from jizhu.errors import JizhuError
from jizhu.memory import Memory
from jizhu.translation import tr
from jizhu.workspace.local_state import LocalState
from jizhu.workspace.settings import Settings


def _backup(memory: Memory) -> str:
    made = memory.backup()
    return " ".join([made.commit or "nothing to keep", *made.warnings])


def _sync(memory: Memory) -> str:
    synced = memory.sync()
    return f"pulled {synced.pulled}, pushed {synced.pushed}, {len(synced.conflicts)} conflicts"


_STEPS: dict[str, Callable[[Memory], str]] = {
    "tidy": lambda memory: f"{len(memory.tidy().actions)} actions",
    "slim": lambda memory: f"{len(memory.slim().actions)} actions",
    "reflect": lambda memory: f"{len(memory.reflect().actions)} actions",
    "digest": lambda memory: memory.reflect().digest or "no finished week has logs",
    "index": lambda memory: f"{memory.index().passages} passages",
    "doctor": lambda memory: f"{len(memory.doctor(fix=True).findings)} findings",
    "backup": _backup,
    "sync": _sync,
}
_REMOTE_STEPS = {"backup", "sync"}
"""They wait for a network, load no model, and keep their own record of how they went."""

_FAILED = LocalState("failed-jobs.json", dict[str, str], dict)
"""The error of each step whose last scheduled run failed."""


class Job(NamedTuple):
    schedule: str
    """As cron writes it."""
    description: str
    steps: Sequence[str]
    timeout_seconds: int


_NIGHTLY = ("tidy", "slim", "reflect", "index", "doctor", "backup")
JOBS = {
    "backup": Job("*/30 * * * *", "Back up the memory files.", ["backup"], 900),
    "nightly": Job("20 3 * * *", "Distil, archive and check the memory files.", _NIGHTLY, 7200),
    "weekly": Job("10 6 * * 1", "Write last week's digest.", ["digest"], 3600),
    "sync": Job("*/5 * * * *", "Sync the shared memory with its hub.", ["sync"], 280),
}


def wanted(settings: Settings) -> list[str]:
    return [name for name in JOBS if settings.openclaw.upkeep and (name != "sync" or settings.sync.hub)]


def _run_in(steps: Sequence[str], folder: str) -> bool:
    with Memory(folder) as memory:
        workspace, errors = memory.workspace, {}
        for step in steps:
            try:
                print(f"{folder}: {step}: {_STEPS[step](memory)}", flush=True)
            except Exception as error:  # even a bug in one step must not cost the others their turn
                print(f"{folder}: {step} failed: {error}", file=sys.stderr, flush=True)
                errors[step] = error
    # An outage is in the step's own record, where a run by hand clears it.
    failed = {
        step: str(error)
        for step, error in errors.items()
        if step not in _REMOTE_STEPS or not isinstance(error, JizhuError)
    }
    with suppress(JizhuError):
        others = {step: error for step, error in _FAILED.read(workspace).items() if step not in steps}
        _FAILED.write(workspace, others | failed)
    return not errors


def run(name: str, workspaces: Sequence[str]) -> bool:
    """Whether every step succeeded. One that fails or hangs keeps no other workspace from its turn."""
    steps = JOBS[name].steps
    at_once = len(workspaces) if _REMOTE_STEPS.issuperset(steps) else 1
    with ThreadPoolExecutor(at_once or 1) as pool:
        return all(list(pool.map(partial(_run_in, steps), workspaces)))


def failures(folder: str) -> Iterator[str]:
    """What of the scheduled work does not succeed in this workspace now."""
    from jizhu.backup import last_outcome
    from jizhu.sync.health import last_error

    workspace = Memory(folder).workspace
    yield from (
        tr("The last {step} failed. {error}", step=step, error=error)
        for step, error in _FAILED.read(workspace).items()
    )
    if backup := last_outcome(workspace):
        yield from filter(None, (backup.error, backup.push_error, backup.stopped))
    if error := last_error(workspace):
        yield tr("The last sync failed. {error}", error=error)
