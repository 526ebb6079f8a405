"""Notes in older logs and in the bank: those that still stand, and those that may have spare room."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import islice

from jizhu.conversation.boot.parts import Entry, Part
from jizhu.conversation.boot.sources import Reader
from jizhu.errors import JizhuError
from jizhu.records import session_state
from jizhu.records.statement import is_retain_heading, read_statement
from jizhu.text.patterns import regex
from jizhu.text.tokens import count_tokens
from jizhu.workspace import Workspace, layout
from jizhu.workspace.scan import Stamp

_LOGS_READ, _LOGS_PARSED = 400, 90
_LASTING_LINES = 20
_LASTING_MARK = regex(f" <!-- (?:{'|'.join(session_state.LASTING)}) -->")
_RETAINS = regex(r"^#.*[Rr]etain|^\s*[-*] (?:\[[\d: -]+\] )?\**[WBO]\** ?[@(（]", re.MULTILINE)
_PREFERENCES = regex(r"(?<![a-z])(?:preferences?|prefs|rules)(?![a-z])|偏好|喜好|习惯|规则|规矩|铁律")
_PAGES_READ = 20


@lru_cache(maxsize=4096)
def _mentions(workspace: Workspace, path: str, _stamp: Stamp, pattern: re.Pattern[str]) -> bool:
    try:
        return pattern.search(workspace.read(path).text) is not None
    except JizhuError:
        return True  # so that the reader meets the fault, and names it


def _logs_with(reader: Reader, pattern: re.Pattern[str]) -> Iterator[tuple[date, str]]:
    """The newest first."""
    days = ((layout.day_of(p), p) for p in reader.files if layout.tier_of(p) in ("daily", "cold"))
    logs = sorted(((day, path) for day, path in days if day), reverse=True)
    for day, path in logs[:_LOGS_READ]:
        if _mentions(reader.workspace, path, reader.files[path], pattern) and not layout.is_copy(path):
            yield day, path


def lasting_parts(reader: Reader, known: set[str], rank: int, share: float) -> list[Part]:
    """Corrections and preferences that are in a log and not in the state file. They hold until replaced."""
    parts: list[Part] = []
    room = _LASTING_LINES
    for _, path in _logs_with(reader, _LASTING_MARK):
        lines = reader.document(path).lines
        marked = [e for e in reader.entries(path)[::-1] if _LASTING_MARK.search(lines[e.line - 1])]
        entries = [entry._replace(above=()) for entry in marked if entry.id not in known][:room]
        # The newest get room first, but they are read from the oldest on.
        note = "what the owner asked for; it still holds"
        parts.insert(0, Part(path, entries, rank + len(parts) / 1000, share, note))
        known, room = known | {entry.id for entry in entries}, room - len(entries)
        if not room:
            break
    return parts


def own_pages(reader: Reader) -> list[str]:
    """The owner's undated pages, such as memory/people.md, apart from projects and from what we derive."""
    folders = ("memory", "bank", "bank/topics")
    pages = (p for p in reader.files if p.rpartition("/")[0] in folders and layout.tier_of(p) == "warm")
    return [page for page in pages if page.lower().endswith(".md") and not layout.is_accounts_file(page)]


def preference_pages(reader: Reader) -> list[str]:
    return [page for page in own_pages(reader) if _PREFERENCES.search(page.lower())][:_PAGES_READ]


def _retained(reader: Reader, budget: int) -> Iterator[tuple[date, str, Entry]]:
    """The Retain lines of the newest logs, until there are more than could be shown."""
    for day, path in islice(_logs_with(reader, _RETAINS), _LOGS_PARSED):
        lines = reader.document(path).lines
        for entry in reader.entries(path):
            statement = read_statement(entry.text)
            is_note = statement.letter or any(is_retain_heading(text) for _, text in entry.above)
            if is_note and " <!-- done -->" not in lines[entry.line - 1]:
                budget -= count_tokens(entry.text)
                yield statement.day or day, path, entry._replace(above=())
        if budget < 0:
            return


def spare_parts(reader: Reader, known: set[str], budget: int, rank: int) -> list[Part]:
    """Dated notes from the newest back, and after them the rest of the owner's pages."""
    notes, pages = list(_retained(reader, budget)), list[Part]()
    latest = sorted(own_pages(reader), key=lambda page: -reader.files[page][1])[:_PAGES_READ]
    for page in sorted(latest):
        days = [(read_statement(entry.text).day, entry) for entry in reader.entries(page)]
        notes += [(day, page, entry) for day, entry in days if day]
        undated = [entry for day, entry in days if not day and entry.id not in known]
        pages.append(Part(page, undated, rank + 1, 0, is_spare=True))
    by_day, seen = defaultdict[tuple[date, str], list[Entry]](list), set(known)
    for day, path, entry in sorted(notes, reverse=True):
        if entry.id not in seen:
            seen.add(entry.id)
            by_day[day, path].append(entry)
    dated = [
        Part(path, entries, rank + n / len(by_day), 0, is_spare=True)
        for n, ((_, path), entries) in enumerate(by_day.items())
    ]
    return pages + dated[::-1]
