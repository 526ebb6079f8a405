"""The day that someone means by "tomorrow", "by Friday" or 下周一, given the day on which it was said.

This looks ahead, as plans do. `periods` reads questions, which look back.
"""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from jizhu.language.dates import DAY_WORDS, STEPS, UNIT_DAYS, Period, date_pattern, month_of, weekday_of
from jizhu.language.numbers import whole
from jizhu.text.normal import HAN, fold, has_han
from jizhu.text.patterns import regex

_LATE_DAYS = 31
"""A date without a year that is this far behind has just been missed. One further back is next year's."""
_ISO = r"\d{4}-\d\d-\d\d"
ADDED_DATE = regex(rf" ?[(（](?:{_ISO} ?(?:to|至) ?)?({_ISO})[)）]")
"""What `with_dates` adds. The group is the last day."""

Fields = dict[str, str]


class Mention(NamedTuple):
    start: int
    end: int
    period: Period
    is_open: bool
    """Whether the words alone leave it open which one is meant: "Friday" may be past, ahead or weekly."""
    looks_back: bool


def _day(day: date) -> Period:
    return Period(day, day)


def _month(today: date, step: int) -> Period:
    year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
    return Period.month(year, month + 1)


def _within(fields: Fields, month: Period) -> Period:
    if "day" in fields:
        return _day(month.first.replace(day=whole(fields["day"])))
    part = fields.get("part", "")
    if part in ("初", "start", "beginning"):
        return _day(month.first)
    if part in ("中", "middle"):
        return _day(month.first.replace(day=15))
    return _day(month.last) if part else month


def _calendar(fields: Fields, today: date) -> Period:
    month = month_of(fields["month"])
    if "year" in fields or "step" in fields:
        year = whole(fields.get("year")) or today.year + STEPS[fields["step"]]
        return _within(fields, Period.month(year, month))
    year = today.year - 1
    while (today - Period.month(year, month).last).days > _LATE_DAYS:
        year += 1
    period = _within(fields, Period.month(year, month))
    is_long_past = (today - period.last).days > _LATE_DAYS
    return _within(fields, Period.month(year + 1, month)) if is_long_past else period


def _in_month(fields: Fields, today: date) -> Period:
    if "step" in fields:
        return _within(fields, _month(today, STEPS[fields["step"]]))
    day = whole(fields.get("day"))
    months = (month for step in range(3) if (month := _month(today, step)).last.day >= day)
    for month in months:
        if (period := _within(fields, month)).last >= today:
            return period
    raise ValueError(day)


def _in_week(fields: Fields, today: date) -> Period:
    step, name = fields.get("step"), fields.get("weekday")
    monday = today + timedelta(7 * STEPS[step or "this"] - today.weekday())
    if not name:
        return Period(monday, monday + timedelta(6))
    if name in ("末", "end"):
        return Period(monday + timedelta(5), monday + timedelta(6))
    day = monday + timedelta(weekday_of(name))
    return _day(day + timedelta(7 * (day < today and step in (None, "this", "coming"))))


def _last_weekday(fields: Fields, today: date) -> Period:
    return _day(today - timedelta((today.weekday() - weekday_of(fields["weekday"])) % 7 or 7))


def _end_of_week(fields: Fields, today: date) -> Period:
    friday = _in_week({**fields, "weekday": "friday"}, today - timedelta(today.weekday())).last
    return _day(max(friday, today))


def _end_of_year(fields: Fields, today: date) -> Period:
    return _day(date(today.year + STEPS[fields.get("step", "this")], 12, 31))


def _counted(fields: Fields, today: date) -> Period:
    sign, unit = -1 if "ago" in fields else 1, UNIT_DAYS[fields["unit"]]
    if fields["count"] == "半":
        return _day(today + sign * timedelta(unit // 2))
    count = sign * whole(fields["count"])
    if unit < 30:
        return _day(today + timedelta(count * unit))
    month = _month(today, count * (unit // 30))
    return _day(month.first.replace(day=min(today.day, month.last.day)))


def _day_word(fields: Fields, today: date) -> Period:
    return _day(today + timedelta(DAY_WORDS[fields.get("word", "today")]))


_ZH_STEP = "(?P<step>上上|下下|[上下这本])"
_ZH_WEEK = "个?(?:周|星期|礼拜)"
_ZH_WEEKDAY = "(?P<weekday>[一二三四五六日天末](?![次共般直些篇]|下(?!午|班)))"
_ZH_DAY = r" ?(?P<day>{n}) ?[日号]"
_ZH_PART = "份?(?P<part>[初中底末])(?!旬)"
_ZH_YEAR = r"(?:(?P<year>{year}) ?年 ?|(?P<step>[今明去])年的?)?"
_EN_STEP = "(?P<step>this|next|coming|last)"
_EN_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_EN_PART = "(?P<part>start|beginning|middle|end) of "
_EN_YEAR = r"(?:,? (?P<year>{year})| (?P<step>this|next|last) year)?"
_EN_UNIT = "(?P<count>{count}) (?P<unit>day|week|fortnight|month|year)s?"
_NOT_ONE_DAY = "".join(f"(?<!{word} )" for word in ("every", "each", "other", "a", "black", "good", "cyber"))

Reader = Callable[[Fields, date], Period]
# Longer forms come first: what one row takes, the next no longer sees.
_TABLE: list[tuple[str, Reader]] = [
    (r"(?P<year>{year})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)", _calendar),
    (
        "(?P<count>{n}|半) ?个?(?P<unit>天|周|星期|礼拜|(?<=个)月|(?<!\\d{4})年)"
        "[以之]?(?:[后内]|(?P<ago>前))",
        _counted,
    ),
    (f"{_ZH_STEP}个?月(?:{_ZH_DAY}|{_ZH_PART})?", _in_month),
    (f"{_ZH_YEAR}(?P<month>{{n}}) ?月(?:{_ZH_DAY}|{_ZH_PART})", _calendar),
    (f"(?<![线以晚早马一])(?<!加){_ZH_STEP}{_ZH_WEEK}(?![报边期围年]){_ZH_WEEKDAY}?", _in_week),
    (f"(?<![一两个每])(?:周|星期|礼拜){_ZH_WEEKDAY}", _in_week),
    (f"(?<![个每])月{_ZH_PART}", _in_month),
    (r"(?:(?<=截止)|(?<![\d.月])(?=\d\d?号(?:之?前|提醒|截止)))(?P<day>\d\d?)号", _in_month),
    ("(?P<step>[今明])?(?<!每)年底", _end_of_year),
    (f"{_EN_DAY} (?:of )?(?P<month>{{month}}){_EN_YEAR}", _calendar),
    (rf"(?P<month>{{month}})\.? (?:the )?{_EN_DAY}{_EN_YEAR}", _calendar),
    (f"{_EN_PART}(?P<month>{{month}}){_EN_YEAR}", _calendar),
    (f"(?:in|within) {_EN_UNIT}(?:'? time)?", _counted),
    (f"{_EN_UNIT} (?:from (?:now|today)|(?P<ago>ago))", _counted),
    (rf"the (?P<day>\d\d?)(?:st|nd|rd|th) (?:of )?{_EN_STEP} month", _in_month),
    (f"{_EN_PART}(?:the |{_EN_STEP} )?month", _in_month),
    (f"end of (?:the |{_EN_STEP} )?week|eow", _end_of_week),
    (f"end of (?:the |{_EN_STEP} )?year", _end_of_year),
    (f"(?P<weekday>{{weekday}}) (?:of )?{_EN_STEP} week", _in_week),
    (f"{_EN_STEP} week,? (?:on )?(?P<weekday>{{weekday}})", _in_week),
    ("(?<!the )last (?P<weekday>{weekday})", _last_weekday),
    (f"{_NOT_ONE_DAY}(?<!last )(?:{_EN_STEP} )?(?P<weekday>{{weekday}})", _in_week),
    (r"(?:(?<=by )|(?<=due )|(?<=before )|(?<=until ))(?P<weekday>mon|tues?|wed|thu(?:rs?)?|fri)", _in_week),
    (f"(?<!the ){_EN_STEP} week(?P<weekday>end)?", _in_week),
    (f"(?<!the ){_EN_STEP} month", _in_month),
    (r"(?:(?<=on )|(?<=by )|(?<=due ))the (?P<day>\d\d?)(?:st|nd|rd|th)(?! (?!at )[a-z])", _in_month),
    ("(?<![以之然最目提如])(?P<word>{day_word})(?!头条|性|气)|(?<=by )eod", _day_word),
]
_OPEN: tuple[Reader, ...] = (_calendar, _in_month, _in_week, _end_of_week, _end_of_year)
_REPEATED = regex(r"每(?:年|个?月)的? ?$")
_EVERY = (
    "(?:every|each) (?:other |(?:{count}) )?(?={weekday}|day|week|month|year|morning|afternoon|evening|night)"
    "|on (?P<weekday>{weekday})s|每隔?(?:{n})?个?(?=[天日早晚周月年]|星期|礼拜|工作日)"
)
_DESCRIBES = regex(
    rf"(?:\b(?:of|from|since|due|by|(?<!on )the):? |[{HAN}](?<![在于]))\0|截止[: ]*\0|\0(?:的|'s|之?前)"
)
"""Around a date, for which NUL stands: it says which thing is meant, or is a deadline that was missed."""


@cache
def _rules() -> list[tuple[re.Pattern[str], Reader]]:
    return [(date_pattern(pattern), read) for pattern, read in _TABLE]


def _folded_in_place(text: str) -> str:
    if len(folded := fold(text)) == len(text):
        return folded
    return "".join(one if len(one := fold(sign)) == 1 else sign for sign in text)


@lru_cache(maxsize=1024)  # every turn asks about each open task, and about each note that it tries to fit
def mentions(text: str, said_on: date) -> tuple[Mention, ...]:
    """The days that the text names, in its order. Words that carry their date are read by that date."""
    rest, found = ADDED_DATE.sub(lambda added: "\0" * len(added[0]), _folded_in_place(text)), []
    for pattern, read in _rules():
        for match in list(pattern.finditer(rest)):
            fields = {name: value for name, value in match.groupdict().items() if value}
            start, end = match.span()
            rest = rest[:start] + "\0" * (end - start) + rest[end:]
            try:
                period = read(fields, said_on)
            except (ValueError, OverflowError):  # such as 13月 or February 30
                continue
            is_open = read in _OPEN and not fields.keys() & {"step", "year"}
            steps = STEPS.get(fields.get("step", ""), 0) + DAY_WORDS.get(fields.get("word", ""), 0)
            looks_back = steps < 0 or "ago" in fields or read is _last_weekday
            if added := ADDED_DATE.match(text, end):
                period, is_open = _added_period(added[0]) or period, False
            if not _REPEATED.search(text[max(start - 5, 0) : start]):
                found.append(Mention(start, end, period, is_open, looks_back))
    return tuple(sorted(found))


def _added_period(added: str) -> Period | None:
    try:
        days = list(map(date.fromisoformat, re.findall(_ISO, added)))
    except ValueError:
        return None
    return Period(days[0], days[-1])


def day_meant(text: str, said_on: date) -> date | None:
    """The first day that the text names and that is not past. For a week or a month, its last day."""
    return next((one.period.last for one in mentions(text, said_on) if one.period.last >= said_on), None)


def _next_repeat(text: str, said_on: date) -> date | None:
    """Words for a repeat are read as "this …", then as "next …". If neither gives a day, it is tomorrow."""
    if not (found := date_pattern(_EVERY).search(text := fold(text))):
        return None
    steps = ("今", "明") if text.startswith("年", found.end()) else ("这", "下")
    for step in steps if has_han(found[0]) else ("this ", "next "):
        once = text[: found.start()] + step + (found["weekday"] or "") + text[found.end() :]
        if days := [one.period.first for one in mentions(once, said_on) if one.period.first > said_on]:
            return days[0]
    return said_on + timedelta(1)


def reminder_day(text: str, said_on: date) -> date | None:
    """The day on which to bring it up, which is never past. Of a week or a month, that is the first day."""
    named = mentions(text, said_on)
    if ahead := [one.period.first for one in named if one.period.last >= said_on]:
        return max(ahead[0], said_on)
    for one in named:
        if one.is_open and not _DESCRIBES.search(f"{fold(text[: one.start])}\0{fold(text[one.end :])}"):
            return day_meant(text[one.start : one.end], said_on + timedelta(_LATE_DAYS + 1))
    return _next_repeat(text, said_on)


def with_dates(text: str, said_on: date, *, ahead: bool = False) -> str:
    """The text with a date after each relative day: "tomorrow (2026-03-05)". Doing it twice adds nothing.

    "Friday", 月底 and 4月2号 get one only with `ahead`, which says that the text is a plan.
    """
    for one in reversed(mentions(text, said_on)):
        words, (first, last) = text[one.start : one.end], one.period
        if (one.is_open and not ahead) or re.search(r"\d{4}", words) or ADDED_DATE.match(text, one.end):
            continue
        if has_han(words):
            added = f"（{first}）" if first == last else f"（{first}至{last}）"
        else:
            added = f" ({first})" if first == last else f" ({first} to {last})"
        possessive = re.compile("['’]s\\b").match(text, one.end)
        at = possessive.end() if possessive else one.end
        if not ADDED_DATE.match(text, at):
            text = text[:at] + added + text[at:]
    return text
