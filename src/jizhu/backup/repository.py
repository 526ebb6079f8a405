"""Which repository holds a workspace's backups, and the git plumbing that every part of them needs."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from jizhu.errors import Unavailable
from jizhu.git.runner import Git, GitFailed
from jizhu.text.limits import MAX_FILE_BYTES
from jizhu.workspace import Workspace, disk

APART = ".jizhu-backup"
"""The git directory of a workspace that lies inside some other repository, which is not ours to commit to."""
WITHHELD = "refs/jizhu/withheld"
"""Backups that held a secret: restorable here, and never pushed."""
TRAILER = "Made-by: jizhu backup"

_BATCH_BYTES = 32 << 20


class File(NamedTuple):
    mode: str
    blob: str


Tree = dict[str, File]


def nul_separated(data: bytes) -> list[str]:
    return [os.fsdecode(part) for part in data.split(b"\0") if part]


def _git_dir(root: Path) -> Path:
    if (root / APART).exists():
        return root / APART
    nested = any((folder / ".git").exists() for folder in root.parents)
    return root / (APART if nested and not (root / ".git").exists() else ".git")


class Repository:
    def __init__(self, workspace: Workspace) -> None:
        workspace.require()
        self.workspace = workspace
        self.folder = _git_dir(workspace.root)
        place = {"GIT_DIR": str(self.folder), "GIT_WORK_TREE": str(workspace.root)}
        self.git = Git(workspace.root, author=workspace.agent, env=place)

    def exists(self) -> bool:
        # In a linked work tree or a submodule, .git is a file.
        return self.folder.is_file() or (self.folder / "objects").is_dir()

    def create(self) -> None:
        if self.folder.name == APART:
            with disk.reporting(self.folder):
                disk.replace(self.folder / ".gitignore", b"*\n")
        self.git.run("init", "--quiet", "--initial-branch=main")

    def own_file(self, name: str) -> Path:
        return self.workspace.root / self.git.run("rev-parse", "--git-path", name).text

    def commit_named(self, name: str) -> str | None:
        found = self.git.run("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}", check=False)
        if found.status > 1:
            raise GitFailed(f"git cannot read {self.folder}: {found.complaint}")
        return found.text or None

    def tips(self) -> list[str]:
        """The commits from which every backup can be reached."""
        if not self.exists() or not (head := self.commit_named("HEAD")):
            return []
        return [head, *self.git.run("for-each-ref", "--format=%(objectname)", WITHHELD).text.split()]

    def branch(self) -> str:
        """The branch that takes the next backup, if the user is not in the middle of something."""
        folder = Path(self.git.run("rev-parse", "--absolute-git-dir").text)
        marks = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
        if any((folder / mark).exists() for mark in marks):
            raise Unavailable(
                "The workspace's repository is in the middle of a merge, rebase or cherry-pick, so nothing "
                "was committed. Finish or abort it (see `git status`), then run `jizhu backup`."
            )
        if branch := self.git.run("symbolic-ref", "--quiet", "HEAD", check=False).text:
            return branch
        raise Unavailable(
            "The workspace's repository is on no branch, so nothing was committed. "
            "Go back to one with `git switch`, then run `jizhu backup`."
        )

    def tree(self, commit: str | None, paths: Sequence[str] = ()) -> Tree:
        rows = nul_separated(self.git.run("ls-tree", "-rz", commit, "--", *paths).data) if commit else []
        split = (re.split("[ \t]", row, maxsplit=3) for row in rows)
        return {path: File(mode, blob) for mode, _, blob, path in split}

    def hashed(self, paths: Sequence[str], *, store: bool) -> dict[str, str]:
        """The id of each file as it is now. The repository's filters apply, as its encryption may be one."""
        quoted = (re.sub(r'["\\\n\r]', lambda sign: f"\\{ord(sign[0]):03o}", path) for path in paths)
        listed = os.fsencode("".join(f'"{path}"\n' for path in quoted))
        blobs = self.git.run("hash-object", *["-w"] * store, "--stdin-paths", stdin=listed).text.split()
        return dict(zip(paths, blobs, strict=True))

    def content(self, commit: str, path: str) -> bytes:
        return self.git.run("cat-file", "--filters", f"{commit}:{path}").data

    def texts(self, ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The bytes of those ids that are text files of a readable size, fetched a few at a time."""
        asked = "".join(f"{one}\n" for one in dict.fromkeys(ids)).encode()
        rows = map(str.split, self.git.run("cat-file", "--batch-check", stdin=asked).text.splitlines())
        batches: list[list[str]] = [[]]
        room = _BATCH_BYTES
        for blob, size in ((row[0], int(row[2])) for row in rows if row[1] == "blob"):
            if size <= MAX_FILE_BYTES:
                if (room := room - size) < 0:
                    batches.append([])
                    room = _BATCH_BYTES - size
                batches[-1].append(blob)
        for batch in filter(None, batches):
            data, at = self.git.run("cat-file", "--batch", stdin="\n".join(batch).encode()).data, 0
            for blob in batch:
                start = data.index(b"\n", at) + 1
                end = start + int(data[at:start].split()[2])
                if b"\0" not in data[start : min(start + 8000, end)]:  # git's own test
                    yield blob, data[start:end]
                at = end + 1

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

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One backup or restore at a time. Take it before the writers' lock, never after."""
        with self.workspace.lock(self.workspace.local("backup.lock")).held():
            yield
