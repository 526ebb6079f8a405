"""What a check reports."""

import shlex
from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "info"]


class Finding(Struct, frozen=True):
    check: str
    severity: Severity
    message: str
    refs: list[str]
    remedy: str
    """A shell command that clears it."""
    alternatives: list[str] = []
    """Other commands that do, where the owner has a choice."""


class Health(Struct, frozen=True):
    ok: bool
    """False if any finding is an error."""
    findings: list[Finding]
    fixed: list[str]
    """What `fix` did."""


def command(*arguments: str) -> str:
    return shlex.join(["jizhu", *arguments])


def editing(path: str, line: int | None = None) -> str:
    """The remedy where only a person can tell what the file should say."""
    return f"${{EDITOR:-vi}} {f'+{line} ' if line else ''}{shlex.quote(path)}"
