"""OpenClaw's past conversations, read from an agent's database while its gateway may be running."""

import io
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import zstandard
from msgspec import Struct

from jizhu.conversation.transcript import spoken
from jizhu.errors import JizhuError, NotFound, Unreadable
from jizhu.hosts.openclaw.callers import Origin
from jizhu.hosts.openclaw.media import own_words
from jizhu.hosts.transcripts import JUNK, Conversation, Instant, Stored
from jizhu.text.jsontext import without_half_characters
from jizhu.translation import tr

_WINDOWS = """SELECT session_id, session_key, channel, session_scope NOT IN ('group', 'channel')
    AND coalesce(chat_type, 'direct') = 'direct' AND hook_external_content_source IS NULL
    FROM session_windows ORDER BY created_at"""
_MESSAGES = """SELECT e.event_json, e.event_zstd FROM session_transcript_active_events a
    JOIN transcript_events e ON e.session_id = a.session_id AND e.seq = a.event_seq
    WHERE a.session_id = ? AND a.message_position IS NOT NULL ORDER BY a.active_position"""
_COLD = "SELECT archive_name, archive_blob FROM session_transcript_cold_archives WHERE session_id = ?"
_FOLDERS = """SELECT DISTINCT json_extract(event_json, '$.cwd') FROM transcript_events
    WHERE seq = 0 AND json_valid(event_json)"""
_FAULTS = (*JUNK, LookupError, zstandard.ZstdError)


class _Event(Struct):
    id: str
    timestamp: Instant
    message: dict[str, Any]


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    # Even a read-only connection would make the log's files, if no gateway has them open.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise Unreadable(
            tr(
                "Cannot read {file}: {error}. If OpenClaw's format has changed, upgrade jizhu.",
                file=file,
                error=error,
            )
        ) from None


def _unpacked(data: bytes) -> io.BufferedReader:
    return io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True))


def _cold_rows(file: Path, name: str, blob: bytes | None) -> Iterator[tuple[str, None]]:
    data = blob or (file.parent.parent / "sessions" / "cold" / Path(name).name).read_bytes()
    records = [json.loads(line) for line in _unpacked(data)]
    events = {r["row"]["seq"]: r["row"]["event_json"] for r in records if r["kind"] == "event"}
    active = (r["row"] for r in records if r["kind"] == "active" and r["row"]["message_position"] is not None)
    return ((events[row["event_seq"]], None) for row in active)


class _Window(Conversation):
    def __init__(self, source: str, key: str, *, unmarked_is_owners: bool) -> None:
        super().__init__(source, key)
        self._unmarked_is_owners = unmarked_is_owners
        self._turn: list[dict[str, Any]] = []

    def read(self, rows: Iterable[tuple[str | None, bytes | None]]) -> None:
        for plain, packed in rows:
            try:
                row = plain.encode() if plain else _unpacked(packed or b"").read()
                self._take(msgspec.json.decode(without_half_characters(row), type=_Event))
                self.rows += 1
            except (*_FAULTS, JizhuError, AttributeError):
                self.not_understood()

    def _take(self, event: _Event) -> None:
        message = event.message
        if message["role"] != "user":
            self._turn.append(message)
            if message["role"] == "assistant" and message.get("stopReason") in (None, "stop", "length"):
                for said in list(spoken(self._turn))[-1:]:
                    self.tainted |= said.tainted
                    self.replied(event.timestamp, said.text)
            return
        self._turn, self.tainted = [], False
        words = own_words("".join(said.text for said in spoken([message])))
        marks, came_from = message.get("__openclaw") or {}, (message.get("provenance") or {}).get("kind")
        is_owner = marks.get("senderIsOwner")
        is_person = came_from in (None, "external_user") and bool(words)
        self.unmarked += is_person and is_owner is None and not self._unmarked_is_owners
        by_owner = is_person and (self._unmarked_is_owners if is_owner is None else is_owner is True)
        self.prompted(event.id, event.timestamp, words, by_owner=by_owner)


def _is_private(key: str) -> bool:
    origin = Origin(workspace="", session=key, vouched=True)
    is_internal = origin.is_incognito or "internal-session-effects:" in key
    return origin.kind == "person" and origin.role() == "owner" and not is_internal


def _conversation(file: Path, window: tuple[str, str, str | None, bool], unmarked: bool) -> Conversation:
    session, key, channel, is_direct = window
    # With no channel, it was typed at the owner's own terminal.
    found = _Window(f"{file} (session {session})", key, unmarked_is_owners=unmarked or not channel)
    with _opened(file) as database:
        rows: Iterable[tuple[str | None, bytes | None]] = database.execute(_MESSAGES, [session]).fetchall()
        cold = None if rows else database.execute(_COLD, [session]).fetchone()
    try:
        found.read(_cold_rows(file, *cold) if cold else rows)
    except _FAULTS:
        found.not_understood()
    if not (is_direct and _is_private(key)):
        found.unmarked = 0
        for exchange in found.exchanges:
            exchange.by_owner = False
    return found


def _works_in(file: Path, workspace: Path) -> bool:
    with suppress(JizhuError), _opened(file) as database:
        return any(folder and Path(folder).resolve() == workspace for [folder] in database.execute(_FOLDERS))
    return False


def conversations(state: Path, workspace: Path, agent: str | None, *, unmarked: bool) -> list[Stored]:
    """Those of the agents that work in this workspace, or else of the main one: each has its own memory."""
    files = {file.parts[-3]: file for file in sorted(state.glob("agents/*/agent/openclaw-agent.sqlite"))}
    names = [agent] if agent else [name for name, file in files.items() if _works_in(file, workspace)]
    names = names or (list(files) if len(files) == 1 else ["main"])
    if not files or not files.keys() >= set(names):
        remedy = (
            tr("Name one with --agent: {agents}.", agents=", ".join(files))
            if files
            else tr("Set OPENCLAW_STATE_DIR if it is elsewhere.")
        )
        raise NotFound(
            tr(
                '{state} has no conversations of the agent "{names}". {remedy}',
                state=state,
                names=names[0],
                remedy=remedy,
            )
        )
    stored = []
    for file in (files[name] for name in names):
        with _opened(file) as database:
            windows = database.execute(_WINDOWS).fetchall()
        stored += [Stored(str(file), partial(_conversation, file, window, unmarked)) for window in windows]
    return stored
