"""The loop, as a host's three events drive it. No fault of ours, or of an event, may stop the host."""

import hashlib
import json
import logging
import threading
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from jizhu.conversation.boot import Held
from jizhu.conversation.journalling import Talk
from jizhu.errors import BadInput, JizhuError, TooLarge
from jizhu.hosts import loop
from jizhu.hosts.context import Asked, Context, context
from jizhu.hosts.desk.hook import MAX_EVENT_BYTES
from jizhu.hosts.desk.host import Event, Host, Source, source_of_text, typed_words
from jizhu.hosts.desk.installed import HOSTS, borrowed_chat
from jizhu.hosts.desk.projects import project_in
from jizhu.hosts.spaces import Space
from jizhu.hosts.transcripts import JUNK, Exchange, Transcript, message_id, reply_id
from jizhu.language.messages import ends_of
from jizhu.language.privacy import is_off_the_record
from jizhu.models.chat import Chat
from jizhu.records.journal import message_key
from jizhu.text.inert import quoted_block
from jizhu.translation import speaking, tr
from jizhu.workspace.local_state import LocalState

CONTEXT_BYTES = 9800
"""Claude Code cuts a hook's context at 10,000 characters, and Codex at about as many bytes."""
_CONTEXT_TOKENS = 2000
_CONTEXT_SECONDS = 8
_SESSIONS_KEPT = 30
_TRANSCRIPT_WAITS = (0.05, 0.15, 0.3, 0)
"""Claude Code writes its transcript a moment late."""
_OPENCLAWS_OWN = ("SOUL.md", "IDENTITY.md", "HEARTBEAT.md")
"""They would tell a coding agent that it is someone else."""
_NOT_SAVED = "This message could not be saved. Do not say that it will be remembered."

log = logging.getLogger("jizhu")


class _Session(Struct):
    """It holds no words of the conversation."""

    booted: bool = False
    held: Held | None = None
    source: Source | None = None
    """Of the latest prompt."""
    prompt: str | None = None
    """Its id."""
    routines: list[str] = []
    """Hashes of the prompts that the host has scheduled. They arrive looking like the owner's."""


_SESSIONS = LocalState("desk-sessions.json", dict[str, _Session], dict)


class _Answer(Struct):
    output: dict[str, Any] = {}
    problem: str = ""

    def give(self, event: Event, text: str) -> None:
        if text:
            given = {"hookEventName": event.hook_event_name, "additionalContext": text}
            self.output["hookSpecificOutput"] = given

    def complain(self, problem: object, *, shown: bool = True) -> None:
        self.problem = f"jizhu: {problem}".encode(errors="replace").decode()
        if shown:
            self.output["systemMessage"] = self.problem


def _opening(prompt: str) -> str:
    """The host shortens a long prompt in its list of schedules."""
    return hashlib.sha256(prompt.strip()[:200].encode(errors="replace")).hexdigest()[:12]


def _event(data: bytes) -> Event:
    if len(data) > MAX_EVENT_BYTES:
        raise TooLarge(f"The event is over the limit of {MAX_EVENT_BYTES >> 20} MB, and was skipped.")
    try:
        # JavaScript can cut a character in half, and only this reader takes what is left.
        whole = json.dumps(json.loads(data.decode("utf-8-sig", "replace")), ensure_ascii=False)
        return msgspec.json.decode(whole.encode(errors="replace"), type=Event)
    except JUNK as error:
        raise BadInput(f"The hook's input is not the JSON of an event, and was skipped: {error}.") from None


@lru_cache(maxsize=_SESSIONS_KEPT)
def _followed(name: str, path: str) -> tuple[Transcript, threading.Lock]:
    return HOSTS[name].transcript(Path(path)), threading.Lock()


class _Step:
    """One event of one conversation."""

    def __init__(self, space: Space, host: Host, event: Event, answer: _Answer) -> None:
        self._space, self._host, self._event, self._answer = space, host, event, answer
        self._key = message_key(event.session_id, host.name)
        self._session = _SESSIONS.read(space.files).get(self._key) or _Session()
        self._transcript = self._read_transcript()
        self.provider = host.provider(self._transcript)
        project = project_in(space.files, host.working_folder(event), host.home)
        self.talk = Talk(event.session_id, host.label(self.provider), project)

    def _read_transcript(self) -> Transcript | None:
        if not self._event.transcript_path:
            return None
        transcript, reading = _followed(self._host.name, self._event.transcript_path)
        with suppress(OSError, ValueError), reading:  # it does not exist before the first prompt
            transcript.read_on()
        return transcript

    def save(self) -> None:
        with suppress(JizhuError), self._space.files.locked():  # at worst, something is given twice
            sessions = _SESSIONS.read(self._space.files)
            sessions.pop(self._key, None)
            latest = [*sessions.items(), (self._key, self._session)][-_SESSIONS_KEPT:]
            _SESSIONS.write(self._space.files, dict(latest))

    def _source(self, words: str) -> Source:
        said = self._host.source(self._event, self._transcript)
        if self._event.agent_id or said == "agent":
            return "agent"
        scheduled = self._transcript.scheduled if self._transcript else None
        if _opening(words) in self._session.routines or (
            scheduled and _opening(scheduled) == _opening(words)
        ):
            return "routine"
        if self._host.environment.get("JIZHU_HOOKS") == "typed":
            said = "owner"
        source = said if (by_text := source_of_text(words)) == "owner" or said == "private" else by_text
        return "private" if source == "program" and is_off_the_record(words) else source

    def _context(self, text: str, notes: list[str], budget: int = _CONTEXT_TOKENS) -> Context:
        last = self._transcript.exchanges[-1:] if self._transcript else []
        asked = Asked(
            role="owner",
            text=text,
            fresh=not self._session.booted,
            seconds=_CONTEXT_SECONDS,
            project=self.talk.project,
            skip=_OPENCLAWS_OWN,
            notes=notes,
            previous=[ends_of(said) for one in last for said in (one.text, one.reply) if said],
            tells_news=bool(text) and self._session.source == "owner",
            budget=budget,
            keeps_history=True,
            held=self._session.held,
        )
        given = context(self._space, asked)
        if (size := len(given.text.encode())) > CONTEXT_BYTES and budget > 1:
            return self._context(text, given.notes, max(budget * CONTEXT_BYTES * 9 // (size * 10), 1))
        return given

    def _give(self, text: str, notes: list[str]) -> None:
        given = self._context(text, notes)
        self._session.booted, self._session.held = self._session.booted or given.booted, given.held
        self._answer.give(self._event, given.text)

    def start(self) -> None:
        if self._event.source != "resume":  # the model has nothing of what it was given
            self._session.booted, self._session.held = False, None
        if self._source("") != "agent":
            self._give("", [])
            threading.Thread(target=self._space.warm, daemon=True).start()

    def _id(self, words: str) -> str | None:
        turn = self._event.prompt_id or self._event.turn_id
        return message_id(turn, words) if turn else None

    def prompt(self) -> None:
        if self._event.prompt is None:
            raise BadInput(tr("The event has no `prompt`, so nothing was saved. Upgrade jizhu."))
        words, session, notes = typed_words(self._event.prompt), self._session, list[str]()
        if (source := self._source(words)) == "agent":
            return
        session.source, session.prompt = source, self._id(words)
        if source == "owner":
            try:
                turn = loop.hear(self._space, self.talk, words, session.prompt)
                session.source, notes = "private" if turn.off_record else source, loop.notes_on(turn)
            except JizhuError as error:
                session.source, notes = "private", [_NOT_SAVED]
                self._answer.complain(tr("This message was not saved. {error}", error=error))
        self._give("" if source_of_text(words) == "program" else ends_of(words), notes)

    def _exchange(self, reply: str) -> Exchange | None:
        """The transcript's record of this reply, which alone says what led to it."""
        for wait in _TRANSCRIPT_WAITS if self._transcript else ():
            last = transcript.exchanges[-1:] if (transcript := self._read_transcript()) else []
            if last and last[0].reply and reply.endswith(last[0].reply.strip()):
                return last[0]
            time.sleep(wait)
        self._answer.complain(
            f"The reply was not found in the transcript {self._event.transcript_path or ''}, "
            "so it is kept as text from outside. If this lasts, its format has changed: upgrade jizhu.",
            shown=False,
        )
        return None

    def stop(self) -> None:
        session, reply = self._session, (self._event.last_assistant_message or "").strip()
        if self._source("") == "agent":
            return
        session.routines = [_opening(schedule.prompt) for schedule in self._event.session_crons or ()]
        if not reply or (source := session.source or self._source("")) not in ("owner", "program"):
            return
        exchange = self._exchange(reply)
        turn = self._event.prompt_id or self._event.turn_id
        messages: list[dict[str, Any]] = [
            {
                "role": "assistant",
                "content": reply,
                "id": reply_id(turn, reply) if turn else None,
                "tainted": source != "owner" or not exchange or exchange.tainted,
            }
        ]
        if source == "owner" and exchange and exchange.id == session.prompt:
            messages.insert(0, {"role": "user", "content": exchange.text, "id": exchange.id})
        loop.conclude(self._space, self.talk, messages)


_STEPS = {"SessionStart": _Step.start, "UserPromptSubmit": _Step.prompt, "Stop": _Step.stop}


class Hooks:
    def __init__(self, workspace: str) -> None:
        self.space = Space(Path(workspace))
        self._seen: dict[str, tuple[Host, str | None, str | None]] = {}

    def chats(self) -> dict[str, Chat]:
        """Each host's model, reached as its last conversation reached it. Keys are never written down."""
        root = self.space.files.root
        found = {label: borrowed_chat(host, root, *how) for label, (host, *how) in list(self._seen.items())}
        return {label: chat for label, chat in found.items() if chat}

    def _handle(self, host: Host, event: Event, answer: _Answer) -> None:
        if event.hook_event_name not in _STEPS:
            raise BadInput(f"The event {event.hook_event_name[:80]!r} is unknown, and was skipped.")
        self.space.files.require()
        step = _Step(self.space, host, event, answer)
        self._seen[host.label(step.provider)] = host, step.provider, event.model
        try:
            _STEPS[event.hook_event_name](step)
        finally:
            step.save()

    def answer(self, name: str, environment: dict[str, str], data: bytes) -> bytes:
        """As JSON: `output` for the host, and a `problem` for standard error."""
        answer, event = _Answer(), None
        try:
            with speaking(self.space.files.message_language):
                self._handle(HOSTS[name](environment), event := _event(data), answer)
        except Exception as error:
            if not isinstance(error, JizhuError):
                log.exception("A hook failed.")
            answer.complain(error if isinstance(error, JizhuError) else f"The hook failed with {error!a}.")
            if event and event.hook_event_name == "UserPromptSubmit":
                answer.give(event, quoted_block("Memory is out of order.", _NOT_SAVED))
        return msgspec.json.encode(answer)
