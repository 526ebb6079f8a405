"""The day's log. It only ever grows at its end."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from jizhu.changes import change
from jizhu.errors import BadInput
from jizhu.records.statement import is_retain_heading
from jizhu.text.document import Document
from jizhu.text.inert import inert_item, one_line
from jizhu.text.limits import storable
from jizhu.text.patterns import regex
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout

_CLOCK_HEADING = regex(r"\d\d:\d\d")


class Written(Struct, frozen=True):
    path: str
    line: int


def start_log(document: Document, day: date) -> None:
    if not document.line_count:
        document.append([f"# {day}", ""])


def _last_heading(document: Document) -> tuple[int, str]:
    found = (block for block in reversed(document.blocks) if block.kind == "heading")
    return next(((block.level, block.text) for block in found), (1, ""))


def add_retain_lines(document: Document, lines: Sequence[str]) -> int:
    if is_retain_heading(_last_heading(document)[1]):
        return document.append(lines)
    return document.append_section("## Retain", lines)


def append_entry(
    workspace: Workspace, lines: Sequence[str], title: str = "", slug: str | None = None
) -> Written:
    """Add finished Markdown lines to today's log, never under a heading that is about something else."""
    now = workspace.now()

    def add(document: Document) -> int:
        start_log(document, now.date())
        level, heading = _last_heading(document)
        if not title and (
            _CLOCK_HEADING.fullmatch(heading) or (level == 1 and not is_retain_heading(heading))
        ):
            return document.append(lines)
        return document.append_section(f"## {now:%H:%M} {one_line(title)}".rstrip(), lines)

    path = layout.daily_log(now.date(), slug)
    return Written(path, workspace.edit(path, add))


def append_retain(workspace: Workspace, lines: Sequence[str]) -> Written:
    today = workspace.today()

    def add(document: Document) -> int:
        start_log(document, today)
        return add_retain_lines(document, lines)

    path = layout.daily_log(today)
    return Written(path, workspace.edit(path, add))


def log(workspace: Workspace, text: str, title: str | None, slug: str | None) -> Written:
    text = storable(text)
    lines = inert_item(f"[{workspace.now():%H:%M}]", text)
    heading = storable(title, "title") if title else ""
    if is_retain_heading(heading):
        raise BadInput(tr("A log entry cannot be titled Retain. Use `jizhu remember` to add a Retain line."))
    with change(workspace, tr("Logged: {text}", text=text)):
        return append_entry(workspace, lines, heading, _file_slug(slug) if slug else None)


def _file_slug(slug: str) -> str:
    words = re.findall(r"\w+", storable(slug, "slug"))
    if not words or re.search(r"[/\\]", slug) or len(slug) > 60:
        raise BadInput(tr("A slug is up to 60 letters, digits and hyphens, such as kiln-repair."))
    return "-".join(words)
