"""Changing a task's status in the board's own style.

Boards differ too much for one rule. So edits are proposed, the most fitting first, and the one is kept after
which the board reads back as intended: this task changed, and every other as it was.
"""

import re
from collections import Counter
from collections.abc import Iterator

from jizhu.tasks import markers as words
from jizhu.tasks.board import Board, Entry, Section
from jizhu.tasks.line import Slot
from jizhu.tasks.markers import FINISHED, SPELLINGS, Status
from jizhu.text.document import Document
from jizhu.text.normal import is_chinese


def readings(board: Board, but: Entry | None = None) -> Counter[tuple[str, str | None, Status]]:
    return Counter((e.title, e.project, e.status) for e in board.entries if e is not but)


def _written(board: Board, slot: Slot) -> str:
    return board.lines[slot.line - 1][slot.start : slot.end]


def _usual(board: Board, kind: str, status: Status) -> str | None:
    """How this board most often writes that status, leaving aside remarks about one task."""
    seen = Counter(
        text
        for entry in board.entries
        for slot in entry.slots
        if slot.kind == kind and slot.status == status == entry.status
        if (text := _written(board, slot)) and (kind != "words" or words.status_named(text) == status)
    )
    return seen.most_common(1)[0][0] if seen else None


def spelled(board: Board, slot: Slot, status: Status) -> str:
    """What to write in place of `slot`."""
    old, spelling = _written(board, slot), SPELLINGS[status]
    if slot.kind == "struck":
        return old if status in FINISHED else old[2:-2]
    if slot.kind == "box":
        return " " if status == "open" else _usual(board, "box", status) or spelling.box
    emoji = _usual(board, "emoji", status) or spelling.emoji
    if slot.kind == "emoji":
        return emoji
    if re.fullmatch(r"\[.\]", old):
        return f"[{spelling.box}]"
    if re.fullmatch(words.ANY_EMOJI, old):
        return emoji
    if usual := _usual(board, "words", status):
        return usual
    word = spelling.zh if is_chinese(old or "".join(board.lines[:20])) else spelling.en
    if old.isupper() and old.isascii():
        return {"open": "TODO", "doing": "DOING"}.get(status, word.upper())
    word = word.capitalize() if re.match(r"\W*[A-Z]", old) else word
    return f"{emoji} {word}" if re.match(words.ANY_EMOJI, old) else word


def _splice(document: Document, changes: list[tuple[int, int, int, str]]) -> Document:
    for line, start, end, new in sorted(changes, reverse=True):
        text = document.lines[line - 1]
        document.replace(line, line, [text[:start] + new + text[end:]])
    return document


def _remarked(data: bytes, board: Board, entry: Entry, status: Status) -> Document:
    # Beside another mark, a vague emoji is a priority or a decoration.
    slots = [slot for slot in entry.slots if not slot.vague] or entry.slots
    return _splice(Document(data), [(s.line, s.start, s.end, spelled(board, s, status)) for s in slots])


def end_of(section: Section, board: Board, kind: str) -> int:
    """The line below which one more task of this kind goes."""
    own = [e.node for e in board.entries if e.section.node is section.node and e.node.kind == kind]
    others = [node for node in section.node.children if node.kind != "heading"]
    return max((node.last for node in own or others), default=section.node.line)


def insert_apart(document: Document, after: int, lines: list[str]) -> None:
    """Insert lines, with a blank one before them where they would otherwise run into a table or a text."""
    above = document.lines[after - 1].lstrip() if after else ""
    joins = re.match(r"[-*+•·\[#]|\d+[.)、]|> ?[-*+] \[", above) or document.lines[after - 1 : after] != [
        above
    ]
    apart = lines[0].startswith(("#", "**")) or not (joins or lines[0].lstrip().startswith("|"))
    document.insert(after, ["", *lines] if above and apart else lines)


def _moved(data: bytes, board: Board, entry: Entry, status: Status) -> Iterator[Document]:
    node = entry.node
    if entry.parent or node.kind == "row" or (entry.section.meaning.status == status != "open"):
        return
    homes = [
        s for s in board.sections if s.meaning[:2] == ("status", status) and s.node is not entry.section.node
    ]
    for home in sorted(homes, key=lambda section: not section.meaning.is_queue)[:3]:
        document = Document(data)
        lines, after = document.exact_lines(node.line, node.last), end_of(home, board, node.kind)
        if after >= node.last:
            insert_apart(document, after, lines)
        document.delete(node.line, node.last)
        if after < node.last:
            insert_apart(document, after, lines)
        yield document


def status_edits(data: bytes, board: Board, entry: Entry, status: Status) -> Iterator[Document]:
    line, kinds = entry.node.line, [slot.kind for slot in entry.slots]
    in_done_section = entry.section.meaning.status in FINISHED
    if (
        kinds == ["emoji"]
        and status == "open"
        and not in_done_section
        and entry.slots[0].start == entry.start
    ):
        neighbours = [
            e for e in board.entries if e.section.node is entry.section.node and e.status not in FINISHED
        ]
        if not any(e.slots for e in neighbours):  # they go unmarked, so this one does again
            end = entry.slots[0].end + board.lines[line - 1].startswith(" ", entry.slots[0].end)
            yield _splice(Document(data), [(line, entry.start, end, "")])
    if not kinds:
        yield from _moved(data, board, entry, status)
    elif status not in FINISHED and entry.section.meaning.kind == "status" and "words" not in kinds:
        # On a board with an "In progress" section, starting a task means moving it there.
        marked = _remarked(data, board, entry, "open" if "box" in kinds else status)
        if status != "open" or in_done_section:
            yield from _moved(marked.to_bytes(), board, entry, status)
    if kinds:
        yield _remarked(data, board, entry, status)
    mark = _usual(board, "emoji", status) or SPELLINGS[status].emoji
    yield _splice(_remarked(data, board, entry, status), [(line, entry.start, entry.start, f"{mark} ")])
