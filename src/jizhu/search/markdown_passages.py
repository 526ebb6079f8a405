"""A Markdown file as passages."""

import re
from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from jizhu.language.dates import date_in
from jizhu.records.session_state import section_named
from jizhu.records.statement import RETAIN_KINDS, Statement, read_statement, statement_of, without_comments
from jizhu.search.journal_passages import as_conversation
from jizhu.search.marks import Marks, read_marks
from jizhu.search.passage import Passage, pieces
from jizhu.text.document import Document
from jizhu.text.markdown import Block, table_cells
from jizhu.text.masking import mask
from jizhu.text.normal import heading_key
from jizhu.text.patterns import regex
from jizhu.text.tokens import count_tokens
from jizhu.workspace import layout

_PARAGRAPH_TOKENS = 70
_ORPHAN_TOKENS = 24
"""The end of a wrapped sentence says too little to stand alone."""
_SENTENCE_END = regex(r"[.!?。！？；…][\"'”’)）*`]*\s*$")
_LABELLED = regex(r"\s*(?:\*\*[^*]{1,40}\*\*|[^\s:：]{1,20}(?: [^\s:：]{1,20})?[:：](?:\s|[^\x00-\x7f]))")
_SPEAKER = regex(r"(?:user|assistant|system)\s*:", re.IGNORECASE)
_NOISE = regex(
    r"""^\W*+(?:(?:user|assistant):)?[\W\d]*+(?:HEARTBEAT_OK|NO_REPLY)\W*$ | Read\ HEARTBEAT\.md
      | \(untrusted\ metadata\) | "(?:message_id|sender_id|chat_id)"\s*:
      | ^\W*(?:Session\ (?:Key|ID)|Source)\**:\**\s*\S+$""",
    re.VERBOSE,
)
_DERIVED = regex(r"<!--\s*(?:openclaw:dreaming|jizhu:derived):[\w:-]*?(start|end)\s*-->")
_ENTRIES = regex(rb"\n(?:- \[.*\n(?:  .*\n)*+)++")
_HASHTAG = regex(r"(?<![^\s(（，。])#([^\W\d][\w/-]*)")
_FIELD = regex(r"^(tags|project)\s*:((?:.|\n\s*- )*)", re.MULTILINE)
_ISO_DAY = regex(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_YEAR_FIRST = regex(r"(?<![\dv.])\d{4}[-/.年]\d\d?[-/.月]\d")
_KIND_WORDS = {
    "rule": regex(r"\b(?:rules?|standards?|must read|policy|policies)\b|铁律|规则|规矩|规范|必读"),
    "decision": regex(r"\bdecisions?\b|决定|决策"),
    "lesson": regex(r"\b(?:lessons?|reflections?)\b|教训|踩坑|反思"),
    "incident": regex(r"\b(?:incidents?|postmortems?)\b|故障|事故"),
}
_USUAL_SECTIONS = {
    *("facts", "rules", "principles", "role", "who", "work", "projects", "must read", "notes", "retain"),
    *("事实", "规则", "原则", "角色", "是谁", "工作", "项目", "必读", "笔记"),
}


def _line_runs(block: Block) -> Iterator[tuple[int, int]]:
    """A paragraph's or fence's lines in short runs. Wrapped lines stay together; a new sentence may part."""
    lines = block.text.split("\n")
    costs = [count_tokens(line) for line in lines]
    first, spent, left = 0, 0, sum(costs)
    for index, (line, cost) in enumerate(zip(lines, costs, strict=True)):
        is_full = spent + cost > _PARAGRAPH_TOKENS and left > _ORPHAN_TOKENS
        starts_anew = block.kind != "code" and (
            _LABELLED.match(line) or _SENTENCE_END.search(lines[index - 1])
        )
        if index > first and (starts_anew or is_full):
            yield block.start + first, block.start + index - 1
            first, spent = index, 0
        spent, left = spent + cost, left - cost
    yield block.start + first, block.end


def _day_in(heading: str) -> date | None:
    found = _YEAR_FIRST.search(heading)
    return date_in(heading[found.start() :] if found else heading)


class _FileReader:
    def __init__(self, path: str, lines: list[str], blocks: list[Block]) -> None:
        self.path, self.lines, self.blocks = path, lines, blocks
        self.shown = mask("\n".join(lines)).split("\n")
        self.tier, self.day = layout.tier_of(path), layout.day_of(path)
        self.project = layout.project_of(path)
        self.tags: tuple[str, ...] = ()
        self.derived = self.tier == "derived"
        self.is_chat = bool(lines) and lines[0].startswith("# Session:") and any(map(_SPEAKER.match, lines))
        self.entities: tuple[str, ...] = ()
        if path.startswith(f"{layout.ENTITIES}/"):
            title = [mask(block.text) for block in blocks[:1] if block.kind == "heading"]
            self.entities = (*title, path.rpartition("/")[2].removesuffix(".md"))
        self._sections: dict[tuple[str, ...], tuple[tuple[str, ...], str, date | None]] = {}

    def passages(self) -> Iterator[Passage]:
        for block in self.blocks:
            if marker := block.kind == "comment" and _DERIVED.search(block.text):
                self.derived = marker[1] == "start" or self.tier == "derived"
            if block.kind == "front_matter":
                self._read_front_matter(block.text)
            if self._has_own_words(block):
                whole = block.kind in ("item", "row", "heading", "header")
                for start, end in [(block.start, block.end)] if whole else _line_runs(block):
                    yield from self._passages_of(block, start, end)

    def _has_own_words(self, block: Block) -> bool:
        """A heading or a table's header is searched with what stands under it, if anything does."""
        if block.kind == "heading":
            return block.last == block.start and not self._is_label(block.text)
        if block.kind == "header":
            return block.last <= block.start + 1
        return block.kind != "comment" or block.end > block.start

    def _is_label(self, heading: str) -> bool:
        """A date, the file's name or a usual section's: with nothing under it, it says nothing."""
        if _ISO_DAY.fullmatch(heading) or self.path.removesuffix(".md") == heading.removesuffix(".md"):
            return True
        key = heading_key(heading)
        return key in _USUAL_SECTIONS or section_named(key) is not None

    def _read_front_matter(self, text: str) -> None:
        for name, value in _FIELD.findall(text):
            values = tuple(filter(None, (v.strip(" \"'#-") for v in re.split(r"[\[\],，\n]", value))))
            if name == "tags":
                self.tags = values
            elif values:
                self.project = values[0]

    def _section(self, headings: tuple[str, ...]) -> tuple[tuple[str, ...], str, date | None]:
        """The headings as shown, and the kind and date that they give to what stands under them."""
        if headings not in self._sections:
            names = [heading_key(name) for name in (*reversed(headings), self.path)]
            named = (kind for name in names for kind, words in _KIND_WORDS.items() if words.search(name))
            by_tier = {"tasks": "task", "journal": "message"}.get(self.tier)
            day = self.day or next(filter(None, map(_day_in, reversed(headings))), None)
            shown = tuple(mask(without_comments(title))[:200] for title in headings)
            self._sections[headings] = (shown, by_tier or next(named, "note"), day)
        return self._sections[headings]

    def _statement(self, block: Block, text: str) -> Statement:
        if block.kind == "item" and self.path.startswith("bank/") and re.match(r"\s*- [WBO][:：]", text):
            return read_statement(text, in_retain=True)
        return statement_of(replace(block, text=text))

    def _passages_of(self, block: Block, start: int, end: int) -> Iterator[Passage]:
        text = "\n".join(self.shown[start - 1 : end])
        statement = self._statement(block, text)
        if not any(character.isalnum() for character in statement.text):
            return
        headings, kind, day = self._section(block.headings)
        if self.is_chat or (block.kind == "paragraph" and _SPEAKER.match(text)):
            kind = "chat"
        elif statement.letter:
            kind = RETAIN_KINDS.get(statement.letter, "fact")
        passage = Passage(statement.id, self.path, start, end, text, statement.text, headings)
        passage.form, passage.kind, passage.day = block.kind, kind, statement.day or day
        marks = Marks() if block.kind == "code" or self.tier == "journal" else read_marks(text)
        about = (name for name in marks.about if name not in (*statement.entities, *self.entities))
        passage.entities = (*statement.entities, *about, *self.entities)
        passage.project, passage.cues, passage.until = marks.project or self.project, marks.cues, marks.until
        passage.tags = (*self.tags, *(_HASHTAG.findall(text) if block.kind != "code" else ()))
        passage.noise = self.derived or block.kind == "comment" or _NOISE.search(text[:2000]) is not None
        if block.parent:
            above = self.shown[block.parent.start - 1]
            passage.context = (
                " | ".join(table_cells(above)) if block.kind == "row" else read_statement(above).text
            )[:200]
        first, *rest = list(pieces(passage.shown)) or [text]
        if not rest:
            yield passage
        else:
            yield from (replace(passage, text=piece, words=piece) for piece in (first, *rest))


def markdown_passages(path: str, lines: list[str], blocks: list[Block]) -> list[Passage]:
    reader = _FileReader(path, lines, blocks)
    passages = list(reader.passages())
    return as_conversation(passages, reader.shown, []) if reader.tier == "journal" else passages


def with_new_entries(path: str, earlier: list[Passage], data: bytes, start: int) -> list[Passage] | None:
    """A journal that grew from `start` on, without reading its beginning again. None if it must be."""
    last = earlier[-1] if earlier else None
    if not (last and last.speaker and last.form == "item" and not last.noise):
        return None
    if data.count(b"\n", 0, start) != last.end or not _ENTRIES.fullmatch(data, start - 1):
        return None
    tail = Document(data[start:])
    if tail.flaw(path):
        return None
    reader = _FileReader(path, tail.lines, tail.blocks)
    return as_conversation(list(reader.passages()), reader.shown, earlier)
