"""A host's past conversations, brought into the journal under their own dates, once."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from datetime import date, datetime, timedelta
from functools import cache, partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from jizhu.changes import change
from jizhu.conversation.journalling import Talk, on_the_record
from jizhu.conversation.transcript import Said, reply_text
from jizhu.errors import BadInput, JizhuError, NotFound, TooLarge, Unreadable
from jizhu.hosts.desk.host import Host
from jizhu.hosts.desk.installed import HOSTS
from jizhu.hosts.desk.projects import project_in
from jizhu.hosts.transcripts import Conversation, Stored, reply_id
from jizhu.language.messages import ends_of, typed_text
from jizhu.records import journal
from jizhu.records.journal import Entry
from jizhu.text.limits import MAX_WRITE_BYTES
from jizhu.text.progress import progress_bar
from jizhu.translation import tr
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState
from jizhu.workspace.openclaw_config import state_folder

_BATCH_CHARACTERS = 8 << 20
_ENTRY_OVERHEAD = 300
_NAMED_PROBLEMS = 5
_NEAR = timedelta(minutes=10)
"""How far a host's own time of a message may be from the time at which we were given it."""

_DONE = LocalState("imported.json", list[str], list)
"""Their keys, so that what the owner has deleted or purged since stays away."""


class Imported(Struct):
    conversations: int = 0
    messages: int = 0
    skipped: int = 0
    """Messages that were there already, or were not the owner's, off the record, erased or small talk."""
    warnings: list[str] = []


def _transcript(host: Host, path: Path) -> Conversation:
    transcript = host.transcript(path)
    transcript.read_on()
    # Codex names its provider. Claude Code does not, and is taken to have used the present one.
    transcript.provider = host.provider(transcript)
    return transcript


def _stored(workspace: Workspace, name: str, agent: str | None, unmarked: bool) -> list[Stored]:
    if name == "openclaw":
        from jizhu.hosts.openclaw import history

        return history.conversations(state_folder(), workspace.root, agent, unmarked=unmarked)
    if name not in HOSTS:
        hosts = ", ".join(["openclaw", *HOSTS])
        raise BadInput(tr('There is no host "{name}". Use one of: {hosts}.', name=name, hosts=hosts))
    if agent or unmarked:
        raise BadInput(tr("--agent and --unmarked are for OpenClaw alone. Leave them out."))
    if not (host := HOSTS[name]()).folder.is_dir():
        raise NotFound(
            tr(
                "There is no {folder}. Set {folder_variable} if {title} keeps it elsewhere.",
                folder=host.folder,
                folder_variable=host.folder_variable,
                title=host.title,
            )
        )
    return [Stored(str(path), partial(_transcript, host, path)) for path in sorted(host.transcripts())]


class _Known:
    """What the journal has, in its archives too."""

    def __init__(self, workspace: Workspace) -> None:
        self._keys = set(_DONE.read(workspace))
        self._times = defaultdict[int, list[datetime]](list)
        self._live: dict[str, tuple[datetime, datetime]] = {}
        for path in journal.journal_paths(workspace):
            with workspace.on_disk():  # so that the files are not all held at once
                for entry in journal.entries_in(workspace, path):
                    self._keys.add(entry.key)
                    self._times[hash((entry.is_reply, entry.text))].append(entry.at)
                    if entry.talk and not entry.imported:
                        first, last = self._live.get(entry.talk, (entry.at, entry.at))
                        self._live[entry.talk] = min(first, entry.at), max(last, entry.at)
        self._copies: set[int] = set()

    def has(self, entry: Entry) -> bool:
        first, last = self._live.get(entry.talk, (None, None))
        # While we listened, what the journal lacks was left out on purpose.
        was_heard = bool(first and last and first <= entry.at <= last)
        return entry.key in self._keys or was_heard

    def take(self, entry: Entry) -> bool:
        """False if its words are there under another key: a fork copies its parent's messages."""
        words = hash((entry.is_reply, journal.as_stored(entry.text)))
        if (copy := hash((words, entry.at))) in self._copies:
            return False
        self._copies.add(copy)
        return not any(abs(at - entry.at) <= _NEAR for at in self._times.get(words, ()))


def _said(conversation: Conversation) -> Iterator[tuple[Said, datetime]]:
    for exchange in conversation.exchanges:
        if exchange.by_owner and (text := typed_text(exchange.text)):
            yield (
                Said(ends_of(text) if len(text) > MAX_WRITE_BYTES // 4 else text, id=exchange.id),
                exchange.at,
            )
            if exchange.replied_at and (reply := reply_text(exchange.reply)):
                name = reply_id(exchange.turn, exchange.reply)
                yield Said(reply, True, exchange.tainted, name), max(exchange.replied_at, exchange.at)


class _Import:
    def __init__(self, workspace: Workspace, name: str, since: date | None, dry_run: bool) -> None:
        self._workspace, self._name, self._since, self._dry_run = workspace, name, since, dry_run
        self._known, self._waiting, self._size = _Known(workspace), list[Entry](), 0
        self._project: Callable[[str | None], str | None] = cache(
            partial(project_in, workspace, home=Path.home(), dry_run=dry_run)
        )
        self.silent = list[str]()
        """Transcripts in which no message was recognised."""
        self.result, self.problems, self.unmarked = Imported(), list[str](), 0

    def _is_wanted(self, at: datetime) -> bool:
        return not self._since or at.astimezone(self._workspace.zone).date() >= self._since

    def _entries(self, conversation: Conversation) -> list[Entry]:
        timed = list(_said(conversation))
        times, talk = {said.id: at for said, at in timed}, Talk(conversation.session)
        fresh = {s.id for s, at in timed if self._is_wanted(at) and not self._known.has(talk.entry(s, at))}
        if not fresh:
            return []
        # It keeps the values that it masks, and the fingerprints of what was off the record.
        with change(self._workspace, dry_run=True) if self._dry_run else nullcontext():
            said = on_the_record(self._workspace, [said for said, _ in timed])
        label = HOSTS[self._name].label(conversation.provider) if self._name in HOSTS else self._name
        talk = Talk(conversation.session, label, self._project(conversation.folder))
        kept = (talk.entry(one, times[one.id]) for one in said if one.id in fresh)
        return [replace(entry, imported=True) for entry in kept if self._known.take(entry)]

    def add(self, stored: Stored) -> None:
        try:
            conversation = stored.read()
        except (OSError, JizhuError) as error:
            self.problems.append(tr("{source} was skipped. {error}", source=stored.source, error=error))
            return
        if conversation.unknown_rows:
            self.problems.append(
                tr(
                    "{source}: {unknown_rows:,} of its rows are damaged or in an unknown form, and were "
                    "skipped.",
                    source=conversation.source,
                    unknown_rows=conversation.unknown_rows,
                )
            )
        elif conversation.rows and not conversation.exchanges:
            self.silent.append(conversation.source)
        entries = self._entries(conversation)
        in_time = (exchange for exchange in conversation.exchanges if self._is_wanted(exchange.at))
        self.result.skipped += max(sum(1 + bool(exchange.reply) for exchange in in_time) - len(entries), 0)
        self.result.conversations += bool(entries)
        self.result.messages += len(entries)
        self.unmarked += conversation.unmarked
        self._waiting += entries
        self._size += sum(len(entry.text) + _ENTRY_OVERHEAD for entry in entries)
        if self._size > _BATCH_CHARACTERS:
            self.write()

    def write(self) -> None:
        """A day at a time, so that a live conversation never waits long for the lock."""
        days, workspace = defaultdict[date, list[Entry]](list), self._workspace
        for entry in () if self._dry_run else self._waiting:
            days[entry.at.astimezone(workspace.zone).date()].append(entry)
        self._waiting, self._size, written = [], 0, set[str]()
        for day, entries in days.items():
            try:
                journal.append(workspace, entries)
                written.update(entry.key for entry in entries)
            except (TooLarge, Unreadable) as error:
                self.problems.append(tr("The messages of {day} were skipped. {error}", day=day, error=error))
                self.result.messages -= len(entries)
                self.result.skipped += len(entries)
        if written:
            with workspace.locked():
                _DONE.write(workspace, sorted({*_DONE.read(workspace), *written}))


def import_history(
    workspace: Workspace,
    name: str,
    since: date | None,
    dry_run: bool,
    agent: str | None,
    unmarked: bool,
    *,
    progress: bool,
) -> Imported:
    """The host's files are only read. It can be stopped and run again."""
    workspace.require()
    stored, run = _stored(workspace, name, agent, unmarked), _Import(workspace, name, since, dry_run)
    for conversation in progress_bar(stored, "Importing", "conversation", shown=progress):
        run.add(conversation)
    run.write()
    warnings = run.problems[:_NAMED_PROBLEMS]
    if more := len(run.problems) - len(warnings):
        warnings.append(tr("There were {more:,} more problems like these.", more=more))
    if run.silent:
        warnings.append(
            tr(
                "No message was found in {count:,} of the transcripts, such as {silent}. "
                "If something was said there, its format has changed: upgrade jizhu.",
                count=len(run.silent),
                silent=run.silent[0],
            )
        )
    if run.unmarked:
        warnings.append(
            tr(
                "OpenClaw does not say who wrote {unmarked:,} direct messages, so they were skipped. "
                "If nobody else could write to your agent, import again with --unmarked.",
                unmarked=run.unmarked,
            )
        )
    return replace(run.result, warnings=warnings)
