"""The Python side of the plugin, asked as the plugin asks it."""

import json
import subprocess
import sys

import msgspec
import pytest
from hosts.mocks import eventually

from jizhu import Memory
from jizhu.hosts import spaces
from jizhu.hosts.openclaw import bridge, jobs
from jizhu.hosts.openclaw.service import Service
from jizhu.text.tokens import count_tokens

KEYWORDS_ONLY = '[models]\nencoder = "none"\n'


class Plugin:
    def __init__(self, space):
        self.space, self._service, self.workspace = space, Service(), str(space.root)

    def ask(self, method, **params):
        request = msgspec.convert(params, bridge._shape(method))
        return msgspec.to_builtins(getattr(self._service, method)(request))

    def configure(self, toml):
        self.space.settings(f"{KEYWORDS_ONLY}[openclaw]\n{toml}\n")

    def hear(self, text, **origin):
        return self.ask(
            "hear", origin={"workspace": self.workspace, "session": "agent:a:main"} | origin, text=text
        )

    def context(self, text="", **given):
        usual = {"role": "owner", "kind": "person", "fresh": False, "seconds": 60}
        return self.ask("context", workspace=self.workspace, text=text, **usual | given)["text"]

    def standing(self, **given):
        usual = {"session": "main", "role": "owner", "kind": "person", "fresh": False, "seconds": 60}
        return self.ask("context", workspace=self.workspace, text="", **usual | given)["standing"]

    def admit(self, tool, held=(), **arguments):
        here = {"channel": "telegram", "chat": "11", "held": held}
        return self.ask("admit", workspace=self.workspace, tool=tool, arguments=arguments, **here)

    def claims(self):
        return [
            (claim.channel, claim.title, claim.state) for claim in self.space.memory.publish_list().claims
        ]


@pytest.fixture
def plugin(plain_space):
    plain_space.memory.learning_notice()  # as the installer does
    return Plugin(plain_space)


def test_a_new_agents_first_message_makes_its_folder(plugin, tmp_path):
    assert plugin.hear("Call me Wen", workspace=str(tmp_path / "new"))["failure"] is None
    assert "Call me Wen" in (tmp_path / "new/memory/journal/2026-03-04.md").read_text()


def test_broken_settings_stop_only_the_owners_real_messages(plugin):
    plugin.space.settings("timezone = 5")
    assert "没能" in (failure := plugin.hear("记住窑温是一千二")["failure"])
    assert "jizhu.toml" in failure
    assert plugin.hear("/new")["failure"] is None
    assert plugin.hear("Remember me", inGroup=True)["failure"] is None


def test_the_flush_plan_follows_the_settings(plugin):
    assert "memory/2026-03-04.md" in plugin.hear("hi")["plan"]["prompt"]
    plugin.configure('flush_threshold_tokens = 900\nflush_prompt = "Save {this} to {path}"')
    plan = plugin.hear("hi")["plan"]
    assert (plan["softThresholdTokens"], plan["prompt"]) == (900, "Save {this} to memory/2026-03-04.md")
    plugin.configure("flush = false")
    assert plugin.hear("hi")["plan"] is None


def test_cron_turns_read_private_notes_only_if_the_settings_say_so(plugin):
    assert plugin.hear("Summarise the day", trigger="cron")["role"] == "subagent"
    plugin.configure('cron_audience = "owner"')
    assert plugin.hear("Summarise the day", trigger="cron")["role"] == "owner"
    assert list(plugin.space.files()) == ["jizhu.toml"]


def test_what_the_host_injects_is_repeated_only_where_it_cuts_the_file(plugin):
    plugin.space.write("MEMORY.md", "# Memory\n\n- The boiler code is 4417.\n")
    assert plugin.context("What is the boiler code?") == ""
    assert "4417" in plugin.context("What is the boiler code?", hostCharacters=20)
    assert plugin.context("What is the boiler code?", hostCharacters=0, fresh=True).count("4417") == 1
    plugin.space.write("AGENTS.md", "Be brief. " * 9)
    assert "4417" in plugin.context("What is the boiler code?", hostTotal=100)


def test_a_runtime_that_gets_only_a_pointer_to_memory_md_is_given_the_file(plugin):
    plugin.space.write("MEMORY.md", "# Memory\n\n- The boiler code is 4417.\n")
    assert plugin.standing() == ""
    assert "4417" in plugin.standing(session="codex", injectsMemory=False)


def test_an_owner_whom_no_installer_told_of_learning_hears_of_it_once_and_in_private(plain_space):
    plugin = Plugin(plain_space)
    others = [plugin.context("Hi", role="group"), plugin.context("Hi", kind="cron")]
    told = ["tokens a day" in text for text in (*others, plugin.context("Hi"), plugin.context("Hi"))]
    assert told == [False, False, True, False]


def test_each_reader_of_a_shared_conversation_has_its_own_standing_block(plugin):
    plugin.space.write("active-tasks.md", "- [ ] Renew the domain\n")
    assert plugin.standing(kind="relay") == ""
    block = plugin.standing()
    plugin.space.memory.task_add("Sand the shelves")
    assert [plugin.standing(kind=kind) for kind in ("person", "heartbeat", "relay")] == [block] * 3
    assert (plugin.standing(role="group"), plugin.standing(kind="flush")) == ("", "")
    assert ("Renew" in block, "Sand" in block, "Sand" in plugin.standing(fresh=True)) == (True, False, True)


def test_the_agent_is_told_of_closed_tasks_within_the_turns_budget(plugin):
    plugin.space.write("active-tasks.md", "- [ ] Renew the domain\n")
    plugin.space.write(
        "memory/domain.md", "".join(f"- I renewed the domain {n}. {'word ' * 90}\n" for n in range(20))
    )
    notes = plugin.hear("I renewed the domain")["notes"]
    text = plugin.context("I renewed the domain", notes=notes, session="main")
    assert 'Marked done just now, from this message: "Renew the domain"' in text
    assert count_tokens(text) <= 800


def test_a_subagent_gets_the_project_that_its_task_names(plugin):
    for name in ("atlas", "at"):
        plugin.space.write(f"memory/projects/{name}/README.md", f"# {name}\n\n- Page of {name} alone\n")
    task = (
        "[Subagent Context] At work.\n\n[Subagent Task]\n\nTidy up Atlas\n\nBegin. Execute the assigned task."
    )
    text = plugin.context(task, role="subagent", kind="subagent", fresh=True)
    assert ("Page of atlas" in text, "Page of at " in text) == (True, False)


def test_a_turn_does_not_wait_for_an_index_that_is_being_built(plugin):
    plugin.space.write("memory/boiler.md", "- The boiler code is 4417.\n")
    with plugin._service._spaces[plugin.workspace].memory._searcher._refreshing:
        assert plugin.hear("What is the boiler code?")["failure"] is None
        assert plugin.context("What is the boiler code?", seconds=0.2) == ""
    assert "4417" in plugin.context("What is the boiler code?")


def test_the_heartbeat_tells_of_an_error_once_and_again_if_it_returns(plugin):
    def is_told():
        return "Error:" in plugin.context(kind="heartbeat")

    leaked = "# Memory\n\n- Database password: Xk29!vvq81Lmz\n"
    plugin.space.write("MEMORY.md", leaked)
    assert plugin.context(kind="heartbeat", role="group") == ""
    assert [is_told(), is_told()] == [True, False]
    plugin.space.write("MEMORY.md", "# Memory\n")
    assert not is_told()
    plugin.space.write("MEMORY.md", leaked)
    assert is_told()


def test_the_heartbeat_hands_a_doubtful_pair_to_the_agent_once(plugin):
    plugin.space.write("AGENTS.md", "# Rules\n\n- Always deploy on Fridays.\n- Never deploy on Fridays.\n")
    assert ["memory_conflicts" in plugin.context(kind="heartbeat") for _ in range(2)] == [True, False]


def test_an_important_write_is_backed_up_soon(plugin, monkeypatch):
    monkeypatch.setattr(spaces, "BACKUP_DELAY_SECONDS", 0)
    plugin.hear("Remember that the deadline is Thursday, not Friday")
    assert eventually(lambda: plugin.space.memory.backup_list("SESSION-STATE.md").versions, "a backup")


@pytest.mark.parametrize(
    ("rule", "arguments", "claimed"),
    [
        ('"post"', {"title": "Ash", "text": "Long", "platform": "blog"}, ("blog", "Ash")),
        ('"post"', {"articles": [{"title": "草木灰"}]}, ("post", "草木灰")),
        ('"post"', {"text": "A short status"}, ("post", "A short status")),
        (
            '{tool = "post", channel = "wechat", title_argument = "a.name"}',
            {"title": "T", "a": {"name": "N"}},
            ("wechat", "N"),
        ),
        ('{tool = "post", channel_argument = "site"}', {"site": "zhihu", "title": "T"}, ("zhihu", "T")),
    ],
)
def test_the_gate_finds_what_is_published_and_where(plugin, rule, arguments, claimed):
    plugin.configure(f"publish_tools = [{rule}]")
    assert plugin.admit("post", **arguments)["claim"]
    assert plugin.claims() == [(*claimed, "claimed")]
    assert "outcome unknown" in plugin.admit("post", **arguments)["refusal"]


@pytest.mark.parametrize(
    ("outcome", "states"),
    [
        ({"text": "ok"}, ["published"]),
        ({"error": "HTTP 401: bad token"}, []),
        ({"error": "Request timed out"}, ["claimed"]),
        ({"error": "HTTP 504"}, ["claimed"]),
        ({"status": "running"}, ["claimed"]),
    ],
)
def test_a_claim_is_released_only_after_a_sure_failure(plugin, outcome, states):
    plugin.configure('publish_tools = ["post"]')
    plugin.ask(
        "settle", workspace=plugin.workspace, claim=plugin.admit("post", title="Ash")["claim"], **outcome
    )
    assert [state for *_, state in plugin.claims()] == states


def test_a_chat_reply_is_never_blocked(plugin):
    plugin.configure('publish_tools = ["message"]')
    for target in (None, "11", "telegram:11") * 2:
        assert plugin.admit("message", action="send", message="Done", target=target) == {
            "claim": None,
            "refusal": None,
        }
    assert plugin.admit("message", action="send", message="Done", target="@news")["claim"]
    assert plugin.admit("message", action="send", message="Done", target="@news")["refusal"]


def test_the_agents_own_claim_lets_its_call_through(plugin):
    plugin.configure('publish_tools = [{tool = "post", channel = "blog"}]')
    by_hand = {"action": "claim", "channel": "blog", "title": "Ash"}
    claim = plugin.ask(
        "tool", origin={"workspace": plugin.workspace}, name="memory_publish", arguments=by_hand
    )["claim"]
    assert plugin.admit("post", held=[claim], title="Ash") == {"claim": claim, "refusal": None}


def test_a_gate_that_cannot_check_refuses(plugin):
    plugin.configure('publish_tools = [{tool = "post", matching = "("}]')
    assert "no regular expression" in plugin.admit("post", title="Ash")["refusal"]


def test_jobs_are_declared_for_the_workspaces_that_want_them(make_space, tmp_path):
    plain, synced, opted_out = (make_space(name, model=False) for name in "abc")
    synced.memory.sync_setup(tmp_path / "hub.git")
    opted_out.settings("[openclaw]\nupkeep = false\n")
    folders = [str(space.root) for space in (plain, synced, opted_out)] + [str(tmp_path / "absent")]
    declared = {job.key: job.argv[job.argv.index("PLUGIN") + 1 :] for job in jobs.declared("PLUGIN", folders)}
    everywhere = dict.fromkeys(("jizhu:backup", "jizhu:nightly", "jizhu:weekly"), folders[:2])
    assert declared == everywhere | {"jizhu:sync": folders[1:2]}


def test_one_broken_workspace_is_reported_and_spares_the_others(make_space, tmp_path, capsys):
    broken, sound = make_space("a"), make_space("b", model=False)
    broken.settings("timezone = 5")
    sound.write("memory/2025-01-05.md", "# 2025-01-05\n\n- Fixed the kiln door\n")
    assert jobs.main("nightly", str(tmp_path), str(broken.root), str(sound.root)) == 0
    assert "jizhu.toml" in capsys.readouterr().err
    assert "memory/archives/2025-01/2025-01-05.md" in sound.files()
    assert Memory(sound.root).backup_list("memory/archives/2025-01/2025-01-05.md").versions


def test_the_child_survives_bad_requests_and_finishes_its_writes_before_it_exits(plain_space):
    message = {"origin": {"workspace": str(plain_space.root)}, "text": "Call me Wen"}
    requests = [{"id": 1, "method": "__init__", "params": {}}, {"id": 2, "method": "hear", "params": message}]
    lines = "not JSON\n" + "".join(f"{json.dumps(request)}\n" for request in requests)
    child = [sys.executable, "-m", "jizhu.openclaw.bridge"]
    done = subprocess.run(child, input=lines, capture_output=True, text=True, check=True)
    answers = {answer.get("id"): answer for answer in map(json.loads, done.stdout.splitlines())}
    assert "jizhu openclaw install" in answers[1]["error"]
    assert answers[2]["result"]["role"] == "owner"
    assert "Call me Wen" in plain_space.read("memory/journal/2026-03-04.md")
