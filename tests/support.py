"""A workspace on disk, and the ways that a user reaches it."""

import io
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from jizhu import Memory
from jizhu.cli.app import run as run_command
from jizhu.models import LARGE_ENCODER, local_encoder

REPOSITORY = Path(__file__).parent.parent
JIZHU = [sys.executable, "-m", "jizhu"]
READER_ALONE = f'[models]\nencoder = "none"\nreader = "{LARGE_ENCODER}"\n'

os.environ["TZ"] = "UTC"
time.tzset()


def missing(what):
    """Skip a test for want of a program, except in CI, which must run everything."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def copy_example(folder):
    """The example workspace as git has it, whatever a demo or a trial has left in it."""
    example = REPOSITORY / "examples/workspace"
    if not (REPOSITORY / ".git").exists():  # an unpacked archive
        shutil.copytree(example, folder, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        return
    git = ["git", "-C", example]
    for path in subprocess.check_output([*git, "ls-files", "-z"], encoding="utf-8").split("\0")[:-1]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(subprocess.check_output([*git, "show", f":./{path}"]))


def _in_this_process(arguments, stdin):
    given, out, err = (
        io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace", write_through=True)
        for data in (stdin.encode(), b"", b"")
    )
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "argv": ["jizhu", *arguments],
            "stdin": given,
            "stdout": out,
            "stderr": err,
        }.items():
            patch.setattr(sys, name, value)
        status = run_command()
    return subprocess.CompletedProcess(arguments, status, *(s.buffer.getvalue().decode() for s in (out, err)))


class Space:
    def __init__(self, root, monkeypatch):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root
        self.memory = Memory(root)
        self._monkeypatch = monkeypatch

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def exists(self, path):
        return (self.root / path).exists()

    def line(self, path, number):
        return self.read(path).split("\n")[number - 1]

    def settings(self, toml):
        self.write("jizhu.toml", toml)

    def with_reader(self, more=""):
        """Settings for keyword search and the real reader."""
        local_encoder(LARGE_ENCODER)
        self.settings(READER_ALONE + more)
        return self

    def at(self, moment):
        """Set the clock, for this process and those that it starts."""
        self._monkeypatch.setenv("JIZHU_NOW", moment)

    def files(self, *, local=False):
        """Every file's bytes by path, with or without those under `.jizhu/`."""
        found = (file for file in self.root.rglob("*") if file.is_file())
        everything = {file.relative_to(self.root).as_posix(): file.read_bytes() for file in found}
        return {path: data for path, data in everything.items() if local or not path.startswith(".jizhu/")}

    def command(self, *arguments):
        return [*JIZHU, "-w", str(self.root), *map(str, arguments)]

    def run(self, *arguments, stdin="", status=0, process=False):
        """Run the command line. It gets a process of its own if asked, or in a thread: streams are global."""
        command = self.command(*arguments)
        if process or threading.current_thread() is not threading.main_thread():
            done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
        else:
            done = _in_this_process(command[len(JIZHU) :], stdin)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run("--json", *arguments, **options).stdout)
