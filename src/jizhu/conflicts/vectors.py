"""The notes' vectors, for pairing.

Recall embeds a note with its headings, which makes a section's rules alike and hides a twin in another
section. So each rule is embedded once more, alone. Until it is, recall's vector stands in.
"""

import sqlite3
from contextlib import closing

import numpy as np

from jizhu.conflicts.candidates import Candidates
from jizhu.conflicts.neighbours import Matrix
from jizhu.errors import Unavailable
from jizhu.search.database import Cache
from jizhu.search.results import Query
from jizhu.search.segment import key_of
from jizhu.search.survey import Survey
from jizhu.translation import tr

CACHE_FILE = "rules.sqlite"

_SCHEMA = "PRAGMA secure_delete=ON; CREATE TABLE IF NOT EXISTS rules (key INTEGER PRIMARY KEY, vector BLOB);"
_SHORT_BACKLOG = 64
_MANY = 2000  # new rules a run
_FEW = 16


def vectors_of(survey: Survey, chosen: Candidates) -> Matrix:
    """Raises `Unavailable`."""
    status = survey.searcher.status()
    if (
        survey.hurried
        and status.model
        and (status.passages - status.embedded > _SHORT_BACKLOG or not status.embedded)
    ):
        survey.searcher.search(Query(text="rules"))  # sets the background worker going
        raise Unavailable(tr("The notes are still being embedded."))
    vectors = survey.searcher.vectors(survey.corpus, chosen.rows)
    texts = [" ".join(rule.words.split()) for rule in chosen.passages[: chosen.rules]]
    keys = [key_of(f"{status.model}\0{vectors.shape[1]}\0{text}") for text in texts]
    with closing(Cache(survey.workspace, CACHE_FILE, _SCHEMA)) as cache:
        known: dict[int, bytes] = cache.use(lambda db: dict(db.execute("SELECT * FROM rules"))) or {}
        waiting = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        # All or none in a quick check: the two kinds of vector compare badly with each other.
        wanted = list(waiting)[:_MANY] if survey.has_time or len(waiting) <= _FEW else []
        made = survey.searcher.encode([waiting[key] for key in wanted]) if wanted else vectors[:0]
        new = {key: vector.astype(np.float16).tobytes() for key, vector in zip(wanted, made, strict=True)}

        def save(db: sqlite3.Connection) -> None:
            db.executemany("DELETE FROM rules WHERE key = ?", [(key,) for key in known.keys() - set(keys)])
            db.executemany("REPLACE INTO rules VALUES (?, ?)", new.items())

        cache.use(save)
    for index, key in enumerate(keys):
        if alone := known.get(key) or new.get(key):
            vectors[index] = np.frombuffer(alone, np.float16)
    return vectors
