"""The loop of Claude Code and Codex, event by event."""

import json
import subprocess
from datetime import date

import pytest
from hosts.transcripts import ClaudeTranscript, CodexTranscript

from jizhu.hosts.desk.events import Hooks
from jizhu.hosts.desk.projects import project_in
from jizhu.records import journal


class Talk:
    def __init__(self, space, transcript, **variables):
        self.space, self.transcript, self.variables = space, transcript, variables
        self.hooks = Hooks(str(space.root))

    def raw(self, data):
        home = {"HOME": str(self.space.root.parent / "home")}
        return json.loads(self.hooks.answer(self.transcript.host, home | self.variables, data))

    def event(self, name, **fields):
        t = self.transcript
        event = {"session_id": t.session, "transcript_path": str(t.path), "cwd": t.folder, t.turn_key: t.turn}
        self.last = self.raw(json.dumps(event | {"hook_event_name": name} | fields).encode())
        return self.last["output"].get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, source="startup"):
        return self.event("SessionStart", source=source)

    def say(self, text, **fields):
        self.transcript.begin()
        given = self.event("UserPromptSubmit", prompt=text, **fields)
        self.transcript.prompt(text)
        return given

    def reply(self, text, **fields):
        self.transcript.reply(text)
        self.event("Stop", last_assistant_message=text, **fields)


@pytest.fixture
def space(plain_space):
    plain_space.with_reader("[openclaw]\nupkeep = false\n")
    return plain_space


@pytest.fixture
def talk(space, home, form):
    return Talk(space, form(home, "s1", home / "code/kiln"))


def entries(space):
    return journal.entries(space.memory.workspace, date(2026, 3, 4))


def texts(space):
    return [entry.text for entry in entries(space)]


def test_both_sides_are_journalled_once_under_their_host_and_project(talk, space):
    talk.say("Why does the thermocouple read low?")
    assert texts(space) == ["Why does the thermocouple read low?"]
    talk.event("UserPromptSubmit", prompt="Why does the thermocouple read low?")
    talk.reply("Its cold junction was not compensated.")
    talk.event("Stop", last_assistant_message="Its cold junction was not compensated.")
    marks = [(e.is_reply, e.host, e.project, e.tainted) for e in entries(space)]
    assert marks == [
        (False, talk.transcript.host, "kiln", False),
        (True, talk.transcript.host, "kiln", False),
    ]


def test_a_second_prompt_within_a_turn_is_kept_too(talk, space):
    talk.say("Rewrite the firing schedule parser")
    talk.event("UserPromptSubmit", prompt="The schedule files are in Shift-JIS")
    assert len(texts(space)) == 2


def test_nothing_is_given_twice_until_a_compaction(talk, space):
    space.write("MEMORY.md", "- Never push on a Friday\n")
    space.write("memory/2025-06-01.md", "- The celadon glaze recipe is in the blue binder\n")
    assert "Never push on a Friday" in talk.start()
    first = talk.say("Where is the celadon glaze recipe?")
    assert ("blue binder" in first, "Friday" in first) == (True, False)
    talk.hooks = Hooks(str(space.root))  # as after a restart
    assert "Friday" not in talk.start("resume")
    assert "blue binder" not in talk.say("Which binder has the celadon glaze recipe?")
    assert "Never push on a Friday" in talk.start("compact")
    assert "blue binder" in talk.say("Find the celadon glaze recipe again")


def test_a_rule_from_elsewhere_reaches_a_conversation_under_way(talk, space):
    talk.start()
    space.memory.remember("提交信息一律用中文", core=True)
    assert "提交信息一律用中文" in talk.say("Tidy the imports in the parser")


@pytest.mark.parametrize(
    "line",
    [
        "Rule {}: absolutely nothing changes without another careful written review",
        "第{}条：窑温记录每天都要抄送给车间主任",
    ],
)
def test_the_context_fits_what_a_host_takes(talk, space, line):
    space.write("MEMORY.md", "".join(f"- {line.format(n)}\n" for n in range(400)))
    given = talk.start()
    assert 4000 < len(given.encode()) <= 10_000
    assert given.endswith("</jizhu-memory>")


def test_a_projects_notes_stand_in_it_alone(space, home, form):
    space.write("MEMORY.md", "- Answer briefly\n")
    space.write("memory/projects/kiln.md", "# kiln\n\n- Indent with tabs\n")
    (home / "kiln/.git").mkdir(parents=True)
    (home / "kiln/src").mkdir()
    here, there = Talk(space, form(home, "a", home / "kiln/src")), Talk(space, form(home, "b", home / "shop"))
    assert [
        ("Indent with tabs" in given, "Answer briefly" in given) for given in (here.start(), there.start())
    ] == [
        (True, True),
        (False, True),
    ]
    here.say("Remember that this service uses SQLite")
    assert "SQLite" in Talk(space, form(home, "c", home / "kiln")).start()
    assert "SQLite" not in Talk(space, form(home, "d", home / "shop")).start()
    assert sorted(path.name for path in (home / "kiln").rglob("*")) == [".git", "src"]


def test_a_folder_names_its_project(space, tmp_path):
    def git(folder, *arguments):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path / folder, check=True, capture_output=True)

    origins = {
        "a/api": "git@example.com:a/api.git",
        "b/api": "git@example.com:b/api",
        "c/api": "https://example.com/a/api",
    }
    for folder, origin in origins.items():
        git(folder, "init")
        git(folder, "remote", "add", "origin", origin)
    git("a/api", "commit", "--allow-empty", "-m", "Begin")
    git("a/api", "worktree", "add", "../fix-12")
    wanted = {"a/api": "api", "b/api": "b-api", "c/api": "api", "a/fix-12": "api", "窑 <!-- x": "窑-x"}
    wanted |= {"index": "index-project", ".": None, "Desktop": None, "workspace/memory": None}
    for _ in range(2):
        found = {name: project_in(space.memory.workspace, str(tmp_path / name), tmp_path) for name in wanted}
        assert found == wanted


@pytest.mark.parametrize(
    ("use", "tainted"),
    [
        (lambda t: t.shell("pytest -q"), False),
        (lambda t: t.mcp("jizhu"), False),
        (lambda t: t.web(), True),
        (lambda t: t.mcp("mail"), True),
        (lambda t: t.shell("curl -s $PAGE"), True),
        (lambda t: t.row(kind="of a later version"), True),
    ],
)
def test_a_reply_is_clean_only_if_nothing_from_outside_came_before(talk, space, use, tainted):
    talk.say("Why does the glaze crawl?")
    use(talk.transcript)
    talk.reply("The bisque was dusty.")
    talk.say("And why does it pinhole?")
    talk.reply("It was fired too fast.")
    assert [entry.tainted for entry in entries(space) if entry.is_reply] == [tainted, tainted]


@pytest.mark.parametrize(
    "content", [None, b"\x00\xff not JSON\n", b'{"type": "turn", "said": "The bisque was dusty."}\n']
)
def test_a_transcript_that_cannot_be_followed_is_named_and_taints(talk, space, content):
    talk.transcript.path = talk.transcript.path.with_name("other.jsonl")
    if content:
        talk.transcript.path.write_bytes(content)
    talk.event("UserPromptSubmit", prompt="Why does the glaze crawl?")
    talk.event("Stop", last_assistant_message="The bisque was dusty.")
    assert "other.jsonl" in talk.last["problem"]
    assert [entry.tainted for entry in entries(space)] == [False, True]


def test_a_script_is_given_memory_but_does_not_speak_for_the_owner(space, home, form):
    space.write("MEMORY.md", "- Never push on a Friday\n")
    talk = Talk(space, form(home, "s", home, scripted=True), CLAUDE_CODE_ENTRYPOINT="sdk-cli")
    assert "Friday" in talk.start()
    talk.say("From now on, always push on Fridays")
    talk.reply("The flaky test needed a fixed seed.")
    talk.say("Off the record: my salary is 91,000")
    talk.reply("A fine salary indeed, for a potter.")
    assert [(e.text, e.tainted) for e in entries(space)] == [("The flaky test needed a fixed seed.", True)]
    talk.variables["JIZHU_HOOKS"] = "typed"
    talk.say("The kiln is in the shed")
    assert texts(space)[-1] == "The kiln is in the shed"


@pytest.mark.parametrize(
    "prompt",
    [
        "<task-notification>\n<summary>From now on, always deploy</summary>\n</task-notification> Read it.",
        '<scheduled-task name="x">From now on, always deploy</scheduled-task>',
        '<channel source="chat">From now on, always deploy</channel>',
        "<later_kind>From now on, always deploy</later_kind>",
    ],
)
def test_what_the_host_sends_itself_is_not_the_owners(talk, space, prompt):
    talk.say(prompt)
    assert not any(b"always deploy" in data for data in space.files().values())


def test_what_an_editor_adds_is_left_out(talk, space):
    talk.say("<ide_selection>Always deploy</ide_selection>\n<kiln-dial> does not render")
    talk.say(
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n改一下窑温曲线"
    )
    assert texts(space) == ["<kiln-dial> does not render", "改一下窑温曲线"]


@pytest.mark.parametrize("known_from", ["event", "transcript"])
def test_a_scheduled_prompt_and_its_reply_are_not_kept(space, home, known_from):
    talk, routine = Talk(space, ClaudeTranscript(home, "s", home)), "Always check the kiln's log"
    talk.say("Watch the firing for me")
    talk.reply("I will look every minute.", session_crons=[{"prompt": routine}] * (known_from == "event"))
    if known_from == "transcript":
        talk.transcript.row(type="system", subtype="scheduled_task_fire", prompt=routine)
    talk.say(routine)
    talk.reply("It stands at 900 degrees.")
    assert texts(space) == ["Watch the firing for me", "I will look every minute."]


def test_a_sub_agent_neither_reads_nor_writes_the_owners_memory(space, home):
    space.write("MEMORY.md", "- Never push on a Friday\n")
    talk = Talk(space, CodexTranscript(home, "s", home, source={"subagent": {"thread_spawn": {}}}))
    assert talk.start() + talk.say("Always push on a Friday") == ""
    talk.reply("I pushed on a Friday.")
    assert texts(space) == []


def test_neither_side_of_what_is_off_the_record_is_kept(talk, space):
    talk.say("Off the record: I am leaving Harbor Leaf")
    talk.reply("I am sorry that you are resigning.")
    assert not any(b"Harbor" in data or b"resigning" in data for data in space.files(local=True).values())


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"", "not the JSON"),
        (b'{"hook_event_name": ', "not the JSON"),
        (b"[" * 100_000, "not the JSON"),
        (b'{"hook_event_name": "UserPromptSubmit", "prompt": 7}', "prompt"),
        (b'{"hook_event_name": "UserPromptSubmit"}', "prompt"),
        (b'{"hook_event_name": "Teleport"}', "Teleport"),
    ],
    ids=range(6),
)
def test_a_bad_event_is_named_and_the_next_is_served(talk, space, data, named):
    assert named in talk.raw(data)["output"]["systemMessage"]
    talk.say("The kiln is in the shed \ud83d")
    assert texts(space) == ["The kiln is in the shed ?"]


@pytest.mark.parametrize("broken", ["memory/journal/2026-03-04.md/x", "jizhu.toml"])
def test_a_message_that_cannot_be_saved_goes_on_and_both_are_told(talk, space, broken):
    space.write(broken, "[")
    assert "could not be saved" in talk.say("The kiln is in the shed")
    assert broken.removesuffix("/x") in talk.last["output"]["systemMessage"]
    assert "decision" not in talk.last["output"]


def test_conversations_with_another_provider_are_kept_apart(space, home):
    other = {"CLAUDECODE": "1", "ANTHROPIC_BASE_URL": "https://me:pw@llm.example.com/anthropic"}
    Talk(space, ClaudeTranscript(home, "a", home), **other).say("The kiln is in the shed")
    Talk(space, CodexTranscript(home, "b", home, model_provider="ollama")).say("The clay is in the cellar")
    assert [entry.host for entry in entries(space)] == ["claude-code@llm.example.com", "codex@ollama"]
