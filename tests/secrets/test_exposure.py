"""No copy is more open to the machine's other users than its source."""

import os

import pytest


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(root, words):
    """The files with these words that someone else could reach and read."""
    found = (file for file in root.rglob("*") if file.is_file() and words.encode() in file.read_bytes())
    return [
        file.relative_to(root).as_posix()
        for file in found
        if file.stat().st_mode & 0o044
        if all((root / folder).stat().st_mode & 0o011 for folder in file.relative_to(root).parents)
    ]


def test_nothing_that_is_made_from_a_closed_file_is_open(plain_space):
    notes = "".join(f"- heron note {n} about the long winter firing schedule\n" for n in range(400))
    plain_space.write("MEMORY.md", f"# Memory\n\n## Kiln\n{notes}").chmod(0o600)
    plain_space.write("bank/topics/kiln.md", "# Kiln\n")
    plain_space.write("SESSION-STATE.md", "# State\n")
    plain_space.memory.turn("Remember that the heron order ships on the 9th")
    assert plain_space.memory.slim().actions
    plain_space.memory.reflect()
    plain_space.memory.backup()
    assert open_to_others(plain_space.root, "heron") == []


def test_copies_that_an_earlier_version_left_open_are_closed(plain_space):
    plain_space.write("MEMORY.md", "- heron\n").chmod(0o600)
    for path in (
        "bank/topics/a.md",
        "bank/entities/b.md",
        "memory/weekly/2026-W09.md",
        "memory/journal/2026-03-03.md",
        ".jizhu/old",
    ):
        plain_space.write(path, "- heron\n")
    plain_space.write("memory/shared/must-read.md", "- heron\n")
    plain_space.memory.tidy()
    assert open_to_others(plain_space.root, "heron") == ["memory/shared/must-read.md"]


def test_a_file_that_leaves_a_closed_folder_is_closed(plain_space):
    plain_space.write("memory/own/a.md", "- heron\n").parent.chmod(0o700)
    plain_space.write("memory/archive/b.md", "")
    plain_space.memory.workspace.move("memory/own/a.md", "memory/archive/a.md")
    assert open_to_others(plain_space.root, "heron") == []
