"""Syncing for as long as the process lives."""

import time
from collections.abc import Iterator
from contextlib import suppress

from jizhu.errors import BadInput, JizhuError
from jizhu.sync.address import required_hub
from jizhu.sync.node import Synced, sync
from jizhu.sync.shares import shares_of
from jizhu.translation import tr
from jizhu.workspace import Workspace

_LOOK_SECONDS = 1.0


def _stamps(workspace: Workspace) -> dict[str, int]:
    stamps = {}
    with suppress(JizhuError):  # the next sync reports it
        for share in shares_of(workspace):
            for path, file in share.look().items():
                with suppress(OSError):
                    stamps[path] = file.lstat().st_ctime_ns
    return stamps


def watch(workspace: Workspace, interval: float) -> Iterator[Synced | JizhuError]:
    """Each sync's result or failure: every `interval` seconds, and as soon as a file changes here."""
    if not interval > 0:
        raise BadInput(tr("The interval must be above 0 seconds, such as 30."))
    required_hub(workspace)
    while True:
        before = _stamps(workspace)
        try:
            yield sync(workspace)
        except JizhuError as error:
            yield error
        due = time.monotonic() + interval
        while (left := due - time.monotonic()) > 0:
            time.sleep(min(left, _LOOK_SECONDS))
            if _stamps(workspace) != before:
                break
