"""What differs between the hosts that have hooks. All else is shared."""

import os
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Literal

from msgspec import UNSET, Struct, UnsetType

from jizhu.errors import TooSlow, Unavailable
from jizhu.hosts.desk.configs import Config
from jizhu.hosts.transcripts import Transcript
from jizhu.models.chat import Completion
from jizhu.text.masking import mask
from jizhu.translation import tr
from jizhu.workspace import Workspace

Source = Literal["owner", "program", "routine", "private", "agent"]
"""Who sent a prompt, which decides what is kept and given:

owner: the prompt and the reply are kept. program, a script or a background result: only the reply, tainted.
routine, a schedule, and private, a conversation that the host does not save: neither. All of these are
given memory. agent, a sub-agent: nothing is kept or given.
"""

_COMPLETION_SECONDS = 300
_ADDED = re.compile(r"<(system-reminder|ide_\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
_IDE_REQUEST = re.compile(r"\A# (?:Context from my IDE|Files mentioned).*?^## My request[^\n]*", re.S | re.M)
_ROUTINE = re.compile(r"<(?:scheduled-task|heartbeat|<autonomous-loop)\b|Automation: [^\n]*\nAutomation ID: ")
_ENVELOPE = re.compile(
    r"""<(?:task-notification|(?:local-)?command-\w+|bash-\w+|channel\ source)\b
      | <[\w-]+[-_](?:message|notification)\b
      | \[Request\ interrupted | Stop\ hook\ feedback: | This\ session\ is\ being\ continued\ from
      | <([a-z]+(?:[-_][a-z]+)+)\b.*</\1>\Z""",
    re.VERBOSE | re.DOTALL,
)
_FETCHES = re.compile(r"https?://|\b(?:curl|wget|gh|glab|lynx|w3m|xh|httpie|ssh|nc|claude|codex)\s")


def typed_words(prompt: str) -> str:
    """Without what an editor or the host adds to a prompt."""
    return _IDE_REQUEST.sub("", _ADDED.sub("", prompt).strip()).strip()


def source_of_text(words: str) -> Source:
    return "routine" if _ROUTINE.match(words) else "program" if _ENVELOPE.match(words) else "owner"


def may_fetch(command: str) -> bool:
    """Whether a shell command shows signs of reading from elsewhere."""
    return _FETCHES.search(command) is not None


class Schedule(Struct, frozen=True):
    prompt: str = ""


class Event(Struct, frozen=True, kw_only=True):
    hook_event_name: str
    session_id: str = ""
    transcript_path: str | UnsetType | None = UNSET
    cwd: str = ""
    model: str | None = None
    source: str = ""
    prompt: str | None = None
    prompt_id: str | None = None
    turn_id: str | None = None
    agent_id: str | None = None
    last_assistant_message: str | None = None
    session_crons: list[Schedule] | None = None


class Host:
    name: ClassVar[str]
    title: ClassVar[str]
    program: ClassVar[str]
    transcript: ClassVar[type[Transcript]]
    folder_variable: ClassVar[str]
    _hooks_file: ClassVar[str]

    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self.environment = environment
        self.home = Path(environment.get("HOME") or Path.home())
        self.folder = Path(environment.get(self.folder_variable) or self.home / f".{self.program}").absolute()
        self.hooks_file = self.folder / self._hooks_file

    def transcripts(self) -> Iterator[Path]:
        raise NotImplementedError

    def source(self, event: Event, transcript: Transcript | None) -> Source:
        """As far as the host says, apart from the prompt's own words."""
        raise NotImplementedError

    def working_folder(self, event: Event) -> str:
        return event.cwd

    def provider(self, transcript: Transcript | None = None) -> str | None:
        """Who is sent this conversation, or by default the next. None for the host's own maker."""
        raise NotImplementedError

    @classmethod
    def label(cls, provider: str | None) -> str:
        """What the journal says of a conversation. It is learned from only under the same label."""
        return f"{cls.name}@{re.sub(r'[^A-Za-z0-9.]+', '-', provider)}" if provider else cls.name

    def complete(
        self, program: str, provider: str | None, model: str | None, system: str, prompt: str
    ) -> Completion:
        """One completion, with no tools, MCP servers, hooks or transcript."""
        raise NotImplementedError

    def tools_config(self) -> Config:
        raise NotImplementedError

    def server(self, command: Sequence[str], workspace: Workspace) -> dict[str, Any]:
        """Our entry among the host's MCP servers."""
        raise NotImplementedError

    def obstacle(self, program: str | None) -> str | None:
        """What keeps the host from running the installed hooks, with the remedy."""
        raise NotImplementedError

    def _child_environment(self) -> dict[str, str]:
        return {**self.environment, "JIZHU_HOOKS": "off"}

    def _run(self, command: Sequence[str], folder: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        try:
            child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env=self._child_environment(),
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise Unavailable(
                tr(
                    "Cannot run {command}: {reason}. Run `jizhu {name} install` again.",
                    command=command[0],
                    reason=error.strerror,
                    name=self.name,
                )
            ) from None
        with child:
            try:
                printed = child.communicate(stdin, _COMPLETION_SECONDS)
            except BaseException as error:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)  # npm's launcher has a child of its own
                if isinstance(error, subprocess.TimeoutExpired):
                    raise self._failure(
                        tr(
                            "no answer came in {completion_seconds} s", completion_seconds=_COMPLETION_SECONDS
                        ),
                        TooSlow,
                    ) from None
                raise
        return subprocess.CompletedProcess(command, child.returncode, *printed)

    def _failure(self, cause: str, kind: type[Unavailable] = Unavailable) -> Unavailable:
        cause = " ".join(mask(cause).split())[-300:]
        return kind(
            tr(
                "{title} failed ({cause}). Check that it is up to date and logged in.",
                title=self.title,
                cause=cause,
            )
        )
