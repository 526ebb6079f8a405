"""The requests that the plugin sends. Each public method takes one struct, and its name is the request's."""

import os
import threading
from importlib.metadata import version
from pathlib import Path
from typing import Any

from msgspec import Struct

from jizhu import tools
from jizhu.errors import Forbidden, JizhuError
from jizhu.hosts.openclaw import context, host_model, jobs, publish_gate, runs
from jizhu.hosts.openclaw.callers import Origin
from jizhu.hosts.openclaw.media import own_words
from jizhu.hosts.spaces import Space, Spaces
from jizhu.hosts.waiting import within
from jizhu.search.marks import without_marks
from jizhu.translation import speaking, tr
from jizhu.workspace import disk
from jizhu.workspace.audience import Role
from jizhu.workspace.connections import connect

_READING_ACTIONS = ("list", "get")
_PROBE_SECONDS = 20


class Message(Struct, frozen=True):
    origin: Origin
    text: str = ""
    id: str | None = None


class HostFile(Struct, frozen=True):
    text: str


class Conclusion(Struct, frozen=True):
    workspace: str
    session: str
    said: str
    replies: list[str]
    tainted: bool = True
    """Whether the run read the web or another outside source."""


class ToolCall(Struct, frozen=True):
    origin: Origin
    name: str
    arguments: dict[str, Any]
    role: Role | None = None
    """That of the run in which it is called, if the plugin saw the run begin."""
    project: str | None = None


class ToolResult(Struct, frozen=True):
    result: dict[str, Any]
    claim: str | None
    """A publish claim that this call was granted."""


class Agents(Struct, frozen=True):
    workspaces: list[str]
    plugin: str = ""


class Probed(Struct, frozen=True):
    workspace: str
    error: str | None
    detail: str = ""


class Probe(Struct, frozen=True):
    version: str
    pid: int
    workspaces: list[Probed]


def _probe(space: Space) -> str:
    with speaking(space.files.message_language):
        return _write_and_search(space)


def _write_and_search(space: Space) -> str:
    with space.files.locked(), disk.reporting(file := space.files.local("probe")):
        disk.replace(file, b"")
        file.unlink()
    turn = within(
        _PROBE_SECONDS, "Recall", lambda: space.memory.turn("What was decided?", write=False, dry_run=True)
    )
    if turn is None:
        return tr("it can be written; its index is still being built")
    if turn.warnings:
        return tr("it can be written. {warnings}", warnings=" ".join(turn.warnings))
    status = space.memory.status()
    embedded = tr("{embedded} embedded", embedded=status.embedded) if status.model else tr("keywords only")
    return tr(
        "it can be written and searched: {passages} passages, {embedded}",
        passages=status.passages,
        embedded=embedded,
    )


class Service:
    def __init__(self) -> None:
        self._spaces, self._readers = Spaces(), context.Readers()
        self._errands = host_model.Errands()

    def hear(self, message: Message) -> runs.Heard:
        origin, text = message.origin, own_words(message.text)
        heard = runs.hear(lambda: self._spaces[origin.workspace], origin, text, message.id)
        if (heard.role, heard.kind) == ("owner", "person") and heard.gated is not None:
            # OpenClaw takes about a second from here to the prompt.
            threading.Thread(target=lambda: self._spaces[origin.workspace].warm(text), daemon=True).start()
        return heard

    def context(self, asked: context.Asked) -> context.Context:
        return self._readers.context(self._spaces[asked.workspace], asked)

    def unmark(self, file: HostFile) -> str:
        return without_marks(file.text)

    def conclude(self, run: Conclusion) -> None:
        runs.conclude(self._spaces[run.workspace], run.session, own_words(run.said), run.replies, run.tainted)

    def learn(self, visit: host_model.Visit) -> host_model.Step:
        space = self._spaces[visit.workspace]
        return self._errands.visit(space.memory, visit, space.back_up_soon)

    def tool(self, call: ToolCall) -> ToolResult:
        space, origin = self._spaces[call.origin.workspace], call.origin
        role = call.role or origin.role(space.files.settings.openclaw.cron_audience)
        tool = tools.TOOLS.get(call.name)
        writes = tool is not None and not tool.read_only
        writes = writes and call.arguments.get("action") not in _READING_ACTIONS
        if writes and origin.is_incognito:
            raise Forbidden("This is an incognito thread, so nothing is saved from it.")
        result = tools.call(space.memory, tools.Caller(role, call.project), call.name, call.arguments)
        if writes:
            space.back_up_soon()
        return ToolResult(result, result["id"] if result.get("granted") else None)

    def admit(self, call: publish_gate.Call) -> publish_gate.Verdict:
        space = self._spaces[call.workspace]
        return publish_gate.admit(space.files, space.memory, call)

    def settle(self, outcome: publish_gate.Outcome) -> None:
        publish_gate.settle(self._spaces[outcome.workspace].memory, outcome)

    def warm(self, agents: Agents) -> None:
        spaces = [self._spaces[folder] for folder in agents.workspaces if Path(folder).is_dir()]

        def warm_each() -> None:
            for space in spaces:
                connect(space.files, "openclaw")
                space.warm()

        threading.Thread(target=warm_each, daemon=True).start()

    def jobs(self, agents: Agents) -> list[jobs.Declared]:
        return jobs.declared(agents.plugin, agents.workspaces)

    def probe(self, agents: Agents) -> Probe:
        """Does what a turn does, but leaves nothing in the memory files."""
        probed = []
        for folder in agents.workspaces:
            try:
                probed.append(Probed(folder, None, _probe(self._spaces[folder])))
            except JizhuError as error:
                probed.append(Probed(folder, str(error)))
        return Probe(version("jizhu"), os.getpid(), probed)
