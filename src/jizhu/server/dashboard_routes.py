"""The routes behind the dashboard's pages."""

from datetime import date
from typing import Annotated

from msgspec import Meta

from jizhu.backup import Backup, Versions
from jizhu.backup.restoring import Restored
from jizhu.conflicts.pairs import Conflicts
from jizhu.conflicts.settling import Settled
from jizhu.memory import Memory
from jizhu.server.endpoint import Routes
from jizhu.server.routes import Count, Ref, Text
from jizhu.server.views import Desk
from jizhu.server.views.catalogue import Names, Timelines
from jizhu.server.views.files import File, Files, Merge
from jizhu.server.views.overview import Overview, Pulse
from jizhu.server.views.search import Search

dashboard = Routes("dashboard", "For the dashboard's own pages. These may change in any release.")


@dashboard("GET /api/dashboard/pulse")
def pulse(desk: Desk) -> Pulse:
    """A stamp that changes when the files do."""
    return desk.pulse()


@dashboard("GET /api/dashboard/overview")
def overview(desk: Desk) -> Overview:
    """Sizes, activity, and the last backup and sync."""
    return desk.overview()


@dashboard("GET /api/dashboard/search")
def search(
    desk: Desk,
    *,
    q: Text,
    limit: Annotated[int, Meta(ge=1, le=500)] = 20,
    since: date | None = None,
    until: date | None = None,
    kind: str | None = None,
    project: str | None = None,
    entity: str | None = None,
) -> Search:
    """Recall with the words to highlight. It counts no use."""
    return desk.search(q, limit, since, until, kind=kind, project=project, entity=entity)


@dashboard("GET /api/dashboard/names")
def names(desk: Desk) -> Names:
    """The names that notes are filed under."""
    return desk.names()


@dashboard("GET /api/dashboard/timelines")
def timelines(desk: Desk, *, limit: Count = 20) -> Timelines:
    """The notes that were replaced or forgotten, each with all its versions."""
    return desk.timelines(limit)


@dashboard("GET /api/dashboard/files")
def file_list(desk: Desk) -> Files:
    """Every memory file."""
    return desk.file_list()


@dashboard("GET /api/dashboard/file")
def file_read(desk: Desk, *, path: Text) -> File:
    """One memory file, as text and rendered."""
    return desk.file_read(path)


@dashboard("PUT /api/dashboard/file")
def file_save(desk: Desk, *, path: Text, text: str, version: str | None = None) -> File:
    """Save a file if it still has this version; without one, make a new file."""
    return desk.file_save(path, text, version)


@dashboard("POST /api/dashboard/merge")
def file_merge(desk: Desk, *, path: Text, base: str, text: str) -> Merge:
    """Join a draft made from `base` with what the file holds now. Nothing is written."""
    return desk.file_merge(path, base, text)


@dashboard("GET /api/dashboard/backups")
def backup_list(memory: Memory, *, path: Text) -> Versions:
    """The versions of a file that the backups hold."""
    return memory.backup_list(path)


@dashboard("POST /api/dashboard/backups")
def backup(memory: Memory, *, push: bool = True) -> Backup:
    """Back up now."""
    return memory.backup(push=push)


@dashboard("POST /api/dashboard/restore")
def restore(memory: Memory, *, path: Text, at: Text, dry_run: bool = False) -> Restored:
    """Put a file back as it was at a time or a commit."""
    return memory.restore(path, at=at, dry_run=dry_run)


@dashboard("GET /api/dashboard/conflicts")
def conflict_list(memory: Memory) -> Conflicts:
    """The pairs of notes that contradict each other, or may."""
    return memory.conflict_list()


@dashboard("POST /api/dashboard/conflicts/keep")
def conflict_keep(memory: Memory, *, keep: Ref, over: Ref) -> Settled:
    """Keep one note of a pair, and record the other as replaced by it."""
    return memory.conflict_keep(keep, over)


@dashboard("POST /api/dashboard/conflicts/dismiss")
def conflict_dismiss(memory: Memory, *, a: Ref, b: Ref) -> Settled:
    """Record that both notes of a pair hold."""
    return memory.conflict_dismiss(a, b)
