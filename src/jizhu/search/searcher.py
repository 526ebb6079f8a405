"""One workspace's search: always on the files as they are at the moment of the call."""

import itertools
import threading
from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from jizhu.errors import BadInput, Unavailable
from jizhu.search import selection
from jizhu.search.candidates import Candidate
from jizhu.search.corpus import Corpus
from jizhu.search.database import Cache
from jizhu.search.embeddings import Meaning
from jizhu.search.hits import as_hit, within_budget
from jizhu.search.index import INDEX_FILE, SCHEMA, Index
from jizhu.search.keywords import match_keywords
from jizhu.search.passage import KINDS, Passage
from jizhu.search.pipeline import Found, Search
from jizhu.search.results import Hit, IndexStatus, Query, Recall
from jizhu.search.standing_notes import of_other_projects, standing_notes
from jizhu.search.superseded import ending_of
from jizhu.search.usage import Usage
from jizhu.search.visibility import Standing
from jizhu.text.limits import MAX_QUERY_BYTES, checked
from jizhu.text.masking import mask
from jizhu.text.tokens import clip
from jizhu.translation import tr
from jizhu.workspace import Workspace
from jizhu.workspace.audience import Audience

_USUAL_HITS = 8
_CONSIDERED = 14
_USED_HITS = 3
_OPENING_TOKENS = 128
"""Of a long message, only so much is searched for: the encoder's time grows with its length."""


class Searcher:
    """Thread-safe. With `background`, no call waits for a download or a backlog; it says `degraded`."""

    def __init__(self, workspace: Workspace, *, background: bool = False, progress: bool = False) -> None:
        self._workspace = workspace
        self._cache = Cache(workspace, INDEX_FILE, SCHEMA)
        self._index = Index(workspace, self._cache, progress)
        self._meaning = Meaning(workspace, self._cache, background=background, progress=progress)
        self._refreshing = threading.Lock()
        self._turns = itertools.count()
        self._latest: tuple[int, Corpus] | None = None
        self.usage = Usage(workspace)

    def corpus(self) -> Corpus:
        """The passages that we keep and may change."""
        return self.everything().own

    def everything(self) -> Corpus:
        """All passages, as this call first found them, with the change that it plans. Needs no model."""
        corpus = self._workspace.once(self, self._on_disk)
        plan = self._workspace.plan
        if not plan or not plan.files:
            return corpus
        return self._workspace.once((self, *plan.files.items()), lambda: self._index.planned(corpus, plan))

    def _on_disk(self) -> Corpus:
        asked = next(self._turns)
        with self._refreshing, self._workspace.on_disk():
            # A refresh that began after this call did has seen all that this call must see.
            if self._latest is None or self._latest[0] < asked:
                self._latest = (next(self._turns), self._index.refresh())
            return self._latest[1]

    def current_passages(self) -> list[Passage]:
        """Every passage that was neither replaced nor forgotten, in file order."""
        corpus = self.corpus()
        return [
            p
            for p in corpus.passages()
            if not ending_of(p, corpus.versions) and not p.path.endswith(".jsonl")
        ]

    def hits_of(self, passages: Sequence[Passage]) -> list[Hit]:
        standing = Standing(self.corpus(), Query(text=""), self._workspace.zone)
        return [as_hit(passage, standing) for passage in passages]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors of any texts. Raises `Unavailable`."""
        return self._meaning.encode(texts)

    def vectors(self, corpus: Corpus, rows: Sequence[int]) -> NDArray[np.float32]:
        """The stored unit vectors of these rows, each made with its headings. Raises `Unavailable`."""
        if self._meaning.model is None:
            raise Unavailable(tr('jizhu.toml turns the model off, with encoder = "none".'))
        self._meaning.catch_up(corpus)
        return self._meaning.unit_vectors(corpus, rows)

    def recall(self, query: Query) -> Recall:
        """Search, and count what was found as used."""
        result = self.search(query)
        if result.verdict == "found":
            self.usage.count_use(hit.id for hit in result.hits[:_USED_HITS])
        elif query.audience.role == "owner":
            self.usage.count_unanswered(mask(query.text.strip()))
        return result

    def expect(self, text: str) -> None:
        """Begin to encode a text that is about to be searched for."""
        Search(self._meaning, Query(text=text), self._workspace.today())

    def related(self, query: Query, project: str | None = None) -> Recall:
        """The few current notes that may help with a message: what it asks about, and what stands."""
        search, corpus, standing = self._prepare(query)
        if project:
            standing.wanted &= ~of_other_projects(corpus, project)
        if not standing.wanted.any():
            return Recall("none", [], [], False, [])
        found = search.find(corpus, standing, _CONSIDERED)
        current = [c for c in found.chosen if not ending_of(c.passage, standing.versions)]
        chosen = selection.related(
            found._replace(chosen=current), standing_notes(corpus, standing, found.ranking)
        )
        hits = [as_hit(candidate.passage, standing, candidate.score) for candidate in chosen]
        return Recall(found.verdict, hits, [], bool(search.shortfalls), search.shortfalls)

    def similar(self, query: Query) -> list[Hit]:
        """Current notes that say nearly what this text says, and so may be an older form of it."""
        text = clip(query.text, _OPENING_TOKENS)[:2000].strip()
        hits = self._search(replace(query, text=text), selection.similar).hits if text else []
        return [hit for hit in hits if hit.status == "current"]

    def search(self, query: Query) -> Recall:
        return self._search(query, selection.everything if query.limit else selection.worth_reading)

    def _prepare(self, query: Query) -> tuple[Search, Corpus, Standing]:
        query = replace(query, text=mask(checked(query.text, "query", MAX_QUERY_BYTES)))
        _check(query)
        search = Search(self._meaning, query, query.today or query.as_of or self._workspace.today())
        corpus = self.everything()
        return search, corpus, Standing(corpus, query, self._workspace.zone)

    def _search(self, query: Query, select: Callable[[Found], list[Candidate]]) -> Recall:
        search, corpus, standing = self._prepare(query)
        warnings = list(corpus.problems(query.audience).values())
        if not standing.wanted.any():
            missing = match_keywords(corpus, mask(query.text), standing.visible).missing
            return Recall("none", [], missing, False, warnings)
        found = search.find(corpus, standing, query.limit or _USUAL_HITS)
        hits = [
            as_hit(c.passage, standing, c.score, _rounded(c.parts) if query.explain else None)
            for c in (select(found) if found.verdict != "none" else ())
        ]
        hits = within_budget(hits, query.budget or self._workspace.settings.budgets.recall)
        missing = found.ranking.matches.missing
        return Recall(found.verdict, hits, missing, bool(search.shortfalls), warnings + search.shortfalls)

    def index(self, *, rebuild: bool = False) -> IndexStatus:
        if rebuild:
            self.close()
            self._cache.destroy()
        corpus, failure = self.everything(), []
        try:
            if self._meaning.model:
                self._meaning.catch_up(corpus)
        except Unavailable as error:
            failure = [
                tr("Not all passages have a vector; recall uses keywords for those. {error}", error=error)
            ]
        self._meaning.prune(corpus)
        status = self.status()
        return replace(status, warnings=[*status.warnings, *failure])

    def status(self) -> IndexStatus:
        corpus = self.everything()
        problems = list(corpus.problems(Audience()).values())
        embedded = self._meaning.embedded(corpus)
        return IndexStatus(len(corpus.segments), corpus.size, embedded, self._meaning.model, problems)

    def scrub(self) -> None:
        """Leave nothing in the index of text that the files no longer hold."""
        self._meaning.prune(self.everything())
        self._cache.scrub()

    def close(self) -> None:
        self._meaning.close()
        with self._refreshing:
            self._index.reset()
            self._latest = None
        self._cache.close()
        self.usage.close()


def _rounded(parts: dict[str, float]) -> dict[str, float]:
    return {name: round(part, 3) + 0 for name, part in parts.items()}


def _check(query: Query) -> None:
    if query.kind and set(query.kind.split(",")).difference(KINDS):
        raise BadInput(
            tr('There is no kind "{kind}". Use one of: {kinds}.', kind=query.kind, kinds=", ".join(KINDS))
        )
    if query.since and query.until and query.since > query.until:
        raise BadInput(
            tr("since ({since}) is after until ({until}). Swap them.", since=query.since, until=query.until)
        )
    for name, value in (("budget", query.budget), ("limit", query.limit)):
        if value is not None and value < 1:
            raise BadInput(tr("The {name} must be 1 or more.", name=name))
