"""Both sides of the owner's private conversations, a file a day, so that nothing said depends on a reader."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache, partial
from itertools import groupby
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from jizhu.records.daily_log import start_log
from jizhu.text.document import Document
from jizhu.text.inert import inert_item
from jizhu.text.patterns import regex
from jizhu.workspace import Workspace, layout

REPLY = "↳"
WITHHELD = "…"
"""What stands for a message that was said off the record."""

_RETRY_DAYS = 7
_ENTRY = regex(rf"^- \[([01]\d|2[0-3]):([0-5]\d)\] ({REPLY} )?(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_MARK = regex(r" <!-- (?:msg|reply):(\w+) ((?:\S+ )*?)-->$")
_LAST_MARK = regex(rb" <!-- (?:msg|reply):[^<\n]* -->\r?$", re.MULTILINE)
_FLAGS = ("tainted", "imported", "off", "off_next")


class Entry(Struct, frozen=True):
    at: datetime
    text: str
    key: str
    is_reply: bool = False
    talk: str = ""
    """A hash of its conversation's name. Entries of format v1 have none."""
    host: str = ""
    project: str | None = None
    tainted: bool = False
    """A reply that may repeat a web page or another outside source."""
    imported: bool = False
    off: bool = False
    """Said off the record: its words are not here, and no reply to it is kept."""
    off_next: bool = False
    """The owner's next message is off the record too."""
    path: str = ""
    start: int = 0
    end: int = 0

    def says(self, text: str) -> bool:
        return self.text == as_stored(text)

    def lines(self) -> list[str]:
        """The mark ends the entry and goes out in the same write: where it stands, the entry is whole."""
        values = {
            "reply" if self.is_reply else "msg": self.key,
            "talk": self.talk,
            "at": str(int(self.at.timestamp())),
            "host": self.host,
            "project": self.project or "",
        }
        words = [f"{name}:{_word(value)}" for name, value in values.items() if value]
        words += (flag for flag in _FLAGS if getattr(self, flag))
        lines = _item(f"[{self.at:%H:%M}]" + f" {REPLY}" * self.is_reply, self.text)
        return [*lines[:-1], f"{lines[-1]} <!-- {' '.join(words)} -->"]


def _word(value: str) -> str:
    return re.sub(r"[\s<>%]|-(?=-)", lambda found: f"%{ord(found[0]) & 0xFF:02X}", value[:120])


def _item(lead: str, text: str) -> list[str]:
    # The owner's own text must not pass for a reply.
    return inert_item(lead, f"\\{text}" if text.startswith(REPLY) else text)


def _text_of(lines: Iterable[str]) -> str:
    return "\n".join(line.removeprefix("  ") for line in lines)


def as_stored(text: str) -> str:
    """The text as an entry gives it back."""
    return _text_of(_item("x", text)).removeprefix("- x ")


def journal_path(day: date) -> str:
    return f"{layout.JOURNAL}/{day}.md"


def message_key(session: str | None, message_id: str) -> str:
    """Channels number their messages chat by chat, so an id means something only with its session."""
    return hashlib.sha256(ascii((session or "", message_id)).encode()).hexdigest()[:12]


def talk_of(session: str | None) -> str:
    return message_key(session, "")[:6]


def _entry(found: re.Match[str], path: str, start: int, day: date, zone: tzinfo | None) -> Entry:
    mark = _MARK.search(found[4][-600:])
    text = _text_of(found[4].removesuffix(mark[0] if mark else "").split("\n"))
    said = (
        {name: unquote(value) for name, _, value in (w.partition(":") for w in mark[2].split())}
        if mark
        else {}
    )
    if re.fullmatch(r"\d{1,10}", said.get("at", "")):
        at = datetime.fromtimestamp(int(said["at"]), UTC)
    else:
        at = datetime.combine(day, time(int(found[1]), int(found[2])), zone)
    return Entry(
        at=at.astimezone(zone),
        text=text,
        key=mark[1] if mark else message_key(str(day), found[0]),
        is_reply=bool(found[3]),
        talk=said.get("talk", ""),
        host=said.get("host", ""),
        project=said.get("project"),
        tainted="tainted" in said,
        imported="imported" in said,
        off="off" in said,
        off_next="off_next" in said,
        path=path,
        start=start,
        end=start + found[0].count("\n"),
    )


def _parse(path: str, text: str, zone: tzinfo | None, line: int = 1) -> Iterator[Entry]:
    day, done = layout.day_of(path) or date.min, 0
    for found in _ENTRY.finditer(text):
        line, done = line + text.count("\n", done, found.start()), found.start()
        yield _entry(found, path, line, day, zone)


@lru_cache(maxsize=40)
def _parsed(path: str, text: str, zone: tzinfo | None) -> tuple[Entry, ...]:
    return tuple(_parse(path, text, zone))


def entries_in(workspace: Workspace, path: str) -> tuple[Entry, ...]:
    return _parsed(path, workspace.read(path).text, workspace.zone)


def entries(workspace: Workspace, day: date) -> tuple[Entry, ...]:
    return entries_in(workspace, journal_path(day))


def journal_paths(workspace: Workspace) -> list[str]:
    """Oldest first, the archived ones too."""
    paths = (path for path in workspace.scan().files if layout.tier_of(path) == "journal")
    return sorted(paths, key=lambda path: (layout.day_of(path) or date.min, path))


def recent_paths(workspace: Workspace, days: int) -> Iterator[str]:
    """Newest first. Tomorrow's is there if another process took it for today, in another time zone."""
    paths = (journal_path(workspace.today() - timedelta(days=back)) for back in range(-1, days))
    return filter(workspace.exists, paths)


def _entry_at(path: str, data: bytes, place: int, zone: tzinfo | None) -> Entry | None:
    """The entry that holds this byte. What stands above it is not decoded."""
    start = data.rfind(b"\n- [", 0, place) + 1
    return next(_parse(path, Document(data[start:]).text, zone, data.count(b"\n", 0, start) + 1), None)


def _last_marked(workspace: Workspace, paths: Iterable[str], words: str) -> Entry | None:
    """It parses one entry, since it runs before every reply."""
    for path in paths:
        data = workspace.read(path).to_bytes()
        end = len(data)
        while (end := data.rfind(words.encode(), 0, end)) >= 0:
            mark = _LAST_MARK.match(data, max(data.rfind(b" <", 0, end), 0))
            if mark and mark.end() > end:
                return _entry_at(path, data, mark.start(), workspace.zone)
    return None


def find_message(workspace: Workspace, key: str, paths: Iterable[str] | None = None) -> Entry | None:
    return _last_marked(workspace, paths or recent_paths(workspace, _RETRY_DAYS), f":{key} ")


def last_of_talk(workspace: Workspace, talk: str) -> Entry | None:
    """Today's or yesterday's."""
    return _last_marked(workspace, recent_paths(workspace, 2), f"talk:{talk} ")


def _add(new: list[Entry], zone: tzinfo | None, document: Document) -> list[Entry]:
    path, data = journal_path(new[0].at.date()), document.to_bytes()
    last = _entry_at(path, data, len(data), zone)
    is_last = not new[0].start and not (last and last.at > new[0].at)
    if len(new) == 1 and is_last and f":{new[0].key} ".encode() not in data:
        start_log(document, new[0].at.date())
        document.append(new[0].lines())
        return new
    held = list(_parse(path, document.text, zone))
    known = {entry.key for entry in held}
    new = list({entry.key: entry for entry in new if entry.key not in known}.values())

    def place(entry: Entry) -> int:
        """Before the line that it names, or else before the first entry that is later."""
        if entry.start:
            return entry.start - 1
        return next((old.start - 1 for old in held if old.at > entry.at), len(document.lines) + 2)

    runs = [(after, [line for entry in run for line in entry.lines()]) for after, run in groupby(new, place)]
    for after, lines in reversed(runs):
        start_log(document, new[0].at.date())
        document.insert(after, lines)
    return new


def append(workspace: Workspace, new: Iterable[Entry]) -> list[Entry]:
    """Add each entry to its day, in order of time and once by its key. Returns those that were new."""
    zone, added = workspace.zone, []
    local = (replace(entry, at=entry.at.astimezone(zone).replace(microsecond=0)) for entry in new)
    for day, group in groupby(sorted(local, key=lambda entry: entry.at), lambda entry: entry.at.date()):
        added += workspace.edit(journal_path(day), partial(_add, list(group), zone))
    return added
