"""The owner's desk: `Memory`, and the views of it that only the dashboard needs."""

from datetime import date
from pathlib import Path

from jizhu.memory import Memory
from jizhu.search.results import Query
from jizhu.server.views import catalogue, files, overview, search, usage
from jizhu.workspace.refs import memory_path


class Desk(Memory):
    def __init__(self, path: Path) -> None:
        super().__init__(path, background=True)
        self._workspace.require()

    def warm_up(self) -> None:
        """Load the index and the model, and set the embedding going, ahead of the first request."""
        self._searcher.search(Query(text="memory"))

    def pulse(self) -> overview.Pulse:
        return overview.pulse(self._workspace)

    def overview(self) -> overview.Overview:
        return overview.overview(self._workspace, self._searcher)

    def usage(self, days: int) -> usage.UsageReport:
        return usage.report(self._workspace, self._searcher, days)

    def search(
        self, text: str, limit: int, since: date | None, until: date | None, **filters: str | None
    ) -> search.Search:
        return search.search(self._searcher, text, limit, since, until, filters)

    def names(self) -> catalogue.Names:
        return catalogue.names(self._searcher)

    def timelines(self, limit: int) -> catalogue.Timelines:
        return catalogue.timelines(self._workspace, self._searcher, limit)

    def file_list(self) -> files.Files:
        return files.list_files(self._workspace)

    def file_read(self, path: str) -> files.File:
        return files.read_file(self._workspace, memory_path(self.path, path))

    def file_save(self, path: str, text: str, version: str | None) -> files.File:
        return files.save_file(self._workspace, memory_path(self.path, path), text, version)

    def file_merge(self, path: str, base: str, text: str) -> files.Merge:
        return files.merge_file(self._workspace, memory_path(self.path, path), base, text)
