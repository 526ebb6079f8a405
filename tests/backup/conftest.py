import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def _no_git_identity(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def space(plain_space):
    plain_space.write("MEMORY.md", "# Memory\n- gate code 4471\n")
    plain_space.write("memory/2026-03-04-修窑.md", "- 换了炉丝\n")
    return plain_space


@pytest.fixture
def git(space):
    """Git as the user runs it."""

    def run(*arguments, folder=space.root, check=True):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "core.quotePath=false"]
        done = subprocess.run(
            ["git", *identity, *map(str, arguments)], cwd=folder, capture_output=True, check=check
        )
        return done.stdout.decode()

    return run


@pytest.fixture
def ours(space, git):
    """Git in the repository that jizhu makes."""
    return lambda *arguments: git(*arguments, folder=space.root / ".jizhu-backup/repository")


@pytest.fixture
def on_branch(space, git):
    """The owner has chosen to have backups on the branch of the workspace's repository."""
    git("init", "--initial-branch=main")
    space.memory.backup_setup(whole_branch=True)


@pytest.fixture
def origin(space, git, tmp_path):
    """The workspace is a repository of code, with one commit pushed and one not."""
    git("init", "--bare", "--initial-branch=main", tmp_path / "origin.git")
    git("init", "--initial-branch=main")
    git("remote", "add", "origin", tmp_path / "origin.git")
    for name in ("released.py", "unpushed.py"):
        space.write(name, f"# {name}\n")
        git("add", name)
        git("commit", "-m", name)
    git("push", "origin", "main^:refs/heads/main")
    return tmp_path / "origin.git"


@pytest.fixture
def stored_in():
    """Every byte of every object in a repository."""
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return lambda folder: subprocess.check_output(command, cwd=folder).decode(errors="replace")


@pytest.fixture
def remote(space, git, tmp_path):
    git("init", "--bare", "--initial-branch=main", tmp_path / "remote.git")
    space.settings('[models]\nencoder = "none"\n[backup]\nremote = "../remote.git"\n')
    return tmp_path / "remote.git"
