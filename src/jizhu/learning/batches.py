"""Which of the journal's entries are unread, and which of them one call takes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from jizhu.language.messages import is_small_talk
from jizhu.learning.progress import Cursor
from jizhu.records import journal
from jizhu.records.journal import Entry
from jizhu.records.unread import held_back
from jizhu.text.fingerprint import says_nothing
from jizhu.text.tokens import clip, count_tokens
from jizhu.workspace import Workspace, layout

BATCH_TOKENS = 5000
_BATCH_ENTRIES = 60
_ENTRY_TOKENS = 700
_IDLE_REPLY_TOKENS = 25
_BEFORE = 2


class Batch(NamedTuple):
    """Of one host and one project."""

    entries: list[Entry]
    earlier: list[Entry]
    """Read already, and shown only to make sense of the others."""


def shown_text(entry: Entry) -> str:
    """In a long message, its author's own words stand before and after what was pasted."""
    if count_tokens(entry.text) <= _ENTRY_TOKENS:
        return entry.text
    end = clip(entry.text[::-1], _ENTRY_TOKENS // 3)[::-1]
    return f"{clip(entry.text, _ENTRY_TOKENS * 2 // 3)}\n{end}"


def tokens_of(entries: Sequence[Entry]) -> int:
    return sum(min(count_tokens(entry.text[:20_000]), _ENTRY_TOKENS) + 8 for entry in entries)


def _has_words(entry: Entry) -> bool:
    return not entry.off and not ("[erased]" in entry.text and says_nothing(entry.text))


def _screened(workspace: Workspace, entries: Iterable[Entry]) -> Iterator[Entry]:
    """A conversation stops at a message that the reader may yet find to be off the record."""
    waiting, stopped = {one.key for one in held_back(workspace)}, set[str]()
    for entry in entries:
        if entry.key in waiting:
            stopped.add(entry.talk)
        if entry.talk not in stopped:
            yield entry


def unread(workspace: Workspace, cursor: Cursor, *, imported: bool = False) -> list[Entry]:
    """Oldest first. The live conversations that are not archived yet, or else the imported ones."""
    paths = journal.journal_paths(workspace)
    paths = paths if imported else [path for path in paths if path.startswith(f"{layout.JOURNAL}/")]
    first = workspace.today().toordinal() - workspace.settings.retention.log_days
    recent = (
        path for path in paths if imported or ((day := layout.day_of(path)) and day.toordinal() >= first)
    )
    found = _screened(workspace, (entry for path in recent for entry in journal.entries_in(workspace, path)))
    return [e for e in found if e.imported == imported and not cursor.has_read(e) and _has_words(e)]


def says_something(entry: Entry, before: Entry | None) -> bool:
    """Small talk alone is worth no call, but "yes" to a question is."""
    if entry.is_reply:
        return count_tokens(entry.text[:1000]) > _IDLE_REPLY_TOKENS or not (
            before and is_small_talk(before.text)
        )
    return not is_small_talk(entry.text) or bool(before and {"?", "？"} & set(before.text))


def preceding(workspace: Workspace, entry: Entry) -> list[Entry]:
    """The last of its conversation before it, on that day or the one before."""
    day = layout.day_of(entry.path) or entry.at.date()
    own = [e for e in journal.entries_in(workspace, entry.path) if e.start < entry.start]
    near = [*journal.entries(workspace, day.fromordinal(day.toordinal() - 1)), *own]
    return [e for e in near if (e.talk, e.host) == (entry.talk, entry.host) and _has_words(e)][-_BEFORE:]


def with_substance(workspace: Workspace, entries: Sequence[Entry]) -> list[Entry]:
    last: dict[str, Entry | None] = {}
    found = []
    for entry in entries:
        if entry.talk not in last:
            last[entry.talk] = next(reversed(preceding(workspace, entry)), None)
        found += [entry] if says_something(entry, last[entry.talk]) else []
        last[entry.talk] = entry
    return found


def _runs(entries: Sequence[Entry], tokens: int) -> Iterator[list[Entry]]:
    """A message stays with its reply."""
    run, spent = list[Entry](), 0
    for entry in entries:
        cost = tokens_of([entry])
        is_full = spent + cost > tokens or len(run) >= max(_BATCH_ENTRIES * tokens // BATCH_TOKENS, 1)
        if run and is_full and (not entry.is_reply or spent > 2 * BATCH_TOKENS):
            yield run
            run, spent = [], 0
        run, spent = [*run, entry], spent + cost
    yield run


def batches(workspace: Workspace, cursor: Cursor, entries: Sequence[Entry]) -> Iterator[Batch]:
    """Oldest first. Entries that have failed come last, in smaller and smaller batches."""

    def kind(entry: Entry) -> tuple[int, str, str]:
        return cursor.strikes.get(entry.key, 0), entry.host, entry.project or ""

    runs = [
        (strikes, run)
        for (strikes, *_), alike in groupby(sorted(entries, key=kind), kind)
        for run in _runs(list(alike), BATCH_TOKENS >> 2 * min(strikes, 8))
    ]
    for _, run in sorted(runs, key=lambda found: (found[0], found[1][0].at)):
        if with_substance(workspace, run):
            firsts = {entry.talk: entry for entry in reversed(run)}.values()
            yield Batch(run, [entry for first in firsts for entry in preceding(workspace, first)])
