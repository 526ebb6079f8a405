"""What is put before a turn's prompt."""

import re
import time
from contextlib import suppress

from msgspec import Struct

from jizhu.errors import JizhuError
from jizhu.hosts.openclaw import heartbeat
from jizhu.hosts.openclaw.callers import Kind
from jizhu.hosts.openclaw.media import own_words
from jizhu.hosts.spaces import Space
from jizhu.hosts.waiting import within
from jizhu.text.inert import quoted_block
from jizhu.text.normal import fold
from jizhu.text.tokens import count_tokens
from jizhu.workspace import layout
from jizhu.workspace.audience import Role

_HOST_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", layout.MEMORY)
_USER_CHARACTERS = 4000
_SUBAGENT_TASK = re.compile(r"\[Subagent Task\]\n\n(.*?)(?:\n\nBegin\. [^\n]*)?\Z", re.DOTALL)
_CRON_LABEL = re.compile(r"\A\[cron:[^\]\n]*\]")


class Asked(Struct, frozen=True, kw_only=True, rename="camel"):
    workspace: str
    role: Role
    kind: Kind
    text: str
    notes: list[str] = []
    fresh: bool
    """Whether this reader has had no boot context since the conversation began or was compacted."""
    host_characters: int = 20_000
    """How much of each of its own files OpenClaw injects; 0 for none."""
    host_total: int = 60_000
    """How much of them all, in the order of `_HOST_FILES`."""
    seconds: float


class Context(Struct, frozen=True):
    text: str = ""
    booted: bool = False
    project: str | None = None


def _injected_by_host(space: Space, asked: Asked) -> list[str]:
    """The files that the model has whole. OpenClaw drops the middle of a long one, which we then supply."""
    names = {"subagent": _HOST_FILES[:1], "cron": _HOST_FILES[:-1]}.get(asked.kind, _HOST_FILES)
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


def context(space: Space, asked: Asked) -> Context:
    """Each part has until the same deadline, and one that fails or is late is left out."""
    deadline = time.monotonic() + asked.seconds
    if asked.kind in ("flush", "relay") or (asked.kind == "heartbeat" and asked.role != "owner"):
        return Context()
    skip = _injected_by_host(space, asked)
    if asked.kind == "heartbeat":
        return Context(heartbeat.briefing(space, skip, asked.seconds))
    question, memory, boot, project = _question(asked), space.memory, None, None
    if asked.role == "subagent":
        project = within(deadline - time.monotonic(), "Projects", lambda: _project_named(space, question))
    if asked.fresh:
        boot = within(
            deadline - time.monotonic(),
            "The boot context",
            lambda: memory.boot(audience=asked.role, project=project, skip=skip),
        )
    told = [section.path for section in boot.sections if section.whole] if boot else []
    notes = quoted_block("The task board.", "\n".join(asked.notes)) if asked.notes else ""
    budget = max(space.files.settings.budgets.turn - count_tokens(f"{notes}\n"), 1)
    related = within(
        deadline - time.monotonic(),
        "Recall",
        lambda: (
            memory.turn(
                question,
                audience=asked.role,
                project=project,
                budget=budget,
                skip=[*skip, *told],
                write=False,
            ).context
        ),
    )
    blocks = (boot.text if boot else "", related, notes)
    return Context("\n".join(block for block in blocks if block), boot is not None, project)
