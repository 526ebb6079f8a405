"""Everything the owner said, a file a day, so that a miss by the classifier loses nothing."""

import hashlib
import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from jizhu.records.daily_log import start_log
from jizhu.records.statement import without_comments
from jizhu.text.document import Document
from jizhu.text.inert import inert_item
from jizhu.workspace import Workspace, layout

_RETRY_DAYS = 7
_ENTRY = re.compile(r"- \[(\d\d):(\d\d)\] ")


class Heard(NamedTuple):
    """An earlier delivery of a message."""

    at: datetime
    lines: list[str]
    closes: list[str]
    """The ids of the tasks that it reported done."""

    def says(self, text: str) -> bool:
        return self.lines == inert_item(f"[{self.at:%H:%M}]", text)


def journal_path(day: date) -> str:
    return f"{layout.JOURNAL}/{day}.md"


def message_key(session: str | None, message_id: str) -> str:
    """Channels number their messages chat by chat, so an id means something only with its session."""
    return hashlib.sha256(ascii((session or "", message_id)).encode()).hexdigest()[:12]


def _entry_ending_at(lines: list[str], last: int, now: datetime, day: date) -> Heard | None:
    first = next((n for n in range(last, -1, -1) if not lines[n].startswith(" ")), 0)
    if not (stamp := _ENTRY.match(lines[first])) or int(stamp[1]) > 23 or int(stamp[2]) > 59:
        return None
    at = datetime(day.year, day.month, day.day, int(stamp[1]), int(stamp[2]), tzinfo=now.tzinfo)
    closes = re.search(r" closes:(\S+) -->$", lines[last])
    words = [without_comments(line) for line in lines[first : last + 1]]
    return Heard(at, words, closes[1].split(",") if closes else [])


def find_message(workspace: Workspace, key: str) -> Heard | None:
    now, mark = workspace.now(), f" <!-- msg:{key} "
    for day in (now.date() - timedelta(days=back) for back in range(-1, _RETRY_DAYS)):
        if not workspace.exists(journal_path(day)):
            continue
        document = workspace.read(journal_path(day))
        if mark.encode() in document.to_bytes():
            last = next(n for n, line in enumerate(document.lines) if mark in line)
            return _entry_ending_at(document.lines, last, now, day) or Heard(now, [], [])
    return None


def append_message(
    workspace: Workspace, text: str, now: datetime, key: str | None, closes: Sequence[str]
) -> None:
    """The mark ends the entry and goes out in the same write: where it stands, the message is whole."""
    lines = inert_item(f"[{now:%H:%M}]", text)
    if key:
        lines[-1] += f" <!-- msg:{key} " + (f"closes:{','.join(closes)} -->" if closes else "-->")

    def add(document: Document) -> None:
        if not key and document.lines:
            last = _entry_ending_at(document.lines, len(document.lines) - 1, now, now.date())
            if last and last.says(text):
                return
        start_log(document, now.date())
        document.append(lines)

    workspace.edit(journal_path(now.date()), add)
