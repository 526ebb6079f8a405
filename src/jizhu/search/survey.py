"""The workspace at one moment, read once for all checks."""

from contextlib import suppress
from functools import cached_property

from jizhu.errors import JizhuError
from jizhu.records.reviews import Review, read_reviews
from jizhu.search.passage import Passage
from jizhu.search.searcher import Searcher
from jizhu.search.superseded import ending_of
from jizhu.text.document import Document
from jizhu.workspace import Workspace, layout

_SMALL_WORKSPACE = 2000  # passages


class Survey:
    """With `hurried`, no check waits for a download or a backlog, or loads the inference model.

    With `thorough`, the models read all that is new, however large the workspace.
    """

    def __init__(
        self,
        workspace: Workspace,
        searcher: Searcher,
        *,
        hurried: bool = False,
        thorough: bool = True,
        progress: bool = False,
    ) -> None:
        self.workspace, self.searcher = workspace, searcher
        self.hurried, self.progress = hurried, progress
        self.settings, self.now = workspace.settings, workspace.now()
        self.corpus = searcher.corpus()
        # A large workspace uses up most of a quick check's time on its own.
        self.has_time = not hurried and (thorough or self.corpus.size < _SMALL_WORKSPACE)
        self.tiers = {path: layout.tier_of(path) for path in sorted(self.corpus.segments)}

    @cached_property
    def documents(self) -> dict[str, Document]:
        """Every file that can be read."""
        documents = {}
        for path in self.tiers:
            with suppress(JizhuError):
                documents[path] = self.workspace.read(path)
        return documents

    @cached_property
    def reviews(self) -> dict[tuple[str, ...], Review]:
        return read_reviews(self.workspace)

    def current_in(self, path: str) -> list[Passage]:
        return [p for p in self.corpus.passages_in(path) if not ending_of(p, self.corpus.versions)]
