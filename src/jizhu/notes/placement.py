"""Where a remembered note goes, and the line that it becomes there."""

import re
from typing import Literal, NamedTuple, get_args

from jizhu.errors import BadInput
from jizhu.records.daily_log import Written, append_retain
from jizhu.records.statement import Marks, Statement, entity_name
from jizhu.search.marks import read_marks
from jizhu.text.document import Document
from jizhu.text.inert import inert_line, one_line
from jizhu.text.limits import storable
from jizhu.text.masking import mask
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout

NoteKind = Literal["world", "activity", "opinion", "rule", "decision", "lesson", "incident"]
NOTE_KINDS: tuple[str, ...] = get_args(NoteKind)

_LETTERS = {"world": "W", "activity": "B", "opinion": "O"}
_TITLES = {
    "world": {"en": "Facts", "zh": "事实"},
    "activity": {"en": "Facts", "zh": "事实"},
    "opinion": {"en": "Preferences", "zh": "偏好"},
    "rule": {"en": "Rules", "zh": "规则"},
    "decision": {"en": "Decisions", "zh": "决定"},
    "lesson": {"en": "Lessons learned", "zh": "教训"},
    "incident": {"en": "Incidents", "zh": "故障"},
}
_ALIASES = {"rule": ("Iron rules", "Standing rules", "铁律", "规矩"), "world": ("Key facts", "关键事实")}
_PRIVATE = {
    "decision": "bank/decisions.md",
    "lesson": "bank/lessons-learned.md",
    "incident": "bank/incidents.md",
}
_SHARED = {
    "rule": f"{layout.STANDARDS}/rules.md",
    "decision": f"{layout.TEAM}/history/decisions-log.md",
    "lesson": f"{layout.TEAM}/history/lessons-learned.md",
    "incident": f"{layout.TEAM}/history/incidents.md",
}
_SHARED_FACTS = f"{layout.TEAM}/facts.md"


class Note(NamedTuple):
    statement: Statement
    kind: str
    core: bool = False
    shared: bool = False
    project: str | None = None
    marks: Marks = Marks()

    @property
    def home(self) -> str | None:
        """Its file, or None for the Retain section of the day's log."""
        if self.shared:
            return _SHARED.get(self.kind, _SHARED_FACTS)
        if self.project:
            return f"{layout.PROJECTS}/{self.project}.md"
        return layout.MEMORY if self.core or self.kind == "rule" else _PRIVATE.get(self.kind)

    def line(self, workspace: Workspace, path: str) -> str:
        """As a list item for that file: dated unless it is hot, and signed where others will read it."""
        statement = self.statement
        if statement.confidence is not None:
            words = statement.retain_line().removeprefix("- ")
        else:
            words = one_line(statement.with_entities()) if statement.entities else inert_line(statement.text)
        stamp = "" if layout.tier_of(path) in ("hot", "identity") else f"[{workspace.today()}] "
        signature = (
            "" if layout.scope_of(path) == "private" else f" <!-- by {entity_name(workspace.agent)} -->"
        )
        return f"- {stamp}{words}{signature}{self.marks.comments()}"


def marks_of(line: str) -> Marks:
    marks = read_marks(line)
    return Marks(
        tuple(filter(None, re.split(r" ?[,，] ?", marks.cues))), marks.until, "、".join(marks.about) or None
    )


def _project_file_name(project: str) -> str:
    name = "-".join(re.findall(r"\w+(?:\.\w+)*", storable(project, "project")))[:60]
    if not name:
        raise BadInput(tr("A project's name needs a letter or a digit."))
    return f"{name}-project" if name.lower() in ("index", "readme", "memory") else name


def make_note(
    text: str,
    kind: str | None,
    about: str | None,
    confidence: float | None,
    core: bool,
    shared: bool,
    *,
    project: str | None = None,
    marks: Marks | None = None,
) -> Note:
    kind = kind or ("world" if confidence is None else "opinion")
    if kind not in NOTE_KINDS:
        raise BadInput(
            tr('There is no kind "{kind}". Use one of: {kinds}.', kind=kind, kinds=", ".join(NOTE_KINDS))
        )
    if confidence is not None and not 0 <= confidence <= 1:
        raise BadInput(tr("The confidence must be between 0 and 1, such as 0.8."))
    if core and shared:
        raise BadInput(tr("MEMORY.md is private, so a note cannot be both core and shared. Choose one."))
    name = entity_name(storable(about, "entity")) if about else ""
    if len(name) > 100:
        raise BadInput(tr("The entity's name is over 100 characters. Put the detail in the text."))
    letter = _LETTERS.get(kind, "W" if confidence is None else "O")
    rounded = None if confidence is None else round(confidence, 3)
    statement = Statement(one_line(storable(text)), (name,) if name else (), letter, rounded)
    cues, until, subject = marks or Marks()
    marks = Marks(tuple(map(mask, cues)), until, subject and mask(subject))
    return Note(statement, kind, core, shared, _project_file_name(project) if project else None, marks)


def write_note(workspace: Workspace, note: Note) -> Written:
    path = note.home
    if path is None:
        return append_retain(workspace, [note.statement.retain_line() + note.marks.comments()])
    is_page = bool(note.project) and not note.shared
    if is_page:
        path = workspace.locate(path, f"{layout.PROJECTS}/{note.project}/README.md")
    titles = _TITLES["world" if path == _SHARED_FACTS else note.kind]
    title, line = titles[workspace.language(note.statement.text)], note.line(workspace, path)

    def add(document: Document) -> int:
        if not document.lines:
            document.append(
                [f"# {note.project if is_page else path if path == layout.MEMORY else title}", ""]
            )
        if is_page or path == layout.MEMORY:
            return document.add_to_section(title, [line], [*titles.values(), *_ALIASES.get(note.kind, ())])
        return _append_undivided(document, line, f"## {workspace.today():%Y-%m}")

    return Written(path, workspace.edit(path, add))


def _append_undivided(document: Document, line: str, month: str) -> int:
    """At the end of a list of one-line entries, but never as a detail of somebody's last section."""
    headings = [block for block in document.blocks if block.kind == "heading" and block.level > 1]
    if headings and f"## {headings[-1].text}" != month:
        return document.append_section(month, [line])
    last = document.blocks[-1] if document.blocks else None
    gap = [""] if last and last.kind != "item" and document.lines[-1].strip() else []
    return document.append([*gap, line]) + len(gap)
