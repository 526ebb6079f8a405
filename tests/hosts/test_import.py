"""Past conversations, brought into the journal."""

import json
import sqlite3
from datetime import timedelta

import pytest
import zstandard
from hosts.test_hooks import Talk
from hosts.transcripts import START, ClaudeTranscript, CodexTranscript
from mock_embedder import MockEmbedder

from jizhu import JizhuError
from jizhu.records import journal


@pytest.fixture
def space(plain_space, home):
    return plain_space


def entries(space):
    workspace = space.memory.workspace
    return [
        entry for path in journal.journal_paths(workspace) for entry in journal.entries_in(workspace, path)
    ]


def texts(space):
    return [entry.text for entry in entries(space)]


def counts(space, *arguments):
    result = space.json("import", *arguments)
    return result["conversations"], result["messages"], result["skipped"]


def files(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_it_comes_in_under_its_own_day_masked_and_once(space, home, form):
    past = form(home, "a", home / "kiln", START + timedelta(hours=8))
    past.exchange(
        "Why does the thermocouple read low? My password is hunter2x9", "Its cold junction drifted."
    )
    past.begin()
    past.prompt("查一下釉料的价格")
    past.reply("我先搜一下。")
    past.web()
    past.reply("青釉每公斤八十元。")
    form(home, "b", home, scripted=True).exchange("Summarise this page", "It is about kilns.")
    space.settings('timezone = "Asia/Shanghai"\n[models]\nencoder = "none"\n')
    theirs, ours = files(home), space.files()
    assert counts(space, form.host, "--dry-run") == (1, 4, 2)
    assert (space.files(), list(space.root.glob(".jizhu/*.json"))) == (ours, [])
    assert counts(space, form.host) == (1, 4, 2)
    assert [(e.is_reply, e.tainted) for e in entries(space)] == [(0, 0), (1, 0), (0, 0), (1, 1)]
    marks = {(e.path, e.host, e.project, e.imported) for e in entries(space)}
    assert marks == {("memory/journal/2026-01-11.md", form.host, "kiln", True)}
    assert not any(b"hunter2x9" in data for data in space.files(local=True).values())
    assert "cold junction" in " ".join(hit.text for hit in space.memory.recall("cold junction").hits)
    assert not space.exists("SESSION-STATE.md")
    assert counts(space, form.host) == (0, 0, 6)
    assert files(home) == theirs


def test_no_search_waits_for_a_long_history_to_be_embedded(space, home):
    past = ClaudeTranscript(home, "a", home)
    for number in range(300):
        past.exchange(f"Look into order{number} for me", f"Parcel {number} left the warehouse.")
    space.write("MEMORY.md", "- The kiln is in the shed\n")
    with MockEmbedder(width=32) as server:
        endpoint = f'[models.embeddings]\nurl = "{server.url}"\nmodel = "{server.model}"\n'
        space.settings(f'[models]\nreader = "none"\n{endpoint}')
        space.run("import", "claude-code")
        found = space.memory.recall("order217")
        assert "order217" in found.hits[0].text
        assert "jizhu index" in " ".join(found.warnings)
        assert space.memory.status().embedded == 1
        space.memory.index()
        assert space.memory.recall("order217").warnings == []


def test_since_limits_it_and_the_rest_falls_into_place(space, home, form):
    past = form(home, "a", home).exchange("The kiln is in the shed", "That is a dry place.")
    past.now += timedelta(days=3)
    past.exchange("The kiln moved to the barn", "That is a longer walk.")
    assert counts(space, form.host, "--since", "2026-01-12") == (1, 2, 0)
    assert counts(space, form.host) == (1, 2, 2)
    assert texts(space)[::2] == ["The kiln is in the shed", "The kiln moved to the barn"]


def test_what_is_private_erased_or_deleted_stays_out(space, home, form):
    past = form(home, "a", home).exchange("Off the record: I am leaving Harbor Leaf", "That is a big step.")
    past.exchange("Mia lives at 14 Quince Lane", "I will send it there.")
    past.exchange("The kiln is in the shed", "That is a dry place.")
    space.memory.forget(space.memory.remember("Mia lives at 14 Quince Lane").id, erase=True)
    space.run("import", form.host)
    assert texts(space) == ["The kiln is in the shed", "That is a dry place."]
    (space.root / entries(space)[0].path).unlink()
    assert counts(space, form.host)[1] == 0


def test_what_the_hooks_wrote_or_a_fork_copied_is_not_doubled(space, home, form):
    talk = Talk(space, form(home, "live", home))
    talk.say("The kiln is in the shed")
    talk.reply("That is a dry place.")
    for session in ("parent", "fork"):
        form(home, session, home).exchange("The clay is in the cellar", "That keeps it damp.")
    space.run("import", form.host)
    assert len(texts(space)) == len(set(texts(space))) == 4


def test_claude_codes_own_rows_are_not_the_owners(space, home):
    past = ClaudeTranscript(home, "a", home)
    past.prompt("Always check the kiln", isMeta=True, promptSource="system")
    past.reply("It stands at 900 degrees.")
    past.prompt("A summary of the talk", isCompactSummary=True)
    past.prompt("Search the code", isSidechain=True)
    past.prompt("A peer's words", origin={"kind": "peer"})
    past.prompt("<command-name>/compact</command-name>")
    assert counts(space, "claude-code")[1] == 0


def test_an_older_codex_transcript_is_read(space, home):
    past = CodexTranscript(home, "a", home)
    past.row(type="event_msg", payload={"type": "user_message", "message": "The kiln is in the shed"})
    past.row(type="event_msg", payload={"type": "agent_message", "message": "That is a dry place."})
    assert counts(space, "codex") == (1, 2, 0)


def test_a_damaged_or_changed_transcript_is_named_and_the_rest_comes_in(space, home, form):
    torn = form(home, "torn", home).exchange("The kiln is in the shed", "That is a dry place.")
    with torn.path.open("ab") as file:
        file.write(b'{"type": "us\x00\xff\n')
    torn.exchange("The clay is in the cellar", "That keeps it damp.")
    form(home, "changed", home).row(type="turn", payload={"said": "The glaze is on the shelf"})
    result = space.json("import", form.host)
    assert result["messages"] == 4
    assert [
        name in warning
        for name, warning in zip(("torn.jsonl", "changed.jsonl"), result["warnings"], strict=True)
    ] == [1, 1]


@pytest.mark.parametrize("host", ["openclaw", "claude-code", "codex"])
def test_a_host_that_is_not_there_is_named(space, home, host):
    assert str(home) in space.run("import", host, status=1).stderr


def test_a_program_imports_through_memory(space, home, form):
    past = form(home, "a", home / "kiln", START)
    past.exchange("Why does the thermocouple read low?", "Its cold junction drifted.")
    assert space.memory.import_(past.host, since="2099-01-01").messages == 0
    assert (space.memory.import_(past.host, dry_run=True).messages, texts(space)) == (2, [])
    assert space.memory.import_(past.host).messages == len(texts(space)) == 2
    with pytest.raises(JizhuError, match="openclaw, claude-code, codex"):
        space.memory.import_("cursor")


class Agent:
    """The tables that we read, with the columns that we read. The real host's test covers the real ones."""

    def __init__(self, home, name):
        self.file = home / f".openclaw/agents/{name}/agent/openclaw-agent.sqlite"
        self.file.parent.mkdir(parents=True)
        self.run(
            "CREATE TABLE session_windows (session_id, session_key, session_scope, channel, created_at,"
            " chat_type, hook_external_content_source)"
        )
        self.run("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)")
        self.run(
            "CREATE TABLE session_transcript_active_events"
            " (session_id, active_position, event_seq, message_position)"
        )
        self.run("CREATE TABLE session_transcript_cold_archives (session_id, archive_name, archive_blob)")

    def run(self, statement, *values):
        database = sqlite3.connect(self.file)
        with database:
            database.execute(statement, values)
        database.close()

    def said(self, key, text, *, owner=True, scope="conversation", cold=False, **more):
        marks = {} if owner is None else {"senderIsOwner": owner}
        messages = [
            {"role": "user", "content": text, "__openclaw": marks, **more},
            {"role": "assistant", "stopReason": "stop", "content": [{"type": "text", "text": f"So: {text}"}]},
        ]
        events = [
            json.dumps({"id": f"{text}{n}", "timestamp": START.isoformat(), "message": m})
            for n, m in enumerate(messages)
        ]
        self.run(
            "INSERT INTO session_windows VALUES (?, ?, ?, 'telegram', 0, NULL, NULL)",
            text,
            f"agent:main:{key}",
            scope,
        )
        if cold:
            records = [
                {"kind": "event", "row": {"seq": n, "event_json": event}} for n, event in enumerate(events)
            ]
            records += [{"kind": "active", "row": {"event_seq": n, "message_position": n}} for n in range(2)]
            packed = zstandard.compress("\n".join(map(json.dumps, records)).encode())
            self.run("INSERT INTO session_transcript_cold_archives VALUES (?, 'a', ?)", text, packed)
        for n, event in enumerate([] if cold else events):
            stored = (None, zstandard.compress(event.encode())) if n else (event, None)
            self.run("INSERT INTO transcript_events VALUES (?, ?, ?, ?)", text, n + 1, *stored)
            self.run("INSERT INTO session_transcript_active_events VALUES (?, ?, ?, ?)", text, n, n + 1, n)


def test_of_openclaw_only_the_owners_private_talk_comes_in(space, home):
    agent = Agent(home, "main")
    agent.said("main", "The kiln is in the shed")
    agent.said("main", "The clay is in the cellar", cold=True)
    agent.said("main", "The glaze is on the shelf", owner=None)
    agent.said("main", "A stranger's words", owner=False)
    agent.said("main", "Another session's words", provenance={"kind": "inter_session"})
    agent.said("team", "Words in a group", scope="group")
    for key in ("telegram:group:5", "cron:1", "subagent:1", "hook:mail", "dashboard:incognito-1"):
        agent.said(key, f"Words in {key}")
    Agent(home, "work").said("main", "The other agent's talk")
    assert "--unmarked" in space.run("import", "openclaw").stderr
    assert sorted(texts(space))[2:] == ["The clay is in the cellar", "The kiln is in the shed"]
    assert counts(space, "openclaw", "--unmarked")[:2] == (1, 2)
    assert counts(space, "openclaw", "--agent", "work") == (1, 2, 0)
    agent.run("DROP TABLE session_windows")
    assert "openclaw-agent.sqlite" in space.run("import", "openclaw", status=1).stderr


def test_an_emoji_cut_in_half_costs_no_message(space, home, form):
    form(home, "a", home).exchange("Is the kiln 🔥 hot \ud83d", "Yes \udd25, see C:\\ud83d")
    assert space.json("import", form.host)["warnings"] == []
    assert texts(space) == ["Is the kiln 🔥 hot \ufffd", "Yes \ufffd, see C:\\ud83d"]


def damage(past, words):
    rows = past.path.read_text().split("\n")
    past.path.write_text("\n".join(row[:40] if words in row else row for row in rows))


def test_the_reply_to_a_damaged_message_is_not_filed_under_the_one_before(space, home, form):
    past = form(home, "a", home).exchange("The kiln is in the shed", "That is a dry place.")
    past.exchange("Where is the clay?", "In the cellar.").exchange("Who has the key?", "Mia has it.")
    damage(past, "Where is the clay?")
    space.run("import", form.host)
    assert texts(space) == [
        "The kiln is in the shed",
        "That is a dry place.",
        "Who has the key?",
        "Mia has it.",
    ]


def test_a_damaged_row_within_a_turn_does_not_cost_its_reply(space, home, form):
    past = form(home, "a", home)
    past.begin()
    past.prompt("Where is the clay?")
    past.shell("ls cellar")
    past.reply("In the cellar.")
    damage(past, "ls cellar")
    space.run("import", form.host)
    assert texts(space) == ["Where is the clay?", "In the cellar."]
