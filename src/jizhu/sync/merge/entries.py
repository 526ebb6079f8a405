"""Markdown as a run of entries: a heading, a fenced block, or a line with what is indented under it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile

from jizhu.records.statement import is_retain_heading
from jizhu.text.markdown import LIST_MARKER, RULE, parse_blocks

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]")
_LETTER = re.compile(r"[^\W\d_]")


def heading_level(entry: str) -> int:
    found = _HEADING.match(entry)
    return len(found[1]) if found else 0


def has_words(entry: str) -> bool:
    """False for blank lines, dividers and a table's rule, which any two texts have in common."""
    return not RULE.fullmatch(entry)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def split_entries(lines: list[str]) -> list[str]:
    # The parser is slow on a long file, and is needed for fences alone.
    fenced = any("```" in line or "~~~" in line for line in lines)
    fences = {b.start: b for b in parse_blocks(lines) if b.kind == "code"} if fenced else {}
    entries: list[list[str]] = []
    number = 1
    while number <= len(lines):
        fence = fences.get(number)
        piece = lines[number - 1 : fence.end if fence else number]
        number += len(piece)
        if fence and fence.open_fence:  # or it would swallow what the other side adds
            piece.append(fence.open_fence)
        above = entries[-1][0] if entries else ""
        is_under = _indent(piece[0]) > _indent(above) and not heading_level(above)
        if is_under and above.strip() and piece[0].strip():
            entries[-1] += piece
        else:
            entries.append(piece)
    return ["\n".join(entry) for entry in entries]


def _without_end_blanks(entries: Sequence[str]) -> tuple[list[str], list[str]]:
    body = list(dropwhile(lambda entry: not entry.strip(), reversed(entries)))[::-1]
    return body, list(entries[len(body) :])


def unite_entries(theirs: Sequence[str], ours: Sequence[str]) -> list[str]:
    """Theirs, then those of ours that they lack."""
    body, end = _without_end_blanks(theirs)
    if not body:
        return list(ours or theirs)
    known, is_new, is_set_off = Counter(theirs), False, False
    added: list[str] = []
    for index, entry in enumerate(ours):
        if has_words(entry):
            known[entry] -= 1
            is_new = known[entry] < 0
            if is_new and not added:
                is_set_off = index > 0 and not ours[index - 1].strip()
        if is_new:
            added.append(entry)
    added, our_end = _without_end_blanks(added)
    if is_set_off and not (LIST_MARKER.match(body[-1]) and LIST_MARKER.match(added[0])):
        body.append("")
    return [*body, *added, *(end or our_end)]


def _sections(entries: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """What stands before the first heading, and each outermost section, heading first."""
    lead: list[str] = []
    sections: list[list[str]] = []
    for entry in entries:
        level = heading_level(entry)
        if level and (not sections or level <= heading_level(sections[-1][0])):
            sections.append([])
        (sections[-1] if sections else lead).append(entry)
    return lead, sections


def _is_same_section(theirs: list[str], ours: list[str], is_log: bool) -> bool:
    """In a log, two entries titled "Deploy" are two events, unless they also begin alike."""
    heading = theirs[0].strip()
    if heading != ours[0].strip():
        return False
    is_divider = heading_level(heading) == 1 or not _LETTER.search(heading)
    if not is_log or is_divider or is_retain_heading(heading.lstrip("# ")):
        return True
    return next(filter(has_words, theirs[1:]), None) == next(filter(has_words, ours[1:]), None)


def unite_sections(theirs: Sequence[str], ours: Sequence[str], is_log: bool) -> list[str]:
    """What both sides added at one place, with each entry once and under its own heading."""
    (their_lead, sections), (our_lead, our_sections) = _sections(theirs), _sections(ours)
    unmatched = list(sections)
    for section in our_sections:
        twin = next((other for other in unmatched if _is_same_section(other, section, is_log)), None)
        if twin is None:
            sections.append(section)
        else:
            unmatched = [other for other in unmatched if other is not twin]
            twin[1:] = unite_sections(twin[1:], section[1:], is_log)
    united = unite_entries(their_lead, our_lead)
    for section in sorted(sections, key=lambda section: -heading_level(section[0])):
        united += ["", *section] if united and united[-1].strip() else section
    return united
