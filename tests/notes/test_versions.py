import subprocess

import pytest


@pytest.fixture
def memory(plain_space):
    return plain_space.memory


def standing(memory, query, **options):
    return [
        (hit.text.split(": ")[-1].removeprefix("- "), hit.status)
        for hit in memory.recall(query, **options).hits
    ]


def test_a_correction_keeps_both_facts(plain_space, memory):
    old = memory.remember("我喜欢香菜")
    log = plain_space.read(old.path)
    plain_space.at("2026-03-05T10:00Z")
    assert [hit.id for hit in memory.remember("我不喜欢香菜了").similar] == [old.id]
    assert standing(memory, "我喜欢香菜吗")[0][0] == "我不喜欢香菜了"
    memory.remember("我不喜欢香菜了", replaces=old.id, why="吃腻了")
    assert standing(memory, "喜欢香菜") == [("我不喜欢香菜了", "current"), ("我喜欢香菜", "superseded")]
    assert standing(memory, "香菜", as_of="2026-03-04") == [("我喜欢香菜", "current")]
    assert plain_space.read(old.path) == log
    assert [(v["text"], v["from"], v["until"]) for v in plain_space.json("history", old.id)["versions"]] == [
        ("我喜欢香菜", "2026-03-04", "2026-03-05"),
        ("我不喜欢香菜了", "2026-03-05", None),
    ]


def test_a_rule_is_replaced_where_it_stands(plain_space, memory):
    plain_space.write("MEMORY.md", "## Rules\r\n1. Deploy on Tuesdays\r\n2. Be brief\r\n")
    memory.remember("Ship on Thursdays", replaces="MEMORY.md:2")
    assert plain_space.read("MEMORY.md") == "## Rules\r\n1. Ship on Thursdays\r\n2. Be brief\r\n"
    assert standing(memory, "deploy")[0] == ("1. Ship on Thursdays", "current")
    assert "SUPERSEDED on 2026-03-04" in plain_space.run("recall", "deploy").stdout
    assert "Tuesdays" not in memory.boot().text
    assert [status for _, status in standing(memory, "deploy ship", as_of="2026-03-01")] == ["current"]


def test_going_back_to_an_old_value(plain_space, memory):
    note = memory.remember("Port is 80", core=True)
    for day, port in ((5, 81), (6, 80)):
        plain_space.at(f"2026-03-0{day}T10:00Z")
        note = memory.remember(f"Port is {port}", replaces=note.id)
    assert standing(memory, "port") == [("Port is 80", "current"), ("Port is 81", "superseded")]
    assert standing(memory, "port", as_of="2026-03-05")[0] == ("Port is 81", "current")
    assert [version.text[-2:] for version in memory.history(note.id).versions] == ["80", "81", "80"]


def test_a_forgotten_note_is_history_until_it_is_remembered_again(memory):
    note = memory.remember("The locker is heron-731")
    memory.forget(note.id)
    assert memory.recall("locker").verdict == "none"
    assert "heron" not in memory.boot().text
    assert memory.history(note.id).versions[0].until is not None
    memory.remember("The locker is heron-731")
    assert standing(memory, "locker") == [("The locker is heron-731", "current")]


def holders(space, word):
    return [path for path, data in space.files(local=True).items() if word.encode() in data]


@pytest.mark.parametrize(
    ("note", "message"),
    [
        ("My locker is heron-731", "Remember: heron-731 is my locker"),
        ("储物柜是 heron-731", "记住，储物柜是heron-731"),
    ],
)
def test_erase_leaves_no_trace(plain_space, memory, note, message):
    memory.turn(message)
    memory.log(f"Went swimming. {note}. Home by six.", title="Pool")
    kept = memory.remember(note, about="gym")
    memory.remember("The gym opens at nine", about="gym")
    memory.recall("heron-731 zebra quartz marble violin")
    plain_space.at("2026-03-12T10:00Z")
    memory.remember("The locker was given up", replaces=kept.id, why="heron-731 broke")
    memory.index()
    assert len(holders(plain_space, "heron")) >= 5
    result = plain_space.json("forget", kept.id, "--erase")
    assert holders(plain_space, "heron") == []
    assert result["warnings"] == []
    assert "Went swimming. [erased]. Home by six." in plain_space.read(kept.path)
    assert standing(memory, "gym opens")[0] == ("The gym opens at nine", "current")


def test_erase_reaches_what_reflect_derived(plain_space, memory):
    note = memory.remember("Chose locker heron-731. It is by the door", kind="decision", about="gym")
    for text in ("Opens at nine", "Has a pool", "Closed on Sundays"):
        memory.remember(text, about="gym")
    plain_space.at("2026-03-12T10:00Z")
    memory.reflect()
    assert any(path.startswith("memory/weekly/") for path in holders(plain_space, "heron"))
    memory.forget(note.id, erase=True)
    assert holders(plain_space, "heron") == []


def test_erasing_a_middle_version_keeps_the_chain(memory):
    first = memory.remember("Gate code is 1111")
    middle = memory.remember("Gate code is 2222", replaces=first.id)
    memory.remember("Gate code is 3333", replaces=middle.id)
    memory.forget(middle.id, erase=True)
    assert [version.text[-4:] for version in memory.history(first.id).versions] == ["1111", "3333"]


def test_erase_says_what_git_and_other_notes_still_hold(plain_space, memory):
    note = memory.remember("My locker is heron-731")
    plain_space.write("memory/2026-01-01.md", "- Label printed for heron-731\n- Done\n")
    commit = memory.backup().commit
    others, history = memory.forget(note.id, erase=True).warnings
    assert "memory/2026-01-01.md:1" in others
    assert commit[:7] in history
    assert subprocess.check_output(
        ["git", "-C", plain_space.root / ".jizhu-backup/repository", "rev-list", "--all"], text=True
    ).startswith(commit[:7])


def test_erasing_a_short_note_spares_its_namesakes(plain_space, memory):
    plain_space.write("memory/a.md", "## One\n- Done\n## Two\n- Done\n- Done with the kiln\n")
    memory.forget("memory/a.md:2", erase=True)
    assert plain_space.read("memory/a.md") == "## One\n## Two\n- Done\n- Done with the kiln\n"
