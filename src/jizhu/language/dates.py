"""The names of months and days, and a date as someone wrote it in a file."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from jizhu.language.numbers import COUNT, SMALL, whole
from jizhu.text.normal import fold
from jizhu.text.patterns import regex

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTH = "|".join(dict.fromkeys([*MONTHS, "sept", *(name[:3] for name in MONTHS)]))
WEEKDAY = "|".join(WEEKDAYS)


def _spread(table: dict[int, str]) -> dict[str, int]:
    return {word: value for value, words in table.items() for word in words.split("|")}


DAY_WORDS = _spread(
    {
        -3: "大前天",
        -2: "前天|前晚|day before yesterday",
        -1: "昨天|昨日|昨晚|昨夜|yesterday|last night",
        0: "今天|今日|今早|今晚|today|tonight|this morning|this afternoon|this evening",
        1: "明天|明日|明早|明晚|tomorrow|tmrw|tmr",
        2: "后天|day after tomorrow",
        3: "大后天",
    }
)
STEPS = _spread(
    {-2: "上上|前", -1: "上|去|last|previous", 0: "这|本|今|this|coming", 1: "下|明|next", 2: "下下"}
)
"""How many weeks, months or years ahead."""
UNIT_DAYS = _spread({1: "天|day", 7: "周|星期|礼拜|week", 14: "fortnight", 30: "月|month", 365: "年|year"})

_PARTS = {
    "month": MONTH,
    "weekday": WEEKDAY,
    "count": COUNT,
    "n": SMALL,
    "year": r"(?:19|20)\d\d",
    "day_word": "|".join(sorted(DAY_WORDS, key=len, reverse=True)),
}
_MONTH = rf"\b(?P<name>{MONTH})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?!\d)"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = [
    regex(form)
    for form in (
        rf"{_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?{_DAY}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?!\d)",
        rf"(?P<month>\d\d?) ?月 ?{_DAY}",
        rf"{_MONTH} {_DAY}(?:,? {_YEAR})?",
        rf"{_DAY}[ -](?:of )?{_MONTH}(?:,?[ -]{_YEAR})?",
        r"(?P<month>\d\d)-(?P<day>\d\d)(?![-\d])",
        rf"(?P<month>\d\d?)(?P<either>[/.-])(?P<day>\d\d?)(?:[/.-]{_YEAR})?(?![\d/.])",
    )
]
_LEAD = regex(rf"^[\W_]*(?:(?:{'|'.join(name[:3] for name in WEEKDAYS)})[a-z]*,? )?")


class Period(NamedTuple):
    first: date
    last: date

    @classmethod
    def month(cls, year: int, month: int) -> "Period":
        return cls(date(year, month, 1), date(year, month, monthrange(year, month)[1]))


def month_of(name: str) -> int:
    """From 1, for a folded name or number."""
    return next((n for n, month in enumerate(MONTHS, 1) if month.startswith(name[:3])), 0) or whole(name)


def weekday_of(name: str) -> int:
    """From 0 for Monday, for a folded English name or what follows 周."""
    named = (n for n, day in enumerate(WEEKDAYS) if day.startswith(name[:3]))
    return next(named, (whole(name) or 7) - 1)


def date_pattern(pattern: str) -> re.Pattern[str]:
    """A pattern for folded text, in which `{month}`, `{weekday}` and the like stand for their words."""
    filled = re.sub(r"\{([a-z_]+)\}", lambda part: _PARTS[part[1]], pattern)
    # A date neither starts nor ends inside a Latin word or a number; Chinese has no such borders.
    border = r"(?:(?<![a-z0-9])|(?![a-z0-9]))"
    return re.compile(f"{border}(?:{filled}){border}")


def date_in(text: str, today: date | None = None, *, month_first: bool = False) -> date | None:
    """The date that the text starts with. One without a year is the nearest to `today`, if that is given."""
    start = _LEAD.sub("", fold(text[:60]))
    found = next((hit for form in _FORMS if (hit := form.match(start))), None)
    if not found:
        return None
    parts = found.groupdict()
    month = month_of(parts.get("name") or parts["month"])
    day = int(parts["day"])
    if "either" in parts and month > 12:
        month, day = day, month
    elif "either" in parts and day <= 12 and day != month and not month_first:
        return None  # 03/04 is March in one country and April in the next
    if parts.get("year"):
        return _real(int(parts["year"]), month, day)
    if today is None:
        return None
    near = (_real(today.year + step, month, day) for step in (-1, 0, 1))
    return min(filter(None, near), key=lambda one: abs(one - today), default=None)


def _real(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year, month, day)
    return None
