"""What OpenClaw's turns are given: `hosts.context`, by the kind of turn and less what OpenClaw injects."""

import re
import time
from contextlib import suppress

from msgspec import Struct

from jizhu.conversation.boot import Held
from jizhu.errors import JizhuError
from jizhu.hosts import context as shared
from jizhu.hosts.openclaw import heartbeat
from jizhu.hosts.openclaw.callers import Kind
from jizhu.hosts.openclaw.media import own_words
from jizhu.hosts.spaces import Space
from jizhu.hosts.waiting import within
from jizhu.language.messages import typed_text
from jizhu.text.normal import fold
from jizhu.workspace import layout
from jizhu.workspace.audience import Role

_HOST_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", layout.MEMORY)
_USER_CHARACTERS = 4000
_READERS_KEPT = 1000
_SUBAGENT_TASK = re.compile(r"\[Subagent Task\]\n\n(.*?)(?:\n\nBegin\. [^\n]*)?\Z", re.DOTALL)
_CRON_LABEL = re.compile(r"\A\[cron:[^\]\n]*\]")


class Asked(Struct, frozen=True, kw_only=True, rename="camel"):
    workspace: str
    session: str | None = None
    """None where the system prompt cannot take the standing block. The first plugin sent none."""
    role: Role
    kind: Kind
    text: str
    previous: list[str] = []
    notes: list[str] = []
    fresh: bool
    """Whether this reader has had no boot context since the conversation began or was compacted."""
    injects_memory: bool = True
    """False on a runtime such as Codex, which is given only a pointer to MEMORY.md."""
    withheld: bool = False
    """Whether the plugin kept MEMORY.md and USER.md from OpenClaw, in case the turn was a stranger's."""
    host_characters: int = 20_000
    """How much of each of its own files OpenClaw injects; 0 for none."""
    host_total: int = 60_000
    """How much of them all, in the order of `_HOST_FILES`."""
    seconds: float


class Context(Struct, frozen=True):
    text: str = ""
    standing: str = ""
    booted: bool = False
    project: str | None = None
    notes: list[str] = []


def _injected_by_host(space: Space, asked: Asked) -> list[str]:
    """The files that the model has whole. OpenClaw drops the middle of a long one, which we then supply."""
    has_memory = asked.injects_memory and asked.kind != "cron"
    names = _HOST_FILES[: 1 if asked.kind == "subagent" else None if has_memory else -1]
    names = names[:3] if asked.withheld else names
    whole, room = [], asked.host_total
    for name in names:
        limit = min(asked.host_characters, _USER_CHARACTERS) if name == "USER.md" else asked.host_characters
        with suppress(JizhuError):
            length = len(space.files.read(name).text)
            whole += [name] if length <= min(limit, room) else []
            room -= min(length, limit)
    return whole


def _question(asked: Asked) -> str:
    task = _SUBAGENT_TASK.search(asked.text) if asked.kind == "subagent" else None
    return task[1] if task else _CRON_LABEL.sub("", own_words(asked.text))


def _project_named(space: Space, task: str) -> str | None:
    """A sub-agent's project is the one that its task names."""
    names = [project.name for project in space.memory.project_list().projects]
    named = [n for n in names if re.search(rf"(?<![a-z0-9]){re.escape(fold(n))}(?![a-z0-9])", fold(task))]
    return max(named, key=len, default=None)


class Readers:
    """Knows which standing block each reader holds. One conversation may have readers of several roles."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, str | None, Role], Held] = {}

    def _keep(self, reader: tuple[str, str | None, Role], held: Held) -> None:
        self._held.pop(reader, None)
        self._held[reader] = held
        for oldest in list(self._held)[:-_READERS_KEPT]:
            self._held.pop(oldest, None)

    def context(self, space: Space, asked: Asked) -> Context:
        deadline, reader = time.monotonic() + asked.seconds, (asked.workspace, asked.session, asked.role)
        held, is_spoken = self._held.get(reader), asked.kind not in ("heartbeat", "relay")
        # After a restart, whose conversation a relay arrives in is only a guess.
        is_unsure = (asked.kind == "relay" and not held) or (
            asked.kind == "heartbeat" and asked.role != "owner"
        )
        if asked.kind == "flush" or is_unsure:
            return Context()
        question, skip, project = _question(asked) if is_spoken else "", _injected_by_host(space, asked), None
        if asked.role == "subagent":
            project = within(asked.seconds, "Projects", lambda: _project_named(space, question))
        fresh = asked.fresh and is_spoken
        given = shared.context(
            space,
            shared.Asked(
                role=asked.role,
                text=question,
                fresh=fresh,
                seconds=deadline - time.monotonic(),
                project=project,
                skip=skip,
                notes=asked.notes,
                previous=[words for text in asked.previous if (words := typed_text(own_words(text)))],
                held=None if fresh else held,
                tells_news=asked.kind == "person",
            ),
        )
        if given.held and asked.session is not None:
            self._keep(reader, given.held)
        blocks = [given.standing if asked.session is None else "", given.text]
        if asked.kind == "heartbeat":
            blocks.append(heartbeat.briefing(space, skip, given.held, deadline - time.monotonic()))
        standing = "" if asked.session is None else given.standing
        return Context("\n".join(filter(None, blocks)), standing, given.booted, project, given.notes)
