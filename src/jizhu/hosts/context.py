"""What any host puts before the model on one turn."""

import time
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from jizhu.conversation.boot import Held, Standing
from jizhu.hosts.spaces import Space
from jizhu.hosts.waiting import within
from jizhu.text.inert import quoted_block
from jizhu.text.tokens import count_tokens
from jizhu.workspace.audience import Role

_GIVEN_KEPT = 500
_LEAST_TOKENS = 100
"""A block's notice leaves a smaller budget nothing."""


class Asked(Struct, frozen=True, kw_only=True):
    role: Role
    text: str
    """The message, which is on disk already. Empty if there is none."""
    fresh: bool
    """Whether this reader has had no boot context since the conversation began or was compacted."""
    seconds: float
    project: str | None = None
    skip: Sequence[str] = ()
    """Files that the host gives the model itself."""
    notes: Sequence[str] = ()
    """What writing the message did."""
    previous: Sequence[str] = ()
    """The last exchange, for a message that is too short to stand alone."""
    session: str | None = None
    """Without `previous`, the last exchange is read from this conversation's part of the journal."""
    budget: int | None = None
    """The most tokens that the host takes as `Context.text`."""
    keeps_history: bool = False
    """Whether what is given stays in the conversation, so that nothing should be given twice."""
    held: Held | None = None
    """As the conversation's last `Context` gave it."""
    tells_news: bool = True
    """Whether the owner is there to hear what was learned."""


class Context(Struct, frozen=True):
    text: str = ""
    """To go with the turn."""
    standing: str = ""
    """For the system prompt of a host that keeps no history of it."""
    booted: bool = False
    held: Held | None = None
    notes: list[str] = []
    """Those asked for, and the news, which is given once: a second attempt should ask for these."""


def _standing(space: Space, asked: Asked, beside: int) -> Standing:
    """It leaves room for so many tokens `beside` it, where the host has a limit."""
    budget = space.files.settings.budgets.standing
    return space.memory.standing(
        audience=asked.role,
        project=asked.project,
        skip=asked.skip,
        budget=min(budget, max(asked.budget - beside, asked.budget // 2)) if asked.budget else budget,
        held=asked.held,
        keeps_history=asked.keeps_history,
    )


def context(space: Space, asked: Asked) -> Context:
    """Each part has until the same deadline, and one that fails or is late is left out."""
    deadline, memory, budgets = time.monotonic() + asked.seconds, space.memory, space.files.settings.budgets
    blocks, skip, boot = list[str](), list(asked.skip), None
    told = list(asked.notes)
    if asked.tells_news and asked.text and asked.role == "owner":
        told += filter(None, [within(asked.seconds, "The news of learning", memory.learning_news)])
    notes = quoted_block("What your memory did just now.", "\n".join(told)) if told else ""
    held, given = asked.held, dict.fromkeys(asked.held.given if asked.held and asked.keeps_history else ())

    def room(most: int) -> int:
        used = count_tokens("\n".join([*blocks, notes])) + 1
        return min(most, asked.budget - used) if asked.budget else most

    standing = within(
        deadline - time.monotonic(), "The standing block", lambda: _standing(space, asked, budgets.turn)
    )
    if standing:
        held, skip = standing.held, skip + standing.whole
        blocks.append(standing.new)
        key = Held.key_of(standing.reminders)
        if key not in given and count_tokens(standing.reminders) <= room(budgets.turn):
            blocks.append(standing.reminders)
            given[key] = None
    if asked.fresh and (budget := room(budgets.boot)) >= _LEAST_TOKENS:
        boot = within(
            deadline - time.monotonic(),
            "The boot context",
            lambda: memory.boot(
                audience=asked.role, project=asked.project, skip=asked.skip, budget=budget, held=held
            ),
        )
    if boot:
        blocks.insert(0, boot.text)
        skip += [section.path for section in boot.sections if section.whole]
    if asked.text and (share := room(budgets.turn - count_tokens(f"{notes}\n"))) > 0:
        turn = within(
            deadline - time.monotonic(),
            "Recall",
            lambda: memory.turn(
                asked.text,
                audience=asked.role,
                project=asked.project,
                budget=share,
                skip=skip,
                skip_ids=[*given, *(standing.ids if standing else ())],
                session=asked.session,
                previous=asked.previous,
                write=False,
                standing=False,
            ),
        )
        if turn:
            blocks.append(turn.context)
            given |= dict.fromkeys(turn.context_ids)
    return Context(
        "\n".join(block for block in (*blocks, notes) if block),
        standing.text if standing else "",
        boot is not None,
        held and replace(held, given=list(given)[-_GIVEN_KEPT:] if asked.keeps_history else []),
        told,
    )
