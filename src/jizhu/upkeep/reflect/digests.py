"""Each week on one page."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from jizhu.records.session_state import heard_at
from jizhu.upkeep.archive import is_log
from jizhu.upkeep.reflect.material import Material, current_in, is_task_record, likeness, weightiest
from jizhu.upkeep.reflect.pages import Page, cited_line, fit_for
from jizhu.upkeep.reflect.points import NOTABLE, ROUTINE, Point, captured_as, is_bare_report
from jizhu.workspace import layout

_CHANGES = {"en": "## Decisions and changes", "zh": "## 决定和变化"}
_PROBLEMS = {"en": "## Problems and fixes", "zh": "## 问题和解决"}
_LEARNED = {"en": "## Learned", "zh": "## 记下的事实和看法"}
_DONE = {"en": "## Done", "zh": "## 做完的事"}
_OTHER = {"en": "## Also", "zh": "## 其他"}
_PARTS = (
    (_CHANGES, ("change",), 10),
    (_PROBLEMS, ("problem",), 8),
    (_LEARNED, ("world", "opinion", "lesson"), 10),
    (_DONE, ("activity",), 10),
    (_OTHER, ("remark",), 5),
)
_QUIET_WEEK = 5
_SAME_TASK = 0.3
_FINISHED = re.compile(r"(?:Done: |完成：)(.+) \(id .*\)")


class Week(NamedTuple):
    monday: date
    points: list[Point]

    @property
    def name(self) -> str:
        return "{}-W{:02}".format(*self.monday.isocalendar())

    @property
    def path(self) -> str:
        return f"{layout.WEEKLY}/{self.name}.md"

    @property
    def sunday(self) -> date:
        return self.monday + timedelta(6)


def _finished_tasks(material: Material) -> Iterator[Point]:
    for path in material.corpus.paths:
        for passage in current_in(material.corpus, path) if is_task_record(path) and is_log(path) else ():
            if finished := _FINISHED.fullmatch(passage.words):
                yield Point("activity", NOTABLE, "", finished[1], (passage,))


def _reports_one_of(point: Point, tasks: list[Point]) -> bool:
    """The owner's "called the landlord" and the task that it closed are one thing done."""
    if captured_as(point.source) != "done":
        return False
    at = heard_at(point.source.text, point.day)
    return any(
        at == heard_at(task.source.text, task.day) or likeness(task.words, point.words) >= _SAME_TASK
        for task in tasks
        if task.day == point.day
    )


def _says_too_little(point: Point) -> bool:
    return point.kind == "activity" and not point.source.entities and is_bare_report(point.text)


def weeks_of(material: Material) -> list[Week]:
    """Oldest first, up to the present one. A week whose notes have all ended is among them, and empty."""
    tasks = list(_finished_tasks(material))
    told = (
        point
        for point in material.points
        if not _reports_one_of(point, tasks) and not _says_too_little(point)
    )
    points = sorted([*told, *tasks], key=lambda point: point.day)
    digests = (layout.period_of(p) for p in material.corpus.segments if p.startswith(f"{layout.WEEKLY}/"))
    days: dict[date, list[Point]] = {period.first: [] for period in digests if period}
    for point in points:
        if date.min < point.day <= material.today:
            days.setdefault(point.day, []).append(point)
    weeks: dict[date, Week] = {}
    for day in sorted(days):
        monday = day - timedelta(day.weekday())
        weeks.setdefault(monday, Week(monday, [])).points.extend(days[day])
    return [w._replace(points=fit_for(material.workspace, w.path, w.points)) for w in weeks.values()]


def digest(material: Material, week: Week, summary: dict[str, list[str]]) -> Page:
    notable = [point for point in week.points if point.weight >= NOTABLE]
    news = [point for point in week.points if point.weight > ROUTINE] or week.points[-1:]
    shown = notable if len(notable) >= _QUIET_WEEK else weightiest(news, _QUIET_WEEK)
    sections = dict(summary)
    for titles, kinds, most in _PARTS:
        chosen = weightiest((point for point in shown if point.kind in kinds), most)
        sections[titles[material.language]] = [cited_line(point) for point in chosen]
    span = f"{week.monday} – {week.sunday}"
    title = f"{week.name} 周报（{span}）" if material.language == "zh" else f"{week.name} digest ({span})"
    return Page("digest", week.path, title, sections)
