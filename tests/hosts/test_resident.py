"""`jizhu hook` as a process, and the resident process behind it."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hosts.mocks import eventually

import jizhu
from jizhu.hosts.desk import chores, hook
from jizhu.hosts.desk.events import Hooks
from jizhu.hosts.desk.resident import Resident

JOURNAL = "memory/journal/2026-03-04.md"


@pytest.fixture
def space(plain_space, home):
    plain_space.write("MEMORY.md", "- Never push on a Friday\n")
    return plain_space


def prompt(space, text, host="claude-code"):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": host, "prompt_id": text, "prompt": text}
    return space.run("hook", host, stdin=json.dumps(event), process=True)


def sockets():
    return list(Path(os.environ["XDG_RUNTIME_DIR"]).glob("*/*.sock"))


def resident():
    [path] = sockets()
    return json.loads(hook.ask(str(path), {}))["pid"]


def test_one_private_process_serves_light_hooks_and_is_replaced_when_killed(space, monkeypatch):
    assert (
        "Friday"
        in json.loads(prompt(space, "The kiln is in the shed").stdout)["hookSpecificOutput"][
            "additionalContext"
        ]
    )
    first, [path] = resident(), sockets()
    assert [stat.S_IMODE(place.stat().st_mode) for place in (path, path.parent)] == [0o600, 0o700]
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPROFILEIMPORTTIME", "1")
        imported = prompt(space, "The clay is in the cellar").stderr
    assert "hosts.desk.hook" in imported
    assert [name for name in ("click", "msgspec", "jizhu.memory", "subprocess") if name in imported] == []
    assert resident() == first
    os.kill(first, signal.SIGKILL)
    assert prompt(space, "The glaze is on the shelf").stderr == ""
    assert resident() != first
    assert [space.read(JOURNAL).count(word) for word in ("shed", "cellar", "shelf")] == [1, 1, 1]


def test_one_that_hangs_is_waited_for_only_once(space, monkeypatch):
    prompt(space, "The kiln is in the shed")
    hung, [path] = resident(), sockets()
    os.kill(hung, signal.SIGSTOP)
    try:
        with monkeypatch.context() as patch:
            patch.setattr(hook, "_ANSWER_SECONDS", 0.1)
            with pytest.raises(TimeoutError):
                hook.ask(str(path), {})
        assert prompt(space, "The clay is in the cellar").stderr == ""
        assert resident() != hung
    finally:
        os.kill(hung, signal.SIGKILL)


@pytest.mark.slow
def test_it_is_replaced_after_an_upgrade(space, tmp_path, monkeypatch):
    installed = shutil.copytree(Path(jizhu.__file__).parent, tmp_path / "site/jizhu")
    monkeypatch.setenv("PYTHONPATH", str(installed.parent))
    prompt(space, "The kiln is in the shed")
    events = installed / "hosts/desk/events.py"
    events.write_text(events.read_text().replace("is unknown", "is new to this version"))
    answer = space.run("hook", "codex", stdin='{"hook_event_name": "Teleport"}', process=True)
    assert "is new to this version" in answer.stdout


def test_it_exits_when_idle(space):
    path = hook.address(str(space.root))
    (serving := threading.Thread(target=Resident(str(space.root), path, idle_seconds=1).serve)).start()
    eventually(lambda: hook.ask(path, {}))
    serving.join()
    assert sockets() == []


@pytest.mark.parametrize("obstacle", ["open folder", "failed start"])
def test_without_it_the_hook_still_journals(space, obstacle):
    path = Path(hook.address(str(space.root)))
    if obstacle == "open folder":
        path.parent.chmod(0o777)
    else:
        Path(f"{path}.lock").mkdir()
    done = prompt(space, "The kiln is in the shed")
    assert "without the resident process" in done.stderr
    assert "Friday" in done.stdout
    assert "shed" in space.read(JOURNAL)


@pytest.mark.parametrize("variable", [("JIZHU_HOOKS", "off"), ("OPENCLAW_CLI", "1")])
def test_a_run_can_be_left_without_memory(space, monkeypatch, variable):
    monkeypatch.setenv(*variable)
    assert prompt(space, "The kiln is in the shed").stdout == ""
    assert not space.exists(JOURNAL)


def test_no_fault_gives_the_exit_code_that_stops_a_prompt(space):
    shutil.rmtree(space.root)
    assert "no workspace" in json.loads(prompt(space, "The kiln is in the shed").stdout)["systemMessage"]
    assert not space.root.exists()
    assert "cursor" in space.run("hook", "cursor", status=1).stderr


@pytest.mark.slow
def test_three_hosts_at_once_lose_and_double_nothing(space):
    said = {
        host: [f"{host} counted {n} bowls today" for n in range(12)]
        for host in ("claude-code", "codex", "openclaw")
    }
    origin = {"workspace": str(space.root), "session": "agent:main:main"}
    requests = [
        {"id": n, "method": "hear", "params": {"origin": origin, "text": text, "id": text}}
        for n, text in enumerate(said["openclaw"] * 2)
    ]
    child = [sys.executable, "-m", "jizhu.openclaw.bridge"]
    with ThreadPoolExecutor(5) as pool:
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        work = [pool.submit(subprocess.run, child, input=lines, text=True, capture_output=True, check=True)]
        for texts in zip(said["claude-code"] * 2, said["codex"] * 2, strict=True):
            work += [pool.submit(prompt, space, text, text.split()[0]) for text in texts]
    assert all(done.result().returncode == 0 for done in work)
    assert [space.read(JOURNAL).count(text) for texts in said.values() for text in texts] == [1] * 36


@pytest.mark.slow
def test_upkeep_runs_when_it_is_due_and_the_owner_has_paused(space, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    space.write("memory/2025-01-05.md", "- The old kiln was sold\n")
    hooks = Hooks(str(space.root))
    chores.do_what_is_due(hooks, quiet_seconds=1)
    assert space.exists("memory/2025-01-05.md")
    chores.do_what_is_due(hooks, chores.QUIET_SECONDS)
    assert not space.exists("memory/2025-01-05.md")
    assert space.exists(".jizhu-backup")
    space.write("memory/2025-01-06.md", "- The new kiln came\n")
    chores.do_what_is_due(hooks, chores.QUIET_SECONDS)
    assert space.exists("memory/2025-01-06.md")
    space.at("2026-03-05T10:00:00Z")
    chores.do_what_is_due(hooks, chores.QUIET_SECONDS)
    assert not space.exists("memory/2025-01-06.md")
