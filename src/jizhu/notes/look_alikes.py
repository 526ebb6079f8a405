"""Notes that may say what a forgotten or erased one said, and that only the owner can tell apart."""

from collections.abc import Collection, Sequence

import numpy as np
from msgspec import Struct

from jizhu.search.keywords import content_words
from jizhu.search.results import Query
from jizhu.search.searcher import Searcher
from jizhu.search.superseded import ending_of
from jizhu.text.fingerprint import values_in

_SHARED_WORDS = 0.6
_MOST = 20
_BY_MEANING = 3


class Line(Struct, frozen=True):
    ref: str
    text: str


def look_alikes(searcher: Searcher, texts: Sequence[str], *, ended_too: bool) -> list[Line]:
    """Those that have most of a text's words or one of its values, the closest first. Needs no model."""
    corpus = searcher.corpus()
    likeness = np.zeros(corpus.size)
    for text in texts:
        if terms := [word.term for word in content_words(text) if not word.is_part]:
            likeness = np.maximum(likeness, np.mean([corpus.holding(term) for term in terms], axis=0))
        for value in values_in(text):
            likeness[corpus.holding(content_words(value)[0].term) & (likeness < _SHARED_WORDS)] = (
                _SHARED_WORDS
            )
    rows = np.flatnonzero(likeness >= _SHARED_WORDS)
    lines: dict[str, Line] = {}
    for passage in map(corpus.passage, rows[np.argsort(-likeness[rows], kind="stable")].tolist()):
        if ended_too or not (
            passage.noise or passage.path.endswith(".jsonl") or ending_of(passage, corpus.versions)
        ):
            lines.setdefault(passage.ref, Line(passage.ref, passage.shown))
        if len(lines) == _MOST:
            break
    return list(lines.values())


def alike_in_meaning(searcher: Searcher, text: str, without_ids: Collection[str]) -> list[Line]:
    query = Query(text=text, without_ids=frozenset(without_ids), limit=_BY_MEANING)
    return [Line(hit.ref, hit.text) for hit in searcher.similar(query)]
