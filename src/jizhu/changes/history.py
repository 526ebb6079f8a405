"""`changes` and `undo`."""

from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from jizhu.changes import record
from jizhu.changes.apply import change, patched
from jizhu.changes.record import Record, Step
from jizhu.errors import BadInput, Conflict, NotFound
from jizhu.text.masking import mask
from jizhu.text.normal import fold
from jizhu.text.patch import Side
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout
from jizhu.workspace.snapshot import Actor

_DIFF_LINES = 400
_LINE_CHARACTERS = 2000


class Change(Struct, frozen=True):
    id: str
    at: datetime
    by: Actor
    summary: str
    diff: str
    undone: bool
    quote: str
    """The words that caused it, if it came from talk."""
    paths: list[str]


class Changes(Struct, frozen=True):
    changes: list[Change]
    more: bool
    """Whether there are older ones."""


def _shown(sign: str, side: Side) -> list[str]:
    text = b"".join(side.lines[:_DIFF_LINES]).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    lines = mask(text).removesuffix("\n").split("\n") if text else []
    return [sign + line[:_LINE_CHARACTERS] for line in lines]


def _span(side: Side) -> str:
    return f"{side.start + bool(side.lines)},{len(side.lines)}"


def _diff(step: Step) -> Iterator[str]:
    if step.moved_to:
        yield from (f"rename from {step.path}", f"rename to {step.moved_to}")
        return
    yield f"--- {'/dev/null' if step.before is None else step.path}"
    yield f"+++ {'/dev/null' if step.after is None else step.path}"
    for hunk in () if layout.is_accounts_file(step.path) else step.patch:
        yield f"@@ -{_span(hunk.old)} +{_span(hunk.new)} @@"
        yield from _shown("-", hunk.old) + _shown("+", hunk.new)


def as_change(made: Record) -> Change:
    steps = [step for step in made.steps if not step.is_local]
    # The notes themselves first: the ledgers only say the same again.
    ordered = sorted(steps, key=lambda step: step.path.endswith(".jsonl"))
    lines = list(islice((line for step in ordered for line in _diff(step)), _DIFF_LINES + 1))
    diff = "\n".join(lines[:_DIFF_LINES] + ["…"] * (len(lines) > _DIFF_LINES))
    paths = list(dict.fromkeys(step.moved_to or step.path for step in ordered))
    return Change(made.id, made.at, made.by, made.summary, diff, bool(made.undone_at), made.quote, paths)


def list_changes(
    workspace: Workspace,
    since: date | None,
    limit: int,
    before: str | None,
    by: Actor | None = None,
    about: str | None = None,
) -> Changes:
    workspace.require()
    if limit < 1:
        raise BadInput(tr("The limit must be 1 or more."))
    files = record.files(workspace, _find(workspace, before)[0] if before else None)
    zone, words = workspace.zone, fold(about or "").split()

    def is_wanted(made: Record) -> bool:
        if by not in (None, made.by) or (since and made.at.astimezone(zone).date() < since):
            return False
        said = fold(" ".join([made.summary, made.quote, *(s.path for s in made.steps)])) if words else ""
        return all(word in said for word in words)

    wanted = (made for made in map(record.read, files) if made and is_wanted(made))
    first = list(islice(wanted, min(limit, record.MOST_CHANGES * 2) + 1))
    return Changes(list(map(as_change, first[:limit])), len(first) > limit)


def _find(workspace: Workspace, change_id: str) -> tuple[str, Record]:
    if found := record.find(workspace, change_id.strip().lower()):
        return found[0].name, found[1]
    raise NotFound(
        tr("No change has the id {change_id!r}. Take one from `jizhu changes`.", change_id=change_id[:40])
    )


def _take_back(workspace: Workspace, step: Step) -> None:
    if not step.moved_to:
        data = workspace.content(step.path)
        workspace.store(step.path, data, patched(step, data))
    elif workspace.exists(step.moved_to):
        raise Conflict(tr("There is a new {path} since.", path=step.moved_to))
    elif workspace.exists(step.path):
        workspace.move(step.path, step.moved_to)
    else:
        raise Conflict(tr("{path} has been moved or deleted since.", path=step.path))


def undo(workspace: Workspace, change_id: str) -> Change:
    """Doing it twice changes nothing the second time."""
    with change(workspace, listed=False) as draft:
        made = _find(workspace, change_id)[1]
        draft.undoes = made.id
        if made.is_final and not made.undone_at:
            raise Conflict(
                tr(
                    "Cannot undo {id}: a note that it replaced or wrote was erased, and cannot come back. "
                    "To remove the note that is left, use `jizhu forget`.",
                    id=made.id,
                )
            )
        try:
            for step in () if made.undone_at else reversed(made.steps):
                _take_back(workspace, step.reversed())
        except Conflict as error:
            raise Conflict(
                tr(
                    "Cannot undo {id}. {error} Undo the later change first, or edit the file by hand.",
                    id=made.id,
                    error=error,
                )
            ) from None
    if draft.record is None and not made.undone_at:  # nothing was left of it
        with workspace.locked():
            record.mark_undone(workspace, made.id)
    return replace(as_change(made), undone=True)
