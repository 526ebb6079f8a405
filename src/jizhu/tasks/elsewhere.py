"""Open items that stand outside the boards, such as unticked boxes in a log."""

import re
from contextlib import suppress

from jizhu.errors import JizhuError
from jizhu.tasks.markers import is_placeholder
from jizhu.text.document import Document
from jizhu.text.normal import heading_key
from jizhu.text.patterns import regex
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout

_FILES_NAMED = 5
_OPEN_HEADING = (
    r"to.?do|action items|next steps|follow.?ups?|pending|unresolved"
    r"|open (?:\w+ )?(?:item|issue|task|question|loop)"
    r"|待办|待辦|待处理|待處理|待解决|待跟进|未完成|未解决|下一步"
)
_HEADING = regex(_OPEN_HEADING)
_WORTH_PARSING = regex(rf"\[ \]|^#.*(?:{_OPEN_HEADING})", re.I | re.M)
_FINISHED = regex(r"\[[xX-]\]|✅|~~")


def _open_lines(document: Document) -> list[int]:
    lines, is_open_section = [], False
    for block in document.blocks:
        if block.kind == "heading":
            is_open_section = _HEADING.search(heading_key(block.text)) is not None
        elif block.kind == "item" and not block.quoted:
            line = document.lines[block.start - 1]
            is_boxed = re.match(r"\s*\S+\s+\[ \]", line) is not None
            is_listed = is_open_section and not line[0].isspace() and not _FINISHED.search(line)
            if (is_boxed or is_listed) and not is_placeholder(block.text):
                lines.append(block.start)
    return lines


def open_items_hint(workspace: Workspace) -> list[str]:
    """A sentence that says where they are, the newest files first."""
    files = workspace.scan().files
    paths = [
        path
        for path in files
        if path.lower().endswith(".md") and "/daily-tasks/" not in path
        if layout.tier_of(path) in ("hot", "daily", "warm", "shared")
    ]
    places = []
    for path in sorted(paths, key=lambda path: (str(layout.day_of(path) or "9"), path), reverse=True):
        with suppress(JizhuError):
            document = workspace.read(path)
            if _WORTH_PARSING.search(document.text) and (lines := _open_lines(document)):
                places.append(f"{path}:{lines[0]} ({len(lines)})")
        if len(places) == _FILES_NAMED:
            break
    if not places:
        return []
    return [
        tr(
            "No task is on a board, but open items stand in {places}. "
            "Add those that still matter with `jizhu task add`.",
            places=", ".join(places),
        )
    ]
