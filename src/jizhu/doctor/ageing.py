"""Files that are trusted because they are there, and that nobody has looked at for too long."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta

from msgspec import Struct

from jizhu.changes import change
from jizhu.doctor.findings import Finding, command
from jizhu.errors import BadInput, NotFound
from jizhu.records import reviews
from jizhu.search.survey import Survey
from jizhu.tasks import Task, idle_days
from jizhu.text.normal import plain
from jizhu.text.tokens import clip
from jizhu.translation import tr, trn
from jizhu.workspace import Workspace, layout
from jizhu.workspace.refs import memory_path

_STAMP = re.compile(
    r"""(?: (?:updated?|reviewed|audited|modified|更新|审阅|审核|审查|审计|复核)(?:\ on|\ at|于|时间|日期)?
            [\s*_:(\[|]* | ^\s*(?:[-*+]\s+\[|\#+\s*) )
        (\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?
        (?:[\sT]+(\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)?\s*(Z|UTC|[+-]\d\d:?\d\d)?)?""",
    re.IGNORECASE | re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"[\W_]*+(?:none|nothing(?: yet)?|empty|n/a|无|暂无|空)?[\W_]*", re.IGNORECASE)


class Reviewed(Struct, frozen=True):
    reviewed: list[str]


def _stamps(lines: list[str], now: datetime) -> Iterator[tuple[datetime, int]]:
    """Each "last updated" stamp, dated entry and dated heading, with its line."""
    for number, line in enumerate(lines, 1):
        if found := _STAMP.search(plain(line[:300])):
            year, month, day, hour, minute, zone = found.groups()
            clock = f"{hour or 23:0>2}:{minute or 59}{(zone or '').upper().replace('UTC', 'Z')}"
            with suppress(ValueError):
                moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{clock}")
                moment = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
                if moment <= now + timedelta(days=1):  # later than that, it is a plan
                    yield moment, number


def _last_looked_at(survey: Survey, path: str) -> tuple[datetime, str]:
    """When, and the ref that says so. What the file says counts before its mtime, which a copy resets."""
    written = datetime.fromtimestamp(survey.corpus.segments[path].stamp[1] / 1e9, survey.now.tzinfo)
    moment, line = max(_stamps(survey.documents[path].lines, survey.now), default=(written, 1))
    review = survey.reviews.get((path,))
    return max(moment, review.at if review else moment), f"{path}:{line}"


def _says_something(survey: Survey, path: str) -> bool:
    return path in survey.documents and any(
        not _PLACEHOLDER.fullmatch(p.words.removeprefix("[ ]")) and not _is_only_a_stamp(p.words)
        for p in survey.current_in(path)
        if p.form not in ("heading", "header", "comment")
    )


def _is_only_a_stamp(words: str) -> bool:
    return len(words) < 60 and _STAMP.search(plain(words)) is not None


def stale_session_state(survey: Survey) -> Iterator[Finding]:
    for path in survey.tiers:
        if path.lower() != layout.STATE.lower() or not _says_something(survey, path):
            continue
        moment, ref = _last_looked_at(survey, path)
        hours = (survey.now - moment) / timedelta(hours=1)
        if hours > survey.settings.retention.session_state_hours:
            age = (
                tr("{hours:.0f} hours", hours=hours) if hours < 72 else tr("{days:.0f} days", days=hours / 24)
            )
            message = tr(
                "{path} was last updated {age} ago, and every session starts from it. "
                "Delete what is over, then mark the rest as still true.",
                path=path,
                age=age,
            )
            yield Finding("stale-session-state", "warning", message, [ref], command("review", path))


def stale_standards(survey: Survey) -> Iterator[Finding]:
    days = survey.settings.retention.audit_days
    standards = [p for p in survey.tiers if p.startswith(f"{layout.STANDARDS}/") or p == layout.MUST_READ]
    looked_at = {path: _last_looked_at(survey, path) for path in standards if _says_something(survey, path)}
    old = {path: ref for path, (moment, ref) in looked_at.items() if (survey.now - moment).days > days}
    if old:
        message = trn(
            "1 standard has not been reviewed for over {days} days. "
            "Read each, change what no longer holds, then mark it as reviewed.",
            "{count:,} standards have not been reviewed for over {days} days. "
            "Read each, change what no longer holds, then mark it as reviewed.",
            len(old),
            days=days,
        )
        yield Finding("stale-standard", "info", message, list(old.values()), command("review", *old))


def stale_tasks(survey: Survey) -> Iterator[Finding]:
    days, today = survey.settings.retention.stale_task_days, survey.now.date()

    def is_stale(task: Task, idle: int) -> bool:
        review = survey.reviews.get((task.path,))
        seen = review.at.astimezone(survey.now.tzinfo).date() if review else date.min
        if task.due and seen <= task.due:
            return task.overdue
        return min(idle, (today - seen).days) > days

    stale = [task for task, idle in idle_days(survey.workspace) if is_stale(task, idle)]
    if stale:
        named = ", ".join(f'"{clip(task.title, 20)}" ({task.id})' for task in stale[:3])
        message = trn(
            "1 task is overdue or has stood still for over {days} days: {named}{more}. "
            "Finish or cancel what is over, then mark the rest as still wanted.",
            "{count:,} tasks are overdue or have stood still for over {days} days: {named}{more}. "
            "Finish or cancel what is over, then mark the rest as still wanted.",
            len(stale),
            days=days,
            named=named,
            more=tr(" and others") if len(stale) > 3 else "",
        )
        refs = [f"{task.path}:{task.line}" for task in stale]
        closing = [command("task", verb, stale[0].id) for verb in ("done", "cancel")]
        boards = dict.fromkeys(task.path for task in stale)
        yield Finding("stale-task", "warning", message, refs, command("review", *boards), closing)


def _reviewable(workspace: Workspace, name: str) -> str:
    path = re.sub(r":\d+$", "", name)
    return path if path.startswith(f"{layout.PUBLISH_LOCKS}/") else memory_path(workspace.root, path)


def review(workspace: Workspace, names: Sequence[str]) -> Reviewed:
    workspace.require()
    paths = list(dict.fromkeys(_reviewable(workspace, name) for name in names))
    if not paths:
        raise BadInput(tr("Name the files that you reviewed, as `jizhu doctor` lists them."))
    for path in paths:
        if not workspace.resolve(path).exists():
            raise NotFound(tr("There is no {path}. Name the files as `jizhu doctor` lists them.", path=path))
    with change(workspace, tr("Marked as reviewed: {paths}", paths=", ".join(paths))):
        for path in paths:
            reviews.record(workspace, layout.scope_of(path), "reviewed", (path,))
    return Reviewed(paths)
