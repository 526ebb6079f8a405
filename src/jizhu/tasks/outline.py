"""A board as a tree of headings, bullets and table rows.

Boards are looser than Markdown: a bold line serves as a heading, and `•`, `1、` or a bare box as a bullet.
So Markdown says only what is code, a comment, a quote, a heading or a table; indentation says the rest.
"""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, field

from jizhu.tasks import markers as words
from jizhu.tasks.line import BOX
from jizhu.text.document import Document
from jizhu.text.markdown import Block
from jizhu.text.patterns import regex

BOLD_LEVEL = 7

_BULLET = regex(
    r"\s*(?:(?:[-*+]|\d{1,9}[.)])(?:\s+|$|(?=[\[【]))|[•·－]\s*|\d{1,3}[、．）]\s*|(?:-|\d{1,3}\.)(?=[\u3400-\u9fff]))"
)
_BARE_MARK = regex(r"\s*(?=[✅☑☐□⬜🔲🔄⏳🆕⛔🚫])")
_HEADING_LEAD = regex(r"\s*#*\s*(?:(?:\*\*)?(?:\d{1,3}[.、)](?!\d)|(?:Task|任务|任務) ?\d{1,3}[:：.])\s*)?")
_BOLD_LINE = regex(r"\*\*[^*]+\*\*(?:\s*[:：]?\s*$|\s*[-—–(（])")
# Obsidian's callouts are quotes to Markdown, but their checkboxes are the owner's own.
_CALLOUT = regex(r"> ?\[!(?!example|quote|cite)\w+\]", re.I)
_QUOTED_BOX = regex(r"> ?(?=\s*(?:[-*+]|\d{1,9}[.)]) \[.\] )")
_RULER = regex(r"\s*(?:[-*_]\s*){3,}$")
FIELD = regex(r"\W{0,3}?\*{0,2}([^\W\d_][^:：*]{0,19}?)\*{0,2}\s?[:：]\s?(?:\*\*(?=\s|$)|\*\*(?!.*\*\*))?\s*")


class Node(Struct):
    kind: Literal["heading", "item", "row", "text"]
    line: int
    last: int
    """The last line that belongs to it."""
    start: int = 0
    """The column at which its words begin."""
    depth: int = 0
    """A heading's level, or an item's indentation."""
    header: int = 0
    """The line of a row's header."""
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)


def cell_spans(row: str) -> list[tuple[int, int]]:
    """Where each cell's text is, without its padding."""
    bars = [found.start() for found in re.finditer(r"(?<!\\)\|", row)]
    edges = [-1, *bars, len(row)]
    spans = [(left + 1, right) for left, right in zip(edges, edges[1:], strict=False)]  # noqa: RUF007
    spans = [s for n, s in enumerate(spans) if row[s[0] : s[1]].strip() or 0 < n < len(spans) - 1]
    trimmed = []
    for left, right in spans:
        text = row[left:right]
        start = left + (len(text) - len(text.lstrip()) if text.strip() else min(1, len(text)))
        trimmed.append((start, start + len(text.strip())))
    return trimmed


def _is_label(text: str) -> bool:
    """A line that does a heading's work."""
    found = FIELD.match(text)
    if found and not text[found.end() :].strip():
        return words.field_named(found[1]) is None and (
            text.startswith("**") or words.heading_meaning(text).kind != "name"
        )
    return _BOLD_LINE.match(re.sub(f"^{words.ANY_EMOJI} ?", "", text)) is not None and not found


class _Builder:
    def __init__(self) -> None:
        self.root = Node("heading", 0, 0)
        self.open = [self.root]

    def attach(self, node: Node) -> None:
        self.open[-1].children.append(node)
        self.extend(node.last)
        if node.kind in ("heading", "item") and len(self.open) < 40:
            self.open.append(node)

    def extend(self, line: int) -> None:
        for node in self.open:
            node.last = line

    def close_items(self, indent: int = 0) -> None:
        while self.open[-1].kind == "item" and self.open[-1].depth >= indent:
            self.open.pop()

    def heading(self, number: int, text: str, level: int) -> None:
        self.close_items()
        while self.open[-1].depth >= level:
            self.open.pop()
        lead = _HEADING_LEAD.match(text)
        self.attach(Node("heading", number, number, lead.end() if lead else 0, level))

    def line(self, number: int, text: str, indent: int) -> None:
        bullet = _BULLET.match(text)
        margin = len(text) - len(text.lstrip())
        if _RULER.match(text) or (not indent and words.STAMP.match(text) and not bullet):
            self.close_items()
        elif not bullet and not indent and _is_label(text):
            self.heading(number, text, BOLD_LEVEL)
        elif bullet or BOX.match(text, margin) or _BARE_MARK.match(text):
            self.close_items(indent)
            self.attach(Node("item", number, number, bullet.end() if bullet else margin, indent))
        else:
            wrapped = self.open[-1].last == number - 1 and text[0].isalnum() and not FIELD.match(text)
            if not wrapped:
                self.close_items(indent)
            self.attach(Node("text", number, number, margin))


def _indent(text: str) -> int:
    margin = text[: len(text) - len(text.lstrip())]
    return len(margin.replace("\u3000", "  ").expandtabs(4))


def outline(document: Document) -> Node:
    special: dict[int, Block] = {}
    for block in document.blocks:
        if block.quoted or block.kind not in ("item", "paragraph"):
            end = block.start + 1 if block.kind == "header" else block.end
            special |= dict.fromkeys(range(block.start, end + 1), block)
    builder, in_callout = _Builder(), False
    for number, text in enumerate(document.lines, 1):
        in_callout = text.startswith(">") and (in_callout or _CALLOUT.match(text) is not None)
        if not text.strip():
            continue
        found = special.get(number)
        if in_callout and found and found.kind != "code" and (quote := _QUOTED_BOX.match(text)):
            rest = text[quote.end() :]
            builder.line(number, " " * quote.end() + rest, _indent(rest))
            continue
        # A line typed right below a table or a quote is not meant to be part of it.
        if found is None or (found.kind == "row" and "|" not in text):
            builder.line(number, text, _indent(text))
        elif found.kind == "heading":
            builder.heading(number, text, found.level)
        else:
            builder.close_items(_indent(document.lines[found.start - 1]))
            if found.kind in ("header", "row") and not found.quoted and number == found.start:
                header = found.parent.start if found.kind == "row" and found.parent else number
                builder.attach(Node("row", number, number, header=header))
            else:
                builder.extend(number)
    return builder.root
