"""What reaches the remote, and what must not."""

import shutil

import pytest

from jizhu import JizhuError
from jizhu.backup import last_outcome
from jizhu.errors import BadInput, Conflict, Unavailable
from jizhu.workspace import Workspace

KEY = "sk-" + "abcdefghij" * 4


def test_a_clone_of_the_remote_is_the_workspace(space, git, remote, tmp_path):
    assert space.json("backup")["pushed"]
    git("clone", remote, tmp_path / "new")
    assert (tmp_path / "new/MEMORY.md").read_text() == space.read("MEMORY.md")


@pytest.mark.parametrize("branch", ["main", "local-only"])
def test_nothing_leaves_until_a_remote_is_chosen_and_then_only_memory(space, git, origin, stored_in, branch):
    git("checkout", "-B", branch)
    before = stored_in(origin)
    space.memory.turn("My biopsy came back positive")
    made = space.json("backup")
    assert (made["pushed"], made["warnings"], stored_in(origin)) == (False, [], before)

    said = space.run("backup", "setup", "origin")
    assert all(words in said.stdout for words in ("MEMORY.md", "memory/journal/", "jizhu-backup"))
    assert "Whoever can read origin" in said.stderr
    assert stored_in(origin) == before
    assert space.memory.backup().pushed
    assert ("biopsy" in stored_in(origin), "unpushed" in stored_in(origin)) == (True, False)
    assert git("branch", "--format=%(refname:short)", folder=origin).split() == ["jizhu-backup", "main"]
    assert ".py" not in git("log", "--name-only", "jizhu-backup", folder=origin)


def test_a_new_folder_is_made_and_a_dry_run_changes_nothing(space, git, origin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = space.files()
    listed = space.json("backup", "setup", "./disk.git", "--dry-run")["files"]
    assert (space.files(), (tmp_path / "disk.git").exists()) == (before, False)
    space.run("backup", "setup", "./disk.git")
    space.memory.backup()
    assert git("ls-tree", "-r", "--name-only", "HEAD", folder=tmp_path / "disk.git").splitlines() == listed


def test_a_remote_that_cannot_serve_is_not_recorded(space, tmp_path):
    before = space.files()
    for url, options, words in [
        (None, {}, "Name the remote"),
        ("origin", {}, "no remote named"),
        (space.root / "memory/x.git", {}, "inside this workspace"),
        (tmp_path, {}, "left alone"),
        (tmp_path / "x.git", {"whole_branch": True}, "not the top of a git repository"),
    ]:
        with pytest.raises(BadInput, match=words):
            space.memory.backup_setup(url, **options)
    assert space.files() == before


def test_a_remote_with_a_readme_keeps_its_branch(space, git, origin):
    shutil.rmtree(space.root / ".git")
    main = git("rev-parse", "main", folder=origin)
    assert space.memory.backup_setup(origin).branch == "jizhu-backup"
    assert space.memory.backup().pushed
    assert git("rev-parse", "main", folder=origin) == main


def test_the_whole_branch_goes_to_origin_if_the_owner_chooses_that(space, git, origin):
    assert "yours too" in space.run("backup", "setup", "--whole-branch").stdout
    made = space.memory.backup()
    assert git("rev-parse", "main", folder=origin) == git("rev-parse", "origin/main") == f"{made.commit}\n"
    space.settings(space.read("jizhu.toml") + "push = false\n")
    space.write("MEMORY.md", "- later\n")
    assert not space.memory.backup().pushed
    assert git("rev-parse", "main", folder=origin).strip() == made.commit


@pytest.mark.parametrize("how", ["push = false", "leave", "--no-push"])
def test_the_outcome_says_whether_the_latest_backup_was_pushed(space, remote, how):
    space.memory.backup()
    assert last_outcome(Workspace(space.root)).pushed
    space.write("MEMORY.md", "- later\n")
    if how == "leave":
        space.run("backup", "leave")
    elif how == "push = false":
        space.settings(space.read("jizhu.toml") + how)
    assert not space.memory.backup(push=how != "--no-push").pushed
    assert not last_outcome(Workspace(space.root)).pushed


@pytest.mark.parametrize("whole_branch", [False, True])
@pytest.mark.parametrize("outage", [False, True])
def test_what_was_erased_before_it_was_sent_is_never_sent(
    space, git, remote, stored_in, whole_branch, outage
):
    git("init", "--initial-branch=main")
    space.memory.backup_setup(whole_branch=whole_branch)
    if outage:
        space.memory.backup()
    note = space.memory.remember("我的储物柜是 heron-731")
    if outage:
        away = remote.rename(remote.with_name("away"))
        space.run("backup", status=1)
        away.rename(remote)
    space.memory.remember("The kiln is in the shed")
    space.run("backup", "--no-push")
    space.memory.forget(note.id, erase=True)
    shutil.rmtree(space.root / ".jizhu")
    assert space.memory.backup().pushed
    assert ("heron" in stored_in(remote), "shed" in stored_in(remote)) == (False, True)


def test_erased_words_behind_a_commit_of_the_users_stop_the_push(space, git, origin, stored_in):
    space.memory.backup_setup(whole_branch=True)
    note = space.memory.remember("My locker is heron-731")
    space.memory.backup(push=False)
    git("commit", "--allow-empty", "-m", "mine")
    space.memory.forget(note.id, erase=True)
    with pytest.raises(JizhuError, match="erased words"):
        space.memory.backup()
    assert "heron" not in stored_in(origin)


@pytest.mark.parametrize(
    ("file", "rule"), [(".gitignore", "MEMORY.md"), (".gitattributes", "MEMORY.md filter=git-crypt")]
)
def test_what_the_users_repository_hides_is_backed_up_but_not_sent(
    space, origin, remote, stored_in, file, rule
):
    space.write(file, f"{rule}\n")
    assert "not sent" in space.memory.backup().warnings[0]
    assert last_outcome(Workspace(space.root)).kept_home == ["MEMORY.md"]
    assert space.memory.backup_list("MEMORY.md").versions
    assert ("4471" in stored_in(remote), "炉丝" in stored_in(remote)) == (False, True)
    space.memory.backup_setup(with_ignored=True)
    space.memory.backup()
    assert ("4471" in stored_in(remote)) == (file == ".gitignore")


def test_a_clone_restores_old_backups_and_goes_on_pushing(space, make_space, git, remote, tmp_path):
    space.memory.backup()
    git("clone", remote, tmp_path / "new")
    new = make_space("new", model=False)
    new.at("2026-03-06T10:00:00Z")
    new.write("MEMORY.md", "- moved\n")
    new.memory.backup_setup("origin")
    assert new.memory.backup().pushed
    assert git("show", "main:MEMORY.md", folder=remote) == "- moved\n"
    assert "4471" in new.memory.restore("MEMORY.md", at="2026-03-05").diff
    with pytest.raises(Conflict, match="lacks"):
        space.memory.backup()


def test_pushing_goes_on_after_the_local_backups_are_deleted(space, git, remote):
    space.memory.backup()
    shutil.rmtree(space.root / ".jizhu-backup")
    space.write("MEMORY.md", "- later\n")
    assert space.memory.backup().pushed
    assert git("rev-list", "--count", "main", folder=remote) == "2\n"


def test_a_failed_push_keeps_the_commit_and_stands_until_one_succeeds(space, ours, remote):
    workspace, away = Workspace(space.root), remote.rename(remote.with_name("away"))
    with pytest.raises(Unavailable, match="committed here"):
        space.memory.backup()
    assert "4471" in ours("show", "HEAD:MEMORY.md")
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
@pytest.mark.parametrize("whole_branch", [False, True])
def test_a_secret_stops_the_push_and_never_follows_in_history(
    space, git, remote, pushed_before, whole_branch
):
    git("init", "--initial-branch=main")
    space.memory.backup_setup(whole_branch=whole_branch)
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


def test_the_users_own_commits_are_never_rewritten(space, git, remote, on_branch):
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


@pytest.mark.parametrize("whole_branch", [False, True])
def test_a_message_taken_back_before_it_was_sent_is_never_sent(space, git, remote, stored_in, whole_branch):
    git("init", "--initial-branch=main")
    space.memory.backup_setup(whole_branch=whole_branch)
    space.memory.turn("I owe Brannock four thousand", session="s", recall=False)
    space.run("backup", "--no-push")
    space.memory.turn("Don't remember that", session="s", recall=False)
    assert space.memory.backup().pushed
    assert "Brannock" not in stored_in(remote)
