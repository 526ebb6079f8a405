"""Paths in the lasting notes that lead to no file. A log tells what was there at the time, so it is left."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from urllib.parse import quote, unquote

from jizhu.doctor.findings import Finding, command, editing
from jizhu.search.passage import Passage
from jizhu.search.survey import Survey
from jizhu.text.document import Document
from jizhu.translation import tr, trn
from jizhu.workspace import layout

_FOLDER = f"(?:{'|'.join(layout.FOLDERS)})/"
_POINTER = re.compile(
    rf"""\]\(<?(?![a-z][\w+.-]*:|[/~])(?P<link>[^()<>\#\n]{{1,300}}\.md)(?=[)>\#\ ])
       | \[\[(?P<wiki>{_FOLDER}[^\]|\#\n]{{1,300}})
       | `(?P<code>{_FOLDER}[^`\n]{{1,300}}?\.md)(?=[`:\#])
       | (?<![A-Za-z0-9_./~\[-])(?:\./)?(?P<path>{_FOLDER}[\w./@+-]{{1,300}}?\.md)(?![A-Za-z0-9_]|\]\()""",
    re.VERBOSE,
)
_PATTERN = re.compile(r"YYYY|MM-DD|[xX]{2,}|[<>{}*$…\0]|\.\.\.|\b(?:NAME|SLUG|DATE)\b")
_LASTING = ("hot", "identity", "tasks", "warm", "shared", "team")
_MADE_WHEN_NEEDED = {
    *(layout.MUST_READ, layout.ACCOUNTS, layout.PROJECT_INDEX, layout.REFLECTIONS, f"memory/{layout.BOARD}"),
    *("bank/decisions.md", "bank/lessons-learned.md"),
    *(f"{layout.TEAM}/history/decisions-log.md", f"{layout.TEAM}/history/incidents.md"),
}


class _Broken(NamedTuple):
    path: str
    line: int
    written: str
    mended: str | None
    """How to write it now, if the file has only moved to the archive."""


class _Finder:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._archived: dict[str, list[str]] = defaultdict(list)
        for path, tier in survey.tiers.items():
            if tier == "cold" and not layout.is_copy(path):
                self._archived[posixpath.basename(path)].append(path)

    def broken(self) -> Iterator[_Broken]:
        for path, document in self._survey.documents.items():
            is_lasting = self._survey.tiers[path] in _LASTING and not layout.period_of(path)
            if is_lasting and path.endswith(".md") and _POINTER.search(document.text):
                numbers = {n for p in self._survey.current_in(path) for n in _own_lines(p)}
                for number in sorted(n for n in numbers if n <= len(document.lines)):
                    found = _POINTER.finditer(document.lines[number - 1])
                    yield from filter(None, (self._check(path, number, pointer) for pointer in found))

    def _check(self, path: str, number: int, pointer: re.Match[str]) -> _Broken | None:
        form = pointer.lastgroup or ""
        written, folder = pointer[form], posixpath.dirname(path)
        suffix = ".md" if form == "wiki" and not written.endswith(".md") else ""
        name = unquote(written) + suffix
        near, rooted = (posixpath.normpath(posixpath.join(start, name)) for start in (folder, ""))
        target = near if form == "link" and not re.match(_FOLDER, name) else rooted
        if _PATTERN.search(name) or not self._is_ours_to_find(path, target):
            return None
        if any(os.path.exists(self._survey.workspace.root / place) for place in (near, rooted)):  # noqa: PTH110
            return None
        moved = self._archived.get(posixpath.basename(target), [])
        if len(moved) != 1 or layout.scope_of(moved[0]) != layout.scope_of(target):
            return _Broken(path, number, written, None)
        new = posixpath.relpath(moved[0], folder or ".") if form == "link" else moved[0].removesuffix(suffix)
        return _Broken(path, number, written, quote(new) if "%" in written else new)

    @staticmethod
    def _is_ours_to_find(path: str, target: str) -> bool:
        """A shared note may point to a file that only its writer has."""
        is_anothers = layout.scope_of(path) != "private" and layout.scope_of(target) == "private"
        return not is_anothers and not target.startswith("..") and target not in _MADE_WHEN_NEEDED


def _own_lines(passage: Passage) -> range:
    is_sample = passage.noise or passage.form == "code" or passage.kind == "account"
    return range(0) if is_sample else range(passage.start, passage.end + 1)


def _finding(broken: list[_Broken], said: str, remedy: str) -> Finding:
    names = list(dict.fromkeys(pointer.written for pointer in broken))
    listed = ", ".join(names[:5]) + (tr(" and others") if len(names) > 5 else "")
    message = trn(
        "1 pointer leads to {what}: {listed}.",
        "{count:,} pointers lead to {what}: {listed}.",
        len(broken),
        what=said,
        listed=listed,
    )
    refs = list(dict.fromkeys(f"{pointer.path}:{pointer.line}" for pointer in broken))
    return Finding("broken-pointer", "warning", message, refs, remedy)


def broken_pointers(survey: Survey) -> Iterator[Finding]:
    broken = list(_Finder(survey).broken())
    if moved := [pointer for pointer in broken if pointer.mended]:
        yield _finding(moved, tr("where an archived file was"), command("doctor", "--fix"))
    if lost := [pointer for pointer in broken if not pointer.mended]:
        yield _finding(lost, tr("no file"), editing(lost[0].path, lost[0].line))


def _repoint(mends: list[_Broken], document: Document) -> None:
    new = {pointer.written: pointer.mended for pointer in mends}

    def mended(pointer: re.Match[str]) -> str:
        written = pointer[pointer.lastgroup or 0]
        return pointer[0].replace(written, new.get(written) or written)

    for number in {pointer.line for pointer in mends}:
        if lines := document.exact_lines(number, number):
            document.replace(number, number, [_POINTER.sub(mended, lines[0])])


def follow_moves(survey: Survey) -> Iterator[str]:
    by_file: dict[str, list[_Broken]] = defaultdict(list)
    for pointer in _Finder(survey).broken():
        if pointer.mended:
            by_file[pointer.path].append(pointer)
    for path, mends in by_file.items():
        survey.workspace.edit(path, partial(_repoint, mends))
        yield trn(
            "Pointed 1 pointer in {path} to the archive.",
            "Pointed {count:,} pointers in {path} to the archive.",
            len(mends),
            path=path,
        )
