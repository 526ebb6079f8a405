"""What has been stored since `v1` opens whole. Most local files read as empty if they cannot be decoded,
so each is tested by its effect.

`local` is its `.jizhu/`, and `test-key.txt` opens nothing but its one invented masked value.
"""

import shutil
from datetime import date
from pathlib import Path

import pytest
from hosts.test_hooks import Talk
from hosts.transcripts import ClaudeTranscript, CodexTranscript
from mock_chat import MockChat

from jizhu.hosts.desk.projects import project_in
from jizhu.records import journal, unread
from jizhu.search.usage import Usage

STORED = Path(__file__).with_name("stored") / "v2"


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home/code/shop").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CODEX_HOME", raising=False)
    return tmp_path / "home"


@pytest.fixture
def memory(space, home, tmp_path, monkeypatch):
    shutil.copytree(STORED / "workspace", space.root, dirs_exist_ok=True)
    shutil.copytree(STORED / "local", space.root / ".jizhu")
    folders = ".jizhu/project-folders.json"
    space.write(folders, space.read(folders).replace("HOME_FOLDER", str(home)))
    shutil.copy(STORED / "test-key.txt", tmp_path / "masked.key").chmod(0o600)
    monkeypatch.setenv("JIZHU_KEY_FILE", str(tmp_path / "secrets.key"))
    space.at("2026-03-04T10:05:00Z")
    return space.memory


def entries(memory, day=date(2026, 3, 4)):
    return journal.entries(memory.workspace, day)


def test_the_journal_has_both_sides_with_their_marks(memory):
    said = entries(memory)
    assert [(e.text, e.is_reply, e.host, e.project, e.tainted) for e in said[2:6]] == [
        ("What does celadon glaze cost?", False, "claude-code", "shop", False),
        ("Eighty yuan a kilo.", True, "claude-code", "shop", True),
        ("简报改到7点半吧，我这周到周五都在景德镇", False, "openclaw", None, False),
        ("好的。", True, "openclaw", None, False),
    ]
    assert [entry.off for entry in said] == [False] * 8 + [True] * 2
    assert [entry.imported for entry in entries(memory, date(2026, 1, 10))] == [True, True]
    assert [one.key for one in unread.waiting(memory.workspace)] == [entry.key for entry in said[:8:2]]


def test_changes_are_listed_and_can_be_undone(space, memory):
    changes = memory.changes().changes
    assert len(changes) == len(list((STORED / "local/changes").iterdir()))
    assert [change.summary for change in changes if change.undone] == ["Remembered: Fire on Sundays"]
    [learned] = [change for change in changes if change.quote == "简报改到7点半"]
    assert (learned.by, "+- 每日简报: 7:30" in learned.diff) == ("learning", True)
    memory.undo(learned.id)
    assert "每日简报: 8:00" in space.read("MEMORY.md")


def test_learned_notes_keep_their_sources_and_marks(space, memory):
    assert [(v.text, v.source) for v in memory.history("MEMORY.md:4").versions] == [
        ("每日简报: 8:00", None),
        ("每日简报: 7:30", "简报改到7点半"),
    ]
    assert "景德镇" in memory.recall("出差").hits[0].text
    assert "2026-03-08" in memory.boot().text
    space.at("2026-03-07T10:00:00Z")
    assert "2026-03-08" not in memory.boot().text


def test_learning_goes_on_where_it_was_killed(space, memory):
    status = memory.learning_status()
    assert (status.spent > 0, status.waiting) == (True, 0)
    assert [refusal.edit["text"] for refusal in status.refused] == ["Likes opera"]
    assert "7:30" in memory.learning_news()
    with MockChat() as chat:
        space.settings(f'{space.read("jizhu.toml")}[models.chat]\nurl = "{chat.url}"\nmodel = "mock"\n')
        [applied] = memory.learn().applied
    assert ("Gaoling" in applied.summary, chat.requests) == (True, [])


def test_a_masked_value_and_a_quarantined_message_come_back(memory):
    [masked] = memory.secret_list().masked
    assert memory.secret_get(masked.name).value == "not-a-real-1"
    [held] = memory.quarantine().messages
    memory.quarantine_release(held.id, restore=True)
    assert {"I may sell the studio next spring", "That is a big step."} <= {e.text for e in entries(memory)}


def test_what_was_erased_or_deleted_stays_away(space, memory, home):
    said = {"user": "Where do I send it?", "assistant": "Mira lives at 12 Heron Lane in Leeds. Use a box."}
    memory.flush([{"role": role, "content": text} for role, text in said.items()], session="new")
    assert "Use a box" in entries(memory)[-1].text
    assert not any(b"Heron" in data for data in space.files().values())
    memory.forget("memory/2026-03-04.md:10", erase=True)
    assert "NAS" in space.read("memory/2026-03-04.md")

    past = CodexTranscript(home, "old", home / "code/shop")
    past.exchange("Why does the thermocouple read low?", "Its cold junction drifted.")
    (space.root / "memory/journal/2026-01-10.md").unlink()
    imported = memory.import_("codex")
    assert (imported.messages, imported.skipped) == (0, 2)


def test_a_project_keeps_its_name_and_its_notes(memory, home):
    (home / "client/shop").mkdir(parents=True)
    assert project_in(memory.workspace, str(home / "client/shop"), home) == "client-shop"
    here, elsewhere = (memory.boot(project=name).text for name in ("shop", "blog"))
    for words in ("old migrations", "port 6544", "Renew the domain"):
        assert (words in here, words in elsewhere) == (True, False)
    assert [str(task.due) for task in memory.task_list().tasks] == ["2026-03-20"]


def test_an_open_conversation_is_not_booted_again(space, memory, home):
    known, new = (Talk(space, ClaudeTranscript(home, name, home / "code/shop")) for name in ("s1", "s2"))
    assert ["port 6544" in talk.say("Tidy the imports") for talk in (known, new)] == [False, True]


def test_usage_stands(memory):
    assert Usage(memory.workspace).unanswered()[0].question == "zebra crossing"


def test_the_state_files_times_follow_a_change_of_zone(space, memory):
    space.settings(space.read("jizhu.toml").replace("Asia/Shanghai", "UTC"))
    memory.turn("Remember that the kiln is in Hall B", recall=False)
    assert "[2026-03-04 10:00] Remember that staging" in space.read("SESSION-STATE.md")
