"""Commits of the memory files, in a repository of ours or the user's."""

import random
import shutil
import subprocess
import sys
import time

import pytest

from jizhu.backup import commits_holding, held, last_outcome
from jizhu.errors import Unavailable
from jizhu.workspace import Workspace

FILES = ["MEMORY.md", "memory/2026-03-04-修窑.md"]


def committed(git, **where):
    return git("ls-tree", "-r", "--name-only", "HEAD", **where).splitlines()


def test_the_first_backup_needs_no_repository_or_identity_and_the_second_does_nothing(space, ours):
    for other in ("skills/kiln/README.md", ".env", "memory/heartbeat-state.json"):
        space.write(other, "not memory")
    first = space.json("backup")
    assert first["changed"] == committed(ours) == FILES
    assert space.json("backup") == first | {"changed": []}
    assert not space.exists(".git")


def test_ledgers_reviews_and_publish_locks_are_memory_too(space, git):
    space.write("memory/versions.jsonl", "{}\n")
    space.write("memory/shared/reviews.jsonl", "{}\n")
    space.memory.publish_claim("blog", "Kiln notes")
    changed = set(space.memory.backup().changed) - set(FILES)
    assert {path.partition("/")[0] for path in changed} == {"memory", ".publish-locks"}
    assert len(changed) == 3


def test_odd_names_and_deletions(space, ours):
    odd = space.write('memory/a "b" \\ *\n.md', "odd")
    assert len(space.memory.backup().changed) == 3
    odd.unlink()
    space.memory.backup()
    assert committed(ours) == FILES


def test_the_users_staged_and_unrelated_work_stays_as_it_is(space, git):
    for name in ("staged.py", "edited.py", "USER.md"):
        space.write(name, "1\n")
    git("init", "--initial-branch=trunk")
    space.memory.backup_setup(whole_branch=True)
    git("add", "-A")
    git("commit", "-m", "mine")
    space.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n").chmod(0o755)
    for name in ("staged.py", "edited.py", "new.py", "USER.md", "MEMORY.md"):
        space.write(name, "2\n")
    git("add", "staged.py", "USER.md")
    space.write("USER.md", "3\n")
    before = space.files()

    assert space.memory.backup().changed == ["MEMORY.md", "USER.md"]

    assert git("show", "--name-only", "--format=", "trunk").split() == ["MEMORY.md", "USER.md"]
    assert git("status", "--porcelain").splitlines() == [
        "MM USER.md",
        " M edited.py",
        "M  staged.py",
        "?? new.py",
    ]
    assert git("show", ":USER.md") == "2\n"
    assert all(space.files()[path] == data for path, data in before.items() if not path.startswith(".git/"))


def test_a_busy_index_is_caught_up_by_the_next_backup(space, on_branch, git):
    space.memory.backup()
    lock = space.write(".git/index.lock", "")
    space.write("MEMORY.md", "2\n")
    assert "will lag" in space.memory.backup().warnings[0]
    lock.unlink()
    space.write("MEMORY.md", "3\n")
    assert space.memory.backup().warnings == []
    assert git("status", "--porcelain", "--untracked-files=no") == ""


def test_a_repository_around_the_workspace_is_left_alone(space, git, tmp_path):
    git("init", folder=tmp_path)
    status = git("status", "--porcelain", "--untracked-files=all")
    assert space.memory.backup().changed == FILES
    assert git("status", "--porcelain", "--untracked-files=all") == status
    assert git("rev-list", "--all") == ""
    assert len(space.memory.backup_list("MEMORY.md").versions) == 1


def test_ignored_files_are_left_out_and_named(space, git):
    space.write(".gitignore", "memory/\n")
    made = space.memory.backup()
    assert made.changed == ["MEMORY.md"]
    assert FILES[1] in made.warnings[0]
    assert made.left_out == last_outcome(Workspace(space.root)).left_out == [FILES[1]]
    assert held(Workspace(space.root), FILES) == {"MEMORY.md"}


def test_the_repositorys_own_encryption_applies(space, on_branch, git):
    git("init")
    for direction in ("clean", "smudge"):
        git("config", f"filter.crypt.{direction}", "tr a-z n-za-m")
    space.write(".gitattributes", "*.md filter=crypt\n")
    commit = space.memory.backup().commit
    assert "gate" not in git("cat-file", "blob", "HEAD:MEMORY.md")
    space.write("MEMORY.md", "lost\n")
    space.memory.restore("MEMORY.md", at=commit)
    assert "gate code" in space.read("MEMORY.md")


def test_a_linked_folder_is_backed_up_and_not_deleted_while_unmounted(space, on_branch, git, tmp_path):
    (space.root / "memory").rename(tmp_path / "disk")
    (space.root / "memory").symlink_to(tmp_path / "disk")
    assert space.memory.backup().changed == FILES
    git("checkout", "--", ".")
    assert (space.root / "memory").is_symlink()
    (tmp_path / "disk").rename(tmp_path / "away")
    assert "leads nowhere" in space.memory.backup().warnings[0]
    assert committed(git) == FILES


def test_nothing_is_committed_off_a_branch(space, on_branch, git):
    commit = space.memory.backup().commit
    git("switch", "--detach")
    space.write("MEMORY.md", "2\n")
    with pytest.raises(Unavailable, match="git switch"):
        space.memory.backup()
    assert git("rev-parse", "HEAD").strip() == commit
    assert "git switch" in last_outcome(Workspace(space.root)).error


def test_a_missing_git_gets_a_remedy(space, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt install git" in space.run("backup", status=1).stderr
    assert held(Workspace(space.root), FILES) == set()


def test_a_backup_holds_a_file_only_until_it_changes(space):
    workspace = Workspace(space.root)
    assert held(workspace, FILES) == set()
    space.memory.backup()
    space.write("MEMORY.md", "2\n")
    assert held(workspace, [*FILES, "memory/none.md"]) == {FILES[1]}


def test_the_commits_that_hold_a_text_are_found(space):
    space.write("MEMORY.md", "- the **gate**\r\n  code is 4471\r\n")
    first = space.memory.backup().commit
    space.write("MEMORY.md", "- gone\n")
    space.memory.backup()
    found = commits_holding(Workspace(space.root), "The gate code is 4471")
    assert [(version.commit, version.path) for version in found] == [(first, "MEMORY.md")]
    assert commits_holding(Workspace(space.root), "code is 9902") == []


@pytest.mark.parametrize("whole_branch", [False, True])
def test_killed_beside_a_writer_the_next_run_finishes_the_job(space, git, ours, request, whole_branch):
    if whole_branch:
        request.getfixturevalue("on_branch")
    git = git if whole_branch else ours
    prelude = "import sys, jizhu, jizhu.backup; m = jizhu.Memory(sys.argv[1]); print(flush=True)\n"
    logs = prelude + "for n in range(40): m.log(f'entry {n}.'); __import__('time').sleep(0.03)"
    writer = subprocess.Popen([sys.executable, "-c", logs, space.root], stdout=subprocess.DEVNULL)
    delays = random.Random(7)
    for _ in range(6):
        command = [sys.executable, "-c", prelude + "while True: m.log('tick'); m.backup()", space.root]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as victim:
            victim.stdout.readline()
            time.sleep(delays.uniform(0, 0.25))
            assert victim.poll() is None
            victim.kill()
    assert writer.wait() == 0
    space.memory.backup()
    log = git("show", "HEAD:memory/2026-03-04.md")
    assert [log.count(f"entry {n}.") for n in range(40)] == [1] * 40
    assert not whole_branch or git("status", "--porcelain", "--untracked-files=no") == ""
    git("fsck", "--strict")


def test_backups_outlive_the_local_folder(space):
    space.memory.backup()
    shutil.rmtree(space.root / ".jizhu")
    assert held(Workspace(space.root), FILES) == set(FILES)


@pytest.mark.parametrize(
    "commands",
    [[("checkout", "main")], [("reset", "--hard", "main")], [("checkout", "main"), ("branch", "-D", "work")]],
)
def test_memory_does_not_depend_on_the_users_branches(space, git, origin, commands):
    git("checkout", "-b", "work")
    refs, status = git("for-each-ref"), git("status", "--porcelain")
    space.memory.remember("The kiln is in the shed", core=True)
    space.memory.backup()
    assert (git("for-each-ref"), git("status", "--porcelain")) == (refs, status)
    for command in commands:
        git(*command)
    assert "shed" in space.read("MEMORY.md")
    assert held(Workspace(space.root), FILES) == set(FILES)


def test_backups_outlive_a_git_clean_and_go_on_off_a_branch(space, git, origin):
    space.write(".gitignore", "MEMORY.md\n")
    git("switch", "--detach")
    space.memory.backup()
    git("clean", "-fdx")
    assert not space.exists("MEMORY.md")
    space.memory.restore("MEMORY.md", at="now")
    assert "4471" in space.read("MEMORY.md")
    assert ".jizhu" not in git("status", "--porcelain")


def test_line_ends_come_back_whatever_the_attributes_say(space):
    space.write(".gitattributes", "* text=auto\n")
    space.write("MEMORY.md", "- one\r\n")
    commit = space.memory.backup().commit
    space.write("MEMORY.md", "lost")
    space.memory.restore("MEMORY.md", at=commit)
    assert space.read("MEMORY.md") == "- one\r\n"


@pytest.mark.parametrize("whole_branch", [False, True])
def test_no_other_user_can_read_the_backups(space, git, remote, whole_branch):
    git("init", "--initial-branch=main")
    space.memory.backup_setup(whole_branch=whole_branch)
    space.memory.backup()
    here = space.root / (".git/objects" if whole_branch else ".jizhu-backup")
    assert [folder.stat().st_mode & 0o077 for folder in (here, remote / "objects")] == [0, 0]
