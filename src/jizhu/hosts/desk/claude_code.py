"""Claude Code: its settings, its transcripts and its model."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Raw, Struct

from jizhu.errors import JizhuError, Unavailable
from jizhu.hosts.desk.configs import NAME, JsonConfig
from jizhu.hosts.desk.host import Event, Host, Source, may_fetch, source_of_text, typed_words
from jizhu.hosts.transcripts import JUNK, Instant, Transcript
from jizhu.models.chat import Completion
from jizhu.text.jsontext import without_half_characters
from jizhu.translation import tr
from jizhu.workspace import Workspace

_SHELLS = ("Bash", "PowerShell", "Monitor")
_LOCAL_TOOLS = re.compile(
    r"(?:Multi|Notebook)?Edit|Read|Write|Glob|Grep|LS|LSP|Skill|ToolSearch|TodoWrite|AskUserQuestion"
    r"|Task(?:Create|Get|List|Update|Stop)|(?:Enter|Exit)(?:PlanMode|Worktree)|Cron\w+|ScheduleWakeup"
    rf"|BashOutput|KillShell|mcp__{NAME}__\w+"
)
_OF_ONE_SESSION = re.compile(
    r"CLAUDECODE|CLAUDE_(?:PID|EFFORT|ENV_FILE|PROJECT_DIR|CODE_(?:ENTRYPOINT|SSE_PORT|(?:SESSION|CHILD|MESSAGING)_\w+))"
)
_CLOUDS = ("BEDROCK", "VERTEX", "FOUNDRY")
_PLAIN_COMPLETION = ("--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence")


class _Block(Struct):
    type: str
    text: str = ""
    name: str = ""
    input: Raw = Raw(b"{}")


class _Message(Struct):
    content: str | list[_Block]

    @property
    def blocks(self) -> list[_Block]:
        return [_Block("text", self.content)] if isinstance(self.content, str) else self.content

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks if block.type == "text")


class _Origin(Struct):
    kind: str = ""


class _Kind(Struct):
    type: str
    subtype: str | None = None
    prompt: Raw = Raw(b'""')


class _Row(Struct, rename="camel"):
    message: _Message
    timestamp: Instant
    uuid: str = ""
    prompt_id: str | None = None
    session_id: str = ""
    cwd: str | None = None
    entrypoint: str = ""
    origin: _Origin | None = None
    prompt_source: str | None = None
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False


class _Usage(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0


class _Result(Struct):
    is_error: bool
    result: str = ""
    usage: _Usage | None = None


def _is_script(entrypoint: str) -> bool:
    return entrypoint.startswith("sdk") or entrypoint in ("mcp", "claude-code-github-action")


def _is_from_outside(block: _Block) -> bool:
    if block.type == "tool_use" and block.name in _SHELLS:
        return may_fetch(bytes(block.input).decode(errors="replace"))
    if block.type == "tool_use":
        return not _LOCAL_TOOLS.fullmatch(block.name)
    return block.type not in ("text", "thinking", "redacted_thinking")


class _Transcript(Transcript):
    _kind, _row = msgspec.json.Decoder(_Kind).decode, msgspec.json.Decoder(_Row).decode

    def _take(self, row: bytes) -> None:
        kind = self._kind(row)
        if kind.subtype == "scheduled_task_fire":
            self.scheduled = msgspec.json.decode(kind.prompt, type=str)
        elif kind.type in ("user", "assistant") and not (said := self._row(row)).is_sidechain:
            self.session, self.folder = said.session_id or self.session, self.folder or said.cwd
            self.within(said.prompt_id)
            (self._take_prompt if kind.type == "user" else self._take_reply)(said)

    def _take_prompt(self, row: _Row) -> None:
        is_hosts = row.prompt_source == "system"
        is_note = row.is_compact_summary or (row.is_meta and not is_hosts)
        if is_note or any(block.type == "tool_result" for block in row.message.blocks):
            return
        words, self.scheduled = typed_words(row.message.text), None
        is_typed = row.origin.kind == "human" if row.origin else not _is_script(row.entrypoint)
        # Another agent, or a chat channel, can say anything.
        self.tainted |= bool(row.origin and row.origin.kind not in ("human", "task-notification"))
        by_owner = is_typed and not is_hosts and source_of_text(words) == "owner"
        self.prompted(row.prompt_id or row.uuid, row.timestamp, words, by_owner=by_owner)

    def _take_reply(self, row: _Row) -> None:
        self.tainted |= any(map(_is_from_outside, row.message.blocks))
        if not row.is_api_error_message:
            self.replied(row.timestamp, row.message.text)


def _provider_in(variables: Mapping[str, Any]) -> str | None:
    for cloud in _CLOUDS:
        if str(variables.get(f"CLAUDE_CODE_USE_{cloud}", "")).lower() not in ("", "0", "false"):
            return cloud.lower()
    address = urlsplit(str(variables.get("ANTHROPIC_BASE_URL", ""))).netloc.rpartition("@")[2]
    return None if address in ("", "api.anthropic.com") else address


class ClaudeCode(Host):
    name, title, program = "claude-code", "Claude Code", "claude"
    transcript = _Transcript
    folder_variable, _hooks_file = "CLAUDE_CONFIG_DIR", "settings.json"

    def transcripts(self) -> Iterator[Path]:
        return self.folder.glob("projects/*/*.jsonl")

    def _variables(self, event: Event) -> Mapping[str, str]:
        """None of them, if they were only inherited from another session."""
        is_own = self.environment.get("CLAUDE_CODE_SESSION_ID") in (None, event.session_id)
        return self.environment if is_own else {}

    def source(self, event: Event, transcript: Transcript | None) -> Source:
        variables = self._variables(event)
        if attended := variables.get("CLAUDE_CODE_SESSION_ATTENDED"):
            return "owner" if attended == "1" else "program"
        return "program" if _is_script(variables.get("CLAUDE_CODE_ENTRYPOINT", "")) else "owner"

    def working_folder(self, event: Event) -> str:
        """The event's own folder follows the agent's `cd`."""
        return self._variables(event).get("CLAUDE_PROJECT_DIR") or event.cwd

    def _default_provider(self) -> str | None:
        with suppress(JizhuError):
            return _provider_in({**self.environment, **(JsonConfig(self.hooks_file).get("env") or {})})
        return _provider_in(self.environment)

    def provider(self, transcript: Transcript | None = None) -> str | None:
        is_in_session = "CLAUDECODE" in self.environment  # which has applied the project's settings too
        return _provider_in(self.environment) if is_in_session else self._default_provider()

    def _child_environment(self) -> dict[str, str]:
        variables = super()._child_environment().items()
        return {name: value for name, value in variables if not _OF_ONE_SESSION.fullmatch(name)}

    def complete(
        self, program: str, provider: str | None, model: str | None, system: str, prompt: str
    ) -> Completion:
        if provider != self._default_provider():
            raise Unavailable(
                tr(
                    "These conversations were with {provider}, and {hooks_file} names another provider. "
                    "They wait until it names that one.",
                    provider=provider or "Anthropic",
                    hooks_file=self.hooks_file,
                )
            )
        command = [program, "-p", *_PLAIN_COMPLETION, "--output-format", "json", "--system-prompt", system]
        with tempfile.TemporaryDirectory(prefix="jizhu-") as folder:
            # Claude Code would attach the file that an @path in a prompt names.
            done = self._run(command, folder, re.sub(r"(?<![A-Za-z0-9])@", "＠", prompt))
        try:
            printed = msgspec.json.decode(without_half_characters(done.stdout.encode()))
            # With `verbose` set it prints every message, and the result last.
            result = msgspec.convert(printed[-1] if isinstance(printed, list) else printed, _Result)
        except (*JUNK, IndexError):
            raise self._failure(done.stderr or done.stdout) from None
        if result.is_error or done.returncode:
            raise self._failure(result.result or done.stderr)
        tokens = sum(msgspec.structs.astuple(result.usage)) if result.usage else None
        return Completion(result.result.replace("＠", "@"), tokens or None)

    def tools_config(self) -> JsonConfig:
        is_moved = bool(self.environment.get(self.folder_variable))
        return JsonConfig((self.folder if is_moved else self.home) / ".claude.json")

    def server(self, command: Sequence[str], workspace: Workspace) -> dict[str, Any]:
        # With `alwaysLoad`, the first turn waits for the server to start.
        return {"type": "stdio", "command": command[0], "args": list(command[1:]), "alwaysLoad": True}

    def obstacle(self, program: str | None) -> str | None:
        if JsonConfig(self.hooks_file).get("disableAllHooks", shape=bool):
            return tr(
                "{hooks_file} turns all hooks off. Remove disableAllHooks from it.",
                hooks_file=self.hooks_file,
            )
        return None
