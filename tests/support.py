"""A workspace on disk, and the ways that a user reaches it."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from jizhu import Memory

REPOSITORY = Path(__file__).parent.parent
JIZHU = [sys.executable, "-m", "jizhu"]

os.environ["TZ"] = "UTC"
time.tzset()


def missing(what):
    """Skip a test for want of a program, except in CI, which must run everything."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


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

    def run(self, *arguments, stdin="", status=0):
        """Run the command line in a process of its own."""
        done = subprocess.run(self.command(*arguments), input=stdin, capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, stdin="", status=0):
        return json.loads(self.run("--json", *arguments, stdin=stdin, status=status).stdout)
