"""The part of a file that `reflect` writes, and the owner's right to edit it all the same.

The block ends with a seal: a short hash of each line that we wrote. A line that the seal does not know
is somebody's own, and moves out of the block unchanged. A sealed line that is gone was struck out, and
is not written again.
"""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from jizhu.text.document import Document

START, END = "<!-- jizhu:derived:start -->", "<!-- jizhu:derived:end -->"
CITED = re.compile(
    r"(?<![A-Za-z])((?:memory|bank|shared-knowledge)/[^:<>]+?\.(?:md|markdown))(?::\d+(?:-\d+)?)?"
)

_SEAL = re.compile(r"<!-- jizhu:seal((?: ~?[0-9a-f]{6})*) -->")

Sections = Mapping[str, Sequence[str]]
"""Lines by the heading line above them, which may be empty."""


class Derived(NamedTuple):
    start: int
    end: int
    ours: dict[str, list[str]]
    theirs: list[str]
    struck: frozenset[str]


def _mark(line: str) -> str:
    """Blind to the cited place, which changes when a log is archived."""
    words = " ".join(CITED.sub("", line).split())
    return hashlib.sha256(words.encode(errors="surrogateescape")).hexdigest()[:6]


def find_derived(document: Document, also_ours: Collection[str] = ()) -> Derived | None:
    if START not in document.text:
        return None
    start = next((b.start for b in document.blocks if b.kind == "comment" and b.text.strip() == START), None)
    if start is None:
        return None
    # By text and not by block: a fence that someone left open in here would hide the end.
    below = {n: line.strip() for n, line in enumerate(document.lines[start:], start + 1)}
    seals = {n: found[1].split() for n, line in below.items() if (found := _SEAL.fullmatch(line))}
    end = next((n for n, line in below.items() if line == END), min(seals, default=len(document.lines)))
    sealed = {mark for number, seal in seals.items() if number <= end for mark in seal}
    ours: dict[str, list[str]] = {}
    heading, theirs, present = "", [], set()
    for number, line in enumerate(document.exact_lines(start + 1, end), start + 1):
        if number in seals or below[number] in (START, END):
            continue
        if not line.strip() or not (_mark(line) in sealed or line in also_ours):
            theirs.append(line)
        elif line.startswith("#"):
            heading = line
        else:
            ours.setdefault(heading, []).append(line)
            present.add(_mark(line))
    own = "\n".join(theirs).strip("\n")
    struck = frozenset({mark.lstrip("~") for mark in sealed} - present)
    return Derived(start, end, ours, own.split("\n") if own.strip() else [], struck)


def _block(sections: Sections, struck: frozenset[str]) -> list[str]:
    body: list[str] = []
    for heading, lines in sections.items():
        if shown := [line for line in lines if _mark(line) not in struck]:
            body += [*([""] if body else []), *([heading] if heading else []), *shown]
    still_struck = sorted(struck & {_mark(line) for lines in sections.values() for line in lines})
    marks = [*dict.fromkeys(_mark(line) for line in body if line), *(f"~{mark}" for mark in still_struck)]
    return [START, *body, f"<!-- jizhu:seal {' '.join(marks)} -->", END] if marks else []


def set_derived(document: Document, sections: Sections, lead: Sequence[str] = ()) -> None:
    """Make the block hold these lines. A new block goes at the end of the file, below `lead`."""
    found = find_derived(document, {*sections, *(line for lines in sections.values() for line in lines)})
    block = _block(sections, found.struck if found else frozenset())
    if found is None:
        if block:
            gap = [""] if document.lines and document.lines[-1].strip() else []
            has_lead = lead and document.text.rstrip().split("\n")[-len(lead) :] == list(lead)
            document.append(block if has_lead else [*gap, *lead, *block])
        return
    theirs = Document()
    if found.theirs:
        theirs.append(found.theirs)
        theirs.append([""])  # closes a fence that was left open
    lines = [*theirs.exact_lines(1, len(theirs.lines)), *block]
    if lines != document.exact_lines(found.start, found.end):
        document.replace(found.start, found.end, lines)
