"""The process that keeps one workspace's index and models loaded for the hooks.

A request is a line of JSON and then the host's event. The answer is JSON, or nothing if we are leaving.
"""

import fcntl
import json
import logging
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import jizhu
from jizhu.hosts.desk import hook
from jizhu.hosts.desk.chores import do_what_is_due
from jizhu.hosts.desk.events import Hooks

IDLE_SECONDS = 35 * 60
"""Long enough for the last words to be learned and backed up."""
_TICK_SECONDS = 1.0
_CHORE_SECONDS = 20.0
_HANDOVER_SECONDS = 5.0
_LOG_BYTES = 1 << 20

log = logging.getLogger("jizhu")


def _stamps(files: list[str]) -> list[object]:
    try:
        return [(found.st_ino, found.st_mtime_ns) for found in map(os.stat, files)]
    except OSError:
        return []


class Resident:
    def __init__(self, workspace: str, path: str, idle_seconds: float = IDLE_SECONDS) -> None:
        self._workspace, self._path, self._idle_seconds = Path(workspace), Path(path), idle_seconds
        self._code = [str(file) for file in Path(jizhu.__file__).parent.rglob("*.py")]
        self._loaded = _stamps(self._code)
        self._hooks = Hooks(workspace)
        self._asked_at = time.monotonic()
        self._leaving, self._giving_way = threading.Event(), threading.Lock()
        self._lock: IO[bytes] | None = None

    def _claim(self) -> bool:
        """False if another process serves this workspace. One that is leaving is waited for."""
        lock, deadline = Path(f"{self._path}.lock").open("ab"), time.monotonic() + _HANDOVER_SECONDS  # noqa: SIM115
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._lock = lock
                return True
            if hook.ask(str(self._path), {}):
                break
            time.sleep(0.05)
        lock.close()
        return False

    def _give_way(self) -> None:
        """The next hook starts a new process, while this one finishes what it began."""
        with self._giving_way:
            if self._lock:
                self._path.unlink(missing_ok=True)
                self._lock.close()
                self._lock = None
        self._leaving.set()

    def _is_outdated(self, environment: dict[str, str]) -> bool:
        same_clock = environment.get("JIZHU_NOW") == os.environ.get("JIZHU_NOW")
        return not same_clock or _stamps(self._code) != self._loaded

    def _answer(self, connection: socket.socket) -> None:
        with suppress(OSError, ValueError), connection, connection.makefile("rb") as incoming:
            connection.settimeout(_HANDOVER_SECONDS)
            request, event = json.loads(incoming.readline()), incoming.read()
            if request.get("stop") or ("host" in request and self._is_outdated(request["environment"])):
                self._give_way()
            elif "host" in request:
                self._asked_at = time.monotonic()
                connection.sendall(self._hooks.answer(request["host"], request["environment"], event))
            else:
                connection.sendall(json.dumps({"pid": os.getpid()}).encode())

    def _do_chores(self) -> None:
        wait = _TICK_SECONDS
        while not self._leaving.wait(wait):
            wait = _CHORE_SECONDS
            try:
                if _stamps(self._code) == self._loaded:
                    do_what_is_due(self._hooks, quiet_seconds=time.monotonic() - self._asked_at)
                else:  # what is imported from now on would not fit what was
                    self._give_way()
            except Exception:
                log.exception("Learning or upkeep failed.")

    def _is_wanted(self) -> bool:
        is_idle = time.monotonic() - self._asked_at > self._idle_seconds
        return not (is_idle or self._leaving.is_set()) and self._workspace.is_dir() and self._path.exists()

    def serve(self) -> None:
        if not self._claim():
            return
        threads = [threading.Thread(target=self._do_chores, daemon=True)]
        with socket.socket(socket.AF_UNIX) as server:
            self._path.unlink(missing_ok=True)
            server.bind(str(self._path))
            self._path.chmod(0o600)
            server.listen(64)
            server.settimeout(_TICK_SECONDS)
            threads[0].start()
            while self._is_wanted():
                with suppress(TimeoutError):
                    thread = threading.Thread(target=self._answer, args=server.accept()[:1], daemon=True)
                    thread.start()
                    threads = [thread, *filter(threading.Thread.is_alive, threads)]
            self._give_way()
        for thread in threads:
            thread.join()


def main(workspace: str, path: str) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    if os.fstat(2).st_size > _LOG_BYTES:
        os.ftruncate(2, 0)
    Resident(workspace, path).serve()
    # Every write is on disk. A normal exit would tear ONNX Runtime down under a thread that is embedding.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
