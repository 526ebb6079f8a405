"""Writes that are on disk when they return, and whole or absent if the writer dies."""

import errno
import fcntl
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from jizhu.errors import WriteFailed
from jizhu.translation import tr


@contextmanager
def reporting(name: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteFailed(
            tr(
                "Cannot write {name}: {reason}. Nothing was saved. "
                "Check the free space and permissions there, then try again.",
                name=name,
                reason=error.strerror or error,
            )
        ) from error


def _sync(descriptor: int) -> None:
    # On macOS, fsync leaves the data in the drive's cache. Some file systems there refuse the full one.
    if full := getattr(fcntl, "F_FULLFSYNC", None):
        with suppress(OSError):
            fcntl.fcntl(descriptor, full)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        _sync(descriptor)
    finally:
        os.close(descriptor)


def _access_in(folder: Path) -> int:
    """What we make is its user's alone, unless the folder was given to a group on purpose, by setgid."""
    return 0o770 if folder.stat().st_mode & stat.S_ISGID else 0o700


def _hand_over(path: Path) -> None:
    """What root makes in a user's folder, as from cron, must not lock that user out."""
    if os.geteuid() == 0 and not (status := path.parent.stat()).st_mode & stat.S_ISVTX:
        with suppress(OSError):
            os.chown(path, status.st_uid, status.st_gid)


def is_closed(path: Path) -> bool:
    return not path.stat().st_mode & 0o077


def close_to_others(path: Path) -> None:
    with suppress(OSError):  # a missing file, or one that is not ours
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode != (closed := mode & (_access_in(path.parent) | stat.S_ISGID)):
            path.chmod(closed)


def check_writable(path: Path) -> None:
    """So that a plan fails at the step that cannot be taken, and a dry run says so too."""
    nearest = next(place for place in (path, *path.parents) if place.exists())
    if not os.access(nearest, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(_access_in(folder.parent), exist_ok=True)
        _hand_over(folder)
        sync_folder(folder.parent)


def store(path: Path, before: bytes | None, after: bytes | None, unchanged: Callable[[], bool]) -> bool:
    """Make the file hold `after`, or remove it, unless `unchanged` says no at the last moment."""
    # The kernel may cut a long write short when the writer is killed: append only short ones.
    if after is not None and not (before and after.startswith(before) and len(after) - len(before) <= 4096):
        return replace(path, after, only_if=unchanged)
    if not unchanged():
        return False
    if after is None:
        path.unlink()
        sync_folder(path.parent)
    else:
        append(path, after[len(before or b"") :])
    return True


def append(path: Path, data: bytes) -> None:
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[file.write(rest) :]
            _sync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def replace(
    path: Path, data: bytes, *, only_if: Callable[[], bool] = lambda: True, mode: int = 0o660
) -> bool:
    """Swap in new content, unless `only_if`, asked at the last moment, says no. `mode` is for a new file."""
    make_folder(path.parent)
    draft = path.with_name(f".jizhu-{os.urandom(6).hex()}.tmp")
    mode &= _access_in(path.parent)
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            _hand_over(draft)
            _inherit_access(path, draft)
            file.write(data)
            file.flush()
            _sync(file.fileno())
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
