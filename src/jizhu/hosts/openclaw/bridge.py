"""The plugin's child process: `python -m jizhu.openclaw.bridge`.

It reads lines of `{id, method, params}` and answers each, in any order, with `{id, result}` or `{id, error}`.
While it works it also writes `{}` twice a second, which is how the plugin tells a slow child from a hung one.
"""

import logging
import os
import signal
import sys
import threading
import time
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, get_type_hints

import msgspec

from jizhu.errors import BadInput, JizhuError
from jizhu.hosts.openclaw.service import Service

_PULSE_SECONDS = 0.5
_FAREWELL_SECONDS = 10

log = logging.getLogger("jizhu")


class _Request(msgspec.Struct):
    id: int
    method: str
    params: msgspec.Raw


@cache
def _shape(method: str) -> Any:
    if method.startswith("_") or not hasattr(Service, method):
        raise BadInput(f"The plugin asked for {method!r}, which is unknown. Run `jizhu openclaw install`.")
    return next(iter(get_type_hints(getattr(Service, method)).values()))


def _installation() -> tuple[int, int] | None:
    """It changes when jizhu is upgraded."""
    try:
        status = Path(__file__).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


class Bridge:
    def __init__(self, output: BinaryIO) -> None:
        self._output, self._writing = output, threading.Lock()
        self._service, self._installation = Service(), _installation()
        self._working: set[threading.Thread] = set()

    def _send(self, message: dict[str, object]) -> None:
        line = msgspec.json.encode(message) + b"\n"
        with self._writing:
            try:
                self._output.write(line)
                self._output.flush()
            except BrokenPipeError:
                pass  # the gateway is gone, and the end of our input follows

    def _answer(self, request: _Request) -> None:
        try:
            params = msgspec.json.decode(request.params, type=_shape(request.method))
            self._send({"id": request.id, "result": getattr(self._service, request.method)(params)})
        except JizhuError as error:
            self._send({"id": request.id, "error": str(error).encode(errors="replace").decode()})
        except Exception as error:
            log.exception("The request %s failed.", request.method)
            self._send({"id": request.id, "error": f"jizhu failed with {error!a}. See the gateway's log."})
        finally:
            self._working.discard(threading.current_thread())

    def _pulse(self) -> None:
        while True:
            time.sleep(_PULSE_SECONDS)
            if self._working:
                self._send({})
            elif _installation() != self._installation:
                os._exit(0)  # old and new modules would not fit together; the plugin starts another child

    def serve(self, lines: BinaryIO) -> None:
        self._send({})
        threading.Thread(target=self._pulse, daemon=True).start()
        for line in lines:
            try:
                request = msgspec.json.decode(line, type=_Request)
            except (msgspec.DecodeError, RecursionError) as error:
                log.warning("A request could not be read: %s", error)
                continue
            thread = threading.Thread(target=self._answer, args=(request,), daemon=True)
            self._working.add(thread)
            thread.start()
        deadline = time.monotonic() + _FAREWELL_SECONDS
        while self._working and time.monotonic() < deadline:
            time.sleep(0.01)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    # Ctrl-C reaches the whole process group; the gateway's last runs still need us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a library prints must not land among the answers.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    Bridge(output).serve(sys.stdin.buffer)
    # Every write is on disk. A normal exit would tear ONNX Runtime down under a thread that is embedding.
    os._exit(0)
