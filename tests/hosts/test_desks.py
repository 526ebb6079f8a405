"""The real Claude Code and Codex."""

import json
from functools import partial

import pytest
from hosts.across import one_memory_across_hosts
from hosts.desks import ClaudeCode, Codex
from hosts.mocks import eventually
from support import JIZHU

from jizhu.hosts.desk.installed import HOSTS, borrowed_chat

pytestmark = pytest.mark.slow

JOURNAL = "memory/journal/2026-03-04.md"


@pytest.fixture
def space(plain_space):
    plain_space.write("MEMORY.md", "- Never push on a Friday\n")
    plain_space.write(JOURNAL, "")
    return plain_space


@pytest.fixture(params=[ClaudeCode, Codex], ids=lambda kind: kind.name)
def desk(request, space, tmp_path):
    with request.param(tmp_path, space.root) as host:
        host.install()
        yield host


def written(space, words):
    return eventually(lambda: [line for line in space.read(JOURNAL).split("\n") if words in line], words)[0]


def test_the_whole_loop(desk, space, make_space):
    space.write("memory/2025-06-01.md", "- The celadon glaze recipe is in the blue binder\n")
    shell = (
        ("Bash", {"command": "echo hi"})
        if desk.name == "claude-code"
        else ("exec_command", {"cmd": "echo hi"})
    )
    desk.model.script("Where is the celadon", shell, "It is on page nine of that binder.")
    with desk.opened() as terminal:
        terminal.type("Where is the celadon glaze recipe?")
        sent = desk.model.turn("Where is the celadon")
        assert "project:kiln-control" in written(space, "Where is the celadon")
        assert (sent.count("Never push on a Friday"), sent.count("blue binder")) == (1, 1)
        assert "tainted" not in written(space, "page nine")

        terminal.type("/compact")
        eventually(lambda: b"ompacted" in terminal.screen, "the compaction")
        terminal.type("Tidy the imports")
        assert "Never push on a Friday" in desk.model.turn("Tidy the imports")
        written(space, "↳ Noted.")

    desk.scripted("From now on, always push on a Friday")
    assert "Never push on a Friday" in desk.model.turn("always push")
    assert not any(b"always push" in data for data in space.files().values())
    assert [path.name for path in desk.project.rglob("*")] == [".git"]
    assert json.loads(desk.jizhu(desk.name, "status", "--json"))["ok"]

    assert json.loads(desk.jizhu("import", desk.name, "--json"))["messages"] == 0
    desk.workspace = make_space("fresh").root
    imported = json.loads(desk.jizhu("import", desk.name, "--json"))
    assert (imported["conversations"], imported["messages"], imported["warnings"]) == (1, 4, [])


def test_a_note_that_the_model_keeps_is_filed_under_the_project(desk, space):
    if desk.name == "codex":
        tool, server = "mcp__jizhu.memory_remember", "mcp_servers.jizhu"
        options = ["-c", f"{server}.required=true", "-c", f'{server}.env_vars=["PYTHONPATH"]']
    else:
        tool = "mcp__jizhu__memory_remember"
        options = ["--allowedTools", tool]
    desk.model.script("Keep the port", (tool, {"text": "Staging is on port 6544"}))
    desk.scripted("Keep the port", *options, MCP_CONNECT_TIMEOUT_MS="120000", MCP_TIMEOUT="120000")
    assert "6544" in space.read("memory/projects/kiln-control.md")


def test_the_tools_are_offered_at_once_and_reading_needs_no_approval(desk, space):
    space.memory.kb_add(title="Firing schedule", content="Ramp at 80 degrees an hour")
    is_codex = desk.name == "codex"
    desk.model.script(
        "List the entries", ("mcp__jizhu.memory_kb", {"action": "list"}) if is_codex else "Noted."
    )
    # Neither host waits long for a server before its first turn, and a busy machine is slow.
    patient = ["-c", "mcp_servers.jizhu.required=true"] if is_codex else []
    desk.scripted("List the entries", *patient, MCP_CONNECT_TIMEOUT_MS="120000", MCP_TIMEOUT="120000")
    first, *rest = desk.model.asked("List the entries")
    if is_codex:
        assert "kb-001" in json.dumps(rest[-1]["input"][-1])
    else:
        [search] = [tool for tool in first["tools"] if tool["name"] == "mcp__jizhu__memory_search"]
        assert not search.get("defer_loading")


@pytest.mark.parametrize("model", [None, "gpt-6.3-astra"])
def test_the_borrowed_model_has_no_tools_servers_or_hooks(desk, space, tmp_path, model):
    started = tmp_path / "started"
    scope = ["--scope", "user"] if desk.name == "claude-code" else []
    desk.run("mcp", "add", *scope, "other", "--", "/usr/bin/touch", str(started))
    (private := tmp_path / "private.txt").write_text("A private file")
    host, before = HOSTS[desk.name](desk.environment), space.files(local=True)
    borrow = partial(borrowed_chat, host, provider=host.provider(), model=model)
    assert borrow(tmp_path) is None
    desk.model.script("The material", "The answer")
    assert borrow(space.root)("The instructions", f"The material @{private}") == ("The answer", 105)
    [request] = desk.model.requests
    sent = json.dumps(request)
    assert not request.get("tools")
    assert "The instructions" in sent
    assert [
        words for words in ("additional_tools", "memory_search", "Friday", "A private file") if words in sent
    ] == []
    assert not started.exists()
    assert space.files(local=True) == before
    assert list(host.transcripts()) == []


def test_a_conversation_is_learned_through_its_own_host_once_it_pauses(desk, space):
    def hook(name, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(desk.project), **fields}
        return desk.jizhu("hook", desk.name, stdin=json.dumps(event))

    edit = {"op": "add", "from": "m1", "quote": "indent with tabs", "text": "Code is indented with tabs."}
    desk.model.script("indent with tabs", json.dumps({"edits": [edit | {"kind": "rule", "stands": True}]}))
    hook("UserPromptSubmit", prompt="In this repository we indent with tabs")
    space.memory.turn(
        "The gate was painted ochre", session="phone", host=f"{desk.name}@elsewhere", recall=False
    )
    assert desk.model.requests == []
    desk.environment["JIZHU_NOW"] = "2026-03-04T10:30:00Z"
    hook("SessionStart", source="startup")
    page = "memory/projects/kiln-control.md"
    eventually(lambda: space.exists(page) and "indented with tabs" in space.read(page), "the learned note")
    assert space.memory.learning_status().spent >= 105

    hook("UserPromptSubmit", prompt="The controller has a second relay for the vent")
    desk.model.script("second relay", '{"edits": []}')
    desk.jizhu("learn")
    assert desk.model.asked("second relay")
    read = [json.dumps(request).partition("## New conversation")[2] for request in desk.model.requests]
    assert all(talk and "ochre" not in talk for talk in read)


def test_status_sees_whether_codex_trusts_the_hooks(space, make_space, tmp_path):
    with Codex(tmp_path, space.root) as codex:
        codex.jizhu("codex", "install")
        assert "/hooks" in codex.jizhu("codex", "status", status=3)
        codex.trust()
        codex.jizhu("codex", "status")
        codex.workspace = make_space("other").root
        codex.jizhu("codex", "install")
        assert "/hooks" in codex.jizhu("codex", "status", status=3)


def test_one_memory_across_the_three_hosts(tmp_path, monkeypatch):
    monkeypatch.setenv("JIZHU_NOW", "2026-03-04T10:00:00Z")
    one_memory_across_hosts(tmp_path, JIZHU)
