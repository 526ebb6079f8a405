"""What the owner and the agent are told about learning."""

from datetime import datetime

import msgspec
from msgspec import Struct

from jizhu.changes import record
from jizhu.learning.batches import unread, with_substance
from jizhu.learning.edits import Refusal
from jizhu.learning.progress import ACCOUNT, CURSOR, MOST_STRIKES, account, spent_today
from jizhu.search.results import IndexStatus
from jizhu.text.tokens import clip
from jizhu.translation import tr
from jizhu.workspace import Workspace

_NEWS_NAMED = 4
_NEWS_TOKENS = 30


class LearningStatus(Struct, frozen=True):
    enabled: bool
    """Whether it runs by itself, given a host or an endpoint."""
    spent: int
    """Tokens, today."""
    cap: int
    waiting: int
    """Messages and replies that are still unread."""
    set_aside: int
    """Those of them that have failed so often that only a typed `learn` tries again."""
    learned_at: datetime | None
    failure: str | None
    failed_at: datetime | None
    refused: list[Refusal]
    """The latest, newest first."""


class Status(IndexStatus, frozen=True, kw_only=True):
    learning: LearningStatus


def status(workspace: Workspace) -> LearningStatus:
    settings, held, cursor = workspace.settings.learning, ACCOUNT.read(workspace), CURSOR.read(workspace)
    waiting = with_substance(workspace, unread(workspace, cursor))
    return LearningStatus(
        enabled=settings.enabled is not False,
        spent=spent_today(workspace),
        cap=settings.daily_tokens,
        waiting=len(waiting),
        set_aside=sum(cursor.strikes.get(entry.key, 0) >= MOST_STRIKES for entry in waiting),
        learned_at=held.learned_at,
        failure=held.failure,
        failed_at=held.failed_at if held.failure else None,
        refused=msgspec.convert(held.refused[::-1], list[Refusal]),
    )


def notice(workspace: Workspace) -> str | None:
    """What the owner must hear before a host's model is first borrowed. They then count as told."""
    settings = workspace.settings
    if settings.learning.enabled is False:
        return None
    with account(workspace) as held:
        held.is_owner_told = True
    cap, file = settings.learning.daily_tokens, workspace.root / "jizhu.toml"
    if settings.learning.enabled and settings.models.chat:
        return tr(
            "jizhu learns from your conversations through [models.chat], with at most {cap:,} tokens a day.",
            cap=cap,
        )
    return tr(
        "When a conversation pauses, jizhu has your agent's own chat model read it, to keep notes and tasks "
        "up to date. That spends at most {cap:,} tokens a day. "
        "To turn it off, set `enabled = false` under [learning] in {file}.",
        cap=cap,
        file=file,
    )


def news(workspace: Workspace, *, with_notice: bool) -> str:
    """One short line for the agent, once."""
    held = ACCOUNT.read(workspace)
    if with_notice and not held.is_owner_told and (told := notice(workspace)):
        return f"Tell the owner this now, in their language: {told}"
    if not held.news:
        return ""
    with account(workspace) as held:
        ids, held.news = held.news, []
    found = (record.find(workspace, change_id) for change_id in ids[-_NEWS_NAMED:])
    named = [
        f"{clip(made.summary, _NEWS_TOKENS)} ({made.id})"
        for _, made in filter(None, found)
        if not made.undone_at
    ]
    more = f", and {len(ids) - _NEWS_NAMED} more" if len(ids) > _NEWS_NAMED else ""
    line = f"Memory has changed since the last turn; mention it briefly. {'; '.join(named)}{more}."
    return f"{line} If one is wrong, memory_undo takes it back." if named else ""
