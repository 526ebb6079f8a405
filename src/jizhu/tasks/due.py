"""When a task is due. A board is read long after it was written, so only a date counts, never "tomorrow"."""

import re
from datetime import date

from jizhu.language.dates import date_in
from jizhu.language.relative_dates import ADDED_DATE, mentions, with_dates
from jizhu.text.normal import fold, has_han, is_chinese
from jizhu.text.patterns import regex

_BEFORE = (
    r"(?:\bdue(?: date| on| by)?|\bdeadline|\bddl|\bby(?= [a-z]| 20\d\d-)|截止(?:日期|时间|到)?|期限|📅)"
)
_CUE = regex(rf"{_BEFORE}[\s:*(]*(.{{3,24}})|((?:20\d\d年)?\d\d? ?月 ?\d\d? ?[日号]) ?(?:之?前|截止)")
_CUED = regex(rf"{_BEFORE}[\s:]*(?:the )?$")
_DEADLINE = regex(
    rf"(?:{_BEFORE}|\bby|\bbefore)[\s:]*(?:the )?\0(?!'s|的)|\0 ?(?:[之以]?前(?![往台])|截止)"
    rf"|{_BEFORE}[\s:]*\d+(?:[-/.]\d+)+"
)
"""NUL stands for a day that `mentions` found."""
DUE_MARK = regex(r" ?[(（](?:due|截止) (\d{4}-\d\d-\d\d)[)）]")


def _carried(title: str, today: date) -> date | None:
    """The date that `dated_title` gave to words such as "tomorrow". One that follows "due" comes first."""
    plain = re.sub(r"['’]s(?= \(\d)", "", title)
    ahead = [one for one in mentions(plain, today) if ADDED_DATE.match(plain, one.end) and not one.looks_back]
    cued = [one for one in ahead if _CUED.search(fold(plain[: one.start]))]
    return (cued or ahead)[0].period.last if cued or (ahead and not _written(title, today)) else None


def _written(title: str, today: date) -> date | None:
    days = (
        date_in(cue[1] or cue[2], today, month_first=has_han(title)) for cue in _CUE.finditer(fold(title))
    )
    return next(filter(None, days), None)


def due_date(title: str, field: str | None, today: date) -> date | None:
    """From the task's own field or column, else from words such as "due 03-27" in its title."""
    if field:
        return date_in(field, today, month_first=has_han(title))
    if not re.search(r"\d", title):
        return None
    if mark := DUE_MARK.search(title):
        return date_in(mark[1])
    return (_carried(title, today) if ADDED_DATE.search(title) else None) or _written(title, today)


def due_mark(title: str, due: date) -> str:
    return f"（截止 {due}）" if is_chinese(title) and not title.endswith("\\") else f" (due {due})"


def undated(title: str) -> str:
    """The title without the dates that we added to it."""
    return ADDED_DATE.sub("", DUE_MARK.sub("", title))


def work_key(title: str, today: date) -> str:
    """The same for titles that differ only in their deadline. "On Friday" and "on Monday" are two tasks."""
    title = fold(DUE_MARK.sub("", title))
    for one in reversed(mentions(title, today)):
        added = ADDED_DATE.match(title, one.end)
        marked = f"{title[: one.start]}\0{title[added.end() if added else one.end :]}"
        if "\0" not in _DEADLINE.sub("", marked):
            title = marked
    return re.sub(r"[\s,()]+", " ", _DEADLINE.sub("", title)).strip()


def dated_title(title: str, today: date, due: date | None = None) -> str:
    """A title as it was said today, written so that it means the same on any later day."""
    sure, planned = with_dates(title, today), with_dates(title, today, ahead=True)
    day = due_date(planned, None, today)
    is_plan = day is not None and day >= today and day != due_date(sure, None, today) and due in (None, day)
    title = planned if is_plan else sure
    if due is None or due == due_date(title, None, today):
        return title
    return DUE_MARK.sub("", title) + due_mark(title, due)
