"""The part of a file that `reflect` writes, and the owner's right to edit it all the same.

The block ends with a seal: a short hash of each line that we wrote. A line that the seal does not know
is somebody's own, and moves out of the block unchanged. A sealed line that is gone was struck out, and
is not written again.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from jizhu.text.document import Document

START, END = "<!-- jizhu:derived:start -->", "<!-- jizhu:derived:end -->"

_SEAL = re.compile(r"<!-- jizhu:seal((?: ~?[0-9a-f]{5})*) -->")
_PATH = re.compile(r"(?<![A-Za-z])(?:memory|bank|shared-knowledge)/[^:()<>]+\.(?:md|markdown)(?::\d+(?:-\d+)?)?")


class Line(NamedTuple):
    text: str
    source_ids: tuple[str, ...] = ()
    """The notes that it repeats. A line with none is a heading or a label, and needs a line under it."""


class Derived(NamedTuple):
    start: int
    end: int
    ours: list[str]
    theirs: list[str]
    struck: frozenset[str]


def _mark(line: str) -> str:
    """Blind to the cited place, which changes when a log is archived."""
    words = " ".join(_PATH.sub("", line).split())
    return hashlib.sha256(words.encode(errors="surrogateescape")).hexdigest()[:5]


def find_derived(document: Document) -> Derived | None:
    if START not in document.text:
        return None
    comments = {block.start: block.text.strip() for block in document.blocks if block.kind == "comment"}
    start = next((number for number, text in comments.items() if text == START), None)
    if start is None:
        return None
    # By text and not by block: a fence that someone left open in here would hide the end.
    below = {n: line.strip() for n, line in enumerate(document.lines[start:], start + 1)}
    seals = {n: found[1].split() for n, line in below.items() if (found := _SEAL.fullmatch(line))}
    end = next((n for n, line in below.items() if line == END), min(seals, default=len(document.lines)))
    marks = {mark for number, seal in seals.items() if number <= end for mark in seal}
    lines = enumerate(document.exact_lines(start + 1, end), start + 1)
    body = [line for n, line in lines if n not in seals and below[n] not in (START, END)]
    ours = [line for line in body if line.strip() and _mark(line) in marks]
    theirs = "\n".join(line for line in body if not line.strip() or _mark(line) not in marks).strip("\n")
    struck = {mark.lstrip("~") for mark in marks} - set(map(_mark, ours))
    return Derived(start, end, ours, theirs.split("\n") if theirs.strip() else [], frozenset(struck))


def _depth(line: Line) -> int:
    if line.text.startswith("#"):
        return len(line.text) - len(line.text.lstrip("#"))
    return 10 + len(line.text) - len(line.text.lstrip())


def _without_empty_labels(lines: Sequence[Line]) -> list[Line]:
    kept: list[Line] = []
    for line in reversed(lines):
        if line.source_ids or (kept and _depth(kept[-1]) > _depth(line)):
            kept.append(line)
    return kept[::-1]


def _block(lines: Sequence[Line], struck: frozenset[str]) -> list[str]:
    still_struck = sorted(struck & {_mark(line.text) for line in lines if line.source_ids})
    shown = _without_empty_labels([n for n in lines if not n.source_ids or _mark(n.text) not in struck])
    if not shown and not still_struck:
        return []
    body = []
    for line in shown:
        body += ["", line.text] if body and line.text.startswith("#") else [line.text]
    marks = [*dict.fromkeys(_mark(line.text) for line in shown), *(f"~{mark}" for mark in still_struck)]
    return [START, *body, f"<!-- jizhu:seal {' '.join(marks)} -->", END]


def set_derived(document: Document, lines: Sequence[Line], add: Callable[[Document, list[str]], object]) -> None:
    """Make the block hold `lines`. `add` places it in a file that has none."""
    found = find_derived(document)
    block = _block(lines, found.struck if found else frozenset())
    if found is None:
        if block:
            add(document, block)
        return
    theirs = Document()
    if found.theirs:
        theirs.append(found.theirs)
        theirs.append([""])  # closes a fence that was left open
    document.replace(found.start, found.end, [*theirs.exact_lines(1, len(theirs.lines)), *block])
