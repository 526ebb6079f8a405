"""Backups, and going back to one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jizhu.api.base import Base, Day

if TYPE_CHECKING:
    from jizhu.backup import Backup, Versions
    from jizhu.backup.restoring import Restored
    from jizhu.workspace.refs import Place


class BackupsApi(Base):
    def backup(self, *, push: bool = True) -> Backup:
        """Commit the memory files, and push them if there is a remote. A failed push keeps the commit."""
        from jizhu.backup import back_up

        return back_up(self._workspace, push=push)

    def backup_list(self, ref: str) -> Versions:
        """Every version of a file that the backups hold, newest first."""
        from jizhu.backup import Versions, versions

        return Versions(versions(self._workspace, self._place_to_restore(ref).path, None))

    def restore(self, ref: str, *, at: Day, dry_run: bool = False) -> Restored:
        """Put a file, or some of its lines, back as of a time or a commit. The present is backed up first."""
        from jizhu.backup.restoring import restore

        return restore(self._workspace, self._place_to_restore(ref), str(at), dry_run)

    def _place_to_restore(self, ref: str) -> Place:
        from jizhu.text.limits import MAX_QUERY_BYTES, checked
        from jizhu.workspace.refs import Place, parse_ref

        if place := parse_ref(self.path, checked(ref, "REF", MAX_QUERY_BYTES)):
            return place
        from jizhu.search.excerpts import get

        note = get(self._workspace, self._searcher, ref, self._workspace.audience())
        return Place(note.path, note.start_line, note.end_line)
