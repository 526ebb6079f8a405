"""The real Claude Code and Codex, each in a home of its own, talking to a mock model on loopback."""

import fcntl
import itertools
import json
import os
import pty
import re
import signal
import struct
import subprocess
import tempfile
import termios
import threading
import time
from contextlib import contextmanager, suppress

from hosts import programs
from hosts.mocks import PATIENCE, Service, eventually
from support import JIZHU

from jizhu.hosts.desk.codex import Codex as CodexHost


def _stream(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class Model(Service):
    """Speaks Anthropic's Messages API and OpenAI's Responses API. By default it answers "Noted." to all."""

    def __init__(self):
        super().__init__()
        self.requests = []
        self._scripts = {}
        self._ids = itertools.count()

    def script(self, words, *steps):
        """Each step is a text or a `(tool, arguments)`, for the next requests that hold these words."""
        self._scripts = {words: list(steps)} | self._scripts

    def asked(self, words):
        return [body for body in self.requests if words in json.dumps(body, ensure_ascii=False)]

    def turn(self, words):
        """As text, the first request with tools that holds these words: a title is asked for without any."""
        found = eventually(
            lambda: [b for b in self.asked(words) if b.get("tools")], f"a request with {words!r}"
        )
        return json.dumps(found[0], ensure_ascii=False)

    def answer(self, path, body):
        if not path.partition("?")[0].endswith(("/messages", "/responses")):
            return 404, "application/json", "{}"
        self.requests.append(body)
        sent = json.dumps(body, ensure_ascii=False)
        is_title = "json_schema" in sent
        steps = next((s for w, s in self._scripts.items() if s and w in sent and not is_title), ["Noted."])
        events = self._response if "input" in body else self._message
        return 200, "text/event-stream", _stream(events(steps.pop(0), f"id{next(self._ids)}"))

    @staticmethod
    def _message(step, name):
        if isinstance(step, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
        else:
            block = {"type": "tool_use", "id": f"toolu_{name}", "name": step[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
        usage = {"input_tokens": 100, "output_tokens": 5}
        message = {"id": name, "type": "message", "role": "assistant", "model": "m", "content": []}
        reason = "end_turn" if isinstance(step, str) else "tool_use"
        return [
            {"type": "message_start", "message": message | {"usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]

    @staticmethod
    def _response(step, name):
        if isinstance(step, str):
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": step}],
            }
        else:
            space, _, tool = step[0].rpartition(".")
            item = {"type": "function_call", "call_id": name, "name": tool, "arguments": json.dumps(step[1])}
            item |= {"namespace": space} if space else {}
        usage = {"input_tokens": 100, "output_tokens": 5, "total_tokens": 105}
        return [
            {"type": "response.created", "response": {"id": name}},
            {"type": "response.output_item.done", "item": item | {"id": f"item_{name}"}},
            {"type": "response.completed", "response": {"id": name, "usage": usage}},
        ]


class Terminal:
    """A host as its owner uses it: typed into."""

    def __init__(self, command, environment, folder):
        self._keys, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        streams = {"stdin": inner, "stdout": inner, "stderr": inner}
        self._process = subprocess.Popen(
            command, env=environment, cwd=folder, start_new_session=True, **streams
        )
        os.close(inner)
        self.screen = b""
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self):
        with suppress(OSError):
            while shown := os.read(self._keys, 65536):
                self.screen += shown
                if b"\x1b[6n" in shown:  # it asks where the cursor is
                    os.write(self._keys, b"\x1b[1;1R")

    def type(self, text):
        seen = len(self.screen)
        os.write(self._keys, b"\x1b[200~" + text.encode() + b"\x1b[201~")
        eventually(lambda: text.split()[-1][-4:].encode() in self.screen[seen:], "the typed text")
        time.sleep(0.5)  # a key that follows a paste at once is taken for part of it
        os.write(self._keys, b"\r")

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._keys)


class Desk:
    name = program = ""

    def __init__(self, root, workspace, jizhu=JIZHU):
        self.home, self.project = root / f"home of {self.name}", root / "kiln-control"
        self.workspace, self.model, self._jizhu = workspace, Model(), jizhu
        (self.project / ".git").mkdir(parents=True, exist_ok=True)
        self.config = self.home / f".{self.program}"
        self.config.mkdir(parents=True)
        names = ["JIZHU_NOW", *(["PYTHONPATH"] if jizhu == JIZHU else [])]
        kept = {name: os.environ[name] for name in names if name in os.environ}
        self.environment = kept | {
            "JIZHU_LANGUAGE": "en",
            "PATH": f"{programs.folder(self.name)}:/usr/bin:/bin",
            "HOME": str(self.home),
            "TZ": "UTC",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "HF_HUB_OFFLINE": "1",
            # Whatever else a host would call ends at the mock.
            "HTTPS_PROXY": self.model.url,
            "HTTP_PROXY": self.model.url,
            "NO_PROXY": "127.0.0.1",
        }
        self._sockets = tempfile.TemporaryDirectory(dir="/tmp")
        self.environment["XDG_RUNTIME_DIR"] = self._sockets.name
        self._path = programs.folder(self.name) / self.program

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """The resident process ends when its socket goes. Codex leaves a daemon, which runs from its home."""
        listed = subprocess.run(
            ["ps", "-Aww", "-o", "pid=,args="], capture_output=True, text=True, check=True
        )
        for pid, command in (row.split(None, 1) for row in listed.stdout.splitlines()):
            with suppress(ProcessLookupError):
                if command.startswith(f"{self.home}/"):
                    os.kill(int(pid), signal.SIGKILL)
        self._sockets.cleanup()
        self.model.close()

    def install(self):
        self.jizhu(self.name, "install")

    def _run(self, command, stdin="", status=0, **variables):
        done = subprocess.run(
            command,
            env=self.environment | variables,
            cwd=self.project,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def run(self, *arguments, **options):
        return self._run([self._path, *arguments], **options)

    def jizhu(self, *arguments, **options):
        return self._run([*self._jizhu, "-w", self.workspace, *arguments], **options)

    @contextmanager
    def opened(self, *arguments):
        terminal = Terminal([self._path, *arguments], self.environment, self.project)
        try:
            eventually(lambda: self._ready.search(terminal.screen), "the host's prompt")
            time.sleep(2)  # keys that come while it starts are lost
            yield terminal
        except AssertionError as error:
            error.add_note(terminal.screen[-3000:].decode(errors="replace"))
            raise
        finally:
            terminal.close()


class ClaudeCode(Desk):
    name, program = "claude-code", "claude"
    _ready = re.compile(rb"shift\+tab|shortcuts")

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.environment |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_AUTH_TOKEN": "x",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        trusted = {str(self.project): {"hasTrustDialogAccepted": True}}
        welcomed = {"hasCompletedOnboarding": True, "theme": "dark", "projects": trusted}
        (self.home / ".claude.json").write_text(json.dumps(welcomed, indent=2))

    def scripted(self, prompt, *options, **variables):
        return self.run("-p", *options, stdin=prompt, **variables)


class Codex(Desk):
    name = program = "codex"
    _ready = re.compile(rb"kiln-control")

    def __init__(self, *arguments):
        super().__init__(*arguments)
        (self.config / "config.toml").write_text(
            'model = "m"  # the mock\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n\n'
            "[analytics]\nenabled = false\n\n[features]\nplugins = false\napps = false\n\n"
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.model.url}/v1"\n'
            'wire_api = "responses"\n\n'
            f'[projects."{self.project}"]\ntrust_level = "trusted"\n'
        )

    def install(self):
        super().install()
        self.trust()

    def trust(self):
        """What /hooks writes."""
        listed = CodexHost(self.environment).listed_hooks(str(self._path))
        with (self.config / "config.toml").open("a") as config:
            for hook in listed:
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def scripted(self, prompt, *options, **variables):
        return self.run("exec", "--skip-git-repo-check", *options, "-", stdin=prompt, **variables)
