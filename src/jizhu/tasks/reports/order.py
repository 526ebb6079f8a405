"""What the order of the words says, where the words themselves all fit the task."""

from itertools import pairwise

from jizhu.language.dates import MONTH
from jizhu.language.task_verbs import is_past
from jizhu.language.units import Units
from jizhu.tasks.reports.titles import Title
from jizhu.text.patterns import regex

_DIRECTIONS = {"from": "from", "从": "from", "to": "to", "into": "to", "到": "to", "成": "to"}
_BETWEEN_PEOPLE = frozenset({"pay", "call", "send", "reply", "meet"})
_IN_A_MONTH = regex(rf"(?i)\bin (?:{MONTH})\b|[\d一二三四五六七八九十] ?月份?(?=[就的交时已])")


def _ends(units: Units) -> dict[str, str]:
    return {after: _DIRECTIONS[word] for word, after in pairwise(units) if word in _DIRECTIONS}


def is_another_deed(text: str, units: Units, title: Title) -> bool:
    """The other way round, as "Alice paid" is for "Pay Alice", or in a month that the task does not name."""
    wanted = _ends(title.units)
    if any(wanted.get(end, way) != way for end, way in _ends(units).items() if end not in ("the", "a")):
        return True
    names = [word.casefold() for word in title.task.title.split()[1:] if word.istitle()]
    is_subject = list(units[:-1]) == names == list(title.units[1:]) and is_past(units[-1])
    if names and is_subject and title.kinds & _BETWEEN_PEOPLE:
        return True
    month = _IN_A_MONTH.search(text)
    return bool(month and month[0].removeprefix("in ") not in title.task.title.casefold())


def says_it_back(units: Units, title: Title) -> bool:
    """配图规范修订完了 for 修订配图规范: the thing, then the title's own verb, whichever that is."""
    own = "".join(title.units)
    return len(own) > 3 and "".join(units) in (f"{own[2:]}{own[:2]}{end}了" for end in "完好")
