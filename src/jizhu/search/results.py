"""What a search is asked, and what it answers."""

import datetime as dt
from typing import Literal

from msgspec import Struct, field

from jizhu.search.passage import Said, Speaker
from jizhu.workspace.audience import Audience

Verdict = Literal["found", "weak", "none"]


class Query(Struct, frozen=True, kw_only=True):
    text: str
    audience: Audience = field(default_factory=Audience)
    budget: int | None = None
    limit: int | None = None
    since: dt.date | None = None
    until: dt.date | None = None
    as_of: dt.date | None = None
    today: dt.date | None = None
    project: str | None = None
    tag: str | None = None
    entity: str | None = None
    kind: str | None = None
    without_paths: frozenset[str] = frozenset()
    without_ids: frozenset[str] = frozenset()
    keyword_only: bool = False
    deep: bool = False
    explain: bool = False


class Hit(Struct, frozen=True, kw_only=True):
    id: str
    path: str
    start_line: int
    end_line: int
    text: str
    heading: str
    date: dt.date | None
    status: Literal["current", "superseded"]
    until: dt.date | None
    """When a superseded note ended, or the last day of one that holds for a time."""
    kind: str
    scope: Literal["private", "shared"]
    score: float
    explain: dict[str, float] | None = None
    """The parts of the score, when asked for."""
    speaker: Speaker | None = None
    """Who said it, if it is from the journal."""
    answers: Said | None = None
    """What a short answer replies to."""
    project: str | None = None

    @property
    def ref(self) -> str:
        span = f"-{self.end_line}" if self.end_line > self.start_line else ""
        return f"{self.path}:{self.start_line}{span}"


class Recall(Struct, frozen=True):
    verdict: Verdict
    hits: list[Hit]
    missing: list[str]
    """Words of the question that no note holds."""
    degraded: bool
    """Whether meaning was searched in part or not at all; `warnings` says why."""
    warnings: list[str]


class Excerpt(Struct, frozen=True):
    path: str
    start_line: int
    end_line: int
    text: str


class IndexStatus(Struct, frozen=True):
    files: int
    passages: int
    embedded: int
    model: str | None
    warnings: list[str]
