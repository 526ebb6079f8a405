"""What reaches the remote, and what must not."""

import pytest

from jizhu import JizhuError
from jizhu.backup import last_outcome
from jizhu.errors import Conflict, Unavailable
from jizhu.workspace import Workspace

KEY = "sk-" + "abcdefghij" * 4


def test_a_clone_of_the_remote_is_the_workspace(space, git, remote, tmp_path):
    assert space.json("backup")["pushed"]
    git("clone", remote, tmp_path / "new")
    assert (tmp_path / "new/MEMORY.md").read_text() == space.read("MEMORY.md")


def test_the_repositorys_origin_is_used_unless_pushing_is_off(space, git, remote):
    git("init", "--initial-branch=main")
    git("remote", "add", "origin", remote)
    space.settings("[backup]\npush = false\n")
    assert not space.memory.backup().pushed
    assert git("rev-list", "--all", folder=remote) == ""
    space.settings("")
    made = space.memory.backup()
    assert (made.remote, git("rev-parse", "main", folder=remote).strip()) == ("origin", made.commit)


def test_a_failed_push_keeps_the_commit_and_stands_until_one_succeeds(space, git, remote):
    workspace, away = Workspace(space.root), remote.rename(remote.with_name("away"))
    with pytest.raises(Unavailable, match="committed here"):
        space.memory.backup()
    assert "4471" in git("show", "HEAD:MEMORY.md")
    space.memory.backup(push=False)
    assert "remote.git failed" in last_outcome(workspace).push_error
    assert any(f.check == "backup" and "remote.git" in f.message for f in space.memory.doctor().findings)
    away.rename(remote)
    assert space.memory.backup().pushed
    assert last_outcome(workspace).push_error is None


def test_a_remote_with_other_commits_is_not_overwritten(space, make_space, git, remote):
    theirs = space.memory.backup().commit
    other = make_space("other")
    other.settings(space.read("jizhu.toml"))
    other.write("MEMORY.md", "another machine\n")
    with pytest.raises(Conflict, match="git pull"):
        other.memory.backup()
    assert git("rev-parse", "main", folder=remote).strip() == theirs


@pytest.mark.parametrize("pushed_before", [False, True])
def test_a_secret_stops_the_push_and_never_follows_in_history(space, git, remote, pushed_before):
    if pushed_before:
        space.memory.backup()
    space.at("2026-03-05T10:00:00Z")
    space.write("MEMORY.md", f"# Memory\r\n- deploy key is {KEY}\r\n")
    refused = space.run("backup", status=1)
    assert "MEMORY.md:2" in refused.stderr
    assert KEY not in refused.stdout + refused.stderr

    space.at("2026-03-06T10:00:00Z")
    space.write("MEMORY.md", "# Memory\n- the deploy key is in the vault\n")
    assert space.memory.backup().pushed
    everything = git("cat-file", "--batch-all-objects", "--batch-check", folder=remote)
    blobs = [
        git("cat-file", "blob", row.split()[0], folder=remote)
        for row in everything.splitlines()
        if "blob" in row
    ]
    assert space.read("MEMORY.md") in blobs
    assert KEY not in "".join(blobs)
    assert git("status", "--porcelain", "--untracked-files=no") == ""

    assert KEY not in space.memory.restore("MEMORY.md", at="2026-03-05").diff
    assert KEY in space.read("MEMORY.md")


def test_an_account_in_the_clear_stops_the_push(space, git, remote):
    space.write("memory/shared/accounts.md", "# Accounts\n- router: plain-words\n")
    with pytest.raises(JizhuError, match=r"accounts\.md:2"):
        space.memory.backup()
    assert git("rev-list", "--all", folder=remote) == ""


def test_the_users_own_commits_are_never_rewritten(space, git, remote):
    space.memory.backup()
    space.write(".env", f"KEY={KEY}\n")
    git("add", ".env")
    git("commit", "-m", "mine")
    git("rm", ".env")
    git("commit", "-m", "oops")
    head = git("rev-parse", "HEAD")
    with pytest.raises(JizhuError, match=r"\.env:1 in the earlier commit"):
        space.memory.backup()
    assert git("rev-parse", "HEAD") == head != git("rev-parse", "main", folder=remote)
