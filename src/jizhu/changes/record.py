"""The change record: one file for each change in `.jizhu/changes/`, named so that they sort by age."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from jizhu.text.patch import Hunk, make_patch, reversed_patch
from jizhu.workspace import Workspace, disk, layout
from jizhu.workspace.plan import Move, Write
from jizhu.workspace.snapshot import Actor

MOST_CHANGES = 10_000
MOST_BYTES = 64 << 20


class Step(Struct, frozen=True, omit_defaults=True):
    """One file's edit, or its move."""

    path: str
    moved_to: str | None = None
    before: str | None = None
    """A hash of the file, or None for no file."""
    after: str | None = None
    patch: list[Hunk] = []

    def reversed(self) -> "Step":
        if self.moved_to:
            return Step(self.moved_to, self.path)
        return Step(self.path, None, self.after, self.before, reversed_patch(self.patch))

    @property
    def is_local(self) -> bool:
        return self.path.startswith(f"{layout.LOCAL}/")

    @property
    def added(self) -> list[bytes]:
        return [line for hunk in self.patch for line in hunk.new.lines]


class Record(Struct, frozen=True, omit_defaults=True):
    id: str
    at: datetime
    by: Actor
    summary: str
    steps: list[Step]
    quote: str = ""
    """The words that caused it."""
    undone_at: datetime | None = None
    undoes: str | None = None
    listed: bool = True
    is_final: bool = False
    """What it replaced has been destroyed, so an undo would leave neither note."""


def hash_of(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()[:16]


def step_of(planned: Write | Move) -> Step:
    if isinstance(planned, Move):
        return Step(planned.path, planned.to)
    path, before, after = planned
    return Step(path, None, hash_of(before), hash_of(after), make_patch(before or b"", after or b""))


def folder(workspace: Workspace) -> Path:
    return workspace.root / layout.LOCAL / "changes"


def names(workspace: Workspace) -> list[str]:
    """Newest first."""
    with suppress(OSError):
        return sorted((name for name in os.listdir(folder(workspace)) if "." not in name), reverse=True)  # noqa: PTH208
    return []


def files(workspace: Workspace, before: str | None = None) -> Iterator[Path]:
    """Newest first. Made as they are asked for, since a path costs more than its name to list."""
    return map(folder(workspace).joinpath, (n for n in names(workspace) if before is None or n < before))


def read(file: Path) -> Record | None:
    try:
        return msgspec.msgpack.decode(file.read_bytes(), type=Record)
    except (OSError, msgspec.DecodeError):
        return None


def write(file: Path, record: Record) -> None:
    with disk.reporting(file):
        disk.replace(file, msgspec.msgpack.encode(record))


def records(workspace: Workspace) -> Iterator[tuple[Path, Record]]:
    """Newest first."""
    return ((file, record) for file in files(workspace) if (record := read(file)))


def find(workspace: Workspace, change_id: str) -> tuple[Path, Record] | None:
    named = (folder(workspace) / name for name in names(workspace) if name.partition("-")[2] == change_id)
    return next(((file, record) for file in named if (record := read(file))), None)


def mark_undone(workspace: Workspace, change_id: str) -> None:
    if found := find(workspace, change_id):
        write(found[0], replace(found[1], undone_at=workspace.now()))


def prune(workspace: Workspace) -> None:
    size = 0
    for count, file in enumerate(files(workspace)):
        if count >= MOST_CHANGES or size > MOST_BYTES:
            file.unlink()
        else:
            size += file.stat().st_size
