"""Messages that turned out to be off the record once they were journalled.

That can be a mistake, so they go to a local file that nothing searches, syncs or backs up.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from jizhu.changes import change, record
from jizhu.changes.history import undo
from jizhu.changes.scrub import scrub
from jizhu.conversation.capture import possible_lines
from jizhu.errors import Conflict, JizhuError, NotFound
from jizhu.language.messages import is_small_talk
from jizhu.records import journal, session_state, unread
from jizhu.records.erased import keep_off_the_record
from jizhu.records.journal import Entry
from jizhu.records.session_state import Captured
from jizhu.records.statement import read_statement, without_comments
from jizhu.secrets import forget_masked
from jizhu.text.document import Document
from jizhu.text.normal import bare
from jizhu.text.patterns import regex
from jizhu.translation import later, tr
from jizhu.workspace import Workspace, layout
from jizhu.workspace.local_state import LocalState

_HELD = LocalState("quarantine.json", list[list[Entry]], list)
"""Each message, followed by its replies."""
_TAKEN_BACK = later("A change to a line that was later taken off the record")
_POINT = regex(r"\s*- (?:\[[\d :-]+\] )?(.+)")


class Quarantined(Struct, frozen=True):
    id: str
    at: datetime
    text: str
    replies: list[str]


class Quarantine(Struct, frozen=True):
    messages: list[Quarantined]


def _shown(exchange: list[Entry]) -> Quarantined:
    message, *replies = exchange
    return Quarantined(message.key, message.at, message.text, [reply.text for reply in replies])


def _take_back_lines(workspace: Workspace, message: Entry) -> None:
    """What its turn kept of it, from the state file and from the change record."""
    path, at = session_state.state_path(workspace), session_state.stamp(message.at)
    said = possible_lines(message.text)
    ids = {Captured("value", words, at).id for words in said}
    lines = [line for line in session_state.captured_lines(workspace.read(path)) if line.id in ids]
    if lines := [line for line in lines if line.at == at]:
        workspace.edit(path, lambda document: session_state.remove_lines(document, lines))

        def clean(_path: str, line: str) -> str | None:
            return None if any(words in line for words in said) else line

        scrub(workspace, clean, tr(_TAKEN_BACK))


def _never_send(workspace: Workspace, message: Entry) -> None:
    """A backup may have been made since it was said."""
    from jizhu.backup import never_send

    with suppress(JizhuError):
        never_send(workspace, message.text)


def _take_back_changes(workspace: Workspace, said: Sequence[Entry]) -> None:
    """The tasks and learned notes that came from these words. What they asked to forget stays forgotten."""
    words = bare(" ".join(entry.text for entry in said))
    for file, made in list(takewhile(lambda one: one[1].at >= said[0].at, record.records(workspace))):
        if not bare(made.quote) or not all(bare(part) in words for part in re.split(r"…|\.{3}", made.quote)):
            continue
        if not any(b'"action": "forgotten"' in line for step in made.steps for line in step.added):
            with suppress(Conflict):  # the owner has edited it since
                undo(workspace, made.id)
                file.unlink()
                continue
        record.write(file, replace(made, quote=""))


def _take_back_summary(workspace: Workspace, said: Sequence[Entry]) -> None:
    """What a flush copied of these words to the day's log and the state file."""
    words, state = bare(" ".join(entry.text for entry in said)), session_state.state_path(workspace)

    def is_copied(line: str) -> bool:
        point = _POINT.match(without_comments(line))
        parts = read_statement(f"- {point[1]}").text.split(" — ") if point else []
        return any(bare(part) and bare(part) in words for part in parts)

    copied = defaultdict[str, set[str]](set)
    for _, made in takewhile(lambda one: one[1].at >= said[0].at, record.records(workspace)):
        paths = (state, layout.daily_log(made.at.astimezone(workspace.zone).date()))
        for step in (step for step in made.steps if made.by == "agent" and step.path in paths):
            added = (line.decode(errors="replace").rstrip() for line in step.added)
            copied[step.path].update(filter(is_copied, added))

    def take_out(path: str, document: Document) -> None:
        for number, line in reversed(list(enumerate(document.lines, 1))):
            if line in copied[path]:
                document.delete(number, number)

    if any(copied.values()):
        with change(workspace, listed=False):
            for path in copied:
                workspace.edit(path, partial(take_out, path))
            scrub(workspace, lambda path, line: None if line in copied[path] else line, tr(_TAKEN_BACK))


def take_back_last(workspace: Workspace, talk: Sequence[Entry]) -> None:
    """For "don't remember that": the owner's last message among these entries, and any small talk since."""
    asked = [n for n, entry in enumerate(talk) if not entry.is_reply]
    telling = [n for n in asked if talk[n].off or not is_small_talk(talk[n].text)] or asked
    if not telling or talk[telling[-1]].off:
        return
    said = talk[telling[-1] :]
    _never_send(workspace, said[0])
    _take_back_changes(workspace, said)
    _take_back_summary(workspace, said)
    for entry in said:
        if not entry.is_reply:
            quarantine(workspace, entry)


def quarantine(workspace: Workspace, said: Entry) -> None:
    """A wordless entry takes the message's place, so that a reply that comes later is left out too."""
    key, path = said.key, said.path or journal.journal_path(said.at.date())
    if any(one.key == key and one.is_late for one in unread.waiting(workspace)):
        _never_send(workspace, said)
    with change(workspace, listed=False):
        unread.remove(workspace, {key})
        entries = journal.entries_in(workspace, path)
        if not (message := next((entry for entry in entries if entry.key == key and not entry.off), None)):
            return
        since = (entry for entry in entries if entry.start > message.start and entry.talk == message.talk)
        replies = list(takewhile(lambda entry: entry.is_reply, since))

        def take_out(document: Document) -> None:
            for reply in reversed(replies):
                document.delete(reply.start, reply.end)
            wordless = replace(message, text=journal.WITHHELD, off=True)
            document.replace(message.start, message.end, wordless.lines())

        workspace.edit(path, take_out)
        _take_back_lines(workspace, message)
        _HELD.write(workspace, [*_HELD.read(workspace), [message, *replies]])
        if not is_small_talk(message.text):
            keep_off_the_record(workspace, message.text)


def list_quarantine(workspace: Workspace) -> Quarantine:
    return Quarantine([_shown(exchange) for exchange in _HELD.read(workspace)])


def release(workspace: Workspace, key: str, *, restore: bool) -> Quarantined:
    """Put an exchange back in the journal, or destroy it."""
    with change(workspace, listed=False):
        held = _HELD.read(workspace)
        if not (exchange := next((one for one in held if one[0].key == key), None)):
            raise NotFound(
                tr("No message {key} is in quarantine. List them with `jizhu quarantine`.", key=key)
            )
        _HELD.write(workspace, [one for one in held if one is not exchange])
        if not restore:
            forget_masked(workspace, [entry.text for entry in exchange])
        else:
            path = exchange[0].path
            if wordless := journal.find_message(workspace, key, [path]):
                workspace.edit(path, lambda document: document.delete(wordless.start, wordless.end))
            journal.append(workspace, [replace(e, start=wordless.start if wordless else 0) for e in exchange])
    return _shown(exchange)
