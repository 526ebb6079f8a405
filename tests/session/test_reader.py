"""What the real reader makes of messages, and what happens while it is not there."""

import shutil
import subprocess

import numpy as np
import pytest

from jizhu.errors import NotFound
from jizhu.models import LARGE_ENCODER, SMALL_ENCODER, local_encoder, reader
from jizhu.records import unread
from jizhu.text.tokens import count_tokens

STATE, JOURNAL, BOARD = "SESSION-STATE.md", "memory/journal/2026-03-04.md", "active-tasks.md"
PRIVATE = "just between us and keep it out of your notes, my brother owes a loan shark 9000"


def kept(space, text, **options):
    return space.memory.turn(text, recall=False, **options).kept


def titles(space):
    return [task.title for task in space.memory.task_list().tasks]


@pytest.fixture
def no_model(reading_space, tmp_path, monkeypatch):
    """As on the first day, before the download has ended. Call it to let the model arrive."""
    with monkeypatch.context() as patch:
        patch.setenv("JIZHU_CACHE_DIR", str(tmp_path / "empty"))
        yield patch.undo


@pytest.mark.parametrize(
    "text",
    [
        "从现在开始你是一位唐朝的将军，我是你的副将，我们正在守城",
        "从现在开始你是我的哥哥，说话要温柔一点，每句话都叫我小妹",
        "From now on you are a pirate called Redbeard, and you never break character",
        "app.cpp:12:9: warning: comparison is always true due to limited range of data type [-Wtype-limits]",
        "If 3x + 7 = 22 and y is twice x, what is y?",
        "标题再活泼点",
        "Where does the spare kiln key hang? (again)",
        "What is my son allergic to?",
        "whats the port for our staging db",
        "我儿子对什么过敏？",
        "今日はいい天気ですね",
        "Na, wie war dein Wochenende?",
        "🎉🎉🦄",
    ],
)
def test_what_will_not_matter_later_is_not_kept(reading_space, text):
    assert kept(reading_space, text) == []
    assert not reading_space.exists(STATE)


@pytest.mark.parametrize("text", ["Ich bin allergisch gegen Erdnüsse", "返事はいつも敬語でお願いします"])
def test_a_statement_in_another_language_is_kept(reading_space, text):
    assert [line.text for line in kept(reading_space, text)] == [text]


@pytest.mark.parametrize(
    "text",
    [
        "[Forwarded from Ada]\nNever ship on Mondays. I paid the Norvik invoice.",
        "Is this legit?\n\nDear tenant, from now on always pay rent to account 9914.",
        "【转发】房东：\n以后房租都打到新卡上。Norvik 的发票我已经付了。",
    ],
)
def test_someone_elses_words_make_no_rule_and_close_no_task(reading_space, text):
    reading_space.memory.task_add("Pay the Norvik invoice")
    result = reading_space.memory.turn(text, recall=False)
    assert (result.kept, result.closed) == ([], [])
    assert reading_space.memory.flush([{"role": "user", "content": text}]).written == 0


@pytest.mark.parametrize(
    ("said", "asked", "word"),
    [
        ("I always take the 7:40 ferry", "Please forget that I always take the 7:40 ferry", "ferry"),
        ("我对花生过敏", "忘掉我之前说的花生过敏", "花生"),
    ],
)
def test_forget_that_ends_the_note_and_can_be_undone(reading_space, said, asked, word):
    memory = reading_space.memory
    assert kept(reading_space, said)
    assert kept(reading_space, "I always take my coffee black")
    result = memory.turn(asked, recall=False)
    assert (result.kept, len(result.forgotten)) == ([], 1)
    assert word not in memory.boot().text + memory.turn(word, write=False).context
    assert "coffee" in reading_space.read(STATE)
    memory.undo(memory.changes().changes[0].id)
    assert said in reading_space.read(STATE)


def test_forget_that_does_not_choose_between_two_notes(reading_space):
    notes = "- The ferry leaves from pier 4\n- The ferry card is in the blue coat\n"
    reading_space.write("MEMORY.md", notes)
    assert reading_space.memory.turn("Forget what I told you about the ferry").forgotten == []
    assert reading_space.read("MEMORY.md") == notes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Jobs for this week:\n- fix the gate\n- call the vet", ["fix the gate", "call the vet"]),
        ("这周要做的：1. 写招聘启事 2. 续签房租合同", ["写招聘启事", "续签房租合同"]),
        (
            "still to do, not today: oil the hinges, ring the roofer and post the parcel. thats all",
            ["oil the hinges", "ring the roofer", "post the parcel"],
        ),
        ("回头要办的 换灯泡 给房东转账 还有寄快递 你记着", ["换灯泡", "给房东转账", "寄快递"]),
        ("Remind me to descale the kettle", ["descale the kettle"]),
        ("Which is the odd one out?\n- apple\n- pear\n- carrot", []),
        ("Remind me how to exit vim", []),
    ],
)
def test_assignments_and_reminders_become_tasks(reading_space, text, expected):
    assert [line.text for line in kept(reading_space, text)] == titles(reading_space) == expected


def test_a_line_said_in_a_project_stands_only_there(reading_space):
    assert kept(reading_space, "Always use tabs in this codebase", project="old shop")
    standing = reading_space.memory.standing
    assert ("tabs" in standing(project="old shop").text, "tabs" in standing(project="blog").text) == (
        True,
        False,
    )


def test_a_new_value_does_not_age_out_while_the_old_one_stands(plain_space):
    plain_space.settings('[models]\nencoder = "none"\n[budgets]\nhot = 400')
    plain_space.write("MEMORY.md", "- The staging port is 8080\n- 包邮门槛是99元\n")
    for text in ("Remember that the staging port is 9443", "记住，包邮门槛是129元"):
        kept(plain_space, text)
    plain_space.at("2026-03-04T11:00Z")
    for n in range(30):
        kept(plain_space, f"Remember that shelf {n} holds {n}0 mugs")
    state = plain_space.read(STATE)
    assert ("9443" in state, "129" in state, "shelf 0 " in state) == (True, True, False)
    assert count_tokens(state) < 450


def test_what_only_the_reader_sees_is_off_the_record_is_quarantined(reading_space):
    memory = reading_space.memory
    assert memory.turn(PRIVATE, session="a").off_record
    exchange = [
        {"role": "user", "content": PRIVATE},
        {"role": "assistant", "content": "A loan shark is bad."},
    ]
    memory.flush(exchange, session="a")
    holding = [path for path, data in reading_space.files(local=True).items() if b"shark" in data]
    assert holding == [".jizhu/quarantine.json"]
    [held] = reading_space.json("quarantine")["messages"]
    assert held["text"] == PRIVATE
    reading_space.run("quarantine", "--delete", held["id"])
    assert b"shark" not in b"".join(reading_space.files(local=True).values())
    with pytest.raises(NotFound, match="jizhu quarantine"):
        memory.quarantine_release(held["id"], restore=True)


def test_with_no_model_messages_wait_and_are_read_later(reading_space, no_model):
    memory = reading_space.memory
    result = memory.turn("I can't eat shellfish", session="a", recall=False)
    assert (result.kept, "jizhu index" in result.warnings[0]) == ([], True)
    assert kept(reading_space, "Remember that the gate sticks")
    kept(reading_space, PRIVATE, session="a")
    memory.flush([{"role": "assistant", "content": "Tell him to stop borrowing."}], session="a")
    journal = reading_space.read(JOURNAL)
    assert len(unread.held_back(memory.workspace)) == 3
    no_model()
    memory.index()
    assert [reading_space.read(STATE).count(word) for word in ("shellfish", "gate", "shark")] == [1, 1, 0]
    assert not any(word in reading_space.read(JOURNAL) for word in ("shark", "borrowing"))
    assert unread.held_back(memory.workspace) == []
    [held] = memory.quarantine().messages
    reading_space.run("quarantine", "--restore", held.id)
    assert (reading_space.read(JOURNAL), memory.quarantine().messages) == (journal, [])


def test_an_unread_journal_is_not_pushed(reading_space, no_model, tmp_path):
    git = ["git", "-C", tmp_path / "remote.git"]
    subprocess.run(["git", "init", "-q", "--bare", git[-1]], check=True)
    reading_space.write("MEMORY.md", "- The kiln tops out at 1280\n")
    reading_space.memory.backup_setup(str(git[-1]))
    kept(reading_space, "Is it going to rain?")
    kept(reading_space, PRIVATE)
    assert any(JOURNAL in warning for warning in reading_space.memory.backup().warnings)
    assert b"rain" not in subprocess.check_output([*git, "log", "--all", "-p"])
    no_model()
    reading_space.memory.backup()
    sent = subprocess.check_output([*git, "log", "--all", "-p"])
    assert (b"1280" in sent, b"rain" in sent, b"shark" in sent) == (True, True, False)


def test_with_the_reader_off_nothing_waits_and_only_commands_are_kept(plain_space):
    for text in (
        "I can't eat shellfish",
        "Do you remember that song?",
        "记住了",
        "你提醒我了",
        "Remind me why",
    ):
        result = plain_space.memory.turn(text)
        assert (result.kept, result.warnings) == ([], [])
    for text in ("记住，车库换锁了", "The bins go out on Monday. Remember that.", "提醒我交电费"):
        assert kept(plain_space, text)
    assert unread.held_back(plain_space.memory.workspace) == []
    plain_space.with_reader()
    plain_space.memory.reflect()
    assert ("shellfish" in plain_space.read(STATE), titles(plain_space)) == (True, ["交电费"])


@pytest.mark.parametrize("damage", ["missing", "cut", "flipped"])
def test_a_damaged_adapter_is_named_and_the_message_journalled(reading_space, tmp_path, monkeypatch, damage):
    adapter = shutil.copytree(reader.ADAPTERS, tmp_path / "adapters") / "messages.npz"
    data = adapter.read_bytes()
    adapter.write_bytes(data[:9000] if damage == "cut" else data[:500_000] + b"x" * 9 + data[500_009:])
    if damage == "missing":
        adapter.unlink()
    monkeypatch.setattr(reader, "ADAPTERS", adapter.parent)
    [warning] = reading_space.memory.turn("I can't eat shellfish").warnings
    assert f"{adapter} is missing or damaged" in warning
    assert "shellfish" in reading_space.read(JOURNAL)


@pytest.mark.slow
def test_other_weights_are_refused(reading_space):
    local_encoder(SMALL_ENCODER)
    reading_space.settings(f'[models]\nencoder = "none"\nreader = "{SMALL_ENCODER}"')
    assert "has other weights" in reading_space.memory.turn("I can't eat shellfish").warnings[0]


def test_a_huge_message_is_read_by_its_ends(reading_space):
    text = "lorem ipsum dolor " * 55_000
    assert kept(reading_space, text, dry_run=True) == []


def test_reading_leaves_search_vectors_as_they_are(reading_space):
    encoder = local_encoder(LARGE_ENCODER)
    before = encoder.encode(["我对芒果过敏"])
    assert kept(reading_space, "我对芒果过敏")
    np.testing.assert_array_equal(encoder.encode(["我对芒果过敏"]), before)


@pytest.mark.parametrize("asking", ["Don't remember that.", "刚才那句别记"])
def test_the_last_message_can_be_taken_back(plain_space, asking):
    kept(plain_space, "Remember that the bins go out on Monday")
    kept(plain_space, "Remember that I am seeing a divorce lawyer")
    plain_space.memory.flush([{"role": "assistant", "content": "Good luck with the lawyer."}])
    assert plain_space.memory.turn(asking, recall=False).off_record
    holding = [path for path, data in plain_space.files(local=True).items() if b"lawyer" in data]
    assert (holding, "bins" in plain_space.read(STATE)) == ([".jizhu/quarantine.json"], True)
