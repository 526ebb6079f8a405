"""Backups, and going back to one."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from jizhu.api.base import Base, Day

if TYPE_CHECKING:
    from jizhu.backup import Backup, Versions
    from jizhu.backup.choosing import Choice
    from jizhu.backup.restoring import Restored
    from jizhu.workspace.refs import Place


class BackupsApi(Base):
    def backup(self, *, push: bool = True) -> Backup:
        """Commit the memory files, and push them if a remote was chosen. A failed push keeps the commit."""
        from jizhu.backup import back_up

        self._read_journal()
        return back_up(self._workspace, push=push)

    def backup_setup(
        self,
        url: str | os.PathLike[str] | None = None,
        *,
        whole_branch: bool = False,
        with_ignored: bool = False,
        dry_run: bool = False,
    ) -> Choice:
        """Choose the remote for memory, and learn what the next backup will send. Nothing is sent yet."""
        from jizhu.backup.choosing import set_up

        return set_up(self._workspace, os.fspath(url) if url else None, whole_branch, with_ignored, dry_run)

    def backup_leave(self) -> Choice:
        """Keep backups on this machine from now on. What was sent stays on the remote."""
        from jizhu.backup.choosing import leave

        return leave(self._workspace)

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
