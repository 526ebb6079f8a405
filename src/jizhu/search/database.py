"""A SQLite file under `.jizhu/` whose loss costs only time."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from jizhu.errors import WriteFailed
from jizhu.workspace import Workspace

T = TypeVar("T")


class Cache:
    """If the file is busy or cannot be written, work goes on without it; if damaged, it is made anew."""

    def __init__(self, workspace: Workspace, name: str, schema: str) -> None:
        self._workspace, self._name, self._schema = workspace, name, schema
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._lock = threading.RLock()

    def use(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        """Run `work` in a transaction. None if the file could not be used."""
        with self._lock:
            for _ in range(2):
                try:
                    with self._connect() as connection:
                        return work(connection)
                except (WriteFailed, OSError):
                    return None
                except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
                    if not _is_damage(error):
                        return None
                    self.destroy()
            return None

    def scrub(self) -> None:
        """Leave no trace of deleted rows in free pages or the write-ahead log."""
        self.use(lambda db: db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"))

    def destroy(self) -> None:
        with self._lock, suppress(WriteFailed, OSError):
            self.close()
            self._remove(self._workspace.local(self._name), ("", "-wal", "-shm"))

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    @staticmethod
    def _remove(path: Path, suffixes: tuple[str, ...]) -> None:
        for suffix in suffixes:
            Path(f"{path}{suffix}").unlink(missing_ok=True)

    def _connect(self) -> sqlite3.Connection:
        path = self._workspace.local(self._name)
        if self._connection and path.exists() and path.stat().st_ino == self._inode:
            return self._connection
        self.close()
        # SQLite answers "locked" at once, without waiting, when two processes switch a new file to WAL.
        with self._workspace.lock(path.with_suffix(".lock")).held():
            if not path.exists():
                self._remove(path, ("-wal", "-shm"))
            self._connection = sqlite3.connect(path, timeout=2, check_same_thread=False)
            self._inode = 0
            self._connection.executescript(
                f"PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; {self._schema}"
            )
            self._inode = path.stat().st_ino
        return self._connection


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
