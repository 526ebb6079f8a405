"""The owner's own search. Looking something up here does not count as the agent's use of it."""

from itertools import islice

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from jizhu.language.terms import words_of
from jizhu.search.keywords import content_words
from jizhu.search.results import Hit, Query, Recall
from jizhu.search.searcher import Searcher
from jizhu.search.segment import Column
from jizhu.search.visibility import Standing
from jizhu.text.normal import is_chinese
from jizhu.workspace import Workspace


class Search(Struct, frozen=True):
    recall: Recall
    marks: list[str]
    """The question's words as the hits spell them: "shipping" finds "ships"."""
    undated: list[Hit]
    """What a date filter left out only because it has no date."""


def _newest(workspace: Workspace, searcher: Searcher, query: Query, *, undated: bool = False) -> Recall:
    corpus = searcher.corpus()
    standing, days = Standing(corpus, query, workspace.zone), corpus[Column.FIRST_DAY]
    rows = np.flatnonzero(standing.wanted & corpus.real & (days == 0 if undated else True))
    passages = map(corpus.passage, rows[np.argsort(-days[rows], kind="stable")].tolist())
    hits = searcher.hits_of(list(islice(filter(standing.is_shown, passages), query.limit)))
    return Recall(
        "found" if hits else "none", hits, [], False, list(corpus.problems(query.audience).values())
    )


def _missing(result: Recall) -> list[str]:
    """That a word is in no note says nothing where the answer stands in other words or another language."""
    if result.verdict == "found" or not result.hits:
        return []
    return [word for word in result.missing if is_chinese(word) == is_chinese(result.hits[0].text)]


def search(workspace: Workspace, searcher: Searcher, query: Query) -> Search:
    query = replace(query, budget=1 << 30, explain=True)
    any_time, is_dated = replace(query, since=None, until=None), bool(query.since or query.until)
    if not query.text.strip():
        undated = _newest(workspace, searcher, any_time, undated=True).hits if is_dated else []
        return Search(_newest(workspace, searcher, query), [], undated)
    result = searcher.search(query)
    undated = [hit for hit in searcher.search(any_time).hits if not hit.date] if is_dated else []
    undated = [hit for hit in undated if hit.ref not in {shown.ref for shown in result.hits}]
    terms = {word.term for word in content_words(query.text)}
    words = (word for hit in (*result.hits, *undated) for word in words_of(hit.text))
    marks = sorted(
        {word.written for word in words if word.term in terms}, key=lambda mark: (-len(mark), mark)
    )
    return Search(replace(result, missing=_missing(result)), marks, undated)
