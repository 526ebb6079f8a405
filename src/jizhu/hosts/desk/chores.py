"""Learning and upkeep when they are due, for owners who have no cron.

A job runs as `python -m jizhu.hosts.desk.chores JOB WORKSPACE`, so that its work and its models stay out of
the process that the hooks wait for.
"""

import logging
import os
import subprocess
import sys
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from jizhu.errors import JizhuError
from jizhu.hosts import upkeep
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState

if TYPE_CHECKING:
    from jizhu.hosts.desk.events import Hooks

QUIET_SECONDS = 120
# A laptop sleeps through the hour that cron would name. The nightly job writes the weekly digest too.
_EVERY = {"sync": timedelta(minutes=5), "nightly": timedelta(hours=20), "backup": timedelta(minutes=30)}

_STARTED = LocalState("jobs-started.json", dict[str, datetime], dict)

log = logging.getLogger("jizhu")


def _take_if_due(workspace: Workspace, job: str) -> bool:
    def is_due() -> bool:
        last = _STARTED.read(workspace).get(job)
        return last is None or not timedelta() <= workspace.now() - last < _EVERY[job]

    if not is_due():
        return False
    with workspace.locked():
        if due := is_due():
            _STARTED.write(workspace, _STARTED.read(workspace) | {job: workspace.now()})
        return due


def do_what_is_due(hooks: "Hooks", quiet_seconds: float) -> None:
    workspace = hooks.space.files
    for label, chat in hooks.chats().items():
        try:
            if (learned := hooks.space.memory.learn_when_due(chat, label)) and learned.applied:
                hooks.space.back_up_soon()
        except JizhuError as error:
            log.warning("Learning through %s failed. %s", label, error)
    for job in upkeep.wanted(workspace.settings):
        is_welcome = job in _EVERY and (job == "sync" or quiet_seconds >= QUIET_SECONDS)
        if is_welcome and _take_if_due(workspace, job):
            command = [sys.executable, "-P", "-m", __name__, job, str(workspace.root)]
            subprocess.run(command, timeout=upkeep.JOBS[job].timeout_seconds, check=False)


if __name__ == "__main__":
    os.nice(10)
    upkeep.run(sys.argv[1], sys.argv[2:])
