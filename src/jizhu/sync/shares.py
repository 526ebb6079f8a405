"""Which files sync, and where they are.

A workspace syncs as one share. In a team, the team's files are a second share whose state lies in the
team's folder: whichever member syncs them, it must know what the others have already brought in.
"""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from stat import S_ISREG

from jizhu.errors import Forbidden, TooLarge, Unreadable
from jizhu.text.limits import MAX_FILE_BYTES
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk, layout
from jizhu.workspace.audience import matches

NODES = "memory/shared"
TEAM_LOCAL = ".team"
"""In the team's folder: what its members share on this machine, besides the knowledge."""
PRIVATE_CLASHES = "memory/sync-clashes"

_LEFTOVER = re.compile(r"(?:~|\.(?:sw[a-p]|tmp|lock|orig|rej|(?:db|sqlite3?)(?:-\w+)?))$", re.IGNORECASE)
_UNFIT = re.compile(r"[\x00-\x1f\\\ud800-\udfff]")


def is_syncable(path: str) -> bool:
    """Not hidden, not code, not an editor's leftover or a database, and with no way out of its folder."""
    is_plain = all(part and layout.is_searched_folder(part) for part in path.split("/"))
    return is_plain and not _UNFIT.search(path) and not _LEFTOVER.search(path)


def team_folder(workspace: Workspace) -> Path | None:
    folder = workspace.settings.team.folder
    return workspace.folder(folder) if folder else None


def files_under(folder: Path) -> Iterator[str]:
    """By path from the folder. Links are named, and not entered."""
    for parent, folders, names in os.walk(folder):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        folders[:] = filter(layout.is_searched_folder, folders)
        prefix = parent[len(str(folder)) + 1 :]
        yield from (f"{prefix}/{name}" if prefix else name for name in (*names, *links))


def read_file(file: Path, path: str) -> bytes | None:
    try:
        status = file.lstat()
        if not S_ISREG(status.st_mode):
            raise Forbidden(
                tr("{path} is a link or a folder here, and only files sync. Rename or remove it.", path=path)
            )
        if status.st_size > MAX_FILE_BYTES:
            raise TooLarge(
                tr("{path} is over the limit of 16 MB. Split it up, or move it elsewhere.", path=path)
            )
        return file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unreadable(
            tr(
                "Cannot read {path}: {reason}. Check its name and permissions.",
                path=path,
                reason=error.strerror,
            )
        ) from None


class Share:
    """Paths are as on the hub: relative to the workspace, and in Unicode's composed form."""

    def __init__(self, workspace: Workspace, *, is_team: bool = False) -> None:
        self.workspace, self.is_team = workspace, is_team
        self._team, self._include = team_folder(workspace), workspace.settings.sync.include
        self.tiers = (layout.TEAM,) if is_team else (NODES,) if self._team else (NODES, layout.TEAM)
        self.folder = workspace.root / layout.LOCAL / "sync"
        """Where its state is."""
        if is_team and self._team:
            self.folder = self._team / TEAM_LOCAL / "sync"
        self._found: dict[str, Path] = {}

    def prepare(self) -> None:
        ignore = self.folder / ".gitignore"
        if not self.is_team:
            self.workspace.local("sync")
        if not ignore.exists():
            with disk.reporting(self.folder):
                disk.replace(ignore, b"*\n")
        disk.close_to_others(self.folder)

    def tier_of(self, path: str) -> str | None:
        return next((tier for tier in self.tiers if path.startswith(f"{tier}/")), None)

    def includes(self, path: str) -> bool:
        """Whether the settings add this private file. A log's archive goes with it, or `tidy` on one node
        would only delete the log on the others."""
        if not self._include or not layout.is_memory_file(path):
            return False
        is_archived_log = path.startswith("memory/archive") and layout.period_of(path) is not None
        names = [path, f"memory/{path.rpartition('/')[2]}"] if is_archived_log else [path]
        return any(matches(name, self._include) for name in names)

    def owns(self, path: str) -> bool:
        if not is_syncable(path):
            return False
        if layout.scope_of(path) != "private":
            return self.tier_of(path) is not None
        if path.startswith(f"{PRIVATE_CLASHES}/"):
            return bool(self._include) and not self.is_team
        if not self.includes(path):
            return False
        is_teams = self._team is not None and (self.workspace.root / path).resolve().is_relative_to(
            self._team
        )
        return is_teams == self.is_team

    def _root(self, tier: str) -> Path:
        root = self.workspace.resolve(tier)
        leads_nowhere = (self.workspace.root / tier).is_symlink() and not root.is_dir()
        if leads_nowhere or (self.is_team and root != self._team):
            raise Forbidden(
                tr(
                    "{tier} no longer leads to its folder. Mend the link, or run `jizhu team join` again.",
                    tier=tier,
                )
            )
        return root

    def look(self) -> dict[str, Path]:
        """The files that are there now."""
        self._found = {}
        for top in (*self.tiers, PRIVATE_CLASHES):
            try:
                root = self._root(top) if top in self.tiers else self.workspace.resolve(top)
            except Forbidden:
                continue  # `place` says so of each file that should be there
            for name in files_under(root):
                if self.owns(path := unicodedata.normalize("NFC", f"{top}/{name}")):
                    self._found[path] = root / name
        for name in self.workspace.scan().files if self._include else ():
            if layout.scope_of(name) == "private" and self.owns(path := unicodedata.normalize("NFC", name)):
                self._found[path] = self.workspace.resolve(name)
        return dict(self._found)

    def place(self, path: str) -> Path:
        """Where the file is, or would be. Inside a shared tier no link is followed, whatever the settings."""
        if path in self._found:
            return self._found[path]
        tier = self.tier_of(path)
        file = self._root(tier) / path.removeprefix(f"{tier}/") if tier else self.workspace.resolve(path)
        if Path(os.path.realpath(file)) != file:
            raise Forbidden(
                tr("{path} lies behind a link here, and only files sync. Remove the link.", path=path)
            )
        if os.path.lexists(file) and path.casefold() in map(str.casefold, self._found):
            raise Forbidden(
                tr(
                    "{path} differs only by case from another file, on this disk. Rename one of them.",
                    path=path,
                )
            )
        return file

    def read(self, path: str) -> bytes | None:
        return read_file(self.place(path), path)


def shares_of(workspace: Workspace) -> list[Share]:
    """The workspace's own comes last."""
    return [*([Share(workspace, is_team=True)] if team_folder(workspace) else []), Share(workspace)]
