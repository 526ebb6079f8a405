"""Which memory files exist right now.

Links: `memory/`, `bank/` and `shared-knowledge/` may themselves be links, and a file in the root may be
a link to Markdown inside the workspace. Any other link is followed only into a folder that the settings name.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from jizhu.translation import tr
from jizhu.workspace import layout

Stamp = tuple[int, int, int]
"""Size, modification time and change time. A tool can set the first time back, but not the second."""


class Listing(NamedTuple):
    files: dict[str, Stamp]
    skipped: dict[str, str]
    """What could not be looked into, and why."""


def link_refusal(root: Path, path: str, trusted: Sequence[Path]) -> str | None:
    """Why the link at `path` is not followed, if it is not."""
    target = Path(os.path.realpath(root / path))
    if path in (*layout.FOLDERS, layout.PUBLISH_LOCKS) or any(target.is_relative_to(t) for t in trusted):
        return None
    if "/" not in path and target.suffix.lower() == ".md" and target.is_relative_to(root):
        return None
    return tr(
        "{path} is a link, and was skipped. To follow it, add its target to `follow_links` in jizhu.toml.",
        path=path,
    )


class Scanner:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._is_memory: dict[str, bool] = {}

    def scan(self, trusted: Sequence[Path]) -> Listing:
        listing = Listing({}, {})
        folders, entered = [""], set[tuple[int, int]]()
        while folders:
            folder = folders.pop()
            try:
                descriptor = os.open(self._root / folder, os.O_RDONLY)
                try:
                    status = os.fstat(descriptor)
                    if (status.st_dev, status.st_ino) not in entered:
                        entered.add((status.st_dev, status.st_ino))
                        folders += self._read_folder(descriptor, folder, trusted, listing)
                finally:
                    os.close(descriptor)
            except FileNotFoundError:
                continue
            except OSError as error:
                listing.skipped[folder or "."] = tr(
                    "Cannot read {folder}: {reason}.", folder=folder or self._root, reason=error.strerror
                )
        return listing

    def _wanted(self, folder: str, name: str) -> bool:
        return layout.is_searched_folder(name) if folder else name in layout.FOLDERS

    def _read_folder(
        self, descriptor: int, folder: str, trusted: Sequence[Path], found: Listing
    ) -> list[str]:
        # This loop runs on every call for every file, hence the remembered answers and the open descriptor.
        subfolders, is_memory = [], self._is_memory
        with os.scandir(descriptor) as entries:
            for entry in entries:
                path = folder + entry.name
                if (wanted := is_memory.get(path)) is None:
                    wanted = is_memory[path] = layout.is_memory_file(path)
                if not wanted and (entry.is_file() or not self._wanted(folder, entry.name)):
                    if why := layout.misnamed(path):
                        found.skipped[path] = why
                    continue
                is_plain = path.isascii() and not entry.is_symlink()
                if not is_plain and (problem := self._problem(entry, path, trusted)):
                    found.skipped[path.encode(errors="replace").decode()] = problem
                    continue
                try:
                    status = entry.stat()
                except FileNotFoundError:
                    continue
                if wanted and S_ISREG(status.st_mode):
                    found.files[path] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                elif S_ISDIR(status.st_mode) and self._wanted(folder, entry.name):
                    subfolders.append(f"{path}/")
        return subfolders

    def _problem(self, entry: os.DirEntry[str], path: str, trusted: Sequence[Path]) -> str | None:
        if not path.isascii() and (shown := path.encode(errors="replace").decode()) != path:
            return tr("The name of {path} is not UTF-8, so it was skipped. Rename it.", path=shown)
        if not entry.is_symlink():
            return None
        if not (self._root / path).exists():
            return tr("{path} is a link that leads nowhere. Mend or remove it.", path=path)
        return link_refusal(self._root, path, trusted)
