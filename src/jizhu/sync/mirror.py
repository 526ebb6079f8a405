"""Our private copy of the hub's history, and every exchange with the hub. It has no work tree."""

import hashlib
import os
import random
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from jizhu.errors import Busy, Unavailable
from jizhu.git.objects import Objects
from jizhu.git.remotes import close_objects, folder_of, make_repository, with_credentials
from jizhu.git.runner import EMAIL, GitFailed, GitTimedOut, without_credentials
from jizhu.sync.address import CLAIMS, FILES
from jizhu.translation import tr
from jizhu.workspace import Workspace

Tree = dict[str, str]
"""The blob of each file, by path."""

_MOST_ATTEMPTS = 100
_STUCK_SECONDS = 5.0
_OVERTAKEN = re.compile(
    r"\[rejected\]|failed to update ref|cannot lock ref|incorrect old value|already exists|failed to lock"
)
_MOST_LOOSE_OBJECTS = 1000


class Tips(NamedTuple):
    files: str | None
    claims: str | None


def blob_id(data: bytes | None) -> str | None:
    if data is None:
        return None
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def _quoted(path: str) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in path.encode(errors="surrogateescape"))


class Mirror:
    def __init__(self, workspace: Workspace, folder: Path, url: str) -> None:
        self.address = without_credentials(url)
        self._workspace, self._url = workspace, with_credentials(url)
        self._folder, self._repository = folder, folder / "mirror.git"
        self._timeout = workspace.settings.sync.timeout_seconds
        self._git = Objects(folder, author=workspace.agent, env={"GIT_DIR": str(self._repository)})
        self._complaint = ""

    @contextmanager
    def opened(self) -> Iterator[None]:
        """For one sync or claim at a time. This lock is not the writers'."""
        with self._workspace.lock(self._folder / "sync.lock").held(2 * self._timeout):
            if not self._repository.exists():
                make_repository(self._repository, FILES)
            for left_by_a_crash in (
                *self._repository.glob("*.lock"),
                *self._repository.glob("refs/**/*.lock"),
            ):
                left_by_a_crash.unlink(missing_ok=True)
            try:
                yield
            except GitFailed as error:
                raise Unavailable(
                    tr(
                        "{error}. If that persists, delete {repository}: it is only a copy of the hub.",
                        error=error,
                        repository=self._repository,
                    )
                ) from None

    def _remote(self, *command: str, refs: tuple[str, ...]) -> tuple[bool, str]:
        try:
            done = self._git.remote(*command, url=self._url, refs=refs, timeout=self._timeout, check=False)
        except GitTimedOut:
            raise Unavailable(
                tr(
                    "The hub {address} gave no answer in {timeout:g} s. Nothing is lost. "
                    "Try again, or raise `timeout_seconds` under [sync] in jizhu.toml.",
                    address=self.address,
                    timeout=self._timeout,
                )
            ) from None
        verdicts = [line.rpartition("\t")[2] for line in done.text.split("\n") if line.startswith("!")]
        return done.status == 0, " ".join([*verdicts, done.complaint])

    def fetch(self) -> Tips:
        hub = folder_of(self._url)
        if hub and not (hub / "HEAD").exists():
            raise Unavailable(
                tr(
                    "There is no hub at {hub}. Mount its disk or, if it was lost, make it again with `jizhu "
                    "sync setup {hub}`: the nodes will fill it.",
                    hub=hub,
                )
            )
        if hub:
            close_objects(hub / "objects")
        options = ("--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        fetched, complaint = self._remote("fetch", *options, refs=("+refs/heads/jizhu-sync/*:refs/hub/*",))
        if not fetched:
            if re.search(r"bad object|is corrupt|is empty|not a git repository: ", complaint):
                raise GitFailed(
                    tr(
                        "Cannot fetch from the hub {address}: {complaint}",
                        address=self.address,
                        complaint=complaint,
                    )
                )
            raise Unavailable(
                tr(
                    "Cannot reach the hub {address}: {complaint}. Check that `git ls-remote` reaches it "
                    "without asking anything; a new hub on a server is made there with `git init --bare`.",
                    address=self.address,
                    complaint=complaint,
                )
            )
        listed = self._git.run("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/hub").text
        tips = dict(line.split() for line in listed.splitlines())
        return Tips(*(tips.get(branch.rpartition("/")[2]) for branch in (FILES, CLAIMS)))

    def attempts(self, first: Tips | None = None) -> Iterator[Tips]:
        """The hub's tips, anew for as long as the caller's push is overtaken by another node's."""
        tips, since = first or self.fetch(), time.monotonic()
        for attempt in range(_MOST_ATTEMPTS):
            self._complaint = ""
            yield tips
            time.sleep(random.uniform(0, min(0.05 * 2**attempt, 2)))
            before, tips = tips, self.fetch()
            if tips != before or not self._complaint:
                since = time.monotonic()
            elif time.monotonic() - since > _STUCK_SECONDS and not self._free_the_hub():
                raise self._refusal()
        raise Busy(
            tr(
                "Other nodes kept changing the hub {address}. Nothing is lost; try again.",
                address=self.address,
            )
        )

    def _free_the_hub(self) -> bool:
        """A push that is killed on a hub in a folder leaves the branch locked. A live one takes a moment."""
        if hub := folder_of(self._url):
            locks = [*hub.glob("refs/heads/jizhu-sync/*.lock"), *hub.glob("HEAD.lock")]
            for lock in locks:
                with suppress(OSError):
                    before = lock.stat()
                    time.sleep(1)
                    if (lock.stat().st_ino, lock.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns):
                        lock.unlink()
            return not any(lock.exists() for lock in locks) and "File exists" in self._complaint
        return False

    def _refusal(self) -> Unavailable:
        return Unavailable(
            tr(
                "The hub {address} refused the push: {complaint}. Nothing is lost. "
                "Check the hub's permissions, hooks and free space.",
                address=self.address,
                complaint=self._complaint,
            )
        )

    def push(self, commit: str, branch: str) -> bool:
        """The compare-and-swap: false if the branch is no longer where the commit started from."""
        pushed, complaint = self._remote("push", "--porcelain", refs=(f"{commit}:refs/heads/{branch}",))
        self._complaint = "" if pushed else complaint
        if not pushed and not _OVERTAKEN.search(complaint):
            raise self._refusal()
        return pushed

    def entries(self, commit: str | None) -> Iterator[tuple[str, str | None]]:
        """Each path with its blob, or with None if it is a link or a submodule."""
        return ((path, file.blob if file.is_plain else None) for path, file in self._git.tree(commit).items())

    def tree(self, commit: str | None) -> Tree:
        return {path: blob for path, blob in self.entries(commit) if blob}

    def blobs(self, ids: Collection[str | None]) -> dict[str | None, bytes]:
        """Those that we hold."""
        return dict(self._git.blobs(filter(None, ids)))

    def commit(self, parents: Sequence[str | None], changes: Mapping[str, bytes | None], subject: str) -> str:
        """The first parent's files with these changes; None deletes one."""
        # Two nodes that claim in the same second must not make the very same commit: both pushes would pass.
        message = f"{subject}\n\nAttempt: {os.urandom(8).hex()}\n".encode()
        author = f"{self._git.author} <{EMAIL}> {int(time.time())} +0000"
        stream = [f"commit refs/draft\nmark :1\ncommitter {author}\ndata {len(message)}\n".encode(), message]
        known = filter(None, parents)
        stream += [
            f"{word} {parent}\n".encode() for word, parent in zip(("from", "merge"), known, strict=False)
        ]
        for path, data in sorted(changes.items(), key=lambda change: change[1] is not None):
            if data is None:
                stream.append(b"D %s\n" % _quoted(path))
            else:
                stream += [b"M 100644 inline %s\ndata %d\n" % (_quoted(path), len(data)), data, b"\n"]
        stream.append(b"\nget-mark :1\ndone\n")
        return self._git.run("fast-import", "--quiet", "--force", "--done", stdin=b"".join(stream)).text

    def holds(self, commit: str) -> bool:
        return self._git.commit_named(commit) is not None

    def common_ancestor(self, one: str, other: str | None) -> str | None:
        return self._git.common_ancestor(one, other)

    def versions(self, commit: str) -> dict[str, list[str]]:
        """Every blob that each path has ever had, newest first."""
        found: dict[str, list[str]] = {}
        for change in self._git.changes("-m", "--topo-order", commit):
            if change.file and change.file.is_plain:
                found.setdefault(change.path, []).append(change.file.blob)
        return found

    def drop_unsent(self, known: str | None) -> None:
        """`known` is the hub's last commit that we know of. It stays, as the hub may have lost it since."""
        if known and self.holds(known):
            self._git.run("update-ref", "refs/draft", known)
        else:
            self._git.run("update-ref", "-d", "refs/draft")
        self._git.run("gc", "--quiet", "--prune=now")

    def pack(self) -> None:
        """Each version of a large file is stored whole until it is packed."""
        objects = self._repository / "objects"
        loose = 64 * sum(1 for _ in objects.glob("0[0-3]/*"))
        if loose > _MOST_LOOSE_OBJECTS or len(list(objects.glob("pack/*.pack"))) > 50:
            with suppress(GitTimedOut):
                self._git.run("gc", "--quiet", check=False)
