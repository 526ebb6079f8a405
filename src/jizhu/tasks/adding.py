"""A new task, written like its neighbours. The caller reads each proposal back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jizhu.tasks.board import Board, Entry, Section, columns_of, title_key
from jizhu.tasks.line import escaped, is_counted_id, title_spellings
from jizhu.tasks.markers import FINISHED, SPELLINGS, Field
from jizhu.tasks.outline import BOLD_LEVEL, Node, cell_spans
from jizhu.tasks.status import end_of, insert_apart, spelled
from jizhu.text.document import Document
from jizhu.text.patterns import regex

_NUMBER = regex(r"\d+")


class NewTask(NamedTuple):
    title: str
    project: str | None
    own_id: str | None
    chinese: bool

    def text(self, section: Section | None, *, with_id: bool = True, with_project: bool = True) -> str:
        text = f"{self.own_id} {self.title}" if self.own_id and with_id else self.title
        if not self.project or not with_project or (section and section.project):
            return text
        name = escaped(self.project)
        joins = self.chinese and not text.endswith("\\")  # a backslash would escape the bracket
        return f"{text}（项目：{name}）" if joins else f"{text} (project: {name})"


def next_own_id(board: Board, swept: str) -> str | None:
    """T-40 after T-39. `swept` is the text of past records, so that no number is used twice."""
    counted = [e for e in board.entries if "id" in e.fields and (e.node.kind == "row" or is_counted_id(e.id))]
    found = re.fullmatch(r"(\D*)(\d{1,9})", counted[-1].id) if counted else None
    if not found:
        return None
    prefix = found[1]
    numbered = re.compile(rf"(?<![\w-]){re.escape(prefix)}(\d{{1,9}})(?![\d-])", re.ASCII)
    past = swept if prefix else " ".join(re.findall(r"[(（]id (\d+)", swept))
    highest = max(map(int, numbered.findall(" ".join([past, *(e.id for e in board.entries)]))), default=0)
    return f"{prefix}{highest + 1:0{len(found[2])}}"


def _next_lead(board: Board, node: Node) -> str:
    return _NUMBER.sub(lambda number: str(int(number[0]) + 1), board.lines[node.line - 1][: node.start])


def _mark_like(board: Board, model: Entry) -> str:
    first = next((slot for slot in model.slots if slot.line == model.node.line), None)
    if first and first.kind == "box":
        return "[ ] "
    if first and first.kind == "emoji" and first.start == model.start:
        return f"{spelled(board, first, 'open')} "
    return ""


def _status_field_like(board: Board, model: Entry) -> list[str]:
    slots = [slot for slot in model.slots if slot.line != model.node.line]
    return [board.lines[s.line - 1][: s.start] + spelled(board, s, "open") for s in slots]


def _like(board: Board, model: Entry, last: Node, new: NewTask) -> list[str]:
    lead, text = _next_lead(board, last), new.text(model.section)
    if last.kind == "heading" and last.depth == BOLD_LEVEL:
        text = f"{text}**" if "**" in lead else f"**{text}**"
    return [lead + _mark_like(board, model) + text, *_status_field_like(board, model)]


def _row(board: Board, header: Node, section: Section, new: NewTask) -> tuple[int, list[str]]:
    heading = board.lines[header.line - 1]
    columns = columns_of(heading)
    rows = [node for node in section.node.children if node.header == header.line and node is not header]
    slots = [e.slots[0] for e in board.entries if e.node.header == header.line and "status" in e.fields]
    values: dict[Field, str] = {
        "title": new.text(section, with_id="id" not in columns, with_project="project" not in columns),
        "id": new.own_id or "",
        "serial": str(len(rows) + 1),
        "project": escaped(new.project or ""),
        "status": spelled(board, slots[-1], "open") if slots else SPELLINGS["open"][2 if new.chinese else 3],
    }
    cells = [""] * len(cell_spans(heading))
    for name, index in columns.items():
        cells[index] = values.get(name, "")
    return rows[-1].line if rows else header.line + 1, [f"| {' | '.join(cells)} |"]


def _placements(board: Board, section: Section, new: NewTask) -> Iterator[tuple[int, list[str]]]:
    neighbours = [e for e in board.entries if e.section.node is section.node and not e.parent]
    tables = [header for header, home in board.tables if home.node is section.node]
    if tables and (not neighbours or neighbours[-1].node.kind == "row"):
        yield _row(board, tables[-1], section, new)
    elif neighbours:
        last = neighbours[-1].node
        alike = [entry for entry in neighbours if entry.node.kind == last.kind]
        model = next((entry for entry in reversed(alike) if entry.status not in FINISHED), alike[-1])
        yield last.last, _like(board, model, last, new)
    elif section.meaning.is_queue or not board.entries or section.project:
        yield end_of(section, board, "item"), _first_of_section(board, section, new)


def _first_of_section(board: Board, section: Section | None, new: NewTask) -> list[str]:
    model = next((e for e in reversed(board.entries) if not e.parent and e.node.kind == "item"), None)
    plain = (
        model and model.status in FINISHED and not any(e.slots for e in board.entries if e.status != "done")
    )
    mark = _mark_like(board, model) if model else "[ ] "
    return [f"- {mark if mark == '[ ] ' or not plain else ''}{new.text(section)}"]


def _homes(board: Board, new: NewTask) -> list[Section]:
    """The sections that could take the task, the likeliest first."""

    def rank(section: Section) -> tuple[bool, bool, bool, bool, bool]:
        meaning = section.meaning
        empty = not any(entry.section.node is section.node for entry in board.entries)
        someday = meaning.kind == "status" and not meaning.is_queue
        return (not section.project, not meaning.is_queue, someday, empty, section.node.depth < 2)

    fitting = [
        section
        for section in board.sections
        if section.meaning.kind in ("status", "list") and section.meaning.status in ("open", "doing")
        if section.node.line or any(entry.section.node is section.node for entry in board.entries)
        if not section.project or title_key(section.project) == title_key(new.project)
    ]
    return sorted(fitting, key=rank)[:4]


def additions(data: bytes, board: Board, new: NewTask) -> Iterator[Document]:
    spellings = [new._replace(title=title) for title in title_spellings(new.title)]
    for section in _homes(board, new):
        for spelling in spellings:
            for after, lines in _placements(board, section, spelling):
                document = Document(data)
                insert_apart(document, after, lines)
                yield document
    for spelling in spellings:
        document = Document(data)
        if not document.lines:
            document.append(["# 当前任务" if new.chinese else "# Active tasks"])
        document.append_section("## 待办" if new.chinese else "## To do", [f"- [ ] {spelling.text(None)}"])
        yield document
