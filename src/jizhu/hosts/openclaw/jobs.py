"""The upkeep that OpenClaw's cron runs, as `python -m jizhu.openclaw.jobs JOB PLUGIN WORKSPACE...`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from jizhu.errors import JizhuError
from jizhu.hosts.openclaw.program import Host
from jizhu.memory import Memory
from jizhu.workspace import Workspace

KEY_PREFIX = "jizhu:"

_Step = Callable[[Memory], str]


def _actions(name: str) -> _Step:
    return lambda memory: f"{name}: {len(getattr(memory, name)().actions)} actions"


def _backup(memory: Memory) -> str:
    return f"backup: {memory.backup().commit or 'nothing to keep'}"


def _sync(memory: Memory) -> str:
    synced = memory.sync()
    return f"sync: pulled {synced.pulled}, pushed {synced.pushed}, {len(synced.conflicts)} conflicts"


def _index(memory: Memory) -> str:
    return f"index: {memory.index().passages} passages"


def _doctor(memory: Memory) -> str:
    return f"doctor: {len(memory.doctor(fix=True).findings)} findings"


def _digest(memory: Memory) -> str:
    return f"digest: {memory.reflect().digest or 'no finished week has logs'}"


class _Job(NamedTuple):
    schedule: str
    description: str
    steps: Sequence[_Step]
    timeout_seconds: int


_NIGHTLY = (*map(_actions, ("tidy", "slim", "reflect")), _index, _doctor, _backup)
_JOBS = {
    "backup": _Job("*/30 * * * *", "Back up the memory files.", [_backup], 900),
    "nightly": _Job("20 3 * * *", "Distil, archive and check the memory files.", _NIGHTLY, 7200),
    "weekly": _Job("10 6 * * 1", "Write last week's digest.", [_digest], 3600),
    "sync": _Job("*/5 * * * *", "Sync the shared memory with its hub.", [_sync], 280),
}


class Declared(Struct, frozen=True, rename="camel"):
    key: str
    name: str
    description: str
    schedule: str
    argv: list[str]
    timeout_seconds: int


def _jobs_of(folder: str) -> Iterator[str]:
    if not Path(folder).is_dir():
        return
    try:
        if not Workspace(folder).settings.openclaw.upkeep:
            return
        with Memory(folder) as memory:
            has_hub = bool(memory.sync_status().hub)
    except JizhuError:  # the job will fail too, where `openclaw cron runs` shows why
        has_hub = False
    yield from (name for name in _JOBS if name != "sync" or has_hub)


def declared(plugin: str, workspaces: Sequence[str]) -> list[Declared]:
    """One job of each kind serves every workspace in turn, so that the model is loaded once."""
    wanted = {folder: set(_jobs_of(folder)) for folder in workspaces}
    command = [sys.executable, "-P", "-m", "jizhu.openclaw.jobs"]
    return [
        Declared(
            KEY_PREFIX + name,
            f"jizhu {name}",
            job.description,
            job.schedule,
            [*command, name, plugin, *folders],
            job.timeout_seconds,
        )
        for name, job in _JOBS.items()
        if (folders := [folder for folder, names in wanted.items() if name in names])
    ]


def run(name: str, workspaces: Sequence[str]) -> bool:
    """Whether every step succeeded. One that fails does not keep the others from running."""
    succeeded = True
    for folder in workspaces:
        with Memory(folder) as memory:
            for step in _JOBS[name].steps:
                try:
                    print(f"{folder}: {step(memory)}", flush=True)
                except JizhuError as error:
                    print(f"{folder}: {error}", file=sys.stderr, flush=True)
                    succeeded = False
    return succeeded


def main(name: str, plugin: str, *workspaces: str) -> int:
    if not Path(plugin).is_dir():  # it was uninstalled while no gateway ran
        with suppress(JizhuError):
            Host().remove_jobs(KEY_PREFIX)
        return 0
    return 0 if run(name, workspaces) else 1
