"""`restore`: a file, or some of its lines, as of a time. What it replaces is backed up first."""

from collections.abc import Sequence
from datetime import datetime
from difflib import SequenceMatcher, unified_diff
from itertools import product

from msgspec import Struct

from jizhu.backup.history import held, version_at
from jizhu.backup.repository import one_at_a_time
from jizhu.backup.run import back_up
from jizhu.changes import change
from jizhu.errors import Conflict, NotFound
from jizhu.records import ledger
from jizhu.search.sources import passages_of, shown_lines
from jizhu.text.document import Document
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout
from jizhu.workspace.refs import Place

_ALIKE = 0.6
_MOST_PAIRS = 900
_COMPARED = 200

_Edit = tuple[str, int, int, int, int]
"""As difflib gives them, from the present lines to the past ones."""


class Restored(Struct, frozen=True):
    path: str
    commit: str
    at: datetime
    """When the restored version was backed up."""
    changed: bool
    previous: str | None
    """The commit that holds the file as it was just before. Restoring to it undoes this."""
    diff: str


def _paired(now: Sequence[str], then: Sequence[str], edit: _Edit) -> list[_Edit]:
    """A run of changed lines, split at each line that is plainly a new wording of an old one."""
    kind, start, end, old_start, old_end = edit
    if kind != "replace" or (end - start) * (old_end - old_start) > _MOST_PAIRS:
        return [edit]
    if start == end and old_start == old_end:
        return []
    if start == end or old_start == old_end:
        return [("insert" if start == end else "delete", start, end, old_start, old_end)]
    likeness, line, old = max(
        (SequenceMatcher(None, now[a][:_COMPARED], then[b][:_COMPARED]).ratio() * bool(now[a].strip()), a, b)
        for a, b in product(range(start, end), range(old_start, old_end))
    )
    if likeness < _ALIKE:
        return [edit]
    return [
        *_paired(now, then, (kind, start, line, old_start, old)),
        (kind, line, line + 1, old, old + 1),
        *_paired(now, then, (kind, line + 1, end, old + 1, old_end)),
    ]


def _reverted(place: Place, present: bytes, past: bytes) -> bytes:
    """The past version or, for a range of lines, the present one with the changes that touch them undone."""
    if place.start is None or place.end is None:
        return past
    document, old = Document(present), Document(past)
    if place.start > len(document.lines):
        raise NotFound(
            tr(
                "{path} has no line {line} now. Leave out the lines to restore all of it.",
                path=place.path,
                line=place.start,
            )
        )
    runs = SequenceMatcher(None, document.lines, old.lines, autojunk=False).get_opcodes()
    near = (run for run in runs if run[1] <= place.end and run[2] >= place.start - 1)
    edits = [edit for run in near for edit in _paired(document.lines, old.lines, run)]
    for kind, start, end, old_start, old_end in reversed(edits):
        first, last = max(start, place.start - 1), min(end, place.end)
        if kind == "equal" or first > last or (first == last and kind != "insert"):
            continue
        if end - start == old_end - old_start:  # changed line for line
            old_start, old_end = old_start + first - start, old_start + last - start
        elif kind == "replace":
            first, last = start, end
        document.replace(first + 1, last, old.exact_lines(old_start + 1, old_end))
    return document.to_bytes()


def _diff(path: str, before: bytes, after: bytes) -> str:
    old, new = (shown_lines(path, Document(data)) for data in (before, after))
    return "\n".join(unified_diff(old, new, f"{path} (now)", f"{path} (restored)", n=1, lineterm=""))


def _revive(workspace: Workspace, path: str, before: bytes, after: bytes) -> None:
    """A note that was replaced or forgotten, and that the owner has brought back, holds again."""
    ended = ledger.read_versions(workspace).ended
    if not ended or path in layout.LEDGERS.values():
        return
    old, new = ({passage.id for passage in passages_of(path, Document(data))} for data in (before, after))
    for note_id in sorted((new - old) & ended.keys()):
        event = ledger.Event(workspace.now().replace(microsecond=0), "restored", note_id, path=path)
        ledger.record(workspace, layout.scope_of(path), event)


def restore(workspace: Workspace, place: Place, when: str, dry_run: bool) -> Restored:
    path = place.path
    stored = version_at(workspace, path, when)
    version, past, present = stored.version, stored.content(), workspace.read(path).to_bytes()
    wanted = _reverted(place, present, past)
    if dry_run or wanted == present:
        return Restored(
            path, version.commit, version.at, wanted != present, None, _diff(path, present, wanted)
        )

    def put_back(document: Document) -> None:
        if document.to_bytes() != present:
            raise Conflict(
                tr("{path} changed while it was being restored, and was left as it is. Try again.", path=path)
            )
        document.set_bytes(wanted)

    with one_at_a_time(workspace):
        before = back_up(workspace, push=False, reason=f"before restoring {path}")
        with change(workspace, tr("Restored {path} as of {at:%Y-%m-%d %H:%M}", path=path, at=version.at)):
            if present and not held(workspace, [path]):
                why = " ".join(before.warnings) or tr("It has just changed; try again.")
                raise Conflict(
                    tr(
                        "{path} was left as it is, since no backup holds its present version. {why}",
                        path=path,
                        why=why,
                    )
                )
            workspace.edit(path, put_back)
            _revive(workspace, path, present, wanted)
        back_up(workspace, push=False, reason=f"after restoring {path} as of {version.at:%Y-%m-%d %H:%M}")
    previous = before.commit if present else None
    return Restored(path, version.commit, version.at, True, previous, _diff(path, present, wanted))
