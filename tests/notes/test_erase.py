import json

import pytest

from jizhu import JizhuError
from jizhu.records.erased import without_erased
from jizhu.workspace import Workspace

JOURNAL = "memory/journal/2026-03-03.md"


def holders(space, word):
    return [path for path, data in space.files(local=True).items() if word.encode() in data]


@pytest.mark.parametrize(
    ("note", "other"),
    [
        (
            "Sam likes green tea",
            "Sam likes coffee, and Ana is allergic to green tea. Her EpiPen is in the blue bag.",
        ),
        ("小王喜欢喝绿茶", "记住，小王喜欢咖啡，小李喝绿茶会过敏"),
    ],
)
def test_a_note_that_shares_the_words_is_listed_and_left(plain_space, note, other):
    kept = plain_space.memory.remember(note, core=True)
    plain_space.memory.turn(other)
    before = plain_space.files()
    said = plain_space.run("forget", kept.id, "--erase").stdout
    assert {path for path, data in before.items() if plain_space.files()[path] != data} == {"MEMORY.md"}
    assert note in said
    assert other in said


@pytest.mark.parametrize(
    "page",
    [
        "## Staging\n- {0}\n## Production\n- {0}\n",
        "## 测试环境\n- {0}\n## 生产环境\n- {0}\n- On production, {0}\n",
        "- Staging\n  - {0}\n- Production\n  - {0}\n",
    ],
)
@pytest.mark.parametrize("erase", [True, False])
def test_the_same_words_under_another_heading_are_another_note(plain_space, page, erase):
    page = page.format("Backups run nightly at 02:00")
    plain_space.write("MEMORY.md", page)
    with pytest.raises(JizhuError, match=r"MEMORY\.md:2 .*MEMORY\.md:4"):
        plain_space.memory.forget(plain_space.memory.history("MEMORY.md:2").versions[0].id, erase=erase)
    result = plain_space.memory.forget("MEMORY.md:2", erase=erase)
    lines = page.split("\n")
    assert plain_space.read("MEMORY.md").split("\n") == lines[:1] + lines[2:]
    assert "MEMORY.md:3" in [line.ref for line in result.look_alikes]
    assert "02:00" in plain_space.memory.boot().text


@pytest.mark.parametrize("ref", ["MEMORY.md:2", "MEMORY.md:2-3", "MEMORY.md:5"])
def test_a_dry_run_shows_what_goes_and_a_retry_is_harmless(plain_space, ref):
    plain_space.write(
        "MEMORY.md", "## Facts\n- Gate code 4471\n- Ana has a cat\n- 周五不发版\n- Tea at four\n"
    )
    before = plain_space.files()
    planned = plain_space.json("forget", ref, "--erase", "--dry-run")
    assert plain_space.files() == before
    assert not plain_space.exists(".jizhu/erased.json")
    assert plain_space.json("forget", ref, "--erase")["removed"] == planned["removed"] != []
    after = plain_space.files()
    assert "erased already" in plain_space.run("forget", ref, "--erase").stdout
    assert plain_space.files() == after != before


def test_a_new_note_on_an_erased_line_can_be_erased(plain_space):
    for text in ("Gate code 4471", "Safe code 9902"):
        note = plain_space.memory.remember(text, core=True)
        assert plain_space.memory.forget(f"MEMORY.md:{note.line}", erase=True).ids == [note.id]


@pytest.mark.parametrize(
    ("note", "reply"),
    [
        ("My locker is heron-731", "Noted, your locker number is heron-731. Enjoy the swim."),
        ("我的储物柜是 heron-731", "好的，已记下你的储物柜是heron-731。Enjoy the swim."),
    ],
)
def test_replies_and_local_state_lose_the_words_for_good(plain_space, note, reply):
    plain_space.write(JOURNAL, f"- [09:00] {note} <!-- msg:aa -->\n- [09:00] ↳ {reply} <!-- reply:bb -->\n")
    kept = plain_space.memory.remember(note, core=True)
    plain_space.write(".jizhu/news.json", json.dumps({"news": [f"Learned: {note}"], "cursor": "aa"}))
    plain_space.memory.forget(kept.id, erase=True)
    assert holders(plain_space, "heron") == []
    assert plain_space.line(JOURNAL, 1) == "- [09:00] [erased] <!-- msg:aa -->"
    assert plain_space.line(JOURNAL, 2).endswith("Enjoy the swim. <!-- reply:bb -->")
    assert json.loads(plain_space.read(".jizhu/news.json"))["cursor"] == "aa"
    assert "heron" not in without_erased(Workspace(plain_space.root), reply)


@pytest.mark.parametrize("said", ["Remember that my locker is heron-731", "记住：我的储物柜是 heron-731"])
def test_it_stays_erased_through_another_flush(plain_space, said):
    memory, talk = plain_space.memory, [{"role": "user", "content": said}]
    memory.flush(talk)
    memory.forget(memory.recall("heron-731").hits[0].id, erase=True)
    memory.flush([*talk, {"role": "user", "content": "Remember that the gym opens at nine"}])
    assert holders(plain_space, "heron") == []
    assert holders(plain_space, "gym opens")


def test_no_undo_brings_it_back_and_other_changes_can_still_be_undone(plain_space):
    memory = plain_space.memory
    note = memory.remember("My locker is heron-731", core=True)
    memory.remember("The gym opens at nine", core=True)
    memory.forget(note.id)
    memory.forget(note.id, erase=True)
    assert holders(plain_space, "heron") == []
    memory.undo(next(made.id for made in memory.changes().changes if "gym" in made.summary))
    assert "gym" not in plain_space.read("MEMORY.md")


@pytest.mark.parametrize(
    ("said", "note"),
    [
        ("Remember that I am allergic to walnuts", "The owner is allergic to walnuts"),
        ("记住我对核桃过敏", "主人对核桃过敏"),
    ],
)
def test_forget_names_the_copies_in_other_words(plain_space, said, note):
    plain_space.memory.turn(said)
    printed = plain_space.run("forget", plain_space.memory.remember(note).id).stdout
    assert "may say the same" in printed
    assert said[-8:] in printed.partition("may say the same")[2]


def test_a_journalled_exchange_and_its_masked_value_go_and_stay_gone(plain_space):
    memory, said = plain_space.memory, "Remember that the Quillon wifi password is crumb2026!x"
    talk = [
        {"role": "user", "content": said},
        {"role": "assistant", "content": "Saved: the Quillon wifi password is crumb2026!x"},
    ]
    [kept] = memory.turn(said, session="a").kept
    memory.flush(talk, session="a")
    assert plain_space.json("secret", "list") != (
        none := plain_space.json("secret", "list").copy() | {"masked": []}
    )
    memory.forget(f"{kept.path}:{kept.line}", erase=True)
    assert plain_space.json("secret", "list") == none
    for session in "ab":
        memory.flush(talk, session=session)
        assert holders(plain_space, "Quillon") == []


def test_the_details_below_an_erased_note_are_listed(plain_space):
    plain_space.write(
        "MEMORY.md", "- My therapist is Dr. Okonkwo\n  - Mondays, 14 Larch Road\n- Tea at four\n"
    )
    left = plain_space.memory.forget("MEMORY.md:1", erase=True).look_alikes
    assert [(line.ref, "Larch" in line.text) for line in left] == [("MEMORY.md:2", True)]


@pytest.mark.parametrize("flags", [("--dry-run",), ()])
def test_erasing_a_forgotten_note_shows_its_words(plain_space, flags):
    kept = plain_space.memory.remember("Sam lives at 9 Elm Street", core=True)
    plain_space.memory.forget(kept.id)
    assert "9 Elm Street" in plain_space.run("forget", kept.id, "--erase", *flags).stdout


def test_a_removed_knowledge_entry_can_be_erased_and_keeps_its_number(plain_space):
    add = ("kb", "add", "--title")
    plain_space.run(*add, "Kiln", "--content", "Fire to cone six")
    plain_space.run(*add, "Okonkwo", "--content", 'Ring twice.\nSay "Larch" at the 诊所 door')
    plain_space.run("kb", "rm", "kb-002")
    plain_space.run("forget", "removed:kb-002", "--erase")
    assert [holders(plain_space, word) for word in ("Okonkwo", "Larch", "诊所")] == [[], [], []]
    assert "cone six" in plain_space.run("changes", "--diff").stdout
    assert "kb-003" in plain_space.run(*add, "Glaze", "--content", "Sieve it twice").stdout


@pytest.mark.parametrize("core", [True, False])
def test_a_replacement_is_not_undone_once_the_old_note_is_erased(plain_space, core):
    memory = plain_space.memory
    old = memory.remember("My locker is heron-731", core=core)
    memory.remember("I keep my things in drawer 12", replaces=old.id)
    replacement = memory.changes().changes[0]
    memory.forget(old.id, erase=True)
    before = plain_space.files()
    assert "was erased" in plain_space.run("undo", replacement.id, status=1).stderr
    assert plain_space.files() == before
    assert holders(plain_space, "heron") == []


def test_undoing_a_replacement_whose_new_note_is_erased_brings_the_old_one_back(plain_space):
    memory = plain_space.memory
    old = memory.remember("I keep my things in drawer 12", core=True)
    new = memory.remember("My locker is heron-731", replaces=old.id)
    replacement = memory.changes().changes[0]
    memory.forget(new.id, erase=True)
    memory.undo(replacement.id)
    assert "drawer 12" in plain_space.read("MEMORY.md")


@pytest.mark.parametrize(
    "store", ["", '{"kiln": "cone six"}', '{"snippets": {"kiln": {"code": "cone six"}}}']
)
@pytest.mark.parametrize("removed", [True, False])
def test_a_snippet_is_erased_with_its_earlier_values(plain_space, store, removed):
    memory = plain_space.memory
    if store:
        plain_space.write("memory/shared/snippets.json", store)
    for key, value in (
        ("kiln", "cone six"),
        ("door", "Ring at Okonkwo"),
        ("door", 'Say "Larch" at the 诊所'),
    ):
        plain_space.run("snippet", "set", key, value)
    ref = memory.recall("Larch").hits[0].id
    if removed:
        plain_space.run("snippet", "rm", "door")
        ref = "removed:door"
    before = plain_space.files()
    assert "Larch" in plain_space.run("forget", ref, "--erase", "--dry-run").stdout
    assert plain_space.files() == before
    plain_space.run("forget", ref, "--erase")
    assert [holders(plain_space, word) for word in ("Okonkwo", "Larch", "诊所")] == [[], [], []]
    assert "erased already" in plain_space.run("forget", ref, "--erase").stdout
    assert [one["value"] for one in plain_space.json("snippet", "list")["snippets"]] == ["cone six"]


def test_a_snippet_is_erased_by_line_only_once_and_only_if_the_line_is_its_own(plain_space):
    path = "memory/shared/snippets.json"
    plain_space.write(path, '{"door": "Ring twice", "kiln": "cone six"}')
    plain_space.run("forget", f"{path}:1", "--erase", status=1)
    plain_space.write(path, '{\n  "door": "Ring twice",\n  "kiln": "cone six"\n}\n')
    for _ in range(2):
        plain_space.run("forget", f"{path}:2", "--erase")
        assert json.loads(plain_space.read(path)) == {"kiln": "cone six"}
