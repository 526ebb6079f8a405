"""Writing, finding and ending notes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jizhu.api.base import Base, Day

if TYPE_CHECKING:
    from jizhu.learning.status import Status
    from jizhu.notes.remember import Remembered
    from jizhu.notes.versions import Forgotten, History
    from jizhu.records.daily_log import Written
    from jizhu.search.entities import Entity
    from jizhu.search.results import Excerpt, IndexStatus, Recall


class NotesApi(Base):
    def log(self, text: str, *, title: str | None = None, slug: str | None = None) -> Written:
        """Add an entry to today's log."""
        from jizhu.records.daily_log import log
        from jizhu.secrets import keep_masked

        keep_masked(self._workspace, text, title)
        return log(self._workspace, text, title, slug)

    def remember(
        self,
        text: str,
        *,
        kind: str | None = None,
        about: str | None = None,
        confidence: float | None = None,
        core: bool = False,
        shared: bool = False,
        project: str | None = None,
        replaces: str | None = None,
        why: str | None = None,
    ) -> Remembered:
        """Keep one fact, rule, decision, lesson or incident, once. With a `project`, it stands only there."""
        from jizhu.notes.placement import make_note
        from jizhu.notes.remember import remember
        from jizhu.secrets import keep_masked

        note = make_note(text, kind, about, confidence, core, shared, project=project)
        keep_masked(self._workspace, text, why)
        return remember(self._workspace, self._searcher, note, replaces, why)

    def recall(
        self,
        query: str,
        *,
        budget: int | None = None,
        limit: int | None = None,
        since: Day | None = None,
        until: Day | None = None,
        as_of: Day | None = None,
        today: Day | None = None,
        project: str | None = None,
        tag: str | None = None,
        entity: str | None = None,
        kind: str | None = None,
        audience: str = "owner",
        keyword_only: bool = False,
        deep: bool = False,
        explain: bool = False,
    ) -> Recall:
        """Find the notes that answer a question. `today` is the day that "yesterday" counts from."""
        from jizhu.search.results import Query

        today = self._day(today, "today")
        asked = Query(
            text=query,
            audience=self._workspace.audience(audience, project),
            budget=budget,
            limit=limit,
            since=self._day(since, "since", today),
            until=self._day(until, "until", today),
            as_of=self._day(as_of, "as-of", today),
            today=today,
            project=project,
            tag=tag,
            entity=entity,
            kind=kind,
            keyword_only=keyword_only,
            deep=deep,
            explain=explain,
        )
        return self._searcher.recall(asked)

    def get(self, ref: str, *, audience: str = "owner", project: str | None = None) -> Excerpt:
        """The exact lines that a REF names: `path`, `path:12`, `path:12-30` or an id."""
        from jizhu.search.excerpts import get

        return get(self._workspace, self._searcher, ref, self._workspace.audience(audience, project))

    def forget(
        self, ref: str, *, erase: bool = False, why: str | None = None, dry_run: bool = False
    ) -> Forgotten:
        """Stop recalling a note. With `erase`, destroy its words too."""
        from jizhu.notes.versions import forget, with_reworded

        if erase:
            from jizhu.upkeep.erasure import erase_everywhere

            result = erase_everywhere(self._workspace, self._searcher, ref, dry_run)
        else:
            result = forget(self._workspace, self._searcher, ref, why, dry_run)
        return with_reworded(self._searcher, result)

    def entity(self, name: str, *, audience: str = "owner", limit: int = 50) -> Entity:
        """All that is known of one name, newest first, with sources."""
        from jizhu.search.entities import entity

        return entity(
            self._workspace, self._searcher.corpus(), name, self._workspace.audience(audience), limit
        )

    def history(self, ref: str, *, audience: str = "owner") -> History:
        """Every version of a note, oldest first."""
        from jizhu.notes.versions import history

        return history(self._workspace, self._searcher, ref, self._workspace.audience(audience))

    def index(self, *, rebuild: bool = False) -> IndexStatus:
        """Read and embed everything now. Other calls do so as needed."""
        self._read_journal()
        status = self._searcher.index(rebuild=rebuild)
        self._read_journal(fetch=True)
        return status

    def status(self) -> Status:
        """How much is indexed, which files could not be read, and how learning stands."""
        from msgspec.structs import asdict

        from jizhu.learning.status import Status, status

        return Status(**asdict(self._searcher.status()), learning=status(self._workspace))
