"""Which note a "forget that…" names. Where that is not plain, it is left to `learn` or the agent."""

from datetime import date
from typing import TYPE_CHECKING

from jizhu.language.subjects import telling_terms
from jizhu.records.statement import read_statement
from jizhu.search.results import Hit, Query

if TYPE_CHECKING:
    from jizhu.search.searcher import Searcher

_CANDIDATES = 20
_QUERY_CHARACTERS = 500
_RESTATED = 0.75
# They ask for the forgetting, and do not say of what.
_FRAMING = """forget drop delete remove erase scrap said told mentioned earlier before note
    memory thing bit part
    忘 忘掉 忘记 忘了 删 删掉 删除 去掉 之前 刚才 以前 说 说过 告诉 那条 这条 那件 事 记忆 关于 帮 记"""


def note_to_forget(searcher: "Searcher", text: str, said_on: date) -> Hit | None:
    """The one note that the message says again, or else the only one that has all that it names."""
    text = text[:_QUERY_CHARACTERS]
    named = telling_terms(text) - telling_terms(_FRAMING)
    found = searcher.search(Query(text=text, limit=_CANDIDATES, keyword_only=True)).hits if named else []
    notes = {
        hit: telling_terms(read_statement(hit.text).text)
        for hit in found
        if hit.scope == "private" and not hit.speaker and (hit.date or said_on) <= said_on
    }
    whole = [hit for hit, terms in notes.items() if named <= terms]
    restated = [
        hit for hit, terms in notes.items() if len(terms & named) >= max(_RESTATED * len(terms | named), 2)
    ]
    meant = {hit.id: hit for hit in restated or whole}
    return meant.popitem()[1] if len(meant) == 1 else None
