"""Codex: its config, its transcripts and its model."""

import json
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from jizhu.errors import JizhuError
from jizhu.hosts.desk.configs import NAME, TomlConfig, is_our_hook
from jizhu.hosts.desk.host import Event, Host, Source, may_fetch, source_of_text, typed_words
from jizhu.hosts.transcripts import JUNK, Instant, Transcript
from jizhu.models.chat import Completion
from jizhu.translation import later, tr
from jizhu.workspace import Workspace

TRUST_STEP = later(
    "Codex runs a hook only once you trust it. Start codex, type /hooks, and trust jizhu's three."
)

_MAKER = "openai"
_LOCAL_ITEMS = {"Reasoning", "Plan", "FileChange", "ImageView", "ContextCompaction", "HookPrompt", "Sleep"}
_NOT_TYPED = re.compile("exec|automat|schedul|cron|heartbeat|goal|agent")
_START_SECONDS = 60
# Codex gives a server a few of its variables, and those that are named.
_PASSED_ON = ("JIZHU_CACHE_DIR", "XDG_CACHE_HOME", "HF_ENDPOINT", "HF_HOME")

_FEATURES = (
    "hooks shell_tool view_image multi_agent multi_agent_v2 goals apps plugins image_generation sleep_tool "
    "tool_suggest code_mode memories browser_use computer_use"
)
_PLAIN_SETTINGS: dict[str, object] = {
    "tools.experimental_request_user_input.enabled": False,
    "agents.enabled": False,
    "web_search": "disabled",
    "notify": [],
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "include_permissions_instructions": False,
    "include_environment_context": False,
}
# A model in Codex's catalogue has these tools, whichever features are off.
_PLAIN_MODEL: dict[str, object] = {
    "tool_mode": None,
    "shell_type": "disabled",
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
}


class _Part(Struct):
    text: str = ""


class _Item(Struct):
    type: str
    content: Raw = Raw(b"[]")
    command: Raw = Raw(b"[]")
    server: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in msgspec.json.decode(self.content, type=list[_Part]))


class _Attribution(Struct):
    turn_trigger: str | None = None


class _Happening(Struct):
    type: str
    turn_id: str | None = None
    turn_attribution: _Attribution | None = None
    item: _Item | None = None
    message: Raw = Raw(b'""')


class _Call(Struct):
    type: str
    name: str = ""
    namespace: str | None = None
    arguments: Raw = Raw(b'""')


class _Meta(Struct):
    id: str
    cwd: str | None = None
    source: str | dict[str, Any] = "cli"
    thread_source: str | None = None
    model_provider: str | None = None


class _Row(Struct):
    type: str
    timestamp: Instant
    payload: Raw


class _Transcript(Transcript):
    _row = msgspec.json.Decoder(_Row).decode
    _has_begun = _is_scripted = False
    _turn = ""

    def _take(self, row: bytes) -> None:
        found = self._row(row)
        if found.type == "event_msg":
            self._take_event(found.timestamp, msgspec.json.decode(found.payload, type=_Happening))
        elif found.type == "response_item":
            self._take_call(msgspec.json.decode(found.payload, type=_Call))
        elif found.type == "session_meta" and not self._has_begun:  # a fork holds its parent's too
            meta, self._has_begun = msgspec.json.decode(found.payload, type=_Meta), True
            self.session, self.folder, self.provider = meta.id, meta.cwd, meta.model_provider
            self.is_subagent = isinstance(meta.source, dict) and "custom" not in meta.source
            is_program = meta.source in ("exec", "mcp") or meta.thread_source not in (None, "user")
            self.unattended = self._is_scripted = is_program or self.is_subagent

    def _take_call(self, call: _Call) -> None:
        name = f"{call.namespace or ''}{call.name}"
        is_theirs = name.startswith("mcp__") and not name.startswith(f"mcp__{NAME}")
        is_web = call.type == "web_search_call" or name.startswith("web")
        self.tainted |= is_theirs or is_web or may_fetch(bytes(call.arguments).decode(errors="replace"))

    def _take_event(self, at: Instant, event: _Happening) -> None:
        self.within(event.turn_id)
        if event.type == "task_started":
            self._turn = event.turn_id or ""
            # A script can add a turn to the owner's conversation, and the owner can resume a script's.
            trigger = event.turn_attribution.turn_trigger if event.turn_attribution else None
            self.unattended = self.is_subagent or (
                bool(_NOT_TYPED.search(trigger)) if trigger else self._is_scripted
            )
        elif event.type == "item_completed" and (item := event.item):
            if item.type in ("UserMessage", "AgentMessage"):
                self._take_message(at, item.text, is_prompt=item.type == "UserMessage")
            elif item.type == "CommandExecution":
                self.tainted |= may_fetch(bytes(item.command).decode(errors="replace"))
            else:
                self.tainted |= item.type not in _LOCAL_ITEMS and item.server != NAME
        elif event.type in ("user_message", "agent_message"):  # as older versions wrote them
            text = msgspec.json.decode(event.message, type=str)
            self._take_message(at, text, is_prompt=event.type == "user_message")
        elif event.type in ("web_search_end", "mcp_tool_call_end"):
            self.tainted = True

    def _take_message(self, at: Instant, text: str, *, is_prompt: bool) -> None:
        if not is_prompt:
            self.replied(at, text)
            return
        words = typed_words(text)
        by_owner = not self.unattended and source_of_text(words) == "owner"
        self.prompted(self._turn or at.isoformat(), at, words, by_owner=by_owner)


class Codex(Host):
    name, title, program = "codex", "Codex", "codex"
    transcript = _Transcript
    folder_variable, _hooks_file = "CODEX_HOME", "hooks.json"

    def transcripts(self) -> Iterator[Path]:
        folders = ("sessions", "archived_sessions")
        return chain.from_iterable((self.folder / name).rglob("rollout-*.jsonl") for name in folders)

    def source(self, event: Event, transcript: Transcript | None) -> Source:
        if event.transcript_path is None:
            return "private"
        if transcript and transcript.unattended:
            return "agent" if transcript.is_subagent else "program"
        return "owner"

    def provider(self, transcript: Transcript | None = None) -> str | None:
        named = transcript.provider if transcript else None
        with suppress(JizhuError):
            named = named or self.tools_config().get("model_provider", shape=str)
        return None if named == _MAKER else named

    def _printed(self, command: Sequence[str], folder: str) -> str:
        if (done := self._run(command, folder)).returncode:
            raise self._failure(done.stderr)
        return done.stdout

    def _plain_options(self, program: str, folder: str, provider: str | None, system: str) -> Iterator[str]:
        """Codex has no one switch for a plain completion, and refuses the name of a feature that it lacks."""
        features = {
            line.partition(" ")[0]
            for line in self._printed([program, "features", "list"], folder).split("\n")
        }
        for feature in features & set(_FEATURES.split()):
            yield from ("--disable", feature)
        catalogue = json.loads(self._printed([program, "debug", "models", "--bundled"], folder))
        models = [model | _PLAIN_MODEL for model in catalogue["models"]]
        Path(folder, "models.json").write_text(json.dumps(catalogue | {"models": models}))
        Path(folder, "system.md").write_text(system, encoding="utf-8")
        settings = _PLAIN_SETTINGS | {
            "model_provider": provider or _MAKER,
            "model_catalog_json": f"{folder}/models.json",
            "model_instructions_file": f"{folder}/system.md",
        }
        for name, value in settings.items():
            yield from ("-c", f"{name}={json.dumps(value, ensure_ascii=False)}")
        listed = self._printed([program, "--disable", "plugins", "mcp", "list", "--json"], folder)
        servers = ", ".join(f"{json.dumps(s['name'])} = {{ enabled = false }}" for s in json.loads(listed))
        yield from ("-c", f"mcp_servers={{ {servers} }}")

    def complete(
        self, program: str, provider: str | None, model: str | None, system: str, prompt: str
    ) -> Completion:
        command = [
            program,
            "exec",
            "--skip-git-repo-check",
            "--ephemeral",
            "--sandbox",
            "read-only",
            "--json",
        ]
        command += [f"--model={model}"] if model else []
        try:
            with tempfile.TemporaryDirectory(prefix="jizhu-") as folder:
                done = self._run(
                    [*command, *self._plain_options(program, folder, provider, system), "-"], folder, prompt
                )
            events = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
            items = [event["item"] for event in events if event["type"] == "item.completed"]
            texts = [item["text"] for item in items if item["type"] == "agent_message"]
            if done.returncode or not texts:
                errors = [event["error"]["message"] for event in events if event["type"] == "turn.failed"]
                raise self._failure(errors[-1] if errors else done.stderr)
            if any(item["type"] not in ("agent_message", "reasoning", "error") for item in items):
                raise self._failure(tr("it used a tool, though none was to be offered"))
            usage: dict[str, int] = next(
                (event["usage"] for event in events if event["type"] == "turn.completed"), {}
            )
            return Completion(texts[-1], usage.get("input_tokens", 0) + usage.get("output_tokens", 0) or None)
        except (*JUNK, KeyError, TypeError) as error:
            raise self._failure(tr("its output has a new form: {error!r}", error=error)) from None

    def tools_config(self) -> TomlConfig:
        return TomlConfig(self.folder / "config.toml")

    def server(self, command: Sequence[str], workspace: Workspace) -> dict[str, Any]:
        from jizhu.tools import TOOLS

        models = workspace.settings.models
        keys = {
            endpoint.key_env for endpoint in (models.embeddings, models.chat) if endpoint and endpoint.key_env
        }
        # Codex asks before any use of a tool that can remove something. All but an erasure can be undone.
        undoable = [name for name, tool in TOOLS.items() if tool.destructive and name != "memory_forget"]
        return {
            "command": command[0],
            "args": list(command[1:]),
            "env_vars": [*sorted(keys), *_PASSED_ON],
            "startup_timeout_sec": _START_SECONDS,
            "tools": {name: {"approval_mode": "approve"} for name in undoable},
        }

    def listed_hooks(self, program: str) -> list[dict[str, Any]]:
        """Codex alone knows how it hashes a hook, so its app server is asked."""
        requests = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": NAME, "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.home)]}},
        ]
        with subprocess.Popen(
            [program, "app-server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.home,
            env=self._child_environment(),
        ) as server:
            assert server.stdin
            assert server.stdout
            (patience := threading.Timer(_START_SECONDS, server.terminate)).start()
            try:
                server.stdin.write(b"".join(msgspec.json.encode(request) + b"\n" for request in requests))
                server.stdin.flush()
                answer = next(found for found in map(json.loads, server.stdout) if found.get("id") == 2)
            finally:
                patience.cancel()
                server.terminate()
        return [hook for hook in answer["result"]["data"][0]["hooks"] if is_our_hook(hook.get("command", ""))]

    def obstacle(self, program: str | None) -> str | None:
        config = self.tools_config()
        if config.get("features", "hooks", shape=bool) is False:
            return tr(
                "{path} turns all hooks off. Remove `hooks = false` from its [features].", path=config.path
            )
        if not config.get("hooks", "state"):
            return tr(TRUST_STEP)
        try:
            hooks = self.listed_hooks(program) if program else []
            is_trusted = all(
                hook["enabled"] and hook["trustStatus"] in ("trusted", "managed") for hook in hooks
            )
        except (*JUNK, OSError, LookupError, StopIteration):
            return tr(
                "`codex app-server` did not say whether the hooks are trusted. {trust_step}",
                trust_step=tr(TRUST_STEP),
            )
        return None if hooks and is_trusted else tr(TRUST_STEP)
