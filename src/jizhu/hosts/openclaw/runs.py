"""The start and the end of a run: the owner's message goes to disk first, the agent's conclusions last."""

import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from jizhu.errors import JizhuError
from jizhu.hosts.openclaw.borrowing import HOST
from jizhu.hosts.openclaw.callers import Kind, Origin
from jizhu.hosts.openclaw.flush_plan import FlushPlan, flush_plan
from jizhu.hosts.openclaw.publish_gate import publishing_tools
from jizhu.hosts.spaces import Space
from jizhu.language.messages import is_courtesy, typed_text
from jizhu.text.inert import one_line
from jizhu.text.normal import is_chinese
from jizhu.text.tokens import clip
from jizhu.workspace.audience import Role

if TYPE_CHECKING:
    from jizhu.tasks import Task

_NAMED_TASKS = 4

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


def _titles(tasks: Sequence["Task"]) -> str:
    return "; ".join(f'"{clip(one_line(task.title), 25)}" ({task.id})' for task in tasks[:_NAMED_TASKS])


def _write(space: Space, origin: Origin, text: str, message_id: str | None) -> list[str]:
    turn = space.memory.turn(text, session=origin.session, message_id=message_id, recall=False, host=HOST)
    if turn.kept or turn.closed:
        space.back_up_soon()
    notes = [f"Marked done just now, from this message: {_titles(turn.closed)}."] if turn.closed else []
    if turn.off_record:
        notes.append(
            "This message is off the record: nothing of it was kept. Say so, and do not write it down."
        )
    if turn.maybe_done:
        notes.append(f"Perhaps reported done; settle with memory_task, or ask: {_titles(turn.maybe_done)}.")
    return notes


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
        heard.notes = _write(space, origin, text, message_id) if must_write else []
    except (JizhuError, OSError) as error:
        log.warning("%s: %s", origin.workspace, error)
        heard.failure = _not_saved(error, text) if must_write else None
    return heard


def conclude(space: Space, session: str, said: str, replies: Sequence[str], tainted: bool) -> None:
    """Only this run's own words: in a conversation that others share, the history holds theirs too."""
    answered = ({"role": "assistant", "content": reply, "tainted": tainted} for reply in replies)
    if space.memory.flush([{"role": "user", "content": said}, *answered], session=session, host=HOST).written:
        space.back_up_soon()
