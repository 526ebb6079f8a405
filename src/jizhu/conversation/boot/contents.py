"""What a conversation is told, in reading order, and what gives way first when room is short."""

from datetime import date, timedelta

from jizhu.conversation.boot.notes import lasting_parts, preference_pages, spare_parts
from jizhu.conversation.boot.parts import Entry, Part
from jizhu.conversation.boot.sources import DECISIONS, Reader
from jizhu.conversation.boot.work import Tasks, publish_parts, task_parts
from jizhu.records import journal, session_state
from jizhu.tasks import Task
from jizhu.text.normal import bare
from jizhu.text.patterns import regex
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
_LASTING = (6, 0.05)
_PREFERENCES = (6, 0.08)
_STANDARDS = (7, 0.06)
_RECENT = (10, 0.03)
_YESTERDAY = (11, 0.03)
_SPARE = (12, 0.0)
_NOTES_RANK = 13
_PAST_CHATS = (15, 0.0)
_IDENTITY = {
    "SOUL.md": (2, 0.07),
    "IDENTITY.md": (2, 0.02),
    "USER.md": (2, 0.06),
    "AGENTS.md": (8, 0.07),
    "TOOLS.md": _SPARE,
    "HEARTBEAT.md": _SPARE,
}

_DECISION_DAYS, _DECISION_BYTES = 7, 20_000
_LATEST_MESSAGES, _LATEST_HOURS, _LATEST_BYTES = 8, 3, 12_000
_REPLY = regex(r"- \[\d\d:\d\d\] ↳")
_DAY = regex(r"\d{4}-\d\d-\d\d")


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
            part = Part(path, part.entries, *_PAST_CHATS, "quoted from a past chat")
        parts.append(part._replace(share=0) if parts else part)
    return parts


def _done(reader: Reader, days: tuple[date, ...]) -> list[Part]:
    records = (path for path in reader.files if path.startswith(f"{layout.DAILY_TASKS}/"))
    paths = [path for path in records if layout.day_of(path) in days]
    return [Part(path, reader.entries(path)[::-1], *_DONE) for path in paths]


def _ids(parts: list[Part]) -> set[str]:
    return {entry.id for part in parts for entry in part.entries}


def _without(parts: list[Part], told: list[Part]) -> list[Part]:
    """A summary in the log repeats what the state file says."""
    known = _ids(told)
    return [part.only(lambda entry: entry.id not in known) for part in parts]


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
                entry._replace(above=())
                for entry in reader.entries(path, reach=_LATEST_BYTES)[::-1]
                if (session_state.heard_at(entry.text, day) or "") >= session_state.stamp(since)
                and entry.id not in known
                and not _REPLY.match(entry.text)
            ][:_LATEST_MESSAGES]
            parts.append(Part(path, entries, *_RECENT, "the owner's latest messages, received already"))
    return parts


def _identity(reader: Reader) -> list[Part]:
    return [part for name, need in _IDENTITY.items() for part in _files(reader, reader.named(name), need)]


def _standards(reader: Reader, need: tuple[int, float]) -> list[Part]:
    pages = [p for p in reader.files if p.startswith(f"{layout.STANDARDS}/") and not layout.is_copy(p)]
    return _files(reader, [page for page in pages if not page.endswith(".json")], need)


def _for_others(reader: Reader) -> list[Part]:
    rules = _files(reader, reader.named(layout.MUST_READ), _MUST_READ) + _standards(reader, (2, 0.4))
    return rules + _files(reader, reader.project_pages, (3, 0.4))


def _public(reader: Reader) -> list[Part]:
    parts = _identity(reader) + _for_others(reader)
    told = {part.path for part in parts}
    public = [p for p in reader.files if matches(p, reader.audience.public) and p.lower().endswith(".md")]
    return parts + _files(reader, [path for path in public if path not in told], _SPARE)


def _rules(reader: Reader, tasks: Tasks) -> list[Part]:
    parts = [
        Part(p, reader.entries(p, tasks.lines.get(p, ())), *_MEMORY) for p in reader.named(layout.MEMORY)
    ]
    parts += _files(reader, preference_pages(reader), _PREFERENCES)
    parts += _files(reader, reader.named(layout.MUST_READ), _MUST_READ) + _standards(reader, _STANDARDS)
    return parts + _files(reader, reader.project_pages, _PROJECT)


def _present(reader: Reader, parts: list[Part]) -> list[Part]:
    return [part for part in parts if part.entries or part.path in reader.cut]


def standing_parts(reader: Reader) -> tuple[list[Part], list[Task]]:
    """What stands on every turn, and the unfinished tasks."""
    if reader.audience.role != "owner":
        return _present(reader, _for_others(reader)), []
    tasks = task_parts(reader, *_TASKS)
    work = _state(reader, tasks.finished) + tasks.parts
    parts = _files(reader, reader.named("USER.md"), _IDENTITY["USER.md"]) + _rules(reader, tasks)
    parts += lasting_parts(reader, _ids(parts + work), *_LASTING)
    return _present(reader, parts + work), tasks.unfinished


def boot_parts(reader: Reader, budget: int, heartbeat: bool) -> list[Part]:
    if reader.audience.role != "owner":
        return _present(reader, _public(reader))
    today, tasks = reader.today, task_parts(reader, *_TASKS)
    yesterday = today - timedelta(days=1)
    work = _state(reader, tasks.finished) + tasks.parts
    work += _done(reader, (yesterday, today)) + publish_parts(reader, *_DONE)
    if heartbeat:
        return _present(reader, _files(reader, reader.named("HEARTBEAT.md"), (0, 0.3)) + work)
    first = _identity(reader) + _rules(reader, tasks)
    first += _files(reader, reader.named(layout.PROJECT_INDEX), _STANDARDS)
    lasting = lasting_parts(reader, _ids(first + work), *_LASTING)
    logs = _logs(reader, yesterday, _YESTERDAY) + _logs(reader, today, _TODAY)
    recent = lasting + _decisions(reader, today - timedelta(days=_DECISION_DAYS))
    recent += _without(logs, lasting + work) + work
    parts = first + spare_parts(reader, _ids(first + recent), budget, _NOTES_RANK) + recent
    return _present(reader, parts + _latest_messages(reader, parts))
