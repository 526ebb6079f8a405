"""A hot file as pieces that can move whole, and how firmly each is held in hot memory."""

import hashlib
import math
import re
from collections.abc import Collection, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from jizhu.language.message_cues import any_of
from jizhu.text.document import Document
from jizhu.text.markdown import LIST_MARKER, Block
from jizhu.text.normal import fold, heading_key
from jizhu.text.tokens import count_tokens
from jizhu.upkeep.derived import START
from jizhu.workspace import Workspace, layout


class Hold(IntEnum):
    DETAIL = 0
    PREFERENCE = 1
    RULE = 2
    """Leaves only when nothing else brings the file within its budget."""
    PINNED = 3


_PINNED_SECTION = any_of(r"""
    \b(?:identity|who (?:i am|am i|we are|you are)|about (?:me|you|the (?:user|owner)|my \w+)|persona)\b
    \b(?:iron|iron ?clad|standing|hard|golden|ground|absolute) (?:rules?|laws?|orders|principles)\b
    \b(?:core|critical|safety|security) (?:rules?|laws?|principles)\b
    \b(?:non ?negotiables?|red lines?|boundaries|guardrails|approvals?|sign off|never (?:do|forget)|pinned)\b
    ^(?:user|owner|me|my human|(?:user|owner) profile|profile)$
    身份(?!证|验证)|我是谁|关于(?:我|主人|用户|老板)|人设|^(?:用户|主人|老板)(?:信息|画像|档案|简介)?$
    铁律|铁则|红线|底线|禁令|禁止事项|(?:核心|硬性|安全|最高)(?:规则|原则|规定|准则)|审批|授权规则|置顶
""")
_RULE_SECTION = re.compile(r"\b(?:rules?|polic(?:y|ies)|principles)\b|规则|规矩|原则|准则")
_PREFERENCE_SECTION = re.compile(r"\b(?:prefer\w*|likes|style|communication)\b|偏好|喜好|习惯|风格")
_NEEDING = r"\b(?:needs?|requires?|without|until|unless|get|wait for|only (?:with|after))\b[^.;]{0,40}\b"
_PINNED_LINE = any_of(
    rf"{_NEEDING}(?:approv(?:al|es?|ed)|sign-?off|permission|confirm(?:ation|s)|consent|go-ahead|okay|ok|yes)\b",
    r"""
    \biron rule\b|铁律|红线|📌|<!--\s*(?:pin|pinned|keep)\s*-->
    \b(?:ask|check with|confirm with)\b[^.;]{0,40}\b(?:before|first)\b|\bwithout (?:asking|checking with)\b
    \bbefore\b[^.;]{0,60}, (?:always )?(?:ask|confirm|check with)\b
    \bmust\b[^.;]{0,30}\b(?:approved?|confirm(?:ed)?|signed off|sign off)\b
    (?:须|需|要|得|先|等|经|不用|未)[^。,;]{0,12}(?:审批|批准|点头|同意|授权|签字|拍板|过目|请示)
    (?:须|需|等|经|[先要][问找跟和与])[^。,;]{0,12}确认|(?:确认|批准|同意|审核)(?:之?后|过)[^。;]{0,3}[才再方]
    先问(?!题|卷)
    ^\W*(?:my name is|call me|i am called|name\W*:|我叫|叫我|称呼\W*:|名字\W*:|姓名\W*:)
    """,
)
_RULE_LINE = any_of(r"""
    ^\W*(?:never|always|do not|must)\b|\bmust (?:not|never)\b
    严禁|禁止|绝不|绝对不|永远不|不得(?!不)|不许|不准(?!确)|必须
""")
_REGION = re.compile(r"<!--.*?\b(start|begin|end)\b.*-->", re.IGNORECASE)


def memory_path(workspace: Workspace) -> str:
    return workspace.locate(layout.MEMORY, layout.MEMORY.lower())


class Room(NamedTuple):
    """What one hot file may take up."""

    tokens: int
    characters: int | None

    @classmethod
    def beside(cls, other: Document, workspace: Workspace, share: float = 1) -> "Room":
        budgets = workspace.settings.budgets
        return cls(
            int(budgets.hot * share) - count_tokens(other.text), int(budgets.memory_characters * share)
        )

    def excess(self, document: Document) -> int:
        """In tokens."""
        tokens, characters = count_tokens(document.text), len(document.text)
        too_long = 0 if self.characters is None else characters - self.characters
        return max(tokens - self.tokens, math.ceil(too_long * max(tokens, 1) / max(characters, 1)), 0)


class Heading(NamedTuple):
    line: str
    title: str


class Piece(NamedTuple):
    """A list item with its children, a paragraph, a table, a fence or a region that some tool marked."""

    start: int
    end: int
    lines: tuple[str, ...]
    trail: tuple[Heading, ...]
    """The headings above it, without the file's own title."""
    hold: Hold
    is_item: bool

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(heading.title for heading in self.trail)

    @property
    def section(self) -> str:
        return self.trail[0].title if self.trail else ""

    @property
    def key(self) -> str:
        words = "\n".join([*self.titles, *self.lines])
        return hashlib.sha256(words.encode(errors="surrogateescape")).hexdigest()[:16]

    @property
    def tokens(self) -> int:
        return count_tokens("\n".join(self.lines)) + 1


def title_of(document: Document) -> Block | None:
    """The heading that names the whole file: its first, if no other is of its rank."""
    headings = [block for block in document.blocks if block.kind == "heading"]
    if not headings or headings[0].level > 1:
        return None
    is_alone = not any(heading.level == 1 for heading in headings[1:])
    return headings[0] if is_alone or re.search("memory|记忆", fold(headings[0].text)) else None


def _hold(titles: Collection[str], text: str) -> Hold:
    keys = [heading_key(title) for title in titles]
    lines = [fold(LIST_MARKER.sub("", line)) for line in text.split("\n")]
    if any(map(_PINNED_SECTION.search, keys)) or any(map(_PINNED_LINE.search, [*lines, " ".join(lines)])):
        return Hold.PINNED
    if any(map(_RULE_SECTION.search, keys)) or _RULE_LINE.search(lines[0]):
        return Hold.RULE
    return Hold.PREFERENCE if any(map(_PREFERENCE_SECTION.search, keys)) else Hold.DETAIL


def _region_end(block: Block, blocks: list[Block]) -> int | None:
    opening = _REGION.match(block.text.strip()) if block.kind == "comment" else None
    if not opening or opening[1].lower() == "end":
        return None
    later = (b for b in blocks if b.kind == "comment" and b.start > block.start)
    return next(
        (b.end for b in later if (m := _REGION.match(b.text.strip())) and m[1].lower() == "end"), None
    )


def _spans(document: Document) -> Iterator[tuple[Block, int]]:
    """Each top-level block with its last line. A line that ends in a colon takes the list that it leads."""
    blocks, read_to = document.blocks, 0
    for index, block in enumerate(blocks):
        if block.start <= read_to:
            continue
        read_to = block.end if block.kind == "heading" else _region_end(block, blocks) or block.last
        if block.kind == "paragraph" and re.search(r"[:：]\**\s*$|^\*\*[^*\n]+\*\*\s*$", block.text):
            for following in blocks[index + 1 :]:
                if following.start > read_to and following.kind not in ("item", "code", "header"):
                    break
                read_to = max(read_to, following.last)
        yield block, read_to


def pieces_of(document: Document, holds: Mapping[int, Hold] | None = None) -> list[Piece]:
    """`holds` raises the hold of the pieces that have those lines."""
    title, exact = title_of(document), document.exact_lines(1, len(document.lines))
    pieces = []
    for block, end in _spans(document):
        if block.kind == "heading":
            continue
        above = [heading for heading in block.above if heading is not title]
        text = "\n".join(document.lines[block.start - 1 : end])
        is_marker = block.kind == "comment" and (end == block.end or block.text.strip() == START)
        is_preamble = not above and (block.kind == "front_matter" or block.quoted) and end - block.start < 12
        titles = [heading.text for heading in above]
        own = _hold(titles, "" if block.kind in ("code", "comment") else text)
        given = (holds[line] for line in range(block.start, end + 1) if holds and line in holds)
        hold = Hold.PINNED if is_marker or is_preamble else max([own, *given])
        trail = tuple(Heading(exact[heading.start - 1], heading.text) for heading in above)
        lines = tuple(exact[block.start - 1 : end])
        pieces.append(Piece(block.start, end, lines, trail, hold, block.kind == "item"))
    return pieces
