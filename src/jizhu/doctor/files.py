"""Files that cannot be read, or that a merge or a killed writer left unclean."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from jizhu.doctor.findings import Finding, command, editing
from jizhu.errors import Busy, WriteFailed
from jizhu.records.reviews import review_problems
from jizhu.search.survey import Survey
from jizhu.text.document import Document
from jizhu.translation import tr, trn
from jizhu.workspace import disk, layout
from jizhu.workspace.audience import Audience
from jizhu.workspace.settings import SETTINGS_FILE

_MARKER = re.compile(r"(<{7}|\|{7}|={7}|>{7})(?: .*)?")
_LOCK_WAIT_SECONDS = 2


def _remedy(survey: Survey, path: str, problem: str, line: int | None) -> str:
    return editing(SETTINGS_FILE) if "follow_links" in problem else editing(path, line)


def unreadable(survey: Survey) -> Iterator[Finding]:
    for path, problem in (survey.corpus.problems(Audience()) | review_problems(survey.workspace)).items():
        line = int(found[1]) if (found := re.search(r"at line (\d+)", problem)) else None
        is_lost = path in survey.corpus.segments and not survey.corpus.segments[path].count
        ref = f"{path}:{line}" if line else path
        yield Finding(
            "unreadable",
            "error" if is_lost else "warning",
            problem,
            [ref],
            _remedy(survey, path, problem, line),
        )


def _markers(document: Document) -> list[tuple[int, str]]:
    """The lines that git left in a file that it could not merge. A sample in a fence is none."""
    if b"<<<<<<<" not in document.to_bytes():
        return []
    fences = [(block.start, block.end) for block in document.blocks if block.kind == "code"]
    markers, is_open = [], False
    for number, line in enumerate(document.lines, 1):
        if found := _MARKER.fullmatch(line):
            sign = found[1][0]
            if is_open or (sign == "<" and not any(start < number < end for start, end in fences)):
                markers.append((number, sign))
                is_open = sign != ">"
    return markers


def _can_keep_both(survey: Survey, path: str, markers: list[tuple[int, str]]) -> bool:
    """In a file that only grows, both sides are wanted."""
    only_grows = survey.tiers[path] in ("daily", "journal") or path.endswith(".jsonl")
    return only_grows and re.fullmatch("(?:<=>)+", "".join(sign for _, sign in markers)) is not None


def merge_markers(survey: Survey) -> Iterator[Finding]:
    for path, document in survey.documents.items():
        if markers := _markers(document):
            refs = [f"{path}:{number}" for number, sign in markers if sign == "<"]
            can_fix = _can_keep_both(survey, path, markers)
            advice = (
                tr("Both sides can be kept.")
                if can_fix
                else tr("Keep the right side and delete the markers.")
            )
            message = trn(
                "{path} holds the markers of 1 unfinished merge.",
                "{path} holds the markers of {count:,} unfinished merges.",
                len(refs),
                path=path,
            )
            remedy = command("doctor", "--fix") if can_fix else editing(path, markers[0][0])
            yield Finding("unreadable", "error", f"{message} {advice}", refs, remedy)


def keep_both_sides(survey: Survey) -> Iterator[str]:
    def unmark(path: str, document: Document) -> bool:
        markers = _markers(document)
        if not _can_keep_both(survey, path, markers):
            return False
        for number, _ in reversed(markers):
            document.delete(number, number)
        return True

    for path, document in survey.documents.items():
        if bool(_markers(document)) and survey.workspace.edit(path, partial(unmark, path)):
            yield tr("Kept both sides of the merge in {path}.", path=path)


def remove_drafts(survey: Survey) -> Iterator[str]:
    """A writer that was killed before its rename leaves a draft that nobody was told of."""
    root = survey.workspace.root
    folders = {(root / path).parent for path in (layout.MEMORY, *survey.tiers)}
    for folder in sorted(folder for folder in folders if any(folder.glob(".jizhu-*.tmp"))):
        with survey.workspace.locked(), disk.reporting(folder):
            disk.remove_drafts(folder)
        yield tr("Removed unfinished writes from {root}/.", root=Path(folder).relative_to(root))


def held_lock(survey: Survey) -> Iterator[Finding]:
    """A dead holder's lock is free already, so whoever holds it is alive."""
    workspace = survey.workspace
    try:
        with workspace.lock(workspace.local("write.lock")).held(_LOCK_WAIT_SECONDS):
            return
    except Busy as error:
        holder = re.search(r"process (\d+)", str(error))
        message = tr("Nothing can be written just now. {error}", error=error)
        yield Finding(
            "lock", "warning", message, [], command("doctor"), [f"kill {holder[1]}"] if holder else []
        )
    except WriteFailed as error:
        yield Finding("lock", "error", str(error), [], f"ls -ld {layout.LOCAL} . && df -h .")
