"""Dates on a board. Unlike a question's dates they may lie ahead, and they often lack a year."""

import re
from datetime import date

from jizhu.text.normal import fold, has_han

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"\b(?P<name>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?!\d)"
_YEAR = r"(?:,? (?P<year>20\d\d))?"
_FORMS = [
    re.compile(form)
    for form in (
        r"(?P<year>20\d\d) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?" + _DAY,
        r"(?P<month>\d\d?) ?月 ?" + _DAY,
        rf"{_MONTH} {_DAY}{_YEAR}",
        rf"{_DAY} (?:of )?{_MONTH}{_YEAR}",
        r"(?P<month>\d\d)-(?P<day>\d\d)(?![-\d])",
        r"(?P<month>\d\d?)(?P<either>[/.-])(?P<day>\d\d?)(?:[/.-](?P<year>20\d\d))?(?![\d/.])",
    )
]
_CUE = re.compile(
    r"(?:\bdue(?: date| on| by)?|\bdeadline|\bddl|\bby(?= [a-z]| 20\d\d-)|截止(?:日期|时间|到)?|期限|📅)"
    r"[\s:*(]*(.{3,24})"
    r"|((?:20\d\d年)?\d\d? ?月 ?\d\d? ?[日号]) ?(?:之?前|截止)"
)


def date_in(text: str, today: date, *, month_first: bool = False) -> date | None:
    """The date that the text starts with; without a year, the one nearest to today."""
    start = re.sub(r"^[\W_]*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?", "", fold(text[:60]))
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
    dates = []
    for year in [int(parts["year"])] if parts.get("year") else range(today.year - 1, today.year + 2):
        try:
            dates.append(date(year, month, day))
        except ValueError:
            continue
    return min(dates, key=lambda one: abs(one - today), default=None)


def due_date(title: str, field: str | None, today: date) -> date | None:
    """From the task's own field or column, else from words such as "due 03-27" in its title."""
    chinese = has_han(title)
    if field:
        return date_in(field, today, month_first=chinese)
    cues = _CUE.finditer(fold(title)) if re.search(r"\d", title) else ()
    return next((day for cue in cues if (day := date_in(cue[1] or cue[2], today, month_first=chinese))), None)
