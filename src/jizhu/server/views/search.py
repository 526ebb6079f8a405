"""The owner's own search. Looking something up here does not count as the agent's use of it."""

from collections.abc import Mapping
from datetime import date

from msgspec import Struct

from jizhu.language.terms import words_of
from jizhu.search.keywords import content_words
from jizhu.search.results import Query, Recall
from jizhu.search.searcher import Searcher


class Search(Struct, frozen=True):
    recall: Recall
    marks: list[str]
    """The question's words as the hits spell them: "shipping" finds "ships"."""


def search(
    searcher: Searcher,
    text: str,
    limit: int,
    since: date | None,
    until: date | None,
    filters: Mapping[str, str | None],
) -> Search:
    query = Query(
        text=text,
        budget=1 << 30,
        limit=limit,
        since=since,
        until=until,
        kind=filters["kind"],
        project=filters["project"],
        entity=filters["entity"],
        explain=True,
    )
    result = searcher.search(query)
    terms = {word.term for word in content_words(text)}
    marks = {word.written for hit in result.hits for word in words_of(hit.text) if word.term in terms}
    return Search(result, sorted(marks, key=lambda mark: (-len(mark), mark)))
