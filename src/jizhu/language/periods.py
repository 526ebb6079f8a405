"""The days that a question speaks of, in Chinese or English.

General date parsers take "may", "8080" and "5月2号" for other things than people mean, hence this table.
A date without a year is the latest one that is not in the future: memory is about the past.
"""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from jizhu.language.dates import DAY_WORDS, STEPS, UNIT_DAYS, Period, date_pattern, month_of, weekday_of
from jizhu.language.numbers import whole
from jizhu.text.normal import fold

_DAYS_PAST = {word: days for word, days in DAY_WORDS.items() if days <= 0} | {"刚才": 0}
_THIRDS = {
    **dict.fromkeys(("初", "上旬", "early", "beginning", "start"), (1, 10)),
    **dict.fromkeys(("中", "中旬", "mid", "middle"), (11, 20)),
    **dict.fromkeys(("底", "末", "下旬", "late", "end"), (21, 31)),
    "first week": (1, 7),
    "second week": (8, 14),
    "third week": (15, 21),
    "last week": (24, 31),
}

Fields = dict[str, str | None]


class Dated(NamedTuple):
    periods: list[Period]
    rest: str
    """The question without its dates, folded."""


def _days(first: date, count: int = 1) -> Period:
    return Period(first, first + timedelta(count - 1))


def _year(fields: Fields, today: date) -> int | None:
    if fields.get("years"):
        return today.year + STEPS[fields["years"] or ""]
    return whole(fields.get("year")) or None


def _within_month(fields: Fields, month: Period) -> Period:
    if day := whole(fields.get("day")):
        return _days(month.first.replace(day=day))
    first, last = _THIRDS.get(fields.get("third") or "", (1, 31))
    return Period(month.first.replace(day=first), month.last.replace(day=min(last, month.last.day)))


def _calendar(fields: Fields, today: date) -> Period:
    month = month_of(fields["month"] or "")
    year = _year(fields, today)
    if year is None:
        start = whole(fields.get("day")) or _THIRDS.get(fields.get("third") or "", (1,))[0]
        year = today.year - ((month, start) > (today.month, today.day))
    return _within_month(fields, Period.month(year, month))


def _relative_month(fields: Fields, today: date) -> Period:
    back = -STEPS[fields["back"]] if fields.get("back") else whole(fields.get("day")) > today.day  # type: ignore[index]
    year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
    return _within_month(fields, Period.month(year, month + 1))


def _week(fields: Fields, today: date) -> Period:
    monday = today - timedelta(today.weekday() - 7 * STEPS[fields.get("back") or "this"])
    name = fields.get("weekday")
    if not name:
        return _days(monday, 7)
    if name in ("末", "end"):
        saturday = monday + timedelta(5)
        return _days(saturday - timedelta(7 * (saturday > today and not fields.get("back"))), 2)
    index = weekday_of(name)
    day = monday + timedelta(index)
    return _days(day - timedelta(7 * (day > today and not fields.get("back"))))


def _last_weekday(fields: Fields, today: date) -> Period:
    return _week({"weekday": fields["weekday"]}, today - timedelta(1))


def _ago(fields: Fields, today: date) -> Period:
    unit = UNIT_DAYS[fields["unit"] or ""]
    slack = unit // 2 + (fields["count"] in ("a few", "a couple of"))
    return _days(today - timedelta(unit * whole(fields["count"]) + slack), 2 * slack + 1)


def _past(fields: Fields, today: date) -> Period:
    count = 4 if fields["count"] in ("几", "few") else whole(fields["count"])
    return Period(today - timedelta(count * UNIT_DAYS[fields["unit"] or ""]), today)


def _whole_year(fields: Fields, today: date) -> Period:
    year = _year(fields, today) or today.year
    return Period(date(year, 1, 1), date(year, 12, 31))


def _day_word(fields: Fields, today: date) -> Period:
    return _days(today + timedelta(_DAYS_PAST[fields["word"] or ""]))


_ZH_YEAR = r"(?:(?P<year>{year}) ?年 ?|(?P<years>[今去前])年的?)?"
_ZH_WITHIN = r"(?: ?(?P<day>{n}) ?[日号]|份?(?P<third>[上中下]旬|[初中底末]))"
_EN_YEAR = r"(?:,? ?(?:of )?(?P<year>{year})| (?P<years>this|last) year)"
_EN_THIRD = (
    r"(?P<third>early|mid|late|beginning|start|middle|end|(?:first|second|third|last) week)(?: of |[ -])"
)
_EN_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_WEEK = "个?(?:周|星期|礼拜)"

# Longer forms come first: what one row takes, the next no longer sees.
_TABLE: list[tuple[str, Callable[[Fields, date], Period]]] = [
    (r"(?P<year>{year})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)", _calendar),
    (r"(?P<year>{year})-(?P<month>\d\d)", _calendar),
    (r"(?P<count>{n}) ?个?(?P<unit>天|周|星期|礼拜|月)[以之]?前(?<!\d月前)", _ago),
    (r"(?:最近|过去|[前这近])(?P<count>{n}|几) ?个?(?P<unit>天|周|星期|礼拜|月)", _past),
    (r"(?P<back>上上|[上这本])个?月" + _ZH_WITHIN + "?", _relative_month),
    (_ZH_YEAR + r"(?P<month>{n}) ?月" + _ZH_WITHIN + "?", _calendar),
    (
        r"(?P<back>上上|[上这本])" + _WEEK + "(?P<weekday>[一二三四五六日天末1-7](?![次共般直些]|下(?!午)))?",
        _week,
    ),
    (r"(?<![每下一两个])(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天末])(?![次共般])", _week),
    (_EN_DAY + r" (?:of )?(?P<month>{month})" + _EN_YEAR + "?", _calendar),
    (r"(?P<month>{month})\.? (?:the )?" + _EN_DAY + _EN_YEAR + "?", _calendar),
    (_EN_THIRD + r"(?P<month>{month})" + _EN_YEAR + "?", _calendar),
    (r"(?P<month>{month})" + _EN_YEAR, _calendar),
    (r"(?:in|during|last|this|since|of) (?P<month>{month})(?! (?:be|have|not|i|we)\b)", _calendar),
    (r"(?P<count>{count}) (?P<unit>day|week|month)s? (?:ago|back)", _ago),
    (r"(?:past|last) (?P<count>{count}|few) (?P<unit>day|week|month)s", _past),
    (f"(?:{_EN_THIRD})?" + r"(?P<back>this|last|previous) month", _relative_month),
    (r"(?P<weekday>{weekday}) (?:of )?(?P<back>this|last) week", _week),
    (r"(?P<back>this|last|previous) week(?P<weekday>end)?", _week),
    (r"last (?P<weekday>{weekday})", _last_weekday),
    (r"(?<!every )(?<!next )(?<!on a )(?P<weekday>{weekday})", _week),
    (r"on the (?P<day>\d\d?)(?:st|nd|rd|th)(?! [a-z])", _relative_month),
    (r"(?<![\d.])(?P<day>\d\d?)号(?=那天|当天)", _relative_month),
    ("(?P<word>" + "|".join(sorted(_DAYS_PAST, key=len, reverse=True)) + ")", _day_word),
    (r"(?P<year>{year}) ?年|(?P<years>[今去前])年", _whole_year),
    (r"(?:in|during) (?P<year>{year})|(?P<years>this|last) year", _whole_year),
]


_RULES = [(date_pattern(pattern), read) for pattern, read in _TABLE]


def find_dates(question: str, today: date) -> Dated:
    text, periods = fold(question), []
    for pattern, read in _RULES:
        for found in list(pattern.finditer(text)):
            try:
                periods.append(read(found.groupdict(), today))
            except (ValueError, OverflowError):  # such as 13月 or February 30
                continue
            text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    return Dated(periods, " ".join(text.split()))
