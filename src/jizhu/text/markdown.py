"""The block structure of a Markdown file, by line number."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from jizhu.text.patterns import regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

BlockKind = Literal["heading", "item", "paragraph", "header", "row", "code", "front_matter", "comment"]

LIST_MARKER = regex(r"^[\s>]*(?:[-*+•·]|\d{1,9}[.)])[ \t\u3000\xa0]+")
_YAML_KEY = regex(r"[\w-]+\s*:")
RULE = regex(r"[\s>|:=*_+-]*")
_WIDE_SPACE = regex("[\r\u3000\xa0]")
_FRESH_STARTS = (("heading_open", 0), ("list_item_open", 1))
_STRUCTURE = {
    *("heading_open", "list_item_open", "list_item_close", "paragraph_open"),
    *("table_open", "tr_open", "fence", "comment", "blockquote_open", "blockquote_close"),
}
_PLAIN = regex(
    r"(?P<level>#{1,6}) (?P<title>[^\s#](?:.*[^\s#])?)|(?P<item>- (?!\d+[.)])(?:[^\W_]|\[).*)|<!-- [^>]*-->|"
)
"""The lines that we write. Among their like, each is a block of its own."""
_WORTH_KEEPING = range(60, 4000)

_recent: deque[tuple[list[str], list["Token"]]] = deque(maxlen=8)


class Block(Struct):
    """One heading, list item, paragraph, table row or fenced block. Lines count from 1, ends included."""

    kind: BlockKind
    start: int
    end: int
    """The last of its own lines."""
    last: int
    """The last line of all that belongs to it: a heading's section, an item's children, a header's table."""
    text: str
    """Its own lines as written; for a heading, the title alone."""
    headings: tuple[str, ...] = ()
    level: int = 0
    """A heading's level, else how many list items it stands in (1 for a top-level item)."""
    parent: "Block | None" = None
    """The item that it is nested in, or a row's header."""
    quoted: bool = False
    open_fence: str = ""
    """The marker that would close a fence left open at the end of the file."""
    above: tuple["Block", ...] = ()
    """The headings that it stands under, outermost first."""


def _comment(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """A closed HTML comment on lines of its own. Other HTML is ordinary text, so it hides no heading."""
    begin = state.bMarks[start] + state.tShift[start]
    if not state.src.startswith("<!--", begin):
        return False
    # Found once for all the openings above it, or a file of unclosed comments would take quadratic time.
    searched_from, close = state.env.get("comment", (0, -1))
    if not searched_from <= begin <= close:
        found = state.src.find("-->", begin)
        close = found if found >= 0 else len(state.src)
        state.env["comment"] = (begin, close)
    last = bisect_right(state.eMarks, close)
    if last >= end or state.src[close + 3 : state.eMarks[last]].strip():
        return False
    if not silent:
        state.push("comment", "", 0).map = [start, last + 1]
        state.line = last + 1
    return True


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # In notes, `---` is a divider and indentation is decoration: neither makes a heading or code.
    parser = MarkdownIt("commonmark").enable("table")
    parser.disable(["lheading", "code", "html_block", "reference"])
    parser.block.ruler.before("heading", "comment", _comment, {"alt": ["paragraph", "blockquote"]})
    return parser


class _Outline(list["Token"]):
    """Keeps only the tokens that `_Reader` needs: a table's cells alone take 500 times their size."""

    def append(self, token: "Token") -> None:
        if token.type in _STRUCTURE or (token.type == "inline" and self[-1].type == "heading_open"):
            super().append(token)


def front_matter_end(lines: list[str]) -> int:
    if len(lines) < 3 or lines[0].rstrip() != "---" or not _YAML_KEY.match(lines[1]):
        return 0
    return next((n for n, line in enumerate(lines[1:], 2) if line.rstrip() in ("---", "...")), 0)


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.blocks: list[Block] = []
        self.sections: list[Block] = []
        self.items: list[Block] = []
        self.header: Block | None = None
        self.quotes = 0
        self.read_to = 0

    def add(self, kind: BlockKind, start: int, end: int) -> Block:
        self.add_skipped(start - 1)
        self.read_to = end
        block = Block(kind, start, end, end, "\n".join(self.lines[start - 1 : end]))
        block.above, block.headings = tuple(self.sections), tuple(section.text for section in self.sections)
        block.level, block.quoted = len(self.items), self.quotes > 0
        block.parent = self.items[-1] if self.items else None
        for owner in (*self.sections, *self.items):
            owner.last = end
        self.blocks.append(block)
        return block

    def add_skipped(self, through: int) -> None:
        """The parser drops what is nested too deep; no line of a note may go unread."""
        for number in range(self.read_to + 1, through + 1):
            if not RULE.fullmatch(self.lines[number - 1]):
                self.read_to = number - 1
                self.add("paragraph", number, number)

    def heading(self, level: int, title: str, line: int) -> None:
        if self.items or self.quotes:
            self.add("paragraph", line, line)
            return
        while self.sections and self.sections[-1].level >= level:
            self.sections.pop()
        block = self.add("heading", line, line)
        block.text, block.level = title, level
        self.sections.append(block)

    def paragraph(self, start: int, end: int) -> None:
        item = self.items[-1] if self.items else None
        if item and item.start == start:
            self.read_to = item.end = end
            item.text = "\n".join(self.lines[start - 1 : end])
            for owner in (*self.sections, *self.items):
                owner.last = end
        else:
            self.add("paragraph", start, end)

    def row(self, line: int) -> None:
        if self.header is None:
            self.header = self.add("header", line, line)
            self.header.last = line + 1
        else:
            self.add("row", line, line).parent = self.header
            self.header.last = line

    def fence(self, token: "Token", start: int, end: int) -> None:
        block = self.add("code", start, end)
        closed = end > start and self.lines[end - 1].strip(" \t>").startswith(token.markup)
        if not closed and not self.items and not self.quotes:
            block.open_fence = token.markup

    def item(self, line: int) -> None:
        if self.items and self.items[-1].start == line:
            self.items.append(self.items[-1])  # `- - text` is one item
            return
        block = self.add("item", line, line)
        block.level += 1
        self.items.append(block)

    def read_plain(self, line: re.Match[str], number: int) -> None:
        if line["item"]:
            self.add("item", number, number).level = 1
        elif line["level"]:
            self.heading(len(line["level"]), line["title"], number)
        elif line[0]:
            self.add("comment", number, number)

    def read(self, token: "Token", following: "Token") -> None:
        start, end = (token.map[0] + 1, token.map[1]) if token.map else (0, 0)
        match token.type:
            case "heading_open":
                self.heading(int(token.tag[1]), following.content, start)
            case "list_item_open":
                self.item(start)
            case "list_item_close":
                self.items.pop()
            case "paragraph_open":
                self.paragraph(start, end)
            case "table_open":
                self.header = None
            case "tr_open":
                self.row(start)
            case "fence":
                self.fence(token, start, end)
            case "comment":
                self.add("comment", start, end)
            case "blockquote_open" | "blockquote_close":
                self.quotes += token.nesting


def shared_start(ours: Sequence[object], theirs: Sequence[object]) -> int:
    """How many lines two files begin with alike."""
    differing = (n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    return next(differing, min(len(ours), len(theirs)))


def _reusable(lines: list[str], known: list[str], tokens: list["Token"]) -> tuple[int, list["Token"]]:
    """The last unchanged line at which the parser can start afresh, and the tokens above it."""
    same = shared_start(lines, known)
    for at in reversed(range(len(tokens) if same else 0)):
        token = tokens[at]
        if (token.type, token.level) not in _FRESH_STARTS or not token.map or token.map[0] >= same:
            continue
        line = token.map[0]
        # Later lines can turn a line with a bar into a table, and can close a comment.
        if lines[line].startswith(("#", "- ")) and "|" not in lines[line]:
            above = "\n".join(lines[:line])
            return (line, tokens[:at]) if above.rfind("<!--") <= above.rfind("-->") else (0, [])
    return 0, []


def _tokens(lines: list[str]) -> list["Token"]:
    """Logs grow at the end and are read after every write, so only their ends are parsed again."""
    offers = (_reusable(lines, *known) for known in _recent.copy())
    line, tokens = max(offers, key=lambda offer: offer[0], default=(0, []))
    tokens = _Outline(tokens)
    _parser().block.parse("\n" * line + "\n".join(lines[line:]), _parser(), {}, tokens)
    if len(lines) in _WORTH_KEEPING:
        _recent.append((lines, tokens))
    return tokens


def parse_blocks(lines: list[str]) -> list[Block]:
    """Every block in file order. Each line that holds words is in at least one."""
    reader = _Reader(lines)
    if skip := front_matter_end(lines):
        reader.add("front_matter", 1, skip)
    body = [""] * skip + _WIDE_SPACE.sub(" ", "\n".join(lines[skip:])).replace("\0", "\ufffd").split("\n")
    plain = list(takewhile(bool, map(_PLAIN.fullmatch, body)))
    if len(plain) == len(body):  # the parser is slower, and takes 35 ms to import
        for number, line in enumerate(filter(None, plain), 1):
            reader.read_plain(line, number)
    else:
        tokens = _tokens(body)
        for token, following in zip(tokens, [*tokens[1:], *tokens[:1]], strict=True):
            reader.read(token, following)
    reader.add_skipped(len(lines))
    return reader.blocks


def table_cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]
