"""Seeing what changed, and taking it back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jizhu.api.base import Base, Day

if TYPE_CHECKING:
    from jizhu.changes.history import Change, Changes
    from jizhu.workspace.snapshot import Actor


class ChangesApi(Base):
    def changes(
        self,
        *,
        since: Day | None = None,
        limit: int = 50,
        before: str | None = None,
        by: Actor | None = None,
        about: str | None = None,
    ) -> Changes:
        """What was changed in memory, by whom and how, newest first.

        `before` is an id to go on from. `about` is words of the summary, the quotation or a path.
        """
        from jizhu.changes.history import list_changes

        return list_changes(self._workspace, self._day(since, "since"), limit, before, by, about)

    def undo(self, id: str) -> Change:
        """Take a change back. Later edits to other lines stay; if its own lines changed, it is refused."""
        from jizhu.changes.history import undo

        return undo(self._workspace, id)
