"""One incoming message: on disk first, then what memory has to say about it."""

from contextlib import nullcontext, suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from jizhu.conversation.journalling import Talk, is_answer, withhold
from jizhu.conversation.quarantine import take_back_last
from jizhu.conversation.reading import Kept as Kept
from jizhu.conversation.reading import Outcome, Searching, act_on, catch_up, reader_at_hand
from jizhu.conversation.related import Wanted, expect, related_notes
from jizhu.conversation.transcript import Said
from jizhu.errors import BadInput, JizhuError
from jizhu.language.messages import is_courtesy, is_small_talk, typed_text
from jizhu.language.privacy import is_off_the_record, off_the_record
from jizhu.records import journal, unread
from jizhu.records.journal import Entry
from jizhu.secrets import keep_masked
from jizhu.tasks import Task
from jizhu.tasks.record import record_path
from jizhu.text.limits import checked
from jizhu.text.masking import mask
from jizhu.translation import tr
from jizhu.workspace import Workspace

_BACKLOG_IN_A_TURN = 4


class Turn(Struct, frozen=True):
    kept: list[Kept]
    """What this call wrote to the state file, and the tasks that it added."""
    closed: list[Task]
    maybe_done: list[Task]
    """Tasks that the message may have reported done, for the agent to settle."""
    context: str
    """Related memory as one quoted block, or nothing."""
    warnings: list[str]
    off_record: bool = False
    """Whether the owner asked that it not be kept, and so it was not."""
    standing: str = ""
    """The rules, open tasks and work state: the same bytes until one of them changes."""
    reminders: str = ""
    context_ids: list[str] = []
    """The notes in `context`."""
    forgotten: list[str] = []
    """The notes that it asked to forget."""
    learned: str = ""
    """What a chat model has changed in memory since the last turn, for the agent to mention."""


def _journal(
    workspace: Workspace, talk: Talk, raw: str, message_id: str | None, dry_run: bool
) -> Entry | Outcome:
    """The entry to act on, if there is more to do. It is listed as unread, so that a retry can finish it."""
    entry = talk.entry(Said(text := mask(raw), id=message_id), workspace.now())
    last = journal.last_of_talk(workspace, entry.talk)
    if earlier := journal.find_message(workspace, entry.key) if message_id else None:
        is_waiting = any(one.key == entry.key for one in unread.waiting(workspace))
        return earlier if is_waiting and not dry_run else Outcome(off_record=earlier.off)
    if is_off_the_record(text) or (last and last.off_next):
        if not dry_run:
            if last and off_the_record(text) == "last":
                take_back_last(
                    workspace, [e for e in journal.entries_in(workspace, last.path) if e.talk == last.talk]
                )
            withhold(workspace, entry)
        return Outcome(off_record=True)
    if is_small_talk(text):
        if not dry_run and is_answer(text, last):
            journal.append(workspace, [entry])
        return Outcome()
    if dry_run:
        return entry
    if text != raw:
        keep_masked(workspace, raw)
    if not message_id and last and not last.is_reply and last.says(text):
        unread.add(workspace, [last])
        return replace(entry, key=last.key, path=last.path)
    unread.add(workspace, [entry])
    journal.append(workspace, [entry])
    return entry


def _hear(workspace: Workspace, searcher: Searching, entry: Entry, dry_run: bool, background: bool) -> Turn:
    reader, warnings = reader_at_hand(workspace, background=background)
    if reader and not dry_run:  # what was said earlier comes first, since this message may correct it
        catch_up(workspace, searcher, reader, _BACKLOG_IN_A_TURN)
    return _turn_of(act_on(workspace, searcher, entry, reader, dry_run=dry_run), warnings)


def _turn_of(done: Outcome, warnings: list[str]) -> Turn:
    kept, closed, maybe_done = list(done.kept), list(done.closed), list(done.maybe_done)
    return Turn(kept, closed, maybe_done, "", warnings, done.off_record, forgotten=list(done.forgotten))


def turn(
    workspace: Workspace,
    searcher: Searching,
    message: str,
    *,
    talk: Talk,
    message_id: str | None,
    wanted: Wanted,
    mode: Literal["write", "try", "read"],
    recall: bool,
    background: bool,
) -> Turn:
    workspace.require()
    if wanted.budget is not None and wanted.budget < 1:
        raise BadInput(tr("The budget must be 1 or more."))
    text = typed_text(checked(message, "message")) if message.strip("\ufeff \t\r\n") else ""
    result = Turn([], [], [], "", [])
    if wanted.audience.role == "owner" and mode != "read" and not is_courtesy(text):
        with nullcontext() if mode == "try" else workspace.locked():
            entry = _journal(workspace, talk, text, message_id, mode == "try")
        if isinstance(entry, Entry):
            if recall:  # the encoder works while the message is read and acted on
                with suppress(Exception):  # the search below will meet the fault again, and name it
                    expect(searcher(), entry.text)
            result = _hear(workspace, searcher, entry, mode == "try", background)
        else:
            result = _turn_of(entry, [])
    if not recall or is_small_talk(text):
        return result
    if result.closed:  # the record that was just made would only echo the message
        wanted = wanted._replace(without=wanted.without | {record_path(workspace.today())})
    try:
        related = related_notes(workspace, searcher(), mask(text), wanted)
        return replace(result, context=related.text, context_ids=related.ids)
    except Exception as error:  # the message is on disk: no fault of the search may make that look untrue
        cause = error if isinstance(error, JizhuError) else repr(error)
        return replace(result, warnings=[*result.warnings, tr("Nothing was recalled. {cause}", cause=cause)])
