"""What was recalled and what was asked in vain. Kept apart from the index, so that a rebuild keeps it."""

import sqlite3
from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from jizhu.search.database import Cache
from jizhu.workspace import Workspace

_SCHEMA = """
PRAGMA secure_delete=ON;
CREATE TABLE IF NOT EXISTS counting (id INTEGER PRIMARY KEY CHECK (id = 1), since TEXT);
CREATE TABLE IF NOT EXISTS uses (id TEXT, day TEXT, count INTEGER, PRIMARY KEY (id, day)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS kept (id TEXT PRIMARY KEY, day TEXT);
CREATE TABLE IF NOT EXISTS unanswered (question TEXT PRIMARY KEY, day TEXT, count INTEGER);
"""
_UNANSWERED_KEPT = 500


class Use(Struct, frozen=True):
    id: str
    day: date
    count: int


class Unanswered(Struct, frozen=True):
    question: str
    day: date
    """When it was last asked."""
    count: int


class Usage:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._cache = Cache(workspace, "usage.sqlite", _SCHEMA)

    def _begin(self, db: sqlite3.Connection) -> str:
        today = self._workspace.today().isoformat()
        db.execute("INSERT OR IGNORE INTO counting VALUES (1, ?)", (today,))
        return today

    def counting_since(self) -> date:
        """The first day for which "never used" means anything. Asking starts the count."""

        def read(db: sqlite3.Connection) -> date:
            self._begin(db)
            return date.fromisoformat(db.execute("SELECT since FROM counting").fetchone()[0])

        return self._cache.use(read) or self._workspace.today()

    def count_use(self, note_ids: Iterable[str]) -> None:
        def write(db: sqlite3.Connection) -> None:
            today = self._begin(db)
            upsert = "INSERT INTO uses VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1"
            db.executemany(upsert, [(note_id, today) for note_id in note_ids])

        self._cache.use(write)

    def keep(self, note_id: str) -> None:
        """The owner wants it kept warm. That is no use by an agent."""
        self._cache.use(lambda db: db.execute("REPLACE INTO kept VALUES (?, ?)", (note_id, self._begin(db))))

    def last_wanted(self, since: date = date.min) -> dict[str, str]:
        """The last day on which each note was used or kept warm."""
        days = "SELECT id, day FROM uses UNION ALL SELECT id, day FROM kept"
        query = f"SELECT id, max(day) FROM ({days}) WHERE day >= ? GROUP BY id"
        return self._cache.use(lambda db: dict(db.execute(query, (since.isoformat(),)))) or {}

    def count_unanswered(self, question: str) -> None:
        def write(db: sqlite3.Connection) -> None:
            again = "ON CONFLICT DO UPDATE SET day = excluded.day, count = count + 1"
            db.execute(f"INSERT INTO unanswered VALUES (?, ?, 1) {again}", (question[:300], self._begin(db)))
            oldest = "SELECT rowid FROM unanswered ORDER BY day DESC, rowid DESC LIMIT -1 OFFSET ?"
            db.execute(f"DELETE FROM unanswered WHERE rowid IN ({oldest})", (_UNANSWERED_KEPT,))

        self._cache.use(write)

    def uses(self, since: date = date.min) -> list[Use]:
        """Oldest first."""
        query = "SELECT id, day, count FROM uses WHERE day >= ? ORDER BY day"
        rows = self._cache.use(lambda db: db.execute(query, (since.isoformat(),)).fetchall()) or []
        return [Use(note_id, date.fromisoformat(day), count) for note_id, day, count in rows]

    def unanswered(self) -> list[Unanswered]:
        """Newest first."""
        query = "SELECT question, day, count FROM unanswered ORDER BY day DESC, rowid DESC"
        rows = self._cache.use(lambda db: db.execute(query).fetchall()) or []
        return [Unanswered(question, date.fromisoformat(day), count) for question, day, count in rows]

    def erase(self, note_ids: Iterable[str], questions: Iterable[str]) -> None:
        def delete(db: sqlite3.Connection) -> None:
            for note_id in note_ids:
                db.execute("DELETE FROM uses WHERE id = ?", (note_id,))
                db.execute("DELETE FROM kept WHERE id = ?", (note_id,))
            db.executemany("DELETE FROM unanswered WHERE question = ?", [(text,) for text in questions])

        self._cache.use(delete)
        self._cache.scrub()

    def close(self) -> None:
        self._cache.close()
