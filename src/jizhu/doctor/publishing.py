"""Articles that went out twice, by the locks or by the logs, and claims whose outcome nobody recorded."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from jizhu.doctor.findings import Finding, command
from jizhu.publishing.locks import Claim, list_claims, read_locks
from jizhu.publishing.titles import CHANNEL_NAMES, channel_names, is_near_duplicate, title_key
from jizhu.search.passage import Passage
from jizhu.search.survey import Survey
from jizhu.text.normal import fold, plain
from jizhu.text.tokens import clip
from jizhu.translation import tr
from jizhu.workspace import layout

_OTHER_CHANNELS = ("blog", "博客", "newsletter", "linkedin", "mastodon", "medium", "substack", "youtube")
_CHANNELS = [name for names in (*CHANNEL_NAMES, _OTHER_CHANNELS) for name in names]
_CHANNEL = re.compile(rf"(?<![a-z])(?:{'|'.join(sorted(_CHANNELS, key=len, reverse=True))})(?![a-z])")
_TITLE = re.compile(r"《(.{2,120}?)》|「(.{2,120}?)」|\"(.{2,120}?)\"")
_WENT_OUT = re.compile(
    r"发布|发表|群发|已发|发了|发出|发到|推送了|\b(?:re)?(?:published|posted)\b|\bwent (?:out|live)\b"
)
_NO_NEW_EVENT = re.compile(
    r"""[未没别不待将要]|计划|准备|打算|明天|后天|下周|失败|取消|草稿|定时
      | 昨|前天|上周|之前|[布表发出]的|[布表发出][以之]?[后前]|\?|^\[\ \]
      | \b(?:not|never|will|be|failed|draft|scheduled|yesterday|last|ago|already|since|earlier)\b | n't""",
    re.VERBOSE,
)
_CLOCK = re.compile(r"(?<!\d)\d\d?:\d\d(?!\d)")
_NUMBERS = re.compile(r"\d+|[一二三四五六七八九十上中下]+(?=[期篇章集讲\W]|$)")
_UNDER_WAY = timedelta(hours=2)


class _Publication(NamedTuple):
    day: date
    channel: str
    title: str
    path: str
    line: int | None = None
    time: str = ""


def _in_locks(survey: Survey) -> list[_Publication]:
    locks = [lock for lock in read_locks(survey.workspace) if lock.state == "published"]
    hand_made = {lock.id for lock in locks if lock.id not in lock.path}
    return [
        _Publication(_day(survey, lock), channel_names(lock.channel)[0], lock.title, lock.path)
        for lock in locks
        # Our own record of a hand-made lock is no second publication.
        if lock.id not in hand_made or lock.id not in lock.path
    ]


def _day(survey: Survey, lock: Claim) -> date:
    return (lock.published_at or lock.claimed_at).astimezone(survey.now.tzinfo).date()


def _reported_in(passage: Passage, day: date) -> _Publication | None:
    """A line that names one title and says that it went out, on the day of its log."""
    if passage.form not in ("item", "paragraph", "row") or passage.noise or passage.kind == "chat":
        return None
    words = plain(passage.words)
    titles, rest = _TITLE.findall(words), fold(_TITLE.sub(" ", words))
    if not titles or not _WENT_OUT.search(rest) or _NO_NEW_EVENT.search(rest):
        return None
    around = fold(" ".join([*passage.entities, *passage.headings[-1:], passage.context]))
    channel = _CHANNEL.search(rest) or _CHANNEL.search(around)
    clock = _CLOCK.search(passage.text) or _CLOCK.search(around)
    title = max(("".join(groups) for groups in titles), key=len)
    named = channel_names(channel[0])[0] if channel else ""
    return _Publication(day, named, title, passage.path, passage.start, clock[0].zfill(5) if clock else "")


def _in_logs(survey: Survey, since: date) -> list[_Publication]:
    """One a day for a title, since a log tells of one event several times; more if it gives their times."""
    reports: dict[tuple[date, str, str], dict[str, _Publication]] = defaultdict(dict)
    for path, tier in survey.tiers.items():
        if tier == "daily" and (day := layout.day_of(path)) and day >= since:
            for found in filter(None, (_reported_in(passage, day) for passage in survey.current_in(path))):
                reports[day, found.channel, title_key(found.title)].setdefault(found.time, found)
    return [
        found for by_time in reports.values() for time, found in by_time.items() if time or len(by_time) == 1
    ]


def _are_one_article(a: _Publication, b: _Publication) -> bool:
    is_series = _NUMBERS.findall(a.title) != _NUMBERS.findall(b.title)
    return title_key(a.title) == title_key(b.title) or (not is_series and is_near_duplicate(a.title, b.title))


def _without_date(found: _Publication) -> _Publication:
    """A hand-made lock is often named for its day."""
    return found._replace(title=re.sub(r"[-_ ]?20\d\d-?\d\d-?\d\d[-_ ]?", "", found.title))


def _repeats(found: list[_Publication], since: date) -> Iterator[list[_Publication]]:
    """Each article's publications, oldest first, if the last is recent."""
    left = sorted(found)
    while left and left[-1].day >= since:
        last = left[-1]
        same = [one for one in left if one.channel == last.channel and _are_one_article(one, last)]
        left = [one for one in left if one not in same]
        if len(same) > 1:
            yield same


def duplicate_publish(survey: Survey) -> Iterator[Finding]:
    since = survey.now.date() - timedelta(days=survey.settings.retention.duplicate_publish_days)
    locks = [_without_date(lock) if str(lock.day.year) in lock.path else lock for lock in _in_locks(survey)]
    named: list[_Publication] = []
    for same in (*_repeats(locks, since), *_repeats(_in_logs(survey, since), since)):
        last = same[-1]
        if any(one.channel == last.channel and _are_one_article(one, last) for one in named):
            continue
        named.append(last)
        if (last.path,) not in survey.reviews:
            days = ", ".join(str(one.day) for one in same)
            where = tr(" on {channel}", channel=last.channel) if last.channel else ""
            message = tr(
                '"{title}" seems to have been published {count} times{where}: {days}. '
                "Take down what is too many, then mark this as seen.",
                title=clip(last.title, 60),
                count=len(same),
                where=where,
                days=days,
            )
            refs = [f"{one.path}:{one.line or 1}" for one in same]
            yield Finding("duplicate-publish", "warning", message, refs, command("review", last.path))


def open_claims(survey: Survey) -> Iterator[Finding]:
    for claim in list_claims(survey.workspace):
        if claim.state == "claimed" and survey.now - claim.claimed_at > _UNDER_WAY:
            message = tr(
                '"{title}" was claimed for {channel} on {day}, and the outcome is unknown. '
                "Look whether it is there.",
                title=clip(claim.title, 60),
                channel=claim.channel or tr("publishing"),
                day=_day(survey, claim),
            )
            done, release = (command("publish", verb, claim.id) for verb in ("done", "release"))
            yield Finding("open-claim", "warning", message, [f"{claim.path}:1"], done, [release])
