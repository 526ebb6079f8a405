"""Teams and sync."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from jizhu.api.base import Base

if TYPE_CHECKING:
    from jizhu.errors import JizhuError
    from jizhu.notes.share import Promoted
    from jizhu.sync.clashes import Clash
    from jizhu.sync.health import SyncStatus
    from jizhu.sync.node import Setup, Synced
    from jizhu.sync.team import Joined


class SharingApi(Base):
    def team_join(
        self,
        folder: str | os.PathLike[str],
        *,
        tasks: bool = False,
        publish: bool = False,
        agent: str | None = None,
    ) -> Joined:
        """Share `shared-knowledge/`, and if asked the task board and publish locks, with a folder's team."""
        from jizhu.sync.team import join

        return join(self._workspace, os.fspath(folder), tasks=tasks, publish=publish, agent=agent)

    def team_leave(self) -> SyncStatus:
        """Stop sharing with the team, and keep a copy of its files."""
        from jizhu.sync.team import leave

        leave(self._workspace)
        return self.sync_status()

    def team_promote(self, ref: str, *, kind: str | None = None) -> Promoted:
        """Give a private note, or a range of them, to the team."""
        from jizhu.notes.share import promote

        return promote(self._workspace, self._searcher, ref, kind)

    def sync_setup(self, url: str | os.PathLike[str], *, agent: str | None = None) -> Setup:
        """Name the hub: a folder, which is made if need be, or any git URL. No file is sent yet."""
        from jizhu.sync.node import set_up

        return set_up(self._workspace, os.fspath(url), agent)

    def sync_leave(self) -> SyncStatus:
        """Stop using the hub. The files stay as they are."""
        from jizhu.sync.node import leave

        leave(self._workspace)
        return self.sync_status()

    def sync(self, *, missing: str | None = None) -> Synced:
        """Exchange changes with the hub. `missing` is "restore" or "delete", for files that vanished."""
        from jizhu.sync.node import sync

        return sync(self._workspace, missing)

    def sync_watch(self, *, interval: float = 30) -> Iterator[Synced | JizhuError]:
        """Sync every `interval` seconds and whenever a file changes here. Yields each result or failure."""
        from jizhu.sync.watch import watch

        return watch(self._workspace, interval)

    def sync_status(self) -> SyncStatus:
        """The hub, the team, what is unsent and what clashes. It uses no network."""
        from jizhu.sync.health import sync_status

        return sync_status(self._workspace)

    def sync_settle(self, id: str, keep: str) -> Clash:
        """End a clash by keeping the "first" version, the "second", or the file as it is ("both")."""
        from jizhu.sync.clashes import settle

        return settle(self._workspace, id, keep)
