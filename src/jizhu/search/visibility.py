"""Which passages a question may see: by audience, by filter, and by what was current at the time."""

from datetime import date, tzinfo

import numpy as np

from jizhu.language.terms import facet
from jizhu.records.ledger import Event, Versions
from jizhu.search.corpus import Corpus, Mask
from jizhu.search.passage import Passage
from jizhu.search.results import Query
from jizhu.search.segment import Column
from jizhu.search.superseded import ending_of
from jizhu.workspace import layout


class Standing:
    def __init__(self, corpus: Corpus, query: Query, zone: tzinfo | None) -> None:
        self._corpus, self._zone = corpus, zone
        self.visible = corpus.readable(query.audience)
        self.versions, self._not_yet = corpus.versions, set[str]()
        if query.as_of:
            self._go_back(query.as_of)
        elif query.today and query.today != self.versions.today:
            self.versions = Versions(self.versions.events, query.today)
        self.counted = self.visible & ~corpus.with_ids(query.without_ids | self._not_yet)
        """What may sway the scores of others. The message that is being searched for may not."""
        self.wanted = self.counted & self._filters(query)

    def day(self, event: Event) -> date:
        return event.at.astimezone(self._zone).date()

    def _go_back(self, day: date) -> None:
        events = self._corpus.versions.events
        self.versions = Versions((event for event in events if self.day(event) <= day), day, is_past=True)
        began: dict[str, bool] = {}
        for event in events:
            began.setdefault(event.id, (event.since or "")[:10] <= day.isoformat())
            began.setdefault(event.by or event.id, self.day(event) <= day)
        self._not_yet = {note_id for note_id, has_begun in began.items() if not has_begun}
        self.visible = self.visible & (self._corpus[Column.FIRST_DAY] <= day.toordinal())

    def _filters(self, query: Query) -> Mask:
        corpus = self._corpus
        wanted = np.ones(corpus.size, bool)
        for name in ("project", "tag", "entity"):
            if value := getattr(query, name):
                wanted &= corpus.holding(facet(name, value))
        if query.kind:
            wanted &= np.any([corpus.holding(facet("kind", kind)) for kind in query.kind.split(",")], axis=0)
        if query.since:
            wanted &= corpus[Column.LAST_DAY] >= query.since.toordinal()
        if query.until:
            wanted &= (corpus[Column.FIRST_DAY] <= query.until.toordinal()) & (corpus[Column.FIRST_DAY] > 0)
        if query.without_paths:
            wanted &= ~corpus.in_paths(query.without_paths)
        return wanted

    def is_shown(self, passage: Passage) -> bool:
        ending = ending_of(passage, self.versions)
        if ending is None:
            # A ledger's copy of a note matters only while the note is out of its file.
            return passage.path not in layout.LEDGERS.values() or passage.id in self._corpus.versions.ended
        return ending.action != "forgotten"
