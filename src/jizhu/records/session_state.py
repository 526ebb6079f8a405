"""`SESSION-STATE.md`: what the owner said lately that must hold, and where the work stands."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from jizhu.changes import change
from jizhu.errors import Forbidden, TooLarge, Unreadable
from jizhu.language.kinds import Kind as Kind
from jizhu.language.subjects import share_a_subject
from jizhu.records.daily_log import append_retain
from jizhu.records.statement import Statement, read_statement
from jizhu.text.document import Document
from jizhu.text.inert import one_line
from jizhu.text.markdown import Block
from jizhu.text.normal import heading_key
from jizhu.text.patterns import regex
from jizhu.text.tokens import count_tokens
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout
from jizhu.workspace.local_state import LocalState
from jizhu.workspace.settings import Language

Progress = Literal["task", "next"]
KINDS: tuple[Kind, ...] = get_args(Kind)

TITLES: dict[Kind | Progress, tuple[str, ...]] = {
    # The English title, the Chinese one, then what else people call the section.
    "task": ("Current task", "当前任务", "Current tasks", "Active task", "Current focus", "Current status",
             "Working on", "In hand", "当前状态", "当前工作", "正在做", "进行中"),
    "next": ("Next step", "下一步", "Next steps", "Next actions", "Next", "接下来", "下一步计划"),
    "correction": ("Corrections", "纠正", "更正", "修正"),
    "decision": ("Decisions", "决定", "Recent decisions", "Key decisions", "决策", "最近决策", "关键决策"),
    "name": ("Names", "名字", "名称"),
    "preference": ("Preferences", "偏好", "User preferences", "用户偏好"),
    "value": ("Details", "细节", "Key context", "关键信息", "关键上下文"),
    "remember": ("Asked to remember", "要记住的", "Don't forget", "别忘了"),
    "todo": ("Reminders", "提醒"),
    "done": ("Reported done", "已报告完成"),
}  # fmt: skip

LASTING: tuple[Kind, ...] = ("correction", "preference", "remember")
"""The kinds that `boot` still fetches from old logs."""

_LETTERS: dict[Kind, str] = {"preference": "O", "decision": "B", "todo": "B", "done": "B"}
_RECENT_TOKENS = 300
"""The newest lines stay up to this size, however much of the hot budget other text takes."""
_AFTER_A_MOVE = 0.8
_SESSIONS_IN_HAND = 3
_MOST_LATER_WORDS = 12

_STAMPED_IN = LocalState("state-zone.json", list[datetime])
"""A moment, with the offset of the zone that the file's stamps are in."""

_STAMPED = regex(r"- \[(\d{4}-\d\d-\d\d \d\d:\d\d)\] ")
_SESSION_MARK = regex(r" <!-- session:(\w+) -->$")
_PLACEHOLDER = regex(r"[\W_]*(?:none|nothing|empty|n/?a|无|暂无|空|無|暫無)(?: yet)?[\W_]*", re.IGNORECASE)
_UPDATED = regex(r"(?i)^([\W_]*(?:(?:last )?updated|(?:最后|最後|上次)?更新(?:时间|時間|于)?)[\W_]*)"
                 r"\d{4}-\d\d-\d\d(?P<time>[ T]\d\d:\d\d)?(?=[\s*_]*$)")  # fmt: skip


def project_mark(project: str | None) -> str:
    """What follows a line that holds in one project alone."""
    name = re.sub(r"[\s<>-]+", "-", project or "")
    return f" <!-- project:{name} -->" if name else ""


class Captured(NamedTuple):
    kind: Kind
    text: str
    at: str
    """As stamped, `2026-03-04 09:15`, in the owner's zone."""
    start: int = 0
    end: int = 0
    project: str | None = None
    """Of a line that is to be written: the only project in which it holds."""

    @property
    def written(self) -> str:
        return one_line(self.text) + project_mark(self.project)

    @property
    def id(self) -> str:
        return read_statement(f"- [{self.at}] {self.text}").id


def stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def heard_at(line: str, day: date | None) -> str | None:
    """The stamp of a state line, or of a line in the journal or log of `day`."""
    if found := _STAMPED.match(line):
        return found[1]
    return f"{day} {found[1]}" if day and (found := re.match(r"- \[(\d\d:\d\d)\] ", line)) else None


def title_of(section: Kind | Progress, language: Language) -> str:
    return TITLES[section][language == "zh"]


def state_path(workspace: Workspace) -> str:
    return workspace.locate(layout.STATE, layout.STATE.lower())


def is_placeholder(block: Block) -> bool:
    return (
        block.kind in ("item", "paragraph")
        and len(block.text) < 40
        and bool(_PLACEHOLDER.fullmatch(block.text))
    )


@lru_cache(maxsize=256)
def section_named(heading: str) -> Kind | Progress | None:
    return _SECTIONS.get(heading_key(heading))


def section_of(block: Block) -> Kind | Progress | None:
    return section_named(block.headings[-1]) if block.headings else None


# Our own titles are simplified and half width already, so this table needs no converter loaded.
_SECTIONS = {
    " ".join(re.findall(r"\w+", title.lower())): section
    for section, titles in TITLES.items()
    for title in titles
}


def _stamped_items(document: Document) -> Iterator[tuple[Kind | Progress, re.Match[str], Block]]:
    for block in document.blocks:
        if block.kind == "item" and (found := _STAMPED.match(block.text)) and (section := section_of(block)):
            yield section, found, block


def captured_lines(document: Document) -> list[Captured]:
    """The stamped lines under the headings of a kind, oldest first. All else in the file is its authors'."""
    lines = [
        Captured(section, " ".join(block.text[found.end() :].split()), found[1], block.start, block.last)
        for section, found, block in _stamped_items(document)
        if section != "task" and section != "next"
    ]
    # Within one minute the file gives no order across headings, and a correction answers what came before.
    return sorted(lines, key=lambda line: (line.at, line.kind == "correction", line.start))


def _add(document: Document, section: Kind | Progress, line: str, language: Language) -> None:
    if not document.lines:
        document.append([f"# {layout.STATE.removesuffix('.md')}"])
    for block in reversed(document.blocks):
        if is_placeholder(block) and block.last == block.end and section_of(block) == section:
            document.delete(block.start, block.end)
    document.add_to_section(title_of(section, language), [line], TITLES[section])


def _touch(document: Document, now: datetime) -> None:
    """Keep a "last updated" stamp true, if the file has one."""
    for number, line in enumerate(document.lines, 1):
        if found := _UPDATED.match(line):
            time = f"{found['time'][0]}{now:%H:%M}" if found["time"] else ""
            document.replace(number, number, [f"{found[1]}{now:%Y-%m-%d}{time}{line[found.end() :]}"])
            return


def remove_lines(document: Document, lines: Sequence[Captured]) -> None:
    gone = {line[:3] for line in lines}
    going = (line for line in captured_lines(document) if line[:3] in gone)
    document.delete_lines({number for line in going for number in range(line.start, line.end + 1)})


def place_lines(document: Document, lines: Sequence[Captured], language: Language) -> list[Captured]:
    """Add each line last in its section. One that was said before moves there, as the newest word."""
    ids = {line.id for line in lines}
    remove_lines(
        document, [old for old in captured_lines(document) if old.id in ids and old.start == old.end]
    )
    for line in lines:
        _add(document, line.kind, f"- [{line.at}] {line.written}", language)
    return _as_placed(document, lines)


def _as_placed(document: Document, lines: Sequence[Captured]) -> list[Captured]:
    placed = {line[:3]: line for line in captured_lines(document)}
    return [placed.get((line.kind, line.written, line.at), line) for line in lines]


def _room(workspace: Workspace) -> int:
    try:
        used = count_tokens(workspace.read(workspace.locate(layout.MEMORY, layout.MEMORY.lower())).text)
    except (Unreadable, TooLarge, Forbidden):
        used = 0
    return workspace.settings.budgets.hot - used


def _later_words(workspace: Workspace, lines: Sequence[Captured]) -> list[Captured]:
    """For each note that stands on every turn, the last line on its subject: it may have the new value."""
    notes: list[Statement] = []
    for name in (layout.MEMORY, "USER.md"):
        with suppress(Unreadable, TooLarge, Forbidden):
            blocks = workspace.read(workspace.locate(name, name.lower())).blocks
            notes += (read_statement(b.text) for b in blocks if b.kind in ("item", "paragraph"))
    ids = {note.id for note in notes}
    newest = [line for line in reversed(lines) if line.id not in ids]
    later = {next((n for n in newest if share_a_subject(note.text, n.text)), None) for note in notes}
    # A correction is the likeliest to be a new value.
    return sorted(filter(None, later), key=lambda n: (n.kind == "correction", n.at))[-_MOST_LATER_WORDS:]


def overflow(workspace: Workspace, document: Document, room: int, new: Sequence[Captured]) -> list[Captured]:
    """The oldest lines, enough of them that the next few messages need no move."""
    if (size := count_tokens(document.text)) <= room:
        return []
    later = _later_words(workspace, held := captured_lines(document))
    lines = [line for line in held if line not in new and line not in later]
    costs = [count_tokens("\n".join(document.lines[line.start - 1 : line.end])) + 1 for line in lines]
    staying = sum(costs) + sum(count_tokens(f"- [{line.at}] {line.text}\n") for line in new)
    moving = []
    for line, cost in zip(lines, costs, strict=True):
        if size <= room * _AFTER_A_MOVE or staying <= _RECENT_TOKENS:
            break
        moving.append(line)
        size, staying = size - cost, staying - cost
    return moving


def _retain_line(line: Captured) -> str:
    """It keeps its stamp, or an old correction would pass for today's."""
    return f"- [{line.at}] {_LETTERS.get(line.kind, 'W')}: {line.text} <!-- {line.kind} -->"


_MOVED = regex(rf"^- \[([\d: -]{{16}})\] [A-Z]: (.*) <!-- ({'|'.join(TITLES)}) -->$")


def moved_lines(log: Document) -> list[Captured]:
    """The lines of a log that came from the state file."""
    if b" -->" not in log.to_bytes():
        return []
    found = ((number, _MOVED.match(line)) for number, line in enumerate(log.lines, 1))
    return [Captured(m[3], m[2], m[1], number, number) for number, m in found if m]  # type: ignore[arg-type]


def move_to_log(workspace: Workspace, lines: Sequence[Captured]) -> None:
    """Within a change."""
    if lines:
        path = state_path(workspace)
        state = workspace.read(path)
        moved = ([_retain_line(line), *state.exact_lines(line.start + 1, line.end)] for line in lines)
        append_retain(workspace, [text for entry in moved for text in entry])
        workspace.edit(path, lambda document: remove_lines(document, lines))


def _follow_the_zone(workspace: Workspace) -> None:
    """Stamps name no zone. When the zone changes they are converted, so that their order stays true."""
    now = workspace.now()
    [then, *_] = known = _STAMPED_IN.read(workspace) or [now]

    def convert(document: Document) -> None:
        for _, found, block in list(_stamped_items(document)):
            with suppress(ValueError, OverflowError):
                at = datetime.fromisoformat(found[1]).replace(
                    tzinfo=timezone(then.utcoffset() or timedelta())
                )
                line = document.exact_lines(block.start, block.start)[0]
                document.replace(
                    block.start,
                    block.start,
                    [line.replace(found[1], stamp(at.astimezone(workspace.zone)), 1)],
                )

    has_moved = then.astimezone(workspace.zone).utcoffset() != then.utcoffset()
    if has_moved:
        workspace.edit(state_path(workspace), convert)
    _STAMPED_IN.write(workspace, [now] if has_moved or now.utcoffset() != then.utcoffset() else known)


def keep_lines(workspace: Workspace, lines: Sequence[Captured]) -> list[Captured]:
    """Write the lines, bring the file back within the hot budget, and say where they then stand."""
    path, language = state_path(workspace), workspace.language(lines[0].text)

    def add(document: Document) -> tuple[list[Captured], list[Captured]]:
        _touch(document, workspace.now())
        placed = place_lines(document, lines, language)
        return placed, overflow(workspace, document, _room(workspace), placed)

    with change(workspace, tr("Kept: {text}", text=lines[0].text)):
        _follow_the_zone(workspace)
        placed, moving = workspace.edit(path, add)
        move_to_log(workspace, moving)
        return _as_placed(workspace.read(path), lines) if moving else placed


def set_progress(
    workspace: Workspace, session: str, progress: dict[Progress, str | None], project: str | None = None
) -> None:
    """Replace what this session last wrote under these headings. None clears it."""
    now, language = workspace.now(), workspace.language(" ".join(filter(None, progress.values())))

    def edit(document: Document) -> list[Captured]:
        before = document.to_bytes()
        for section, text in progress.items():
            line = f"{one_line(text)}{project_mark(project)} <!-- session:{session} -->" if text else None
            marked = [
                (block, mark[1], block.text[found.end() :])
                for at, found, block in _stamped_items(document)
                if at == section and (mark := _SESSION_MARK.search(block.text))
            ]
            if any(words == line for _, _, words in marked):
                continue
            others = [block for block, owner, _ in marked if owner != session][1 - _SESSIONS_IN_HAND :]
            for block, _, _ in reversed(marked):
                if block not in others:
                    document.delete(block.start, block.end)
            if line:
                _add(document, section, f"- [{stamp(now)}] {line}", language)
        if document.to_bytes() == before:
            return []
        _touch(document, now)
        return overflow(workspace, document, _room(workspace), [])

    with change(workspace, tr("Noted where the work stands")):
        _follow_the_zone(workspace)
        move_to_log(workspace, workspace.edit(state_path(workspace), edit))
