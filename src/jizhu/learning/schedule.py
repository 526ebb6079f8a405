"""Which model learns, and when: at once if the owner asks, and otherwise once a conversation pauses."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from jizhu.errors import Busy, Unavailable
from jizhu.learning.batches import BATCH_TOKENS, tokens_of, unread, with_substance
from jizhu.learning.progress import ACCOUNT, CURSOR, MOST_STRIKES, QUEUE_FILE, spent_today
from jizhu.models.chat import Chat, endpoint_chat
from jizhu.records.journal import Entry
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout

if TYPE_CHECKING:
    from jizhu.learning.learner import Learned
    from jizhu.search.searcher import Searcher

_FIRST_BACK_OFF = timedelta(minutes=5)
_LONGEST_BACK_OFF = timedelta(hours=6)
_THRIFT = 10
"""Once half of the day's tokens are spent, a pause must be so many times longer: batches are then fuller."""
_LEAST_CALL_TOKENS = 2000


def learn_now(
    workspace: Workspace, searcher: "Searcher", hosts: Mapping[str, Chat], *, dry_run: bool, imported: bool
) -> "Learned":
    from jizhu.learning.learner import Learner

    workspace.require()
    if dry_run:
        return Learner(workspace, searcher, {}, imported=imported).estimate()
    endpoint = endpoint_chat(workspace, "jizhu learn")
    if not endpoint and not hosts:
        raise Unavailable(
            tr(
                "There is no chat model to learn with. Connect a host, as with `jizhu openclaw install`, or "
                "name an endpoint under [models.chat] in jizhu.toml."
            )
        )
    chats: dict[str | None, Chat] = {None: endpoint} if endpoint else dict(hosts.items())
    learner = Learner(workspace, searcher, chats, imported=imported)
    result = learner.run()
    if learner.failures:
        raise Unavailable(
            tr(
                "{error} Nothing is lost. Changes made: {count}; messages still waiting: {waiting}.",
                error=learner.failures[0],
                count=len(result.applied),
                waiting=result.waiting,
            )
        )
    return result


def unattended_chats(workspace: Workspace, chat: Chat | None, host: str) -> dict[str | None, Chat]:
    """An endpoint may have been named for digests alone, so it needs the owner's yes. A host's model has seen
    the conversation already, and needs only that the owner was told."""
    is_enabled = workspace.settings.learning.enabled
    if is_enabled and (endpoint := endpoint_chat(workspace, "jizhu learn")):
        return {None: endpoint}
    is_allowed = is_enabled or (is_enabled is None and ACCOUNT.read(workspace).is_owner_told)
    return {host: chat} if chat and is_allowed else {}


def must_wait(workspace: Workspace) -> bool:
    """For the back-off after a failure, or for tomorrow's tokens."""
    held, now = ACCOUNT.read(workspace), workspace.now()
    pause = min(_FIRST_BACK_OFF * 2 ** min(held.failures - 1, 10), _LONGEST_BACK_OFF)
    is_spent = spent_today(workspace) + _LEAST_CALL_TOKENS > workspace.settings.learning.daily_tokens
    return is_spent or bool(
        held.failures and held.failed_at and held.failed_at <= now < held.failed_at + pause
    )


def _due(workspace: Workspace, entries: list[Entry], urgent: bool) -> list[Entry]:
    """Of conversations that have paused or run long, without what has failed too often."""
    settings, strikes = workspace.settings.learning, CURSOR.read(workspace).strikes
    entries = [entry for entry in entries if strikes.get(entry.key, 0) < MOST_STRIKES]
    thrift = _THRIFT if spent_today(workspace) * 2 > settings.daily_tokens else 1
    since = workspace.now() - timedelta(minutes=settings.quiet_minutes * thrift)
    going_on = {entry.talk for entry in entries if entry.at > since}
    if urgent or tokens_of(entries) >= BATCH_TOKENS:
        return entries
    return [entry for entry in entries if entry.talk not in going_on]


def learn_when_due(
    workspace: Workspace, searcher: Callable[[], "Searcher"], chat: Chat | None, host: str, urgent: bool
) -> "Learned | None":
    """A failure is kept for `status` and `doctor`. While nothing is due, no index is opened."""
    chats = unattended_chats(workspace, chat, host)
    if not chats or must_wait(workspace):
        return None
    waiting = [e for e in unread(workspace, CURSOR.read(workspace)) if None in chats or e.host == host]
    is_cut_short = len(workspace.content(f"{layout.LOCAL}/{QUEUE_FILE}") or b"") > len("[]")
    if not is_cut_short and not with_substance(workspace, _due(workspace, waiting, urgent)):
        return None
    from jizhu.learning.learner import Learner

    with suppress(Busy):  # another learner is at it
        learner = Learner(workspace, searcher(), chats)
        result = learner.run(lambda entries: _due(workspace, entries, urgent), wait=0)
        result.warnings += map(str, learner.failures[:1])
        return result
    return None
