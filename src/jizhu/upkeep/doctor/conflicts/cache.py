"""Differences already worked out, by a hash of the two texts."""

import sqlite3
from collections.abc import Sequence

import msgspec

from jizhu.recall.cache import Cache
from jizhu.recall.segment import key_of
from jizhu.upkeep.doctor.conflicts.differences import RECIPE, Differences, differences
from jizhu.workspace import Workspace

CACHE_FILE = "conflicts.sqlite"
NEW_PAIRS_A_RUN = 1500

_SCHEMA = "PRAGMA secure_delete=ON; CREATE TABLE IF NOT EXISTS pairs (key INTEGER PRIMARY KEY, found BLOB);"
_decode = msgspec.msgpack.Decoder(Differences).decode


def differences_of(workspace: Workspace, pairs: Sequence[tuple[str, str]]) -> list[Differences | None]:
    """None for each pair that must wait for the next run. Pairs no longer asked about are dropped."""
    keys = [key_of(f"{RECIPE}\0{first}\0{second}") for first, second in pairs]
    cache = Cache(workspace, CACHE_FILE, _SCHEMA)
    try:
        stored = cache.use(lambda db: dict(db.execute("SELECT key, found FROM pairs"))) or {}
        known = cache.use(lambda _: {key: _decode(stored[key]) for key in keys if key in stored}) or {}
        waiting = [(key, pair) for key, pair in zip(keys, pairs, strict=True) if key not in known]
        new = {key: differences(*pair) for key, pair in waiting[:NEW_PAIRS_A_RUN]}

        def save(db: sqlite3.Connection) -> None:
            db.executemany("DELETE FROM pairs WHERE key = ?", [(key,) for key in stored.keys() - set(keys)])
            rows = [(key, msgspec.msgpack.encode(found)) for key, found in new.items()]
            db.executemany("REPLACE INTO pairs VALUES (?, ?)", rows)

        cache.use(save)
    finally:
        cache.close()
    return [known.get(key) or new.get(key) for key in keys]
