"""`jizhu hook`: hands the host's event to the resident process, and prints its answer.

It runs before every prompt, so all that it does not need when the resident answers is imported late.
That goes for `pathlib` too.
"""

import hashlib
import json
import os
import socket
import stat
import sys
import time

MAX_EVENT_BYTES = 16 << 20
_START_SECONDS = 12
_ANSWER_SECONDS = 40
_SOCKET_FOLDER_BYTES = 60
"""A socket's whole path may have about 100."""


def address(workspace: str) -> str:
    """The resident's socket, in a folder that only this user can enter. Each installation has its own."""
    base = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    if len(os.fsencode(base)) > _SOCKET_FOLDER_BYTES or not os.path.isabs(base):
        base = "/tmp"
    folder = os.path.join(base, f"jizhu-{os.getuid()}")
    os.makedirs(folder, 0o700, exist_ok=True)
    found = os.lstat(folder)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not a folder that only you can enter. Remove it")
    name = hashlib.sha256(os.fsencode(f"{os.path.realpath(workspace)}\0{__file__}")).hexdigest()
    return os.path.join(folder, f"{name[:16]}.sock")


def ask(path: str, request: dict[str, object], event: bytes = b"") -> bytes:
    """The resident's answer. Empty if there is no resident, or it is leaving."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_ANSWER_SECONDS)
        try:
            connection.connect(path)
            connection.sendall(json.dumps(request).encode() + b"\n" + event)
            connection.shutdown(socket.SHUT_WR)
            return b"".join(iter(lambda: connection.recv(1 << 16), b""))
        except TimeoutError:
            # Without these the next hook starts a new one, and does not wait for this again.
            for name in (path, f"{path}.lock"):
                os.unlink(name)
            raise
        except OSError:
            return b""


def _ask_a_new_one(path: str, workspace: str, request: dict[str, object], event: bytes) -> bytes:
    import subprocess

    with open(f"{path}.log", "ab") as log:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "jizhu.hosts.desk.resident", workspace, path],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            start_new_session=True,
        )
    deadline = time.monotonic() + _START_SECONDS
    while not (answer := ask(path, request, event)):
        if child.poll() or time.monotonic() > deadline:
            raise ChildProcessError(f"It did not start. See {path}.log")
        time.sleep(0.02)
    return answer


def _answer(host: str, workspace: str, event: bytes) -> bytes:
    request: dict[str, object] = {"host": host, "environment": dict(os.environ)}
    if os.path.isdir(workspace):
        try:
            path = address(workspace)
            return ask(path, request, event) or _ask_a_new_one(path, workspace, request, event)
        except OSError as error:
            print(f"jizhu: working without the resident process. {error}.", file=sys.stderr)

    from jizhu.hosts.desk.events import Hooks

    return Hooks(workspace).answer(host, dict(os.environ), event)


def run(host: str, workspace: str | None) -> None:
    """Always exits 0: other codes show as errors, or stop the prompt."""
    event = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
    # OpenClaw can run these programs for anyone who writes to it, and its plugin knows who did.
    if os.environ.get("JIZHU_HOOKS") != "off" and not os.environ.get("OPENCLAW_CLI"):
        if not (workspace := workspace or os.environ.get("JIZHU_WORKSPACE")):
            from jizhu.hosts.desk.installer import usual_workspace

            workspace = str(usual_workspace(host))
        answer = json.loads(_answer(host, os.path.abspath(os.path.expanduser(workspace)), event))
        if problem := answer.get("problem"):
            print(problem, file=sys.stderr)
        if output := answer.get("output"):
            print(json.dumps(output), flush=True)
    # Every write is on disk. A normal exit would tear ONNX Runtime down under a thread that is embedding.
    os._exit(0)
