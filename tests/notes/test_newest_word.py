import time

import pytest

from jizhu.notes.placement import make_note, marks_of
from jizhu.notes.remember import keep_note
from jizhu.records.session_state import captured_lines
from jizhu.records.statement import Marks
from jizhu.text.document import Document


@pytest.mark.parametrize(
    ("old", "new"), [("Deploy on Tuesdays", "Deploy on Thursdays"), ("周二发版", "周四发版")]
)
def test_an_edit_back_by_hand_holds(plain_space, old, new):
    memory = plain_space.memory
    plain_space.write("MEMORY.md", f"## Rules\n- {old}\n")
    memory.remember(new)
    memory.remember(new, replaces="MEMORY.md:2")
    plain_space.at("2026-03-05T10:00Z")
    plain_space.write("MEMORY.md", f"## Rules\n- {old}\n")
    assert old in memory.boot().text
    assert new not in memory.boot().text
    assert memory.slim().actions == []
    assert [hit.path for hit in memory.recall(old).hits if hit.status == "current"] == ["MEMORY.md"]
    memory.remember("No deploys", replaces="MEMORY.md:2")
    assert [version.text for version in memory.history("MEMORY.md:2").versions] == [
        old,
        new,
        old,
        "No deploys",
    ]


def test_a_forgotten_note_that_is_typed_in_again_holds(plain_space):
    plain_space.memory.forget(plain_space.memory.remember("The owner takes the 7:40 ferry to work").id)
    plain_space.write("MEMORY.md", "- The owner takes the 7:40 ferry to work\n")
    assert plain_space.memory.recall("ferry").hits[0].status == "current"


@pytest.mark.parametrize("options", [{}, {"kind": "decision"}, {"core": True}])
@pytest.mark.parametrize(
    ("a", "b"), [("My editor is Vim", "My editor is Emacs"), ("例会在周二开", "例会在周四开")]
)
def test_what_is_remembered_again_is_the_newest(plain_space, options, a, b):
    for day, text in enumerate((a, b, a), 4):
        plain_space.at(f"2026-03-0{day}T10:00Z")
        assert plain_space.memory.remember(text, **options).created
    assert a in plain_space.memory.recall(a[:3] if a[0] == "例" else "my editor").hits[0].text
    assert not plain_space.memory.remember(a, **options).created


@pytest.mark.parametrize("line", ["Port: {}", "The service listens on the local port {} only"])
def test_a_new_value_that_stands_under_another_heading_is_not_known_already(plain_space, line):
    page = f"## Shop\n- {line}\n## Blog\n- {line}\n"
    plain_space.write("MEMORY.md", page.format(80, 81))
    assert plain_space.memory.remember(line.format(81), replaces="MEMORY.md:2").line == 2
    assert plain_space.read("MEMORY.md") == page.format(81, 81)
    plain_space.memory.remember(line.format(80), replaces="MEMORY.md:4")
    assert plain_space.read("MEMORY.md") == page.format(81, 80)
    plain_space.memory.remember(line.format(82), replaces="MEMORY.md:2")
    assert plain_space.read("MEMORY.md") == page.format(82, 80)


@pytest.mark.parametrize(
    ("old", "new"), [("端口: 8443", "端口又改回 9800 了"), ("Standup: 9:00", "Standup is at 11")]
)
def test_the_kept_value_takes_the_place_of_the_other(plain_space, old, new):
    plain_space.write("MEMORY.md", f"## Shop\n- {old}\n  - set in the panel\n- Other\n")
    plain_space.write("memory/2026-03-03.md", f"- [10:00] {new}\n")
    plain_space.run("conflict", "keep", "memory/2026-03-03.md:1", "MEMORY.md:2")
    assert plain_space.read("MEMORY.md") == f"## Shop\n- {new}\n  - set in the panel\n- Other\n"


def test_the_details_of_a_forgotten_rule_go_with_it(plain_space):
    plain_space.write("MEMORY.md", "- Be brief\n- Deploy on Tuesdays\n  - after lunch\n")
    [note_id] = plain_space.memory.forget("MEMORY.md:2").ids
    assert plain_space.read("MEMORY.md") == "- Be brief\n"
    assert "after lunch" in plain_space.memory.history(note_id).versions[0].text


@pytest.mark.parametrize("zones", [("Asia/Shanghai", "UTC"), ("UTC", "America/Los_Angeles")])
def test_the_state_file_follows_real_time(plain_space, monkeypatch, zones):
    try:
        for zone, minute, hour in zip(zones, ("00", "30"), ("9:00", "11:00"), strict=True):
            monkeypatch.setenv("TZ", zone)
            time.tzset()
            plain_space.at(f"2026-03-04T23:{minute}Z")
            plain_space.memory.turn(f"Remember: the standup is at {hour}")
    finally:
        monkeypatch.setenv("TZ", "UTC")
        time.tzset()
    first, last = captured_lines(Document(plain_space.read("SESSION-STATE.md").encode()))
    assert ("9:00" in first.text, first.at < last.at) == (True, True)


def test_a_project_note_keeps_its_marks_and_is_replaced_in_place(plain_space):
    memory, marks = plain_space.memory, Marks(("tests", "测试 -->"), None, "Shop")

    def keep(text, replaces=None):
        note = make_note(text, "rule", None, None, True, False, project="my shop", marks=marks)
        return keep_note(memory._workspace, memory._searcher, note, replaces, None)

    first = keep("Use npm")
    second = keep("Use pnpm", first.id)
    assert (second.path, second.line) == ("memory/projects/my-shop.md", first.line)
    assert marks_of(plain_space.line(second.path, second.line)) == Marks(("tests", "测试"), None, "Shop")
    assert "Use npm" not in plain_space.read(second.path)
