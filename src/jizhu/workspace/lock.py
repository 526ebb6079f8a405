"""An OS lock: it dies with its holder, so it never needs deleting by hand."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from jizhu.errors import Busy
from jizhu.translation import tr
from jizhu.workspace.disk import reporting

WAIT_SECONDS = 30.0


class Lock:
    """Re-entrant within a thread; exclusive between threads and processes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._holder = path.with_suffix(".holder")
        self._lock = FileLock(path)

    @contextmanager
    def held(self, wait: float = WAIT_SECONDS) -> Iterator[None]:
        try:
            with reporting(self._path):
                self._lock.acquire(timeout=wait, poll_interval=0.004, blocking=wait > 0)
        except Exception as error:
            if isinstance(error.__cause__, Timeout):
                raise self._busy(wait) from None
            raise
        try:
            if self._lock.lock_counter == 1:
                self._sign()
            yield
        finally:
            self._lock.release()

    def _sign(self) -> None:
        with suppress(OSError):  # only a courtesy to whoever waits
            self._holder.write_text(f"process {os.getpid()} ({Path(sys.argv[0]).name})")

    def _busy(self, wait: float) -> Busy:
        holder = tr("another process")
        with suppress(OSError):
            holder = self._holder.read_text() or holder
        return Busy(
            tr(
                "{path} is held by {holder}; waited {wait:g} s. Let it finish, or stop it.",
                path=self._path,
                holder=holder,
                wait=wait,
            )
        )
