"""Finding knowledge: the entries that match, and all that is filed under a project."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from jizhu.errors import BadInput
from jizhu.knowledge.entries import Entry, read_entries
from jizhu.knowledge.projects import Project, find_project, names_of
from jizhu.search.results import Query
from jizhu.text.masking import mask
from jizhu.text.normal import bare, fold
from jizhu.translation import tr
from jizhu.workspace import Workspace

if TYPE_CHECKING:
    from jizhu.search.searcher import Searcher

_SEARCHED = 50
_NEAR_THE_BEST = 0.5


class ProjectPage(Project, frozen=True):
    text: str
    """Its front page."""
    entries: list[Entry]


def _same(wanted: str | None, *values: str | None) -> bool:
    return not wanted or any(fold(value).strip() == fold(wanted).strip() for value in values if value)


def _matching(searcher: "Searcher", entries: list[Entry], query: Query) -> list[Entry]:
    """Best first: what the search finds, then whatever else holds the query letter for letter."""
    result = searcher.search(query)
    by_place = {(entry.path, entry.id): entry for entry in entries}
    hits = [hit for hit in result.hits if (hit.path, hit.id) in by_place]
    found = {
        (hit.path, hit.id): by_place[hit.path, hit.id]
        for hit in hits
        if hit.score >= _NEAR_THE_BEST * hits[0].score
    }
    literal = query.text.strip().casefold()
    for place, entry in by_place.items():
        if literal in "\n".join([entry.id, entry.title, entry.content, *entry.tags]).casefold():
            found.setdefault(place, entry)
    if result.verdict == "found":
        searcher.usage.count_use(entry.id for entry in list(found.values())[:3])
    return list(found.values())


def list_entries(
    workspace: Workspace,
    searcher: "Searcher",
    cold: Callable[[], Collection[str]],
    *,
    project: str | None,
    tag: str | None,
    category: str | None,
    query: str | None,
    limit: int | None,
    audience: str,
) -> list[Entry]:
    if limit is not None and limit < 1:
        raise BadInput(tr("The limit must be 1 or more."))
    entries = [
        entry
        for entry in read_entries(workspace, audience)
        if _same(project, entry.project) and _same(category, entry.category) and _same(tag, *entry.tags)
    ]
    searching = bool(query and query.strip())
    if query and searching:
        asked = Query(
            text=query,
            audience=workspace.audience(audience),
            budget=1 << 30,
            limit=_SEARCHED,
            project=project,
            tag=tag or category,
            kind="knowledge",
        )
        entries = _matching(searcher, entries, asked)
    unused = cold()
    entries = [replace(entry, cold=True) if entry.id in unused else entry for entry in entries]
    return (entries if searching else sorted(entries, key=lambda entry: entry.cold))[:limit]


def show_project(workspace: Workspace, name: str) -> ProjectPage:
    project = find_project(workspace, name)
    names = names_of(project)
    return ProjectPage(
        **asdict(project),
        text=mask(workspace.read(project.path).text) if project.path else "",
        entries=[entry for entry in read_entries(workspace) if bare(entry.project or "") in names],
    )
