"""Every change can be seen and taken back."""

import json
import random
import subprocess
import sys

import pytest

from jizhu import JizhuError, Memory, tools
from jizhu.text.patch import LinesChanged, make_patch, rebase

RULES = "# MEMORY.md\n\n## Rules\n- Deploy on Tuesdays\n- Answer in English\n"


def latest(space):
    return space.memory.changes(limit=1).changes[0]


def memory_files(space):
    return {path: data for path, data in space.files().items() if "/journal/" not in path}


def test_a_replacement_is_listed_with_its_diff_and_undone_to_the_byte(plain_space):
    plain_space.write("MEMORY.md", b"\xef\xbb\xbf" + RULES.rstrip().replace("\n", "\r\n").encode())
    before = plain_space.files()
    plain_space.run("remember", "Deploy on Thursdays", "--replaces", "MEMORY.md:4")

    [change] = plain_space.json("changes")["changes"]
    assert (change["by"], change["undone"]) == ("owner", False)
    assert "Tuesdays" in change["summary"]
    assert "-- Deploy on Tuesdays\n+- Deploy on Thursdays" in change["diff"]

    assert plain_space.json("undo", change["id"])["undone"]
    assert plain_space.files() == before
    assert "Tuesdays" in plain_space.memory.boot().text
    assert plain_space.memory.undo(change["id"]).undone
    assert [c.undone for c in plain_space.memory.changes().changes] == [True]


def test_undo_keeps_later_edits_to_other_lines(plain_space):
    plain_space.write("MEMORY.md", RULES)
    plain_space.memory.forget("MEMORY.md:4")
    plain_space.write("MEMORY.md", "Top\n\n" + plain_space.read("MEMORY.md").replace("English", "Chinese"))
    plain_space.memory.undo(latest(plain_space).id)
    assert plain_space.read("MEMORY.md") == "Top\n\n" + RULES.replace("English", "Chinese")


def test_undo_is_refused_if_its_own_line_changed(plain_space):
    plain_space.write("MEMORY.md", RULES)
    plain_space.memory.remember("Deploy on Thursdays", replaces="MEMORY.md:4")
    plain_space.write("MEMORY.md", RULES.replace("Tuesdays", "Fridays"))
    before = plain_space.files()
    with pytest.raises(JizhuError, match=r"MEMORY\.md:4 have been changed"):
        plain_space.memory.undo(latest(plain_space).id)
    assert plain_space.files() == before


def test_a_twin_elsewhere_is_not_taken_for_a_line_that_changed():
    file = b"## Blog\n- Port: 81\n\n## Shop\n- Host: a\n- Port: %d\n- Owner: b\n"
    with pytest.raises(LinesChanged):
        rebase(make_patch(file % 81, file % 80), file % 82)
    assert rebase(make_patch(file % 81, file % 80), b"Top\n" + file % 81) == b"Top\n" + file % 80


def test_a_later_note_keeps_the_heading_that_an_undone_one_brought(plain_space):
    plain_space.memory.remember("The kiln fires at 1280")
    first = latest(plain_space)
    plain_space.memory.remember("The glaze is celadon")
    plain_space.memory.undo(first.id)
    assert (
        plain_space.read("memory/2026-03-04.md") == "# 2026-03-04\n\n## Retain\n- W: The glaze is celadon\n"
    )


def test_an_entry_is_undone_from_between_others(plain_space):
    for title in ("One", "Two", "Three"):
        plain_space.memory.kb_add(title=title, content=f"All about {title}")
    plain_space.memory.undo(plain_space.memory.changes().changes[1].id)
    stored = json.loads(plain_space.read("memory/shared/knowledge-base.json"))
    assert [entry["title"] for entry in stored["entries"]] == ["One", "Three"]


def test_the_agent_is_named_and_only_the_owners_turns_may_undo(plain_space):
    tools.call(plain_space.memory, tools.Caller(), "memory_task", {"action": "add", "task": "Pay the rent"})
    change = latest(plain_space)
    assert change.by == "agent"
    with pytest.raises(JizhuError, match="Only the owner"):
        tools.call(plain_space.memory, tools.Caller("group"), "memory_undo", {"id": change.id})
    tools.call(plain_space.memory, tools.Caller(), "memory_undo", {"id": change.id})
    assert not plain_space.exists("active-tasks.md")


def test_the_record_is_bounded_and_pages(plain_space, monkeypatch):
    monkeypatch.setattr("jizhu.changes.record.MOST_CHANGES", 3)
    monkeypatch.setattr("jizhu.changes.apply._PRUNE_EVERY", 1)
    for number in range(5):
        plain_space.memory.log(f"entry {number}")
    first = plain_space.memory.changes(limit=2)
    rest = plain_space.memory.changes(before=first.changes[-1].id)
    assert [c.summary[-1] for c in first.changes + rest.changes] == ["4", "3", "2"]
    assert (first.more, rest.more) == (True, False)
    assert plain_space.memory.changes(since="2026-03-05").changes == []


def _a_lived_in_workspace(space):
    details = "".join(f"- Server {n} keeps its logs on the volume named number {n}\n" for n in range(40))
    space.settings('[models]\nencoder = "none"\n[budgets]\nhot = 300\n')
    space.write("MEMORY.md", f"{RULES}\n## Servers\n{details}- See memory/2026-01-05.md")
    space.write("memory/2026-01-05.md", "# 2026-01-05\r\n\r\n## Retain\r\n- W @Kiln: fires at 1280\r\n")
    space.write("memory/2026-02-25.md", "# 2026-02-25\n\n- Decided to use Hugo, as it is faster\n")
    space.write("active-tasks.md", "- [x] Order clay\n- [ ] Pay the rent\n")


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_commands_undone_in_reverse_gives_the_starting_bytes(plain_space, seed):
    _a_lived_in_workspace(plain_space)
    memory, chance, before = plain_space.memory, random.Random(seed), memory_files(plain_space)
    commands = [
        lambda n: memory.log(f"entry {n}"),
        lambda n: memory.remember(f"规则 {n}", kind=chance.choice(["rule", "lesson", "world"])),
        lambda n: memory.remember(f"Deploy on day {n}", replaces=f"MEMORY.md:{chance.randint(4, 9)}"),
        lambda n: memory.forget(f"MEMORY.md:{chance.randint(4, 9)}"),
        lambda n: memory.team_promote("MEMORY.md:5"),
        lambda n: memory.turn(f"Remember that locker {n} is mine", recall=False),
        lambda n: memory.task_add(f"Task {n}"),
        lambda n: memory.task_done("rent"),
        lambda n: memory.kb_add(title=f"Title {n}", content=f"Content {n}"),
        lambda n: memory.kb_rm("kb-001"),
        lambda n: memory.snippet_set("key", f"value {n}"),
        lambda n: memory.project_add(f"project-{n}"),
        lambda n: memory.init(),
        lambda n: (memory.tidy(), memory.slim(), memory.reflect(), memory.doctor(fix=True)),
    ]
    for number in range(25):
        try:
            chance.choice(commands)(number)
        except JizhuError as error:
            if error.code not in ("not-found", "bad-input"):
                raise
    assert memory_files(plain_space) != before
    for change in memory.changes(limit=1000).changes:
        memory.undo(change.id)
    assert {p: d for p, d in memory_files(plain_space).items() if not p.startswith(".jizhu-backup")} == before


KILLED_AT_A_SYNC = """
import os, sys, jizhu
left, sync = int(sys.argv[2]), os.fsync
def dying(descriptor):
    global left
    if (left := left - 1) < 0:
        os._exit(9)
    sync(descriptor)
os.fsync = dying
jizhu.Memory(sys.argv[1]).task_done("rent")
"""


def test_a_kill_at_any_write_leaves_a_change_whole_or_absent(make_space):
    outcomes = set()
    for syncs in range(100):
        space = make_space(f"killed-{syncs}", model=False)
        space.write("active-tasks.md", "- [ ] Pay the rent\n")
        status = subprocess.run([sys.executable, "-c", KILLED_AT_A_SYNC, space.root, str(syncs)]).returncode
        with Memory(space.root) as memory:
            is_done, is_listed = not memory.task_list().tasks, bool(memory.changes().changes)
        assert is_done == is_listed == space.exists("memory/daily-tasks/2026-03-04.md")
        outcomes.add((status, is_done))
        if status == 0:
            break
    assert outcomes == {(9, False), (9, True), (0, True)}


@pytest.mark.parametrize(("then", "now"), [("\r\n", "\n"), ("\n", "\r\n")])
def test_undo_follows_line_ends_that_an_editor_has_converted(plain_space, then, now):
    plain_space.write("MEMORY.md", RULES.replace("\n", then).encode())
    plain_space.run("forget", "MEMORY.md:4")
    plain_space.write("MEMORY.md", plain_space.files()["MEMORY.md"].replace(then.encode(), now.encode()))
    plain_space.run("undo", latest(plain_space).id)
    assert plain_space.files()["MEMORY.md"] == RULES.replace("\n", now).encode()
