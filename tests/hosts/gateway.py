"""A real OpenClaw in a folder of its own, talking to the mock model and the mock Telegram."""

import json
import os
import signal
import socket
import subprocess
import sys
import urllib.request
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
from hosts import programs
from hosts.mocks import PATIENCE, Model, Telegram, eventually

OWNER, STRANGER, GROUP = 11, 22, -500
WORK_OWNER = 33
"""The owner's second account, which talks to the agent "work"."""

TODAY = "2026-03-04"
_MODELS = os.environ.get("JIZHU_CACHE_DIR") or str(platformdirs.user_cache_path("jizhu"))


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class OpenClaw:
    def __init__(self, root):
        self.root, self.state, self.config_path = root, root / "state", root / "config" / "claw.json"
        self.workspace, self.work_workspace = root / "工作区 main", root / "work"
        self.model, self.telegram, self.port = Model(), Telegram(), _free_port()
        self._gateway = self._group = None
        for folder in (
            root / "home",
            self.state,
            self.config_path.parent,
            self.workspace,
            self.work_workspace,
        ):
            folder.mkdir(parents=True, exist_ok=True)
        self.config_path.write_text(json.dumps(self._first_config(), indent=2))
        kept = {name: os.environ[name] for name in ("LANG", "TMPDIR") if name in os.environ}
        self.environment = kept | {
            "JIZHU_LANGUAGE": "en",
            "PATH": programs.path(),
            "TZ": "UTC",
            "HOME": str(root / "home"),
            "OPENCLAW_STATE_DIR": str(self.state),
            "OPENCLAW_CONFIG_PATH": str(self.config_path),
            "OPENCLAW_NO_AUTO_UPDATE": "1",
            "DO_NOT_TRACK": "1",
            "NODE_COMPILE_CACHE": str(programs.folder().parent / ".compiled"),
            "JIZHU_CACHE_DIR": _MODELS,
            "HF_HUB_OFFLINE": "1",
            "JIZHU_NOW": f"{TODAY}T10:00:00Z",
        }

    def _first_config(self):
        model = {"id": "m", "name": "m", "contextWindow": 128000, "maxTokens": 4096}
        provider = {"baseUrl": f"{self.model.url}/v1", "apiKey": "x", "api": "openai-completions"}
        # The mock's recordings are text.
        transcriber = {"type": "cli", "command": "cat", "args": ["{{AttachmentPath}}"]}
        work_chat = {"channel": "telegram", "peer": {"kind": "direct", "id": str(WORK_OWNER)}}
        return {
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "discovery": {"mdns": {"mode": "off"}},
            "logging": {"file": str(self.root / "openclaw.log")},
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": self.port,
                "auth": {"mode": "token", "token": "test-token"},
            },
            "models": {
                "catalogRefresh": {"enabled": False},
                "providers": {"mock": provider | {"models": [model]}},
            },
            "tools": {"media": {"models": [transcriber | {"capabilities": ["audio"]}]}},
            "memory": {"search": {"provider": "none", "extraPaths": [str(self.root / "manuals")]}},
            "agents": {
                "ownership": "explicit",
                "defaults": {
                    "model": {"primary": "mock/m"},
                    "skipBootstrap": True,
                    "systemAgent": {"agentId": "main"},
                    "heartbeat": {"agentId": "main", "every": "24h"},
                    "compaction": {"mode": "default", "keepRecentTokens": 50},
                },
                "entries": {
                    "main": {"workspace": str(self.workspace)},
                    "work": {"workspace": str(self.work_workspace)},
                },
            },
            "bindings": [
                {"agentId": "work", "match": work_chat},
                {"agentId": "main", "match": {"channel": "telegram"}},
            ],
            "commands": {"ownerAllowFrom": [f"telegram:{OWNER}", f"telegram:{WORK_OWNER}"]},
            "channels": {
                "telegram": {
                    "enabled": True,
                    "botToken": "1:mock",
                    "apiRoot": self.telegram.url,
                    "dmPolicy": "allowlist",
                    "allowFrom": [str(OWNER), str(STRANGER), str(WORK_OWNER)],
                    "groupPolicy": "open",
                    "groups": {"*": {"requireMention": False}},
                    "streaming": {"mode": "off"},
                }
            },
        }

    @property
    def config(self):
        return json.loads(self.config_path.read_text())

    def _run(self, command, status, stdin=""):
        done = subprocess.run(
            command,
            env=self.environment,
            cwd=self.root,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=3 * PATIENCE,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def run(self, *arguments, status=0, stdin=""):
        return self._run(["openclaw", *arguments], status, stdin)

    def jizhu(self, *arguments, status=0):
        return self._run([sys.executable, "-m", "jizhu", *arguments], status)

    def call(self, method, **params):
        wait = ["--timeout", str(PATIENCE * 1000)]
        return json.loads(
            self.run("gateway", "call", method, "--params", json.dumps(params), "--json", *wait)
        )

    def program(self, *command):
        return self._run(command, 0)

    def write(self, path, text):
        (self.workspace / path).parent.mkdir(parents=True, exist_ok=True)
        (self.workspace / path).write_text(text)

    def read(self, path, workspace=None):
        file = (workspace or self.workspace) / path
        return file.read_text() if file.exists() else ""

    def journal(self, workspace=None):
        return self.read(f"memory/journal/{TODAY}.md", workspace)

    def files_with(self, words):
        return [file for file in self.workspace.rglob("*.md") if words in file.read_text()]

    def jobs(self):
        return {
            job.get("declarationKey", ""): job for job in self.call("cron.list", includeDisabled=True)["jobs"]
        }

    def children(self):
        """The Python children of this gateway."""
        rows = (row.split(None, 2) for row in self.program("ps", "-Ao", "pid=,pgid=,args=").splitlines())
        return [
            int(pid)
            for pid, group, args in rows
            if int(group) == self._group and "jizhu.openclaw.bridge" in args
        ]

    def ask(self, text, session, *options, status=0):
        key = f"agent:main:{session}"
        return self.run(
            "agent", "--agent", "main", "--session-key", key, "--message", text, *options, status=status
        )

    def chat(self, text, session, *, admin):
        """As the web page does."""
        key = session if ":" in session else f"agent:main:{session}"
        params = {"sessionKey": key, "message": text, "idempotencyKey": uuid.uuid4().hex}
        scopes = ["operator.admin" if admin else "operator.write"]
        client = Path(__file__).with_name("web_client.mjs")
        self.program("node", client, programs.folder().parent, json.dumps([params, scopes]))

    def heartbeat(self):
        before = len(self.model.asked("heartbeat"))
        self.model.script("heartbeat", "NO_REPLY")
        self.run("system", "event", "--text", "Wake up", "--mode", "now")
        return eventually(lambda: self.model.asked("heartbeat")[before:], "a heartbeat")[0]

    def settle(self):
        """Wait until earlier runs, and what follows their end, are over."""
        self.model.script("Alright, carry on", "Settled.")
        before = len(self.telegram.sent)
        self.telegram.deliver("Alright, carry on", OWNER, OWNER)
        eventually(lambda: (OWNER, "Settled.") in self.telegram.sent[before:], "the runs to end")

    @contextmanager
    def replaced_by_folder(self, file):
        """Even root cannot write to it then."""
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        aside = file.rename(self.root / "aside")
        file.mkdir()
        try:
            yield
        finally:
            file.rmdir()
            aside.rename(file)

    @contextmanager
    def configured(self, setting, value):
        self.run("config", "set", setting, value)
        try:
            yield
        finally:
            self.run("config", "unset", setting)

    def start(self):
        with (self.root / "gateway.log").open("ab") as log:
            self._gateway = subprocess.Popen(
                ["openclaw", "gateway", "run"],
                env=self.environment,
                cwd=self.root,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._group = self._gateway.pid
        eventually(self._is_ready, "the gateway to start", 3 * PATIENCE)

    def _is_ready(self):
        assert self._gateway.poll() is None, (self.root / "gateway.log").read_text()[-3000:]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"http://127.0.0.1:{self.port}/readyz", timeout=5):
            return self.telegram.polled
        return False

    def say(self, text, sender=OWNER, chat=None, **how):
        """Send a Telegram message, and return the reply."""
        chat = chat or sender
        before = len(self.telegram.replies(chat))
        self.telegram.deliver(text, sender, chat, **how)
        return eventually(lambda: self.telegram.replies(chat)[before:], f"a reply to {text!r}")[0]

    def stop(self):
        if gateway := self._gateway:
            self._gateway = None
            gateway.terminate()
            with suppress(subprocess.TimeoutExpired):
                gateway.wait(30)
            with suppress(ProcessLookupError):
                os.killpg(gateway.pid, signal.SIGKILL)
            gateway.wait()

    def close(self):
        self.stop()
        self.model.close()
        self.telegram.close()
