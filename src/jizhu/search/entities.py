"""All that is known of one name."""

import re
from datetime import date

import numpy as np
from msgspec import Struct

from jizhu.errors import BadInput
from jizhu.language.terms import facet, spelling, words_of
from jizhu.search.corpus import Corpus, Mask
from jizhu.search.entity_pages import EntityPages
from jizhu.search.hits import as_hit
from jizhu.search.passage import Passage
from jizhu.search.results import Hit, Query
from jizhu.search.visibility import Standing
from jizhu.text.limits import MAX_QUERY_BYTES, checked
from jizhu.text.normal import bare, fold, plain
from jizhu.translation import tr
from jizhu.workspace import Workspace
from jizhu.workspace.audience import Audience


class Entity(Struct, frozen=True):
    name: str
    page: str | None
    """Its page in `bank/entities/`, if it has one."""
    notes: list[Hit]
    """Newest first; those without a date come last."""
    total: int
    """How many notes there are, of which `notes` may be only the newest."""


def _mention(name: str) -> re.Pattern[str]:
    """The name with any spacing or hyphens, but not as part of a longer Latin word."""
    parts = map(re.escape, re.findall(r"[^\s_-]+", fold(name)))
    return re.compile(r"(?<![a-z0-9])" + r"[\s_-]*".join(parts) + r"(?![a-z0-9])")


def _may_mention(corpus: Corpus, name: str) -> Mask:
    terms = [*(word.term for word in words_of(name)), *spelling(plain(name))]
    rows: Mask = np.any([corpus.holding(term) for term in terms], axis=0)
    return rows


def _newest_first(passage: Passage) -> tuple[date, int]:
    return passage.day or date.min, passage.start if passage.day else 0


def entity(workspace: Workspace, corpus: Corpus, name: str, audience: Audience, limit: int) -> Entity:
    name = checked(name, "name", MAX_QUERY_BYTES).lstrip("@＠")
    if not bare(name) or limit < 1:
        raise BadInput(tr("Give a name with a letter or digit in it, and a limit of 1 or more."))
    standing, mention = Standing(corpus, Query(text=name, audience=audience), workspace.zone), _mention(name)
    filed = corpus.holding(facet("entity", name))
    rows = np.flatnonzero((filed | _may_mention(corpus, name)) & standing.visible)
    notes: dict[str, Passage] = {}
    for row in rows[np.argsort(corpus.second_hand[rows], kind="stable")].tolist():
        passage = corpus.passage(row)
        about = "\n".join((*passage.headings[-1:], passage.context, passage.words))
        if not passage.noise and standing.is_shown(passage) and (filed[row] or mention.search(fold(about))):
            notes.setdefault(passage.id, passage)
    page = EntityPages(corpus).existing(name)
    newest = sorted(notes.values(), key=_newest_first, reverse=True)[:limit]
    hits = [as_hit(passage, standing) for passage in newest]
    return Entity(name, page if page and audience.may_read(page) else None, hits, len(notes))
