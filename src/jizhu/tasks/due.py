"""When a task is due."""

import re
from datetime import date

from jizhu.language.dates import date_in
from jizhu.text.normal import fold, has_han

_CUE = re.compile(
    r"(?:\bdue(?: date| on| by)?|\bdeadline|\bddl|\bby(?= [a-z]| 20\d\d-)|截止(?:日期|时间|到)?|期限|📅)"
    r"[\s:*(]*(.{3,24})"
    r"|((?:20\d\d年)?\d\d? ?月 ?\d\d? ?[日号]) ?(?:之?前|截止)"
)


def due_date(title: str, field: str | None, today: date) -> date | None:
    """From the task's own field or column, else from words such as "due 03-27" in its title."""
    chinese = has_han(title)
    if field:
        return date_in(field, today, month_first=chinese)
    cues = _CUE.finditer(fold(title)) if re.search(r"\d", title) else ()
    return next((day for cue in cues if (day := date_in(cue[1] or cue[2], today, month_first=chinese))), None)
