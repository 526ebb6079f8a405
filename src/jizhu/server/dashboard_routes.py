"""The routes behind the dashboard's pages."""

from datetime import date
from typing import Annotated

from msgspec import Meta

from jizhu.backup import Backup, Versions
from jizhu.backup.restoring import Restored
from jizhu.conflicts.settling import Settled
from jizhu.memory import Memory
from jizhu.server.endpoint import Routes
from jizhu.server.preconditions import Was, check
from jizhu.server.routes import Count, Ref, Text
from jizhu.views.catalogue import Names, Timelines
from jizhu.views.checkup import Checked
from jizhu.views.files import Deleted, File, Files, Merge
from jizhu.views.overview import Overview, Pulse
from jizhu.views.search import Search
from jizhu.views.usage import UsageReport

dashboard = Routes("dashboard", "For the dashboard's own pages. These may change in any release.")


@dashboard("GET /api/dashboard/pulse")
def pulse(memory: Memory) -> Pulse:
    """A stamp that changes when the files do."""
    return memory.pulse()


@dashboard("GET /api/dashboard/overview")
def overview(memory: Memory) -> Overview:
    """Sizes, activity, and the last backup and sync."""
    return memory.overview()


@dashboard("GET /api/dashboard/search")
def search(
    memory: Memory,
    *,
    q: str = "",
    limit: Annotated[int, Meta(ge=1, le=500)] = 20,
    since: date | None = None,
    until: date | None = None,
    kind: str | None = None,
    project: str | None = None,
    entity: str | None = None,
) -> Search:
    """Recall with the words to highlight. It counts no use. Without words, the newest notes."""
    return memory.browse(q, limit=limit, since=since, until=until, kind=kind, project=project, entity=entity)


@dashboard("GET /api/dashboard/names")
def names(memory: Memory) -> Names:
    """The names that notes are filed under."""
    return memory.names()


@dashboard("GET /api/dashboard/timelines")
def timelines(memory: Memory, *, limit: Count = 20) -> Timelines:
    """The notes that were replaced or forgotten, each with all its versions."""
    return memory.timelines(limit=limit)


@dashboard("GET /api/dashboard/files")
def file_list(memory: Memory) -> Files:
    """Every memory file."""
    return memory.file_list()


@dashboard("GET /api/dashboard/deleted")
def file_list_deleted(memory: Memory) -> Deleted:
    """The files that are gone, but that a backup holds."""
    return memory.file_list_deleted()


@dashboard("GET /api/dashboard/file")
def file_read(memory: Memory, *, path: Text) -> File:
    """One memory file, as text and rendered."""
    return memory.file_read(path)


@dashboard("PUT /api/dashboard/file")
def file_save(memory: Memory, *, path: Text, text: str, version: str | None = None) -> File:
    """Save a file if it still has this version; without one, make a new file."""
    return memory.file_save(path, text, version=version)


@dashboard("POST /api/dashboard/merge")
def file_merge(memory: Memory, *, path: Text, base: str, text: str) -> Merge:
    """Join a draft made from `base` with what the file holds now. Nothing is written."""
    return memory.file_merge(path, base, text)


@dashboard("GET /api/dashboard/backups")
def backup_list(memory: Memory, *, path: Text) -> Versions:
    """The versions of a file that the backups hold."""
    return memory.backup_list(path)


@dashboard("POST /api/dashboard/backups")
def backup(memory: Memory, *, push: bool = True) -> Backup:
    """Back up now."""
    return memory.backup(push=push)


@dashboard("POST /api/dashboard/restore")
def restore(memory: Memory, *, path: Text, at: Text, dry_run: bool = False, was: Was = None) -> Restored:
    """Put a file back as it was at a time or a commit."""
    if was:  # no lock: both calls see one snapshot, and restore refuses a file that has left it
        check(was, memory.restore(path, at=at, dry_run=True), path)
    return memory.restore(path, at=at, dry_run=dry_run)


@dashboard("POST /api/dashboard/questions/dismiss")
def usage_dismiss(memory: Memory, *, question: Text) -> UsageReport:
    """Take a question off the list of those that found no record."""
    memory.usage_dismiss(question)
    return memory.usage()


@dashboard("GET /api/dashboard/checkup")
def checkup(memory: Memory) -> Checked:
    """Doctor's findings and the open pairs, or the last ones while a long check goes on."""
    return memory.checkup()


@dashboard("POST /api/dashboard/conflicts/keep")
def conflict_keep(memory: Memory, *, keep: Ref, over: Ref) -> Settled:
    """Keep one note of a pair, and record the other as replaced by it."""
    return memory.conflict_keep(keep, over)


@dashboard("POST /api/dashboard/conflicts/dismiss")
def conflict_dismiss(memory: Memory, *, a: Ref, b: Ref) -> Settled:
    """Record that both notes of a pair hold."""
    return memory.conflict_dismiss(a, b)
