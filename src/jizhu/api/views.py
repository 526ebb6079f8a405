"""What the dashboard shows. These methods have no command, and may change in any release."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from jizhu.api.base import Day
from jizhu.api.health import HealthApi

if TYPE_CHECKING:
    from jizhu.views.catalogue import Names, Timelines
    from jizhu.views.checkup import Checked, Checkup
    from jizhu.views.files import Deleted, File, Files, Merge
    from jizhu.views.overview import Overview, Pulse
    from jizhu.views.search import Search
    from jizhu.views.usage import UsageReport


class ViewsApi(HealthApi):
    def pulse(self) -> Pulse:
        """A stamp that changes when anything on a page may have."""
        from jizhu.views.overview import pulse

        return pulse(self._workspace)

    def overview(self) -> Overview:
        """Sizes, activity, the last backup and sync, and how far the owner is with setting up."""
        from jizhu.views.overview import overview

        return overview(self._workspace, self._searcher)

    def checkup(self) -> Checked:
        """Doctor's findings and the open pairs. A check that takes long goes on in a thread; ask again."""
        return self._checkup.of(self.pulse().stamp)

    @cached_property
    def _checkup(self) -> Checkup:
        from jizhu.views.checkup import Checkup

        return Checkup(self.doctor, self.conflict_list)

    def usage(self, *, days: int = 30) -> UsageReport:
        """What was used most, what is about to go cold, and what was asked in vain."""
        from jizhu.views.usage import report

        return report(self._workspace, self._searcher, days)

    def usage_dismiss(self, question: str) -> None:
        """Take a question off the list of those that found no record."""
        self._searcher.usage.erase((), [question])

    def browse(
        self,
        words: str = "",
        *,
        limit: int = 20,
        since: Day | None = None,
        until: Day | None = None,
        kind: str | None = None,
        project: str | None = None,
        entity: str | None = None,
    ) -> Search:
        """Recall that counts no use. Without words, the newest notes that pass the filters."""
        from jizhu.search.results import Query
        from jizhu.views.search import search

        first, last = self._day(since, "since"), self._day(until, "until")
        query = Query(
            text=words, limit=limit, since=first, until=last, kind=kind, project=project, entity=entity
        )
        return search(self._workspace, self._searcher, query)

    def names(self) -> Names:
        """The names and projects that notes are filed under."""
        from jizhu.views.catalogue import names

        return names(self._searcher)

    def timelines(self, *, limit: int = 20) -> Timelines:
        """The notes that were replaced or forgotten, each with all its versions."""
        from jizhu.views.catalogue import timelines

        return timelines(self._workspace, self._searcher, limit)

    def file_list(self) -> Files:
        """Every memory file."""
        from jizhu.views.files import list_files

        return list_files(self._workspace)

    def file_list_deleted(self) -> Deleted:
        """The files that are gone, but that a backup holds."""
        from jizhu.views.files import deleted_files

        return deleted_files(self._workspace)

    def file_read(self, path: str) -> File:
        """One memory file, as text and rendered."""
        from jizhu.views.files import read_file

        return read_file(self._workspace, path)

    def file_save(self, path: str, text: str, *, version: str | None = None) -> File:
        """Save a file if it still has this version; without one, make a new file."""
        from jizhu.views.files import save_file

        return save_file(self._workspace, path, text, version)

    def file_merge(self, path: str, base: str, text: str) -> Merge:
        """Join a draft made from `base` with what the file holds now. Nothing is written."""
        from jizhu.views.files import merge_file

        return merge_file(self._workspace, path, base, text)
