"""Upkeep that is killed, or that shares the files with writers and a person."""

import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest
from support import REPOSITORY
from upkeep_support import assert_each_line_kept_once, hot_tokens, memory_files, section, with_budget

from jizhu import Memory
from jizhu.errors import JizhuError
from jizhu.workspace import disk

COMMANDS = ("tidy", "slim", "reflect")


@pytest.fixture
def space(plain_space):
    with_budget(plain_space, 400)
    memory = "# MEMORY\n\n## Iron rules\n- See memory/2026-01-10.md\n\n## To do\n- [x] Order clay\n\n"
    plain_space.write("MEMORY.md", memory + section("Servers", 30) + section("Lessons", 30))
    plain_space.write("memory/2026-01-10.md", "- The firing moved to Thursday\n")
    plain_space.write("memory/2026-01-11.md", "## Retain\n- O(c=0.9) @Kiln: Slow firing is best\n")
    return plain_space


def run_until_killed(root, command, writes):
    """Dies at a moment when it makes something durable: just before, and just after, each change."""
    sync, seen = os.fsync, count(1)
    os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL) if next(seen) == writes else sync(file)
    getattr(Memory(root), command)()


def finished(root, command):
    with Memory(root) as memory:
        getattr(memory, command)()
    return memory_files(root)


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_after_a_kill_at_any_write_the_next_run_finishes_the_job(space, tmp_path, command):
    if command == "reflect":
        space.memory.slim()
    space.memory.backup()
    space.memory.close()
    expected = finished(shutil.copytree(space.root, tmp_path / "whole/workspace"), command)
    assert expected != memory_files(space.root)
    for writes in count(1):
        root = shutil.copytree(space.root, tmp_path / f"{writes}/workspace")
        child = multiprocessing.get_context("fork").Process(
            target=run_until_killed, args=(root, command, writes)
        )
        child.start()
        child.join()
        if child.exitcode == 0:
            break
        assert child.exitcode == -signal.SIGKILL
        assert finished(root, command) == expected, f"killed at write {writes}"
    assert writes > 8


def test_writers_beside_upkeep_lose_nothing(space):
    before = memory_files(space.root)
    before["MEMORY.md"] = before["MEMORY.md"].replace(b"memory/2026-01", b"memory/archives/2026-01/2026-01")
    running = [subprocess.Popen(space.command(name), stdout=subprocess.DEVNULL) for name in COMMANDS]
    written = 0
    while any(process.poll() is None for process in running) and written < 40:
        written += 1
        space.memory.remember(f"Shelf {written} holds jar-{written}-x", core=True)
        space.memory.log(f"swept bay-{written}-x")
    assert [process.wait() for process in running] == [0, 0, 0]
    space.memory.slim()
    after = memory_files(space.root)
    assert_each_line_kept_once(before, after)
    own = b"".join(data for path, data in after.items() if "weekly" not in path).decode()
    assert {own.count(f"{word}-{n}-x") for n in range(1, written + 1) for word in ("jar", "bay")} == {1}
    assert hot_tokens(space) <= 400


def test_a_hand_edit_in_the_middle_of_a_move_is_kept_and_not_doubled(space, monkeypatch):
    replace = disk.replace

    def edit_once_the_copy_is_made(path, *arguments, **options):
        stored = replace(path, *arguments, **options)
        if path.name == "lessons-learned.md" and "by hand" not in (text := space.read("MEMORY.md")):
            space.write(
                "MEMORY.md", text.replace("Lessons detail 1 is", "Lessons detail 1 was") + "- by hand\n"
            )
        return stored

    monkeypatch.setattr(disk, "replace", edit_once_the_copy_is_made)
    space.memory.slim()
    everything = b"".join(memory_files(space.root).values()).decode()
    assert [
        everything.count(text) for text in ("- by hand", "Lessons detail 1 was", "Lessons detail 1 is")
    ] == [1, 1, 0]


def test_a_file_that_cannot_be_written_is_reported_and_no_line_leaves_memory(space):
    space.write("bank", "a file in the folder's place")
    before = memory_files(space.root)
    with pytest.raises(JizhuError, match="bank/"):
        space.memory.slim()
    assert memory_files(space.root) == before


@pytest.mark.parametrize("command", COMMANDS)
def test_an_empty_workspace_needs_nothing_and_a_missing_one_is_named(plain_space, command):
    assert getattr(plain_space.memory, command)().actions == []
    assert list(plain_space.files()) == ["jizhu.toml"]
    with pytest.raises(JizhuError, match="no workspace"):
        getattr(Memory(plain_space.root / "absent"), command)()


@pytest.mark.slow
def test_five_weeks_of_use_keep_every_promise():
    options = ["--days", "35", "--hot", "650", "--keyword-only"]
    run = subprocess.run([sys.executable, REPOSITORY / "benchmarks/year.py", *options], capture_output=True)
    result = json.loads(run.stdout)
    assert not any(result["broken"].values()), result
    assert result["rules replaced"] > 5
    assert {"archive", "sweep", "move", "promote", "digest", "retain"} <= result["actions"].keys()
