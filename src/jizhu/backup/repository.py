"""The two repositories that may hold backups: ours, and the one that the workspace itself may be."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from jizhu.errors import Unavailable
from jizhu.git.objects import Objects
from jizhu.git.remotes import close_objects
from jizhu.git.runner import EMAIL, GitFailed
from jizhu.text.limits import MAX_FILE_BYTES
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk

APART = ".jizhu-backup"
WITHHELD = "refs/jizhu/withheld"
"""Backups taken off a branch as they held a secret or erased words: restorable here, and never pushed."""
TRAILER = "Made-by: jizhu backup"
BY_US = f"--committer=<{EMAIL}>"


class Repository:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        workspace.require()
        self.workspace, self.folder = workspace, folder
        self.is_apart = folder != workspace.root / ".git"
        place = {"GIT_DIR": str(folder), "GIT_WORK_TREE": str(workspace.root)}
        self.git = Objects(workspace.root, author=workspace.agent, env=place)

    def exists(self) -> bool:
        # In a linked work tree or a submodule, .git is a file.
        return self.folder.is_file() or (self.folder / "objects").is_dir()

    def provide(self) -> None:
        """Ours, hidden from any repository around it and from other users."""
        apart = self.workspace.root / APART
        with disk.reporting(apart):
            if not (apart / ".gitignore").exists():
                disk.replace(apart / ".gitignore", b"*\n")
            disk.close_to_others(apart)
            if not self.exists():
                self.create()

    def create(self) -> None:
        # Whatever the workspace's attributes say of line ends, a file comes back byte for byte.
        disk.replace(self.folder / "info/attributes", b"* -text -ident\n")
        # Else git records the workspace as its work tree, and a checkout in here would overwrite memory.
        beside = {"GIT_WORK_TREE": str(self.folder.parent)}
        self.git.run("init", "--quiet", "--template=", "--initial-branch=main", env=beside)

    def own_file(self, name: str) -> Path:
        return self.workspace.root / self.git.run("rev-parse", "--git-path", name).text

    def head(self) -> str | None:
        return self.git.commit_named("HEAD") if self.exists() else None

    def holds(self, commit: str) -> bool:
        return self.exists() and self.git.commit_named(commit) is not None

    def is_all_ours(self, commits: str) -> bool:
        return set(self.git.run("log", "--format=%ce", commits, "--").text.split("\n")) == {EMAIL}

    def has_backups(self, among: str = "--all") -> bool:
        return self.exists() and bool(self.git.run("rev-list", "-1", BY_US, among, check=False).text)

    def close(self) -> None:
        """Keep other users from reading the backups in the workspace's repository."""
        with suppress(GitFailed, OSError):
            is_open = self.exists() and self.own_file("objects").stat().st_mode & 0o077
            if is_open and self.has_backups():
                close_objects(self.own_file("objects"))

    def branch(self) -> str:
        """The branch that takes the next backup, if the user is not in the middle of something."""
        folder = Path(self.git.run("rev-parse", "--absolute-git-dir").text)
        marks = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
        if any((folder / mark).exists() for mark in marks):
            raise Unavailable(
                tr(
                    "The workspace's repository is in the middle of a merge, rebase or cherry-pick, so "
                    "nothing was committed. Finish or abort it (see `git status`), then run `jizhu backup`."
                )
            )
        if branch := self.git.run("symbolic-ref", "--quiet", "HEAD", check=False).text:
            return branch
        raise Unavailable(
            tr(
                "The workspace's repository is on no branch, so nothing was committed. "
                "Go back to one with `git switch`, then run `jizhu backup`."
            )
        )

    def configured(self, key: str) -> str:
        return self.git.run("config", key, check=False).text

    def hashed(self, paths: Sequence[str], *, store: bool) -> dict[str, str]:
        """The id of each file as it is now. The repository's filters apply, as its encryption may be one."""
        quoted = (re.sub(r'["\\\n\r]', lambda sign: f"\\{ord(sign[0]):03o}", path) for path in paths)
        listed = os.fsencode("".join(f'"{path}"\n' for path in quoted))
        blobs = self.git.run("hash-object", *["-w"] * store, "--stdin-paths", stdin=listed).text.split()
        return dict(zip(paths, blobs, strict=True))

    def content(self, commit: str, path: str) -> bytes:
        return self.git.run("cat-file", "--filters", f"{commit}:{path}").data

    def texts(self, ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The bytes of those ids that are text files, by git's own test, of a readable size."""
        return (found for found in self.git.blobs(ids, MAX_FILE_BYTES) if b"\0" not in found[1][:8000])

    def commit(self, tree: str, parent: str | None, subject: str, body: str) -> str:
        now = self.workspace.now()
        stamp = f"@{int(now.timestamp())} {now:%z}"
        return self.git.run(
            "commit-tree",
            tree,
            *(["-p", parent] if parent else []),
            stdin=f"{subject}\n\n{body}\n\n{TRAILER}\n".encode(errors="replace"),
            env={"GIT_AUTHOR_DATE": stamp, "GIT_COMMITTER_DATE": stamp},
        ).text

    def move_branch(self, branch: str, to: str, only_from: str | None) -> None:
        self.git.run("update-ref", "-m", "jizhu backup", branch, to, only_from or "")

    def pack(self) -> None:
        """Half-hourly commits pile up as loose objects, and none of our commands makes git pack them."""
        self.git.run("-c", "gc.auto=2000", "-c", "gc.autoDetach=false", "gc", "--auto", "-q", check=False)


def ours(workspace: Workspace) -> Repository:
    """Shaped as a nested repository, it is spared by `git clean -fdx`. The first release made it bare."""
    apart = workspace.root / APART
    return Repository(workspace, apart if (apart / "objects").is_dir() else apart / "repository/.git")


def users(workspace: Workspace) -> Repository:
    """The workspace's own, if it `exists`."""
    return Repository(workspace, workspace.root / ".git")


def repositories(workspace: Workspace) -> tuple[Repository, Repository]:
    """The one that takes new backups, and the other."""
    apart, theirs = ours(workspace), users(workspace)
    return (theirs, apart) if workspace.settings.backup.whole_branch and theirs.exists() else (apart, theirs)


@contextmanager
def one_at_a_time(workspace: Workspace) -> Iterator[None]:
    """One backup or restore. Take it before the writers' lock, never after."""
    with workspace.lock(workspace.local("backup.lock")).held():
        yield
