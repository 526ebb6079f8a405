"""Which open tasks an owner's message reports done, or drops.

The reader is asked about the few tasks whose words the message shares. Closing a wrong task is far worse than
leaving one open, so whatever is in doubt is left to the agent, as "maybe done".
"""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from jizhu.errors import Conflict, NotFound
from jizhu.language.terms import STOP_WORDS, words_of
from jizhu.models.reader import Reader
from jizhu.tasks import FINISHED, Task, just_finished, list_tasks, set_status, undated
from jizhu.text.normal import HAN
from jizhu.workspace import Workspace

# Set on the examples that `training/` holds out.
_SURE = 0.85
_MAYBE = 0.3
# How much of a title the message must have. Each task that is asked about costs a pass of the model.
_NAMED, _TOUCHED = 0.5, 0.2
_MOST_NAMED, _MOST_TOUCHED = 5, 2
_END_CHARACTERS = 300
_UNIT = re.compile(f"[{HAN}]|[^{HAN}]+")


class Reports(NamedTuple):
    done: Sequence[Task] = ()
    dropped: Sequence[Task] = ()
    maybe_done: Sequence[Task] = ()


@lru_cache(maxsize=2048)
def _units(text: str) -> frozenset[str]:
    """Stems, and Chinese characters, since people shorten and reorder the words."""
    words = (word for word in words_of(text) if word.written not in STOP_WORDS)
    return frozenset(unit for word in words for unit in _UNIT.findall(word.term))


def _shared(text: str, tasks: Sequence[Task]) -> dict[Task, frozenset[str]]:
    said = _units(text[:_END_CHARACTERS]) | _units(text[-_END_CHARACTERS:])
    return {task: shared for task in tasks if (shared := _units(undated(task.title)) & said)}


def _candidates(shared: dict[Task, frozenset[str]]) -> list[Task]:
    shares = {task: len(units) / len(_units(undated(task.title))) for task, units in shared.items()}
    best = sorted(shares, key=lambda task: (-shares[task], -len(shared[task])))[:_MOST_NAMED]
    return [
        task for n, task in enumerate(best) if shares[task] >= (_TOUCHED if n < _MOST_TOUCHED else _NAMED)
    ]


def reported(text: str, tasks: Sequence[Task], reader: Reader, recent: Collection[str] = ()) -> Reports:
    """`recent` has the ids of tasks that were just finished: a second report must not close a neighbour."""
    shared = _shared(text, [task for task in tasks if task.status not in FINISHED or task.id in recent])
    asked = _candidates(shared)
    chances = dict(zip(asked, reader.reports(text, [undated(task.title) for task in asked]), strict=True))
    likely = [task for task in asked if chances[task]["no"] <= 1 - _MAYBE]
    done, dropped, maybe = [], [], []
    for task in (task for task in likely if task.status not in FINISHED):
        # "Sent the invoice" fits the invoice to Harlow no better than that to Pemberton.
        rivals = [
            t for t in shared if t != task and (t in likely or t not in asked) and shared[t] >= shared[task]
        ]
        if not rivals and chances[task]["done"] >= _SURE:
            done.append(task)
        elif not rivals and chances[task]["dropped"] >= _SURE:
            dropped.append(task)
        elif all(shared[rival] == shared[task] for rival in rivals):
            maybe.append(task)
    return Reports(done, dropped, maybe)


def reports_in(workspace: Workspace, text: str, reader: Reader) -> Reports:
    """`text` is the owner's own."""
    tasks = list_tasks(workspace, all=True)
    if all(task.status in FINISHED for task in tasks):
        return Reports()
    return reported(text, tasks, reader, just_finished(workspace, tasks))


def close(workspace: Workspace, reports: Reports) -> tuple[list[Task], list[Task]]:
    """The tasks that it closed, and those that may be done."""
    closed, maybe = [], list(reports.maybe_done)
    for task in (*reports.done, *reports.dropped):
        try:
            closed.append(set_status(workspace, task.id, "done" if task in reports.done else "cancelled"))
        except (Conflict, NotFound):  # a board that cannot be edited safely must not cost the whole turn
            maybe.append(task)
    return closed, maybe
