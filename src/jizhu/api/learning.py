"""Learning from conversations, through a chat model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from jizhu.api.base import Base

if TYPE_CHECKING:
    from jizhu.learning.learner import Learned
    from jizhu.learning.status import LearningStatus
    from jizhu.models.chat import Chat


class LearningApi(Base):
    def learn(
        self, *, dry_run: bool = False, imported: bool = False, hosts: Mapping[str, Chat] | None = None
    ) -> Learned:
        """Have a chat model read the conversations that are unread, and apply the edits that pass the checks.

        The model is `[models.chat]`, or else that of each conversation's own host, from `hosts`. `imported`
        reads the imported conversations instead. A dry run sends nothing, and says what it would cost.
        """
        from jizhu.learning.schedule import learn_now

        if not dry_run:
            self._read_journal()
        return learn_now(self._workspace, self._searcher, hosts or {}, dry_run=dry_run, imported=imported)

    def learn_when_due(
        self, chat: Chat | None = None, host: str = "", *, urgent: bool = False
    ) -> Learned | None:
        """For a host to call every minute or so, with its own model. None if nothing was due."""
        from jizhu.learning.schedule import learn_when_due

        self._read_journal()
        learned = learn_when_due(self._workspace, lambda: self._searcher, chat, host, urgent)
        if learned and not learned.waiting:
            from jizhu.upkeep.reflect.with_model import reflect_once_a_day

            reflect_once_a_day(self._workspace, self._searcher, chat, host)
        return learned

    def learning_status(self) -> LearningStatus:
        """The tokens spent today, the backlog, the last failure and the edits that were refused."""
        from jizhu.learning.status import status

        return status(self._workspace)

    def learning_notice(self) -> str | None:
        """What an installer must show the owner before the host's model is used. None if learning is off."""
        from jizhu.learning.status import notice

        return notice(self._workspace)

    def learning_news(self) -> str:
        """What was learned since the owner's last turn, as one line for the agent. It is given once."""
        from jizhu.learning.status import news

        return news(self._workspace, with_notice=True)
