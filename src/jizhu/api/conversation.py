"""Starting a workspace, waking up, and hearing a conversation."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from jizhu.api.base import Base

if TYPE_CHECKING:
    from jizhu.conversation.boot import Boot
    from jizhu.conversation.flush import Flushed
    from jizhu.conversation.turn import Turn
    from jizhu.notes.init import Initialised


class SessionApi(Base):
    def init(self, *, lang: str | None = None) -> Initialised:
        """Make the starting files that are missing, in "zh" or "en". Nothing is overwritten."""
        from jizhu.notes.init import init

        return init(self._workspace, lang)

    def boot(
        self,
        *,
        budget: int | None = None,
        audience: str = "owner",
        project: str | None = None,
        skip: Collection[str] = (),
        heartbeat: bool = False,
    ) -> Boot:
        """All that a new conversation needs.

        `skip` names files that the reader has already. `heartbeat` gives the checklist and work state.
        """
        from jizhu.conversation.boot import boot

        reader = self._workspace.audience(audience, project)
        return boot(self._workspace, reader, budget=budget, project=project, skip=skip, heartbeat=heartbeat)

    def turn(
        self,
        text: str,
        *,
        session: str | None = None,
        message_id: str | None = None,
        audience: str = "owner",
        project: str | None = None,
        budget: int | None = None,
        skip: Collection[str] = (),
        write: bool = True,
        recall: bool = True,
        dry_run: bool = False,
    ) -> Turn:
        """Write down an incoming message, close the tasks that it reports done, and return related memory.

        `write=False` only recalls, and `recall=False` only writes, which needs no index or model.
        `dry_run` says what would be written. Nothing is recalled from the files in `skip`.
        """
        from jizhu.conversation.related import Wanted
        from jizhu.conversation.turn import turn

        return turn(
            self._workspace,
            (lambda: self._searcher) if recall else None,
            text,
            session=session,
            message_id=message_id,
            wanted=Wanted(self._workspace.audience(audience, project), budget, frozenset(skip)),
            mode="read" if not write else "try" if dry_run else "write",
        )

    def flush(
        self, messages: Iterable[Mapping[str, Any]], *, session: str | None = None, audience: str = "owner"
    ) -> Flushed:
        """Save what matters from a transcript of `{role, content}`, once, and note where the work stands."""
        from jizhu.conversation.flush import flush

        return flush(self._workspace, messages, session, self._workspace.audience(audience))
