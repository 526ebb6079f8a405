"""The one task that an id, a place or a few words name."""

import re
from collections.abc import Callable

from jizhu.errors import Ambiguous, NotFound
from jizhu.tasks.board import title_key
from jizhu.tasks.due import undated
from jizhu.tasks.listing import Task
from jizhu.tasks.markers import FINISHED, Status
from jizhu.text.normal import HAN, bare, fold
from jizhu.text.patterns import regex
from jizhu.translation import tr

_PIECES = regex(rf"[{HAN}]+|\d+|[^\W\d_{HAN}]+")
_MOST_LISTED = 20


def _holds(text: str, piece: str) -> bool:
    if piece.isdigit():
        return re.search(rf"(?<!\d){piece}(?!\d)", text) is not None
    if piece.isascii():
        return re.search(rf"(?<![a-z]){piece}" + ("(?![a-z])" if len(piece) < 3 else ""), text) is not None
    return piece in text


def _holds_in_parts(text: str, piece: str) -> bool:
    """Chinese has no spaces: 禾渡报告 names 禾渡科技巡检报告, since each character is in a shared pair."""
    if piece.isascii() or len(piece) < 4:
        return _holds(text, piece)
    shared = [piece[at : at + 2] in text for at in range(len(piece) - 1)]
    return all(any(shared[max(at - 1, 0) : at + 1]) for at in range(len(piece)))


def tasks_named(tasks: list[Task], words: str) -> list[Task]:
    key, pieces = title_key(words), _PIECES.findall(fold(words))

    def has_all(task: Task, holds: Callable[[str, str], bool]) -> bool:
        text = fold(f"{task.title} {task.project or ''}")
        return bool(pieces) and all(holds(text, piece) for piece in pieces)

    ways: list[Callable[[Task], bool]] = [
        lambda task: key.removeprefix("#") in (title_key(task.id), f"{task.path}:{task.line}".casefold()),
        lambda task: key in (title_key(task.title), title_key(f"{task.id} {task.title}")),
        lambda task: (
            bool(pieces) and bare(words) in (bare(task.title), bare(undated(task.title)), bare(task.id))
        ),
        lambda task: has_all(task, _holds),
        lambda task: has_all(task, _holds_in_parts),
    ]
    return next((found for way in ways if (found := list(filter(way, tasks)))), [])


def find_task(tasks: list[Task], words: str, wanted: Status) -> Task:
    """Of several matches, only those that the change could apply to count."""
    named = tasks_named(tasks, words)
    named = [task for task in named if (task.status in FINISHED) == (wanted == "open")] or named
    shown = words if len(words) <= 80 else f"{words[:80]}…"
    if not named:
        raise NotFound(
            tr('No task matches "{shown}". See `jizhu task list --all` for the ids and titles.', shown=shown)
        )
    if len(named) > 1:
        lines = [f"  {task.id}  {task.title}  ({task.path}:{task.line})" for task in named[:_MOST_LISTED]]
        more = (
            [tr("  and {count} more", count=len(named) - _MOST_LISTED)] if len(named) > _MOST_LISTED else []
        )
        heading = tr(
            '"{shown}" matches {count} tasks, so nothing was changed. Give one of these ids:',
            shown=shown,
            count=len(named),
        )
        raise Ambiguous("\n".join([heading, *lines, *more]))
    return named[0]
