import json
import signal
import subprocess

import pytest

from jizhu import JizhuError

RULES = "shared-knowledge/standards/rules.md"


def at_once(*commands):
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
    return [(process.communicate()[0], process.returncode) for process in running]


def test_three_nodes_with_two_agents_on_one(make_space, sshd, hub, tmp_path):
    agents = writer, editor, laptop, server = [
        make_space(name, model=False) for name in ("writer", "editor", "laptop", "server")
    ]
    for member in (writer, editor):
        member.memory.team_join(tmp_path / "team", publish=True)
    for agent in agents:
        agent.memory.sync_setup(sshd.url(hub))
        agent.memory.remember(f"Rule of the {agent.root.name}", kind="rule", shared=True)
        agent.memory.kb_add(title=agent.root.name, content="x")
    assert [status for _, status in at_once(*(agent.command("sync") for agent in agents))] == [0] * 4
    assert [agent.memory.sync().conflicts for agent in agents] == [[]] * 4
    assert len({agent.read(RULES) + agent.read("memory/shared/knowledge-base.json") for agent in agents}) == 1
    assert (server.read(RULES).count("Rule of the"), len(editor.memory.kb_list().entries)) == (4, 4)

    old = laptop.memory.recall("Rule of the server").hits[0]
    line = next(n for n, text in enumerate(laptop.read(RULES).split("\n"), 1) if "the server" in text)
    laptop.memory.remember("标题不超过二十个字", replaces=f"{old.path}:{line}")
    laptop.memory.sync()
    writer.memory.sync()
    booted = editor.memory.boot(audience="subagent").text
    assert ("标题不超过二十个字" in booted, "Rule of the server" in booted) == (True, False)

    claims = at_once(*(agent.command("--json", "publish", "claim", "小红书", "修窑") for agent in agents))
    assert sorted(status for _, status in claims) == [0, 3, 3, 3]
    assert {json.loads(output)["state"] for output, _ in claims} == {"claimed"}


def test_a_hub_that_is_down_or_hangs_loses_nothing(node, sshd, hub):
    a = node("a", sshd.url(hub))
    a.write(RULES, "- one\n")
    sshd.stop()
    with pytest.raises(JizhuError, match="Connection refused"):
        a.memory.sync()
    assert "Connection refused" in a.run("publish", "claim", "blog", "Kiln", status=3).stdout
    assert a.memory.publish_list().claims == []

    sshd.start()
    settings = a.read("jizhu.toml")
    a.settings(f"{settings}timeout_seconds = 0.5\n")
    sshd.process.send_signal(signal.SIGSTOP)
    with pytest.raises(JizhuError, match="no answer"):
        a.memory.sync()
    sshd.process.send_signal(signal.SIGCONT)
    a.settings(settings)
    assert a.memory.sync().pushed == 1


@pytest.mark.parametrize(
    ("client", "message"), [({"key": "stranger"}, "Permission denied"), ({"known": "none"}, "Host key")]
)
def test_ssh_never_asks_a_question(plain_space, sshd, hub, monkeypatch, client, message):
    monkeypatch.setenv("GIT_SSH_COMMAND", sshd.client(**client))
    with pytest.raises(JizhuError, match=message):
        plain_space.memory.sync_setup(sshd.url(hub))
    assert plain_space.memory.sync_status().hub is None
