"""Open tasks, and what was published lately."""

from datetime import timedelta
from typing import NamedTuple

from jizhu.conversation.boot.parts import Entry, Part
from jizhu.conversation.boot.sources import Reader
from jizhu.errors import JizhuError
from jizhu.records.statement import without_comments
from jizhu.tasks import FINISHED, Task
from jizhu.tasks.listing import as_task, board_at, board_paths
from jizhu.text.inert import one_line
from jizhu.text.masking import mask
from jizhu.text.normal import bare
from jizhu.text.tokens import clip
from jizhu.workspace import layout

_DETAIL_TOKENS = 80
_PUBLISHED_DAYS = 3


def _details(lines: list[str]) -> list[str]:
    text = clip(
        mask(without_comments("\n".join(line.strip() for line in lines if line.strip()))), _DETAIL_TOKENS
    )
    return [f"  {line}" for line in text.split("\n") if line]


class Tasks(NamedTuple):
    parts: list[Part]
    lines: dict[str, set[int]]
    """Each board's lines that belong to tasks."""
    finished: set[str]
    """The titles, `bare`, that only finished tasks have."""
    unfinished: list[Task]


def task_parts(reader: Reader, rank: int, share: float) -> Tasks:
    """The unfinished tasks with their ids, the pressing ones first."""
    parts, task_lines, unfinished, today = [], {}, [], reader.today
    titles: dict[bool, set[str]] = {True: set(), False: set()}
    for path in board_paths(reader.workspace):
        board = board_at(path, reader.document(path).to_bytes())
        if not board.entries:
            # A board that we cannot read as tasks may still tell the agent something.
            unread = reader.entries(path) if board.unread and path != layout.MEMORY else []
            parts.append(Part(path, unread, rank, share))
            continue
        task_lines[path] = {n for e in board.entries for n in range(e.node.line, e.node.last + 1)}
        starts, ranked = sorted(e.node.line for e in board.entries), []
        for entry, following in zip(board.entries, [*starts[1:], len(board.lines) + 1], strict=True):
            task, node = as_task(entry, path, today), entry.node
            titles[task.status in FINISHED].add(bare(task.title))
            if task.status in FINISHED or reader.is_for_others(task.project):
                continue
            unfinished.append(task)
            when = "OVERDUE since" if task.overdue else "due TODAY," if task.due == today else "due"
            due = f"{when} {task.due}" if task.due else None
            facts = ", ".join(filter(None, (f"id {task.id}", task.project, task.owner, due)))
            is_under_way = task.status != "open"
            first = node.line - (node.kind == "row" and is_under_way)
            details = _details(board.lines[first : min(node.last, following - 1)])
            text = "\n".join([f"- {task.status}: {task.title} ({facts})", *details])
            need = (
                task.due != today,
                task.status != "doing",
                abs(task.due - today) if task.due else timedelta.max,
                not is_under_way,
            )
            ranked.append((need, Entry(node.line, text)))
        parts.append(Part(path, [entry for _, entry in sorted(ranked)], rank, share, "unfinished tasks"))
    return Tasks(parts, task_lines, titles[True] - titles[False], unfinished)


def publish_parts(reader: Reader, rank: int, share: float) -> list[Part]:
    """Claims that nobody settled, however old, and then the latest publications."""
    if not reader.workspace.exists(layout.PUBLISH_LOCKS):
        return []
    from jizhu.publishing.locks import list_claims

    try:
        claims = list_claims(reader.workspace)
    except JizhuError as error:
        reader.problems[layout.PUBLISH_LOCKS] = str(error)
        return []
    now, entries = reader.workspace.now(), []
    for number, claim in enumerate(sorted(claims, key=lambda claim: claim.state != "claimed")):
        at = (claim.published_at or claim.claimed_at).astimezone(now.tzinfo)
        if claim.state == "claimed" or now - at < timedelta(days=_PUBLISHED_DAYS):
            state = "claimed, outcome unknown" if claim.state == "claimed" else "published"
            words = mask(one_line(f"{claim.channel}: {claim.title}".removeprefix(": ")))
            entries.append(Entry(number, f"- [{at:%Y-%m-%d %H:%M}] {state}: {words} (id {claim.id})"))
    return [Part(layout.PUBLISH_LOCKS, entries, rank, share, "do not publish these again")]
