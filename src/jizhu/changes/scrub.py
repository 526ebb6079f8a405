"""Clearing the change record of what was destroyed, so that no undo brings it back."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from jizhu.changes import record
from jizhu.changes.record import Step
from jizhu.text.patch import Hunk, Side
from jizhu.workspace import Workspace

Clean = Callable[[str, str], str | None]
"""Given a path and a line of that file, what may be kept of the line. The path of a summary is empty."""

_UNKNOWN = "?"
"""A hash that no file has: the step's lines are then looked for, not counted to."""


def _side(side: Side, path: str, clean: Clean) -> Side:
    lines = []
    for line in side.lines:
        words = line.rstrip(b"\r\n")
        if (kept := clean(path, words.decode(errors="surrogateescape"))) is not None:
            lines.append(kept.encode(errors="surrogateescape") + line[len(words) :])
    return side if lines == side.lines else replace(side, lines=lines, copies=int(bool(lines)))


def _step(step: Step, clean: Clean) -> Step:
    patch = [Hunk(_side(h.old, step.path, clean), _side(h.new, step.path, clean)) for h in step.patch]
    if patch == step.patch:
        return step
    before, after = (known and _UNKNOWN for known in (step.before, step.after))
    return Step(step.path, None, before, after, [hunk for hunk in patch if hunk.old.lines or hunk.new.lines])


def _strands_a_note(before: list[Step], after: list[Step]) -> bool:
    """Whether a replacement has lost its old note and kept its new one."""
    had, has = (
        sum(b'"action": "replaced"' in line for step in steps for line in step.added)
        for steps in (before, after)
    )
    return has < had and any(step.path.endswith(".md") and step.added for step in after)


def scrub(workspace: Workspace, clean: Clean, instead: str, without: Collection[str] = ()) -> None:
    """Under the lock. A change that loses lines loses its own words too, for `instead`.

    All that it did to the files named in `without` goes.
    """
    for file, made in record.records(workspace):
        steps = [_step(step, clean) for step in made.steps if not {step.path, step.moved_to} & set(without)]
        is_told = any(clean("", words) != words for words in (made.summary, made.quote) if words)
        if not steps:
            file.unlink()
        elif steps != made.steps or is_told:
            is_final = made.is_final or _strands_a_note(made.steps, steps)
            record.write(file, replace(made, steps=steps, summary=instead, quote="", is_final=is_final))
