"""The start and the end of a run: the owner's message goes to disk first, the agent's conclusions last."""

import logging
from collections.abc import Callable, Sequence

from msgspec import Struct

from jizhu.conversation.journalling import Talk
from jizhu.errors import JizhuError
from jizhu.hosts import loop
from jizhu.hosts.openclaw.callers import Kind, Origin
from jizhu.hosts.openclaw.flush_plan import FlushPlan, flush_plan
from jizhu.hosts.openclaw.host_model import HOST
from jizhu.hosts.openclaw.publish_gate import publishing_tools
from jizhu.hosts.spaces import Space
from jizhu.language.messages import is_courtesy, typed_text
from jizhu.text.normal import is_chinese
from jizhu.workspace.audience import Role

log = logging.getLogger("jizhu")


class Heard(Struct, kw_only=True, rename="camel"):
    role: Role
    kind: Kind
    failure: str | None = None
    """What to tell the owner in place of a reply."""
    notes: list[str] = []
    """What the agent should know about the effects of the message."""
    plan: FlushPlan | None = None
    gated: list[str] | None = None
    """The tools that publish, or None if the settings could not be read."""
    flushes: bool = False
    """Whether the run's conclusions are to be saved."""


def _not_saved(cause: object, text: str) -> str:
    if is_chinese(text):
        return f"jizhu 没能把这条消息写入记忆，所以没有交给助手。请解决下面的问题后重发。\n{cause}"
    return f"jizhu could not save this message, so the agent was not given it. Mend this and resend.\n{cause}"


def hear(open_space: Callable[[], Space], origin: Origin, text: str, message_id: str | None) -> Heard:
    """Say whose turn it is, and write the message down if it is the owner's. Safe to repeat."""
    heard = Heard(role=origin.role(), kind=origin.kind)
    is_recorded = heard.role == "owner" and not origin.is_incognito
    heard.flushes = is_recorded and heard.kind in ("person", "relay")
    must_write = is_recorded and heard.kind == "person" and not is_courtesy(typed_text(text))
    try:
        space = open_space()
        heard.role = origin.role(space.files.settings.openclaw.cron_audience)
        heard.gated = publishing_tools(space.files)
        heard.plan = flush_plan(space.files) if is_recorded else None
        if must_write:
            heard.notes = loop.notes_on(loop.hear(space, Talk(origin.session, HOST), text, message_id))
    except (JizhuError, OSError) as error:
        log.warning("%s: %s", origin.workspace, error)
        heard.failure = _not_saved(error, text) if must_write else None
    return heard


def conclude(space: Space, session: str, said: str, replies: Sequence[str], tainted: bool) -> None:
    """Only this run's own words: in a conversation that others share, the history holds theirs too."""
    answered = ({"role": "assistant", "content": reply, "tainted": tainted} for reply in replies)
    loop.conclude(space, Talk(session, HOST), [{"role": "user", "content": said}, *answered])
