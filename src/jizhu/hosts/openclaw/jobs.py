"""The upkeep that OpenClaw's cron runs, as `python -m jizhu.openclaw.jobs JOB PLUGIN WORKSPACE...`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from jizhu.errors import JizhuError
from jizhu.hosts.openclaw.program import Host
from jizhu.hosts.upkeep import JOBS, run, wanted
from jizhu.memory import Memory
from jizhu.workspace.settings import Settings

KEY_PREFIX = "jizhu:"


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
        settings = Memory(folder).workspace.settings
    except JizhuError:  # the job will fail too, and `status` shows why
        settings = Settings()
    yield from wanted(settings)


def declared(plugin: str, workspaces: Sequence[str]) -> list[Declared]:
    """One job of each kind serves every workspace in turn, so that the model is loaded once."""
    jobs = {folder: set(_jobs_of(folder)) for folder in workspaces}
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
        for name, job in JOBS.items()
        if (folders := [folder for folder, names in jobs.items() if name in names])
    ]


def main(name: str, plugin: str, *workspaces: str) -> int:
    if not Path(plugin).is_dir():  # it was uninstalled while no gateway ran
        with suppress(JizhuError):
            Host().remove_jobs(KEY_PREFIX)
        return 0
    # OpenClaw turns a job off after ten failures in a row. So a workspace's failure is not the job's: it is
    # printed, and kept for `status`.
    run(name, workspaces)
    return 0
