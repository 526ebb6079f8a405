"""Markdown as a tree of plain elements. No HTML is ever made of a note, here or in the browser."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from msgspec import Struct

from jizhu.text.markdown import front_matter_end

_FORMATTED_CHARACTERS = 200_000
_BOX = re.compile(r"\[([ xX~])\] ")
_BOXES = {" ": "☐ ", "x": "☑ ", "X": "☑ ", "~": "◐ "}
_COMMENT = re.compile(r"(<!--(?:(?!<!--).)*?-->)")

# As the index reads notes: `---` is a divider, and indentation makes no code.
_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_parser.disable(["lheading", "code"])


class Node(Struct, frozen=True, omit_defaults=True):
    tag: str
    children: "list[Node | str]"
    line: int | None = None
    """Where a block starts in the file."""
    target: str | None = None
    """Where a link leads or an image lies."""
    start: int | None = None
    """The first number of a numbered list."""


def _children(parent: SyntaxTreeNode) -> Iterator[Node | str]:
    for node in parent.children:
        line = node.map[0] + 1 if node.map else None
        if node.type == "text":
            parts = enumerate(_COMMENT.split(node.content))
            yield from (Node("small", [part]) if at % 2 else part for at, part in parts if part)
        elif node.type == "inline" or node.hidden:
            yield from _children(node)
        elif node.type in ("fence", "code_inline"):
            yield Node("pre" if node.type == "fence" else "code", [node.content], line)
        else:
            children = list(_children(node))
            first = children[0] if node.type == "list_item" and children else None
            if isinstance(first, str) and (box := _BOX.match(first)):
                children[0] = _BOXES[box[1]] + first[box.end() :]
            target, start = node.attrs.get("href") or node.attrs.get("src"), node.attrs.get("start")
            yield Node(
                node.tag, children, line, str(target) if target else None, int(start) if start else None
            )


def _formatted(lines: Sequence[str]) -> list[Node | str]:
    end = front_matter_end(list(lines))
    body = "\n" * end + "\n".join(lines[end:]).replace("\r", " ")
    front: list[Node | str] = [Node("pre", ["\n".join(lines[:end])], 1)] if end else []
    return [*front, *_children(SyntaxTreeNode(_parser.parse(body)))]


def render(path: str, lines: Sequence[str]) -> list[Node | str]:
    """JSON, and Markdown that is too long or nested too deep to format quickly, is shown line by line."""
    if not path.endswith((".json", ".jsonl")) and sum(map(len, lines)) <= _FORMATTED_CHARACTERS:
        with suppress(RecursionError):
            return _formatted(lines)
    return [Node("pre", [Node("div", [f"{text}\n"], n) for n, text in enumerate(lines, 1)])]
