"""Which lines of a board are tasks, and how each stands."""

import hashlib
import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct, field

from jizhu.tasks import markers as words
from jizhu.tasks.line import BOX, Slot, Wording, read_wording, unescaped
from jizhu.tasks.markers import FINISHED, Field, Meaning, Status
from jizhu.tasks.outline import FIELD, Node, cell_spans, outline
from jizhu.text.document import Document
from jizhu.text.normal import fold
from jizhu.text.patterns import regex

_PROJECT_HEADING = regex(r"^\W*+(?:project|项目|項目)\s*[:：]\s*", re.I)


class Section(NamedTuple):
    node: Node
    meaning: Meaning
    project: str | None = None


class Entry(Struct):
    """A task, with what it takes to edit it."""

    node: Node
    section: Section
    title: str
    status: Status
    slots: tuple[Slot, ...]
    start: int
    """The column at which a mark would go."""
    project: str | None
    fields: dict[Field, str]
    parent: "Entry | None"
    id: str = ""


class Board(Struct):
    lines: list[str]
    entries: list[Entry] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    tables: list[tuple[Node, Section]] = field(default_factory=list)
    """The header of each table of tasks."""
    unread: int = 0
    """How many lines have words that are no task, heading, rule or placeholder."""

    def entry(self, task_id: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.id == task_id), None)


def title_key(title: str | None) -> str:
    return " ".join(fold(title or "").split())


def columns_of(header: str) -> dict[Field, int]:
    """Which column holds what. Without a column of titles it is no table of tasks."""
    named = [words.field_named(header[start:end]) for start, end in cell_spans(header)]
    columns = {name: named.index(name) for name in named if name}
    if "title" not in columns and "status" in columns:
        if None in named:
            columns["title"] = named.index(None)
        elif "project" in columns:
            columns["title"] = columns.pop("project")
    return columns if "title" in columns else {}


def _status(slots: tuple[Slot, ...], section: Meaning) -> Status:
    """A task's own marks come first. Where they say little, as an empty box does, its section decides."""
    box = next((slot.status for slot in slots if slot.kind == "box"), None)
    said = [slot.status for slot in slots if slot.kind != "box" and slot.status and not slot.vague]
    if box and box != "open":
        return box
    if box:
        said = [status for status in said if status not in FINISHED]
        said += ["cancelled" for slot in slots if slot.kind == "struck"]
        return next(iter(said), "open" if section.status in FINISHED else section.status)
    if said:
        return "cancelled" if section.status == "cancelled" and said[0] == "blocked" else said[0]
    vague = next((slot.status for slot in slots if slot.vague), None)
    return vague if vague and section.kind != "status" else section.status


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.board = Board(lines)

    def text(self, node: Node) -> str:
        return self.lines[node.line - 1]

    def wording(self, node: Node) -> Wording:
        return read_wording(self.text(node), node.line, node.start)

    def has_box(self, node: Node) -> bool:
        return node.kind == "item" and BOX.match(self.text(node), node.start) is not None

    def fields(self, node: Node) -> tuple[dict[Field, str], list[Slot]]:
        """The `Status: waiting` lines right below a task."""
        fields: dict[Field, str] = {}
        slots = []
        for child in node.children:
            text = self.text(child)
            found = FIELD.match(text, child.start) if child.kind in ("item", "text") else None
            name = words.field_named(found[1]) if found and not self.has_box(child) else None
            if not found or not name or name in fields:
                continue
            value = re.split(r"\s[|·]\s", text[found.end() :])[0].rstrip(" *")
            fields[name] = value
            if name == "status":
                span = (found.end(), found.end() + len(value))
                slots.append(Slot("words", child.line, *span, words.status_described(value)))
        return fields, slots

    def add(
        self,
        node: Node,
        section: Section,
        wording: Wording,
        details: tuple[dict[Field, str], list[Slot]],
        parent: Entry | None,
    ) -> Entry:
        fields = {name: value for name, value in details[0].items() if not words.is_placeholder(value)}
        if wording.own_id:
            fields.setdefault("id", wording.own_id)
        slots = (*details[1], *wording.slots)
        project = wording.project or unescaped(fields.get("project", "")) or (parent or section).project
        status = _status(slots, Meaning("list") if parent else section.meaning)
        entry = Entry(node, section, wording.title, status, slots, node.start, project, fields, parent)
        self.board.entries.append(entry)
        return entry

    def is_task_heading(self, node: Node, outer: Section, wording: Wording, fields: dict[Field, str]) -> bool:
        if node.depth == 1 or wording.is_placeholder or outer.meaning.kind == "rules":
            return False
        if "status" in fields:
            return words.heading_meaning(wording.title).kind != "rules"
        meaning = words.heading_meaning(self.text(node))
        escaped = "\\" in self.text(node)
        if meaning.kind in ("status", "list", "rules") and not escaped:
            return False
        if outer.meaning.kind == "notes" or _PROJECT_HEADING.match(wording.title):
            return False
        if wording.own_id or any(not slot.vague for slot in wording.slots):
            return True
        if any(self.has_box(n) or n.kind in ("heading", "row") for n in node.children):
            return False
        if outer.meaning.kind == "status" and outer.node.depth > 1:
            return True
        numbered = any(map(str.isdigit, self.text(node)[: node.start]))
        return meaning.kind == "name" and (numbered or bool(fields))

    def heading(self, node: Node, outer: Section) -> None:
        wording, details = self.wording(node), self.fields(node)
        is_idle = words.is_idle(details[0].get("status", ""))
        if not is_idle and self.is_task_heading(node, outer, wording, details[0]):
            entry = self.add(node, outer, wording, details, None)
            for child in node.children:
                if child.kind == "heading" and "status" in self.fields(child)[0]:
                    self.add(child, outer, self.wording(child), self.fields(child), entry)
                else:
                    self.steps(child, outer, entry)
            return
        meaning, project = words.heading_meaning(self.text(node)), outer.project
        if meaning.kind == "name" and node.depth > 1:
            project = (
                _PROJECT_HEADING.sub("", re.sub(r"^[^\w(（\[【]+", "", wording.title)).rstrip(":：")
                or project
            )
        is_no_work = is_idle or (words.is_procedure(self.text(node)) and node.depth > 1)
        if meaning.kind == "name" and is_no_work:
            meaning = Meaning("notes")
        if meaning.kind in ("name", "list") or outer.meaning.kind == "rules":
            meaning = outer.meaning
        if node.depth == 1 and meaning.kind != "status":
            meaning = Meaning("list")
        self.section(Section(node, meaning, project))

    def section(self, section: Section) -> None:
        self.board.sections.append(section)
        children = section.node.children
        boxed = any(self.has_box(child) for child in children)
        kind = section.meaning.kind
        plain_counts = (kind == "status" and section.node.depth > 1) or (kind != "notes" and not boxed)
        for child in children:
            if child.kind == "heading":
                self.heading(child, section)
            elif kind == "rules":
                continue
            elif child.kind == "item":
                self.item(child, section, plain_counts)
            elif child.kind == "row" and kind != "notes":
                self.row(child, section)
            else:
                self.board.unread += not words.is_placeholder(self.text(child))

    def item(self, node: Node, section: Section, plain_counts: bool) -> None:
        wording = self.wording(node)
        if wording.is_placeholder:
            return
        marked = bool(wording.slots) and section.meaning.kind != "notes"
        boxed = self.has_box(node)
        label = words.heading_meaning(wording.title) if node.children and not boxed else None
        if label and label.kind == "status" and "\\" not in self.text(node):
            self.section(Section(node, label, section.project))
        elif boxed or ((marked or plain_counts) and not self.is_remark(node, wording)):
            entry = self.add(node, section, wording, self.fields(node), None)
            for child in node.children:
                self.steps(child, section, entry)
        else:
            self.board.unread += 1
            for child in node.children:
                if child.kind == "item":
                    self.item(child, section, plain_counts=False)

    def is_remark(self, node: Node, wording: Wording) -> bool:
        """A legend ("✅ done"), a pointer to another file, or a field such as "Owner: Lin"."""
        if self.text(node).find("\\", node.start) >= 0:
            return False
        legend = words.status_named(re.split(f"[|/·,，]|{words.ANY_EMOJI}", wording.title)[0].lstrip("=:："))
        found = FIELD.match(wording.title)
        is_field = found and words.field_named(found[1]) not in (None, "title") and not wording.slots
        return bool((legend and wording.slots) or is_field or words.POINTER.search(wording.title[:300]))

    def steps(self, node: Node, section: Section, parent: Entry) -> None:
        """Below a task, only a checkbox is a task of its own; the rest are details."""
        if self.has_box(node) and not (wording := self.wording(node)).is_placeholder:
            parent = self.add(node, section, wording, self.fields(node), parent)
        for child in node.children:
            self.steps(child, section, parent)

    def row(self, node: Node, section: Section) -> None:
        text, columns = self.text(node), columns_of(self.lines[node.header - 1])
        spans = cell_spans(text)
        if node.line == node.header:
            self.board.tables += [(node, section)] if columns else []
            return
        if columns.get("title", len(spans)) >= len(spans):
            self.board.unread += 1
            return
        wording = read_wording(text, node.line, *spans[columns["title"]])
        if wording.is_placeholder:
            return
        cells = {name: spans[index] for name, index in columns.items() if index < len(spans)}
        fields = {name: text[start:end] for name, (start, end) in cells.items()}
        slots = []
        if "status" in cells:
            slots.append(Slot("words", node.line, *cells["status"], words.status_described(fields["status"])))
        self.add(node, section, wording, (fields, slots), None).start = cells["title"][0]


def hashed_id(title: str, project: str | None, in_memory: bool, parent: str = "") -> str:
    identity = ("memory" if in_memory else "", title_key(project), parent, title_key(title))
    return "t-" + hashlib.sha256("\0".join(identity).encode()).hexdigest()[:8]


def _give_ids(entries: list[Entry], in_memory: bool) -> None:
    """The board's own id, else a hash of what the task is: neither its line nor its status plays a part."""
    taken = Counter[str]()
    for entry in entries:
        own = entry.fields.get("id", "").strip("*`#[] ")
        if not re.fullmatch(r"[\w.-]{1,40}", own) or taken[own.casefold()]:
            own = hashed_id(entry.title, entry.project, in_memory, entry.parent.id if entry.parent else "")
        taken[own.casefold()] += 1
        entry.id = own if taken[own.casefold()] == 1 else f"{own}-{taken[own.casefold()]}"


@lru_cache(maxsize=8)
def parse_board(data: bytes, to_do_only: bool = False) -> Board:
    """The result is shared between callers: do not change it. `to_do_only` is for MEMORY.md."""
    document = Document(data)
    reader, root = _Reader(document.lines), outline(document)
    if not to_do_only:
        reader.section(Section(root, Meaning("list")))
    read_to = 0
    for node in root.walk() if to_do_only else ():
        if node.kind == "heading" and node.line > read_to and words.is_to_do_heading(reader.text(node)):
            reader.section(Section(node, Meaning("list")))
            read_to = node.last
    _give_ids(reader.board.entries, to_do_only)
    return reader.board
