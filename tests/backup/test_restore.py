"""Going back in time, and coming back from there."""

import pytest

from jizhu.errors import BadInput, Conflict, Forbidden, NotFound

MORNING, EVENING, NEXT_DAY = (f"- gate code {code}\n" for code in (1111, 2222, 3333))


@pytest.fixture
def aged(space):
    space.settings('timezone = "Asia/Shanghai"\n[models]\nencoder = "none"\n')
    for moment, text in (("04T09:15:40", MORNING), ("04T20:00", EVENING), ("05T07:00", NEXT_DAY)):
        space.at(f"2026-03-{moment}+08:00")
        space.write("MEMORY.md", text)
        space.memory.backup()
    space.at("2026-03-05T08:00+08:00")
    return space


def test_the_ways_to_say_when(aged):
    expected = {
        "2026-03-04": "2222",
        "20260304": "2222",
        "2026-03-04 09:15": "1111",
        "2026-03-04T11:59:00Z": "1111",
        "２０２６－０３－０４": "2222",
        "yesterday": "2222",
        "昨天 10:00": "1111",
        "3月4日": "2222",
        "2 hours ago": "2222",
        "13小时前": "1111",
    }
    diffs = {when: aged.memory.restore("MEMORY.md", at=when, dry_run=True).diff for when in expected}
    assert {when: diff[-4:] for when, diff in diffs.items()} == expected
    assert aged.read("MEMORY.md") == NEXT_DAY


def test_a_restore_can_be_undone_and_repeated(aged):
    aged.write("MEMORY.md", "never backed up\n")
    done = aged.json("restore", "MEMORY.md", "--at", "2026-03-04T12:00")
    assert aged.read("MEMORY.md") == MORNING
    assert "1111" in aged.memory.recall("gate code").hits[0].text
    assert not aged.memory.restore("MEMORY.md", at="2026-03-04T12:00").changed
    aged.memory.restore("MEMORY.md", at=done["previous"][:10])
    assert aged.read("MEMORY.md") == "never backed up\n"
    assert len(aged.json("restore", "MEMORY.md", "--list")["versions"]) == 6


def test_a_deleted_file_comes_back_byte_for_byte(space):
    data = b"\xef\xbb\xbf# log\r\ncaf\xe9\r\nno newline"
    file = space.write("memory/old/notes.md", data)
    space.memory.backup()
    space.at("2026-03-06T10:00:00Z")
    file.unlink()
    file.parent.rmdir()
    space.memory.backup()
    with pytest.raises(NotFound, match="deleted or moved"):
        space.memory.restore("memory/old/notes.md", at="now")
    space.memory.restore("memory/old/notes.md", at="2026-03-05")
    assert file.read_bytes() == data


@pytest.mark.parametrize(
    ("lines", "expected"),
    [("2", "A b c e new"), ("1-2", "a b c e new"), ("3", "A B c d e new"), ("5", "A B c e")],
)
def test_only_the_lines_that_are_named_go_back(space, lines, expected):
    space.write("MEMORY.md", "a\nb\nc\nd\ne\n")
    commit = space.memory.backup().commit
    space.write("MEMORY.md", "A\nB\nc\ne\nnew\n")
    space.memory.restore(f"MEMORY.md:{lines}", at=commit)
    assert space.read("MEMORY.md").split() == expected.split()


def test_a_forgotten_note_that_is_restored_is_recalled_again(space):
    commit = space.memory.backup().commit
    space.memory.forget("MEMORY.md:2")
    assert not any("4471" in hit.text for hit in space.memory.recall("gate code").hits)
    space.memory.restore("MEMORY.md", at=commit)
    hit = space.memory.recall("gate code").hits[0]
    assert (hit.path, hit.status) == ("MEMORY.md", "current")


def test_a_version_that_no_backup_can_hold_is_not_overwritten(space):
    commit = space.memory.backup().commit
    (space.root / "MEMORY.md").unlink()
    space.memory.backup()
    space.write(".gitignore", "MEMORY.md\n")
    space.write("MEMORY.md", "only here\n")
    with pytest.raises(Conflict, match="ignore"):
        space.memory.restore("MEMORY.md", at=commit)
    assert space.read("MEMORY.md") == "only here\n"


def test_bad_requests_change_nothing(aged):
    before = aged.files()
    for ref, when, error, words in [
        ("MEMORY.md", "2026-03-01", NotFound, "first backup is of 2026-03-04 09:15"),
        ("MEMORY.md", "a while back", BadInput, "2026-03-04T18:30"),
        ("MEMORY.md", "2026-02-30", BadInput, "2026-03-04T18:30"),
        ("MEMORY.md", "", BadInput, "2026-03-04T18:30"),
        ("MEMORY.md:9", "yesterday", NotFound, "no line 9"),
        ("memory/never.md", "yesterday", NotFound, "No backup holds"),
        ("../MEMORY.md", "yesterday", Forbidden, "not a memory file"),
    ]:
        with pytest.raises(error, match=words):
            aged.memory.restore(ref, at=when)
    aged.run("restore", "MEMORY.md", status=2)
    assert aged.files() == before


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (2, ["- Ana has a cat", "- Staging is on port 5433", "- 每日简报 7:30"]),
        (3, ["- Ana has a cat", "- Staging is on port 6544", "- 每日简报 8:00"]),
        (1, ["- Staging is on port 6544", "- 每日简报 7:30"]),
    ],
)
def test_a_line_goes_back_without_its_edited_or_new_neighbours(space, line, expected):
    space.write("MEMORY.md", "- Staging is on port 5433\n- 每日简报 8:00\n")
    commit = space.memory.backup().commit
    space.write("MEMORY.md", "- Ana has a cat\n- Staging is on port 6544\n- 每日简报 7:30\n")
    space.memory.restore(f"MEMORY.md:{line}", at=commit)
    assert space.read("MEMORY.md").splitlines() == expected
