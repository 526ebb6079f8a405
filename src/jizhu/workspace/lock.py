"""An OS lock: it dies with its holder, so it never needs deleting by hand."""

import fcntl
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from jizhu.errors import Busy
from jizhu.translation import tr
from jizhu.workspace.disk import reporting

WAIT_SECONDS = 30.0
_POLL_SECONDS = 0.004
_SIGNATURE_BYTES = 100


class Lock:
    """Re-entrant within a thread; exclusive between threads and processes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._threads = threading.RLock()
        self._is_held = False

    @contextmanager
    def held(self, wait: float = WAIT_SECONDS) -> Iterator[None]:
        deadline = time.monotonic() + wait
        if not self._threads.acquire(timeout=wait):
            raise self._busy(wait)
        with ExitStack() as stack:
            stack.callback(self._threads.release)
            with reporting(self._path):
                while not self._is_held and not self._take(stack):
                    if time.monotonic() >= deadline:
                        raise self._busy(wait)
                    time.sleep(_POLL_SECONDS)
            yield

    def _take(self, until: ExitStack) -> bool:
        """The file is opened anew for each try, since someone may have deleted it meanwhile."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            file = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            stack.callback(os.close, file)
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):  # some file systems say "taken" with the latter
                return False
            stack.callback(fcntl.flock, file, fcntl.LOCK_UN)  # a forked child may hold it open
            until.push(stack.pop_all())
        until.callback(setattr, self, "_is_held", False)
        self._is_held = True
        with suppress(OSError):  # only a courtesy to whoever waits
            signature = os.fsencode(f"process {os.getpid()} ({Path(sys.argv[0]).name})")
            os.pwrite(file, signature[:_SIGNATURE_BYTES].ljust(_SIGNATURE_BYTES), 0)
        return True

    def _busy(self, wait: float) -> Busy:
        holder = tr("another process")
        with suppress(OSError):
            holder = self._path.read_text(errors="replace").strip() or holder
        return Busy(
            tr(
                "{path} is held by {holder}; waited {wait:g} s. Let it finish, or stop it.",
                path=self._path,
                holder=holder,
                wait=wait,
            )
        )
