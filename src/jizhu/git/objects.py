"""Reading what a repository stores: trees, blobs, and how its commits descend."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from jizhu.git.runner import Git, GitFailed
from jizhu.translation import tr

_BATCH_BYTES = 32 << 20


class File(NamedTuple):
    mode: str
    blob: str

    @property
    def is_plain(self) -> bool:
        """Not a link or a submodule."""
        return self.mode.startswith("100")


Tree = dict[str, File]


class Change(NamedTuple):
    commit: str
    seconds: int
    email: str
    subject: str
    path: str
    file: File | None
    """None if it was deleted."""


def nul_separated(data: bytes) -> list[str]:
    return [os.fsdecode(part) for part in data.split(b"\0") if part]


class Objects(Git):
    def commit_named(self, name: str) -> str | None:
        found = self.run("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}", check=False)
        if found.status > 1:
            raise GitFailed(tr("git cannot read the repository: {complaint}", complaint=found.complaint))
        return found.text or None

    def common_ancestor(self, one: str, other: str | None) -> str | None:
        if other in (one, None):
            return other
        return self.run("merge-base", one, str(other), check=False).text or None

    def tree(self, commit: str | None) -> Tree:
        rows = nul_separated(self.run("ls-tree", "-rz", commit).data) if commit else []
        split = (re.split("[ \t]", row, maxsplit=3) for row in rows)
        return {path: File(mode, blob) for mode, _, blob, path in split}

    def changes(self, *selection: str, paths: Sequence[str] = ()) -> Iterator[Change]:
        """Each file that each commit changed, newest first. `selection` is as `git log` takes it."""
        options = ("-z", "--raw", "--no-abbrev", "--no-renames", "--root", "--format=%H %ct %ce %s")
        log = self.run("-c", "log.follow=false", "log", *options, *selection, "--", *paths)
        parts, header = iter(nul_separated(log.data)), ""
        for part in parts:
            if not part.lstrip().startswith(":"):
                header = part
                continue
            commit, seconds, email, subject = header.split(" ", 3)
            _, mode, _, blob, kind = part.split()
            file = None if kind == "D" else File(mode, blob)
            yield Change(commit, int(seconds), email, subject, next(parts), file)

    def blobs(self, ids: Iterable[str], largest: float = float("inf")) -> Iterator[tuple[str, bytes]]:
        """Those that we hold and that are no larger, read a few at a time."""
        asked = "".join(f"{one}\n" for one in dict.fromkeys(ids)).encode()
        listed = self.run("cat-file", "--batch-check", stdin=asked).text if asked else ""
        batches: list[list[str]] = [[]]
        room = _BATCH_BYTES
        for blob, kind, *size in map(str.split, listed.splitlines()):
            if kind == "blob" and int(size[0]) <= largest:
                if (room := room - int(size[0])) < 0:
                    batches.append([])
                    room = _BATCH_BYTES - int(size[0])
                batches[-1].append(blob)
        for batch in filter(None, batches):
            data, at = self.run("cat-file", "--batch", stdin="\n".join(batch).encode()).data, 0
            for blob in batch:
                start = data.index(b"\n", at) + 1
                end = start + int(data[at:start].split()[2])
                yield blob, data[start:end]
                at = end + 1
