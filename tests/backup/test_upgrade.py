"""Backups that the first release made, on 1 and 2 March.

`own` is a repository that it created, and `branch` the user's, on the branch `work`; it pushed both to their
origin. `outer/nested` lies inside another repository.
"""

import shlex
import tarfile

import pytest
from support import REPOSITORY


@pytest.fixture
def old(make_space, tmp_path):
    with tarfile.open(REPOSITORY / "tests/release/stored/v1-backups/workspaces.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return make_space


@pytest.mark.parametrize("name", ["own", "branch", "outer/nested"])
def test_they_stay_restorable_beside_the_new_ones_and_are_closed_to_other_users(old, name):
    space = old(name)
    first = space.memory.backup_list("MEMORY.md").versions[-1].commit
    space.write("MEMORY.md", "- gate code 3333\n")
    space.memory.backup()
    assert [version.at.day for version in space.memory.backup_list("MEMORY.md").versions] == [4, 2, 1]
    for when, code in [("now", "3333"), ("2026-03-02", "2222"), (first[:10], "1111")]:
        space.memory.restore("MEMORY.md", at=when)
        assert code in space.read("MEMORY.md")
    objects = space.root / (".jizhu-backup" if "nested" in name else ".git/objects")
    assert not objects.stat().st_mode & 0o077


def test_those_on_another_branch_are_found(old, git):
    space = old("branch")
    git("checkout", "main", folder=space.root)
    assert not space.exists("MEMORY.md")
    space.memory.restore("MEMORY.md", at="2026-03-03")
    assert "2222" in space.read("MEMORY.md")


@pytest.mark.parametrize(
    ("name", "flags", "branch"),
    [("own", [], "main"), ("branch", [], "jizhu-backup"), ("branch", ["--whole-branch"], "work")],
)
def test_whoever_had_them_pushed_is_told_until_the_command_resumes_it(
    old, git, stored_in, name, flags, branch
):
    space = old(name)
    origin, refs = f"{space.root}.git", git("for-each-ref", folder=space.root)
    space.write("MEMORY.md", "- gate code 3333\n")
    for _ in range(2):
        told = space.run("backup").stderr
        assert "no longer pushed to origin" in told
    assert ("gate code 3333" in stored_in(origin), git("for-each-ref", folder=space.root)) == (False, refs)
    assert any(f.severity == "error" and "no longer" in f.message for f in space.memory.doctor().findings)

    space.run(*shlex.split(told.split("`")[1])[1:], *flags)
    made = space.memory.backup()
    assert (made.pushed, made.warnings) == (True, [])
    assert "3333" in git("show", f"{branch}:MEMORY.md", folder=origin)


def test_an_owner_who_keeps_them_here_is_not_told_again(old):
    space = old("branch")
    assert space.memory.backup().warnings
    space.run("backup", "leave")
    assert space.memory.backup().warnings == []


@pytest.mark.parametrize(("name", "branch"), [("own", "main"), ("branch", "jizhu-backup")])
def test_a_remote_in_the_settings_goes_on_getting_memory(old, git, name, branch):
    space = old(name)
    space.settings(space.read("jizhu.toml") + f'[backup]\nremote = "../{name}.git"\n')
    space.write("MEMORY.md", "- gate code 3333\n")
    assert ("--whole-branch" in "".join(space.memory.backup().warnings)) == (name == "branch")
    assert "3333" in git("show", f"{branch}:MEMORY.md", folder=f"{space.root}.git")
