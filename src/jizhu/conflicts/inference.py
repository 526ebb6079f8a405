"""What the inference model makes of two texts. Its verdicts are kept, by a hash of the pair."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from jizhu import models
from jizhu.errors import Unavailable
from jizhu.search.database import Cache
from jizhu.search.segment import key_of
from jizhu.search.survey import Survey
from jizhu.text.progress import progress_bar

CACHE_FILE = "readings.sqlite"

_SCHEMA = "CREATE TABLE IF NOT EXISTS readings (key INTEGER PRIMARY KEY, odds REAL);"
_FEW, _MANY = 8, 1000  # new pairs a run
_BATCH = 32


class Readings(NamedTuple):
    odds: list[float | None]
    """For each pair, the log-odds of a contradiction, if it has been read."""
    waiting: int
    failure: str | None


def _model(survey: Survey) -> str | None:
    chosen = survey.settings.models
    name = chosen.judge or ("none" if chosen.encoder == "none" else models.DEFAULT_JUDGE)
    if name == "none":
        return None
    folder = survey.workspace.folder(name)
    return str(folder) if folder.is_dir() else name


def _allowance(survey: Survey, model: str, unread: int) -> int:
    if survey.hurried:
        return 0
    if survey.has_time:
        return _MANY
    return _FEW if unread <= _FEW and models.is_built(model) else 0


def _store(cache: Cache, readings: dict[int, float]) -> None:
    def store(db: sqlite3.Connection) -> None:
        db.executemany("REPLACE INTO readings VALUES (?, ?)", readings.items())

    cache.use(store)


def read_pairs(survey: Survey, pairs: Sequence[tuple[str, str]]) -> Readings:
    """New pairs are read in the order given."""
    model = _model(survey)
    if model is None or not pairs:
        return Readings([None] * len(pairs), 0, None)
    keys = [key_of("\0".join([model, *sorted(pair)])) for pair in pairs]
    failure = None
    with closing(Cache(survey.workspace, CACHE_FILE, _SCHEMA)) as cache:
        known: dict[int, float] = cache.use(lambda db: dict(db.execute("SELECT * FROM readings"))) or {}
        unread = [(key, pair) for key, pair in zip(keys, pairs, strict=True) if key not in known]
        unread = unread[: _allowance(survey, model, len(unread))]
        batches = [dict(unread[at : at + _BATCH]) for at in range(0, len(unread), _BATCH)]
        try:
            for batch in progress_bar(
                batches, "Comparing", "batch", shown=survey.progress and len(batches) > 4
            ):
                # The model reads a premise and a claim, and neither rule is the one or the other.
                both_ways = [way for a, b in batch.values() for way in ((a, b), (b, a))]
                odds = models.local_judge(model, progress=survey.progress).contradiction(both_ways)
                new = dict(zip(batch, odds.reshape(-1, 2).mean(axis=1).tolist(), strict=True))
                _store(cache, new)
                known |= new
        except Unavailable as error:
            failure = str(error)
    return Readings(
        [known.get(key) for key in keys], 0 if failure else len(set(keys) - known.keys()), failure
    )
