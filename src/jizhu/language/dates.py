"""A date as someone wrote it in a file. Unlike a question's dates it may lie ahead."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from jizhu.text.normal import fold

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"\b(?P<name>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?!\d)"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = [
    re.compile(form)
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
_LEAD = re.compile(r"^[\W_]*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?")


class Period(NamedTuple):
    first: date
    last: date

    @classmethod
    def month(cls, year: int, month: int) -> "Period":
        return cls(date(year, month, 1), date(year, month, monthrange(year, month)[1]))


def date_in(text: str, today: date | None = None, *, month_first: bool = False) -> date | None:
    """The date that the text starts with. One without a year is the nearest to `today`, if that is given."""
    start = _LEAD.sub("", fold(text[:60]))
    found = next((hit for form in _FORMS if (hit := form.match(start))), None)
    if not found:
        return None
    parts = found.groupdict()
    month = _MONTHS.index(parts["name"]) + 1 if "name" in parts else int(parts["month"])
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
