"""What a new conversation is told, in reading order, and what gives way first when room is short."""

import re
from datetime import date, timedelta

from jizhu.conversation.boot.parts import Entry, Part
from jizhu.conversation.boot.sources import DECISIONS, Reader
from jizhu.conversation.boot.work import publish_parts, task_parts
from jizhu.errors import JizhuError
from jizhu.records import journal, session_state
from jizhu.records.statement import read_statement
from jizhu.text.normal import bare
from jizhu.workspace import layout
from jizhu.workspace.audience import matches

# Rank, and share of the budget.
_STATE = (0, 0.22)
_MUST_READ = (1, 0.08)
_TASKS = (3, 0.13)
_MEMORY = (4, 0.22)
_PROJECT = (5, 0.15)
_DONE = (6, 0.03)
_TODAY = (7, 0.08)
_STANDING = (6, 0.05)
_STANDARDS = (9, 0.03)
_RECENT = (10, 0.03)
_YESTERDAY = (11, 0.03)
_SPARE = (12, 0.0)
_IDENTITY = {
    "SOUL.md": (2, 0.07),
    "IDENTITY.md": (2, 0.02),
    "USER.md": (2, 0.06),
    "AGENTS.md": (8, 0.07),
    "TOOLS.md": _SPARE,
    "HEARTBEAT.md": _SPARE,
}

_DECISION_DAYS, _DECISION_BYTES = 7, 20_000
_STANDING_LINES, _STANDING_LOGS = 20, 400
_LASTING_MARK = re.compile(f" <!-- (?:{'|'.join(session_state.LASTING)}) -->")
_LATEST_MESSAGES, _LATEST_HOURS, _LATEST_BYTES = 8, 3, 3000
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def _files(reader: Reader, paths: list[str], need: tuple[int, float]) -> list[Part]:
    return [Part(path, reader.entries(path), need[0], need[1] / len(paths)) for path in paths]


def _state(reader: Reader, finished: set[str]) -> list[Part]:
    """Where the work stands, then the owner's words from the newest back."""

    def section(entry: Entry) -> str | None:
        return session_state.section_named(entry.above[-1][1]) if entry.above else None

    def order(entry: Entry) -> tuple[bool, str, int]:
        return section(entry) in ("task", "next"), session_state.heard_at(entry.text, None) or "", -entry.line

    def up_to_date(entry: Entry) -> Entry:
        words = bare(entry.text) if section(entry) in ("task", "todo") else ""
        is_over = any(title in words for title in finished if len(title.encode()) >= 6)
        return entry._replace(text=f"{entry.text} (the board shows this finished)") if is_over else entry

    return [
        part._replace(entries=sorted(map(up_to_date, part.entries), key=order, reverse=True))
        for part in _files(reader, reader.named(layout.STATE), _STATE)
    ]


def _logs(reader: Reader, day: date, need: tuple[int, float]) -> list[Part]:
    """The newest entries are kept. A dump of a past chat comes last of all."""
    dated = (p for p in reader.files if layout.day_of(p) == day and layout.tier_of(p) == "daily")
    paths = [path for path in dated if not path.startswith(f"{layout.DAILY_TASKS}/")]
    parts: list[Part] = []
    for path in sorted(paths, key=lambda path: path != layout.daily_log(day)):
        part = Part(path, reader.entries(path)[::-1], *need)
        if "".join(reader.document(path).lines[:1]).startswith("# Session:"):
            part = Part(path, part.entries, _SPARE[0] + 1, 0, "quoted from a past chat")
        parts.append(part._replace(share=0) if parts else part)
    return parts


def _done(reader: Reader, days: tuple[date, ...]) -> list[Part]:
    records = (path for path in reader.files if path.startswith(f"{layout.DAILY_TASKS}/"))
    paths = [path for path in records if layout.day_of(path) in days]
    return [Part(path, reader.entries(path)[::-1], *_DONE) for path in paths]


def _id(entry: Entry) -> str:
    return read_statement(entry.text, in_retain=True).id


def _ids(parts: list[Part]) -> set[str]:
    return {_id(entry) for part in parts for entry in part.entries}


def _standing(reader: Reader, known: set[str]) -> list[Part]:
    """Corrections and preferences that are in a log and not in the state file. They hold until replaced."""
    days = ((layout.day_of(p), p) for p in reader.files if layout.tier_of(p) in ("daily", "cold"))
    logs = sorted(((day, path) for day, path in days if day and not layout.is_copy(path)), reverse=True)
    parts: list[Part] = []
    room = _STANDING_LINES
    for _, path in logs[:_STANDING_LOGS]:
        document = reader.document(path)
        if room and _LASTING_MARK.search(document.text):
            marked = [
                e for e in reader.entries(path)[::-1] if _LASTING_MARK.search(document.lines[e.line - 1])
            ]
            new = [e for e in marked if _id(e) not in known][:room]
            entries = [Entry(entry.line, entry.text) for entry in new]
            parts.append(Part(path, entries, *_STANDING, "what the owner asked for; it still holds"))
            known, room = known | _ids(parts[-1:]), room - len(entries)
    # The newest get room first, but they are read from the oldest on.
    return [part._replace(rank=part.rank + n / 100) for n, part in enumerate(parts)][::-1]


def _without(parts: list[Part], told: list[Part]) -> list[Part]:
    """A summary in the log repeats what the state file says."""
    known = _ids(told)
    return [part._replace(entries=[e for e in part.entries if _id(e) not in known]) for part in parts]


def _decisions(reader: Reader, since: date) -> list[Part]:
    def is_recent(entry: Entry) -> bool:
        heads = (entry.text[:40], *(text for _, text in reversed(entry.above)))
        return next((found[0] for text in heads if (found := _DAY.search(text))), "") >= str(since)

    paths = [path for name in DECISIONS for path in reader.named(name)]
    return [
        Part(
            p, list(filter(is_recent, reader.entries(p, reach=_DECISION_BYTES)))[::-1], *_RECENT, "this week"
        )
        for p in paths
    ]


def _latest_messages(reader: Reader, told: list[Part]) -> list[Part]:
    """What the owner said just now and no other part holds, in case the conversation was lost."""
    now = reader.workspace.now()
    since, parts = now - timedelta(hours=_LATEST_HOURS), []
    for day in sorted({since.date(), now.date()}):
        for path in reader.named(journal.journal_path(day)):
            known = _ids(told)
            entries = [
                Entry(entry.line, entry.text)
                for entry in reader.entries(path, reach=_LATEST_BYTES)[::-1][:_LATEST_MESSAGES]
                if (session_state.heard_at(entry.text, day) or "") >= session_state.stamp(since)
                and _id(entry) not in known
            ]
            parts.append(Part(path, entries, *_RECENT, "the owner's latest messages, received already"))
    return parts


def _project(reader: Reader, project: str) -> tuple[list[str], set[str]]:
    """The project's pages that the audience may read, and the names that it goes by."""
    from jizhu.knowledge.projects import find_project, names_of

    try:
        found = find_project(reader.workspace, project)
    except JizhuError as error:
        if reader.audience.role == "owner":
            reader.warnings.append(str(error))
        return [], {bare(project)}
    return [path for path in found.files if path in reader.files and path.endswith(".md")], names_of(found)


def _identity(reader: Reader) -> list[Part]:
    return [part for name, need in _IDENTITY.items() for part in _files(reader, reader.named(name), need)]


def _standards(reader: Reader, need: tuple[int, float]) -> list[Part]:
    pages = [p for p in reader.files if p.startswith(f"{layout.STANDARDS}/") and not layout.is_copy(p)]
    return _files(reader, [page for page in pages if not page.endswith(".json")], need)


def _for_others(reader: Reader, pages: list[str]) -> list[Part]:
    parts = _identity(reader) + _files(reader, reader.named(layout.MUST_READ), _MUST_READ)
    parts += _standards(reader, (2, 0.4)) + _files(reader, pages, (3, 0.4))
    told = {part.path for part in parts}
    public = [p for p in reader.files if matches(p, reader.audience.public) and p.lower().endswith(".md")]
    return parts + _files(reader, [path for path in public if path not in told], _SPARE)


def gather(reader: Reader, project: str | None, heartbeat: bool) -> list[Part]:
    pages, names = _project(reader, project) if project else ([], set[str]())
    if reader.audience.role != "owner":
        return _for_others(reader, pages)
    today = reader.workspace.today()
    yesterday = today - timedelta(days=1)
    tasks = task_parts(reader, names, *_TASKS)
    work = (
        _state(reader, tasks.finished)
        + tasks.parts
        + _done(reader, (yesterday, today))
        + publish_parts(reader, *_DONE)
    )
    if heartbeat:
        return _files(reader, reader.named("HEARTBEAT.md"), (0, 0.3)) + work
    parts = _identity(reader)
    parts += [
        Part(p, reader.entries(p, tasks.lines.get(p, ())), *_MEMORY) for p in reader.named(layout.MEMORY)
    ]
    parts += _files(reader, reader.named(layout.MUST_READ), _MUST_READ) + _standards(reader, _STANDARDS)
    parts += _files(reader, reader.named(layout.PROJECT_INDEX), _STANDARDS) + _files(reader, pages, _PROJECT)
    standing = _standing(reader, _ids(work))
    parts += standing + _decisions(reader, today - timedelta(days=_DECISION_DAYS))
    parts += (
        _without(_logs(reader, yesterday, _YESTERDAY) + _logs(reader, today, _TODAY), standing + work) + work
    )
    return parts + _latest_messages(reader, parts)
