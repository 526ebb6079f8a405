"""What every host does with a turn: the owner's message goes to disk first, and the reply last.

`context` gives what goes to the model in between.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from jizhu.conversation.journalling import Talk
from jizhu.hosts.spaces import Space
from jizhu.text.inert import one_line
from jizhu.text.tokens import clip

if TYPE_CHECKING:
    from jizhu.conversation.turn import Turn
    from jizhu.tasks import Task

_NAMED_TASKS = 4


def hear(space: Space, talk: Talk, text: str, message_id: str | None) -> "Turn":
    """Safe to repeat."""
    turn = space.memory.turn(text, message_id=message_id, recall=False, standing=False, **talk._asdict())
    if turn.kept or turn.closed:
        space.back_up_soon()
    return turn


def _titles(tasks: Sequence["Task"]) -> str:
    return "; ".join(f'"{clip(one_line(task.title), 25)}" ({task.id})' for task in tasks[:_NAMED_TASKS])


def notes_on(turn: "Turn") -> list[str]:
    """What the agent should know about the effects of the message."""
    notes = [f"Marked done just now, from this message: {_titles(turn.closed)}."] if turn.closed else []
    if turn.off_record:
        notes.append(
            "This message is off the record: nothing of it was kept. Say so, and do not write it down."
        )
    if turn.maybe_done:
        notes.append(f"Perhaps reported done; settle with memory_task, or ask: {_titles(turn.maybe_done)}.")
    return notes


def conclude(space: Space, talk: Talk, messages: Sequence[Mapping[str, Any]]) -> None:
    if space.memory.flush(messages, **talk._asdict()).written:
        space.back_up_soon()
