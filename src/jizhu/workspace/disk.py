"""Writes that are on disk when they return, and whole or absent if the writer dies."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from jizhu.errors import WriteFailed


@contextmanager
def reporting(name: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteFailed(
            f"Cannot write {name}: {error.strerror or error}. Nothing was saved. "
            "Check the free space and permissions there, then try again."
        ) from error


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def append(path: Path, data: bytes) -> None:
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def replace(
    path: Path, data: bytes, *, only_if: Callable[[], bool] = lambda: True, mode: int = 0o666
) -> bool:
    """Swap in new content, unless `only_if`, asked at the last moment, says no. `mode` is for a new file."""
    make_folder(path.parent)
    draft = path.with_name(f".jizhu-{os.urandom(6).hex()}.tmp")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            _inherit_access(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not only_if():
            return False
        draft.replace(path)
        sync_folder(path.parent)
        return True
    finally:
        draft.unlink(missing_ok=True)


def _inherit_access(path: Path, draft: Path) -> None:
    with suppress(FileNotFoundError):
        # A rename would get past a file that its owner made read-only.
        os.close(os.open(path, os.O_WRONLY))
        shutil.copymode(path, draft)
        with suppress(PermissionError):
            before = path.stat()
            os.chown(draft, before.st_uid, before.st_gid)


def remove_drafts(folder: Path) -> None:
    """Clear what killed writers left. Only safe under the lock."""
    for draft in folder.glob(".jizhu-*.tmp"):
        draft.unlink(missing_ok=True)
