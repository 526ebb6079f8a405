"""The workspace at one moment, read once for all checks."""

from contextlib import suppress
from functools import cached_property

from jizhu.errors import JizhuError
from jizhu.recall.passage import Passage
from jizhu.recall.searcher import Searcher
from jizhu.recall.standing import ending_of
from jizhu.text.document import Document
from jizhu.upkeep.doctor.reviews import Review, read_reviews
from jizhu.workspace import Workspace, layout


class Survey:
    """With `hurried`, no check waits for a model to download or for a backlog to be embedded."""

    def __init__(self, workspace: Workspace, searcher: Searcher, *, hurried: bool = False) -> None:
        self.workspace, self.searcher, self.hurried = workspace, searcher, hurried
        self.settings, self.now = workspace.settings, workspace.now()
        self.corpus = searcher.corpus()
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
