"""Starting a workspace, waking up, and hearing a conversation."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from jizhu.api.base import Base, Day

if TYPE_CHECKING:
    from jizhu.conversation.boot import Boot, Held, Standing
    from jizhu.conversation.flush import Flushed
    from jizhu.conversation.quarantine import Quarantine, Quarantined
    from jizhu.conversation.turn import Turn
    from jizhu.hosts.importing import Imported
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
        held: Held | None = None,
    ) -> Boot:
        """All that a new conversation needs.

        `skip` names files that the reader has already. `heartbeat` gives the checklist and work state.
        What the reader has `held` from `standing` is not repeated.
        """
        from jizhu.conversation.boot import boot

        reader = self._workspace.audience(audience, project)
        return boot(
            self._workspace, reader, budget=budget, project=project, skip=skip, heartbeat=heartbeat, held=held
        )

    def standing(
        self,
        *,
        budget: int | None = None,
        audience: str = "owner",
        project: str | None = None,
        skip: Collection[str] = (),
        held: Held | None = None,
        keeps_history: bool = False,
    ) -> Standing:
        """What stands on every turn, and the reminders that are due.

        Given the `held` of its last answer, `text` stays the same until a line of it ends, and additions come
        as `new`. For a reader that `keeps_history` of what it is given, all comes as `new`, and once.
        """
        from jizhu.conversation.boot import standing

        reader = self._workspace.audience(audience, project)
        return standing(
            self._workspace,
            reader,
            budget=budget,
            project=project,
            skip=skip,
            held=held,
            keeps_history=keeps_history,
        )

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
        skip_ids: Collection[str] = (),
        previous: Sequence[str] = (),
        write: bool = True,
        recall: bool = True,
        standing: bool = True,
        dry_run: bool = False,
        host: str | None = None,
    ) -> Turn:
        """Write down an incoming message, close the tasks that it reports done, and return related memory.

        `write=False` only recalls, and `recall=False` only writes, which needs no index.
        `dry_run` says what would be written. Files in `skip` and notes in `skip_ids` are not recalled.
        `previous` is the last exchange, for a message that is too short to be searched alone.
        `standing=False` leaves out the standing block and the reminders.
        """
        from jizhu.conversation.journalling import Talk
        from jizhu.conversation.related import Wanted
        from jizhu.conversation.turn import turn

        result = turn(
            self._workspace,
            lambda: self._searcher,
            text,
            talk=Talk(session, host, project),
            message_id=message_id,
            wanted=Wanted(
                self._workspace.audience(audience, project),
                budget,
                frozenset(skip),
                without_ids=frozenset(skip_ids),
                previous=tuple(previous),
                session=session,
                project=project,
                counts=not dry_run,
            ),
            mode="read" if not write else "try" if dry_run else "write",
            recall=recall,
            background=self._background,
        )
        if not (recall and standing):
            return result
        stands = self.standing(audience=audience, project=project, skip=skip)
        result = replace(result, standing=stands.text, reminders=stands.reminders)
        if audience != "owner" or not write or dry_run:
            return result
        from jizhu.learning.status import news

        return replace(result, learned=news(self._workspace, with_notice=False))

    def flush(
        self,
        messages: Iterable[Mapping[str, Any]],
        *,
        session: str | None = None,
        audience: str = "owner",
        project: str | None = None,
        host: str | None = None,
    ) -> Flushed:
        """Journal a transcript of `{role, content}`, each message once, and note where the work stands.

        A message may have an `id`, and `tainted` if it repeats a web page or another outside source.
        """
        from jizhu.conversation.flush import flush
        from jizhu.conversation.journalling import Talk

        return flush(
            self._workspace, messages, Talk(session, host, project), self._workspace.audience(audience)
        )

    def import_(
        self,
        host: str,
        *,
        since: Day | None = None,
        dry_run: bool = False,
        agent: str | None = None,
        unmarked: bool = False,
    ) -> Imported:
        """Bring past conversations with "openclaw", "claude-code" or "codex" into the journal, each once."""
        from jizhu.hosts.importing import import_history

        day = self._day(since, "since")
        return import_history(self._workspace, host, day, dry_run, agent, unmarked, progress=self._progress)

    def quarantine(self) -> Quarantine:
        """The messages that the reader took for off the record. They are kept on this machine alone."""
        from jizhu.conversation.quarantine import list_quarantine

        return list_quarantine(self._workspace)

    def quarantine_release(self, id: str, *, restore: bool) -> Quarantined:
        """Put a message and its replies back in the journal, or else destroy them."""
        from jizhu.conversation.quarantine import release

        return release(self._workspace, id, restore=restore)
