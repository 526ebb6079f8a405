"""The names that notes are about, and the notes that have changed over time."""

from collections import Counter
from contextlib import suppress

from msgspec import Struct

from jizhu.errors import JizhuError
from jizhu.knowledge.entries import REMOVED
from jizhu.notes.versions import History, history
from jizhu.search.searcher import Searcher
from jizhu.text.normal import bare
from jizhu.workspace import Workspace
from jizhu.workspace.audience import Audience


class Names(Struct, frozen=True):
    names: list[str]
    """The one with most notes first."""
    projects: list[str]


class Timelines(Struct, frozen=True):
    timelines: list[History]
    """The latest change first."""
    total: int


def names(searcher: Searcher) -> Names:
    passages = [passage for passage in searcher.current_passages() if not passage.noise]
    written = Counter(name for passage in passages for name in passage.entities)
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for name, count in written.most_common():
        counts[spellings.setdefault(bare(name), name)] += count
    projects = sorted({passage.project for passage in passages if passage.project})
    return Names([name for name, _ in counts.most_common() if bare(name)], projects)


def timelines(workspace: Workspace, searcher: Searcher, limit: int) -> Timelines:
    versions = searcher.corpus().versions
    latest: list[str] = []
    seen: set[str] = set()
    for event in reversed(versions.events):
        related = {event.id, event.by or event.id}
        if not related & seen and event.action != "restored" and not event.id.startswith(REMOVED):
            latest.append(event.id)
        seen |= related if event.action != "restored" else set()
    found = []
    for note_id in latest[:limit]:
        with suppress(JizhuError):  # it was erased
            found.append(history(workspace, searcher, note_id, Audience()))
    return Timelines(found, len(found) + len(latest[limit:]))
