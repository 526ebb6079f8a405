"""What the comments at the end of a note or a journal entry say about it. They are never shown."""

import re
from datetime import date
from typing import NamedTuple
from urllib.parse import unquote

from jizhu.text.patterns import regex

_COMMENT = regex(r"<!--\s*(.{0,500}?)\s*-->")
_NOTE_MARK = regex(r"(cues|about|until):\s*(.+)")


class Marks(NamedTuple):
    cues: str = ""
    """Words for the occasions on which the note matters."""
    about: tuple[str, ...] = ()
    until: date | None = None
    """The last day on which it holds."""
    project: str | None = None
    talk: str | None = None
    """The conversation that a journal entry is from."""
    tainted: bool = False


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def read_marks(text: str) -> Marks:
    if "<!--" not in text:
        return Marks()
    found: dict[str, str] = {}
    for comment in _COMMENT.findall(text):
        if mark := _NOTE_MARK.fullmatch(comment):
            found[mark[1]] = mark[2]
        elif re.match(r"[a-z]+:\S|tainted\b", comment):
            found = dict(word.partition(":")[::2] for word in comment.split()) | found
    return Marks(
        cues=found.get("cues", ""),
        about=tuple(filter(None, map(str.strip, re.split("[,，、]", found.get("about", ""))))),
        until=_day(found.get("until", "")),
        project=unquote(found.get("project", "")) or None,
        talk=found.get("talk"),
        tainted="tainted" in found,
    )


def without_marks(text: str) -> str:
    """Exact lines for a model. Other comments stay, and text from outside is called so."""

    def shown(comment: re.Match[str]) -> str:
        if not re.match(r"(?:cues|about|until|project|msg|reply|talk|host|at):", comment[1]):
            return comment[0]
        marks = read_marks(comment[0])
        return "(from outside sources, unchecked)" * marks.tainted + f"(until {marks.until})" * bool(
            marks.until
        )

    return "\n".join(
        _COMMENT.sub(shown, line).rstrip() if "<!--" in line else line for line in text.split("\n")
    )
