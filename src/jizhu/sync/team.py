"""Workspaces on one machine with one `shared-knowledge/`: each has a link to the team's folder."""

import os
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from msgspec import Struct

from jizhu.errors import BadInput, Conflict, NotFound, Unreadable
from jizhu.sync import clashes, screening
from jizhu.sync.merge import Merged, merge_file
from jizhu.sync.shares import TEAM_LOCAL, read_file, team_folder
from jizhu.text.limits import MAX_QUERY_BYTES, checked
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk, layout
from jizhu.workspace.configure import name_agent, set_setting

_BOARDS = (layout.BOARD, f"memory/{layout.BOARD}")
_LOCKS = "publish-locks"
_TEAM_LOCK = ".team.lock"


class Joined(Struct, frozen=True):
    folder: str
    merged: list[str]
    """The team's files to which this workspace added something."""
    conflicts: list[str]
    warnings: list[str]


def _folder_for(workspace: Workspace, named: str) -> Path:
    """`shared-knowledge/` in the named folder, unless that is such a folder itself."""
    given = Path(checked(named, "folder", MAX_QUERY_BYTES)).expanduser().resolve()
    is_itself = given.name == layout.TEAM or (
        not (given / layout.TEAM).exists()
        and not any((given / mark).exists() for mark in (layout.MEMORY, "memory"))
        and any((given / mark).exists() for mark in (_TEAM_LOCK, "standards", "runbooks"))
    )
    folder = given if is_itself else (given / layout.TEAM).resolve()
    if workspace.root.is_relative_to(folder):
        raise BadInput(
            tr(
                "{folder} holds this workspace, so all of it would be shared. Name another folder.",
                folder=folder,
            )
        )
    if folder.is_relative_to(workspace.root) and folder != workspace.root / layout.TEAM:
        raise BadInput(
            tr("{given} is inside this workspace. Name a folder beside it, such as ~/team.", given=given)
        )
    if any(place.is_file() for place in (given, folder)):
        raise BadInput(
            tr("{given} is not a folder. Name the team's folder; it is made if need be.", given=given)
        )
    if (current := team_folder(workspace)) and current != folder and current.exists():
        raise Conflict(
            tr("This workspace is in the team at {current}. Run `jizhu team leave` first.", current=current)
        )
    return folder


def _everything_under(folder: Path) -> Iterator[Path]:
    """Files and links. Empty folders count too, since one may be a publish lock."""
    for file in sorted(folder.iterdir()) if folder.is_dir() else ():
        if file.is_dir() and not file.is_symlink() and not file.name.startswith(".") and any(file.iterdir()):
            yield from _everything_under(file)
        else:
            yield file


def _merged(path: str, own: Path, teams: Path) -> Merged:
    ours, theirs = read_file(own, path), read_file(teams, str(teams))
    if ours is not None and theirs not in (None, ours):
        for name, data in ((path, ours), (str(teams), theirs)):
            if why := screening.damage(name, data or b""):
                raise Unreadable(tr("{why} Then join again.", why=why))
    return merge_file(path, None, ours, theirs)


def _is_plain_file(file: Path) -> bool:
    return file.is_file() and not file.is_symlink() and not file.name.startswith(".")


def _write(file: Path, data: bytes | None) -> bool:
    is_new = data is not None and data != read_file(file, str(file))
    return is_new and disk.replace(file, data or b"")


def _link(link: Path, target: Path) -> None:
    draft = link.with_name(".jizhu-link.tmp")
    disk.make_folder(link.parent)
    draft.unlink(missing_ok=True)
    draft.symlink_to(target)
    draft.replace(link)
    disk.sync_folder(link.parent)


def _replace_folder(own: Path, target: Path, taken: list[Path]) -> list[str]:
    """By a link. Whatever the team did not take is kept aside."""
    if own.is_symlink() or not own.exists():
        _link(own, target)
        return []
    is_all_taken = all(
        file in taken or file.name in (".DS_Store", ".gitkeep") or (file.is_dir() and not any(file.iterdir()))
        for file in _everything_under(own)
    )
    names = (own.with_name(f".{own.name.lstrip('.')}-before-team-{number}") for number in count(1))
    aside = own.rename(next(name for name in names if not os.path.lexists(name)))
    _link(own, target)
    if is_all_taken:
        shutil.rmtree(aside)
        return []
    return [
        tr(
            "Links and hidden files in {name}/ were not shared. The old folder is kept as {kept}/.",
            name=own.name,
            kept=aside.name,
        )
    ]


def _share_knowledge(
    workspace: Workspace, folder: Path, merges: dict[Path, Merged]
) -> tuple[list[str], list[str]]:
    own, changed = workspace.root / layout.TEAM, []
    for file, merged in merges.items():
        path = file.relative_to(workspace.root).as_posix()
        for name, data in {**clashes.side_files(path, merged, workspace.agent), path: merged.data}.items():
            if _write(folder / name.removeprefix(f"{layout.TEAM}/"), data) and name == path:
                changed.append(path)
    return changed, _replace_folder(own, folder, list(merges))


def _knowledge_merges(workspace: Workspace, folder: Path) -> dict[Path, Merged]:
    own = workspace.root / layout.TEAM
    files = filter(_is_plain_file, _everything_under(own)) if own.resolve() != folder else ()
    return {
        file: _merged(file.relative_to(workspace.root).as_posix(), file, folder / file.relative_to(own))
        for file in files
    }


def _share_board(workspace: Workspace, folder: Path) -> list[str]:
    path, board = workspace.locate(*_BOARDS), folder / TEAM_LOCAL / layout.BOARD
    own = workspace.resolve(path) if workspace.exists(path) else board
    changed = own != board and _write(board, _merged(path, own, board).data)
    if not board.exists():
        disk.replace(board, b"")
    _link(workspace.root / path, board)
    return [path] if changed else []


def _share_locks(workspace: Workspace, folder: Path) -> list[str]:
    own, locks = workspace.root / layout.PUBLISH_LOCKS, folder / TEAM_LOCAL / _LOCKS
    disk.make_folder(locks)
    if own.resolve() == locks:
        return []
    taken = [file for file in _everything_under(own) if not file.name.startswith(".")]
    for file in taken:
        target = locks / file.relative_to(own)
        if file.is_dir():
            disk.make_folder(target)
        # Of two records of one title, the one that says it was published must stay.
        elif not target.exists() or (target.is_file() and b'"published"' in file.read_bytes()):
            disk.replace(target, file.read_bytes())
    return _replace_folder(own, locks, taken)


def join(workspace: Workspace, named: str, *, tasks: bool, publish: bool, agent: str | None) -> Joined:
    """Safe to run again: after a crash, or to share more."""
    workspace.require()
    folder = _folder_for(workspace, named)
    with disk.reporting(folder):
        disk.make_folder(folder)
    with workspace.locked(), workspace.lock(folder / _TEAM_LOCK).held(), disk.reporting(folder):
        merges = _knowledge_merges(workspace, folder)  # first, so that a broken file changes nothing
        name_agent(workspace, agent)
        set_setting(workspace, "team.folder", str(folder))
        merged, warnings = list[str](), list[str]()
        if (workspace.root / layout.TEAM).resolve() != folder:
            merged, warnings = _share_knowledge(workspace, folder, merges)
        merged += _share_board(workspace, folder) if tasks else []
        warnings += _share_locks(workspace, folder) if publish else []
    conflicts = sorted({clash.path for clash in clashes.list_clashes(workspace)})
    return Joined(str(folder), merged, conflicts, warnings)


def _replace_link(link: Path, target: Path) -> None:
    """By a copy of what it leads to."""
    if target.is_file():
        draft = link.with_name(".jizhu-copy.tmp")
        disk.replace(draft, target.read_bytes())
        draft.replace(link)
        return
    draft = link.with_name(".jizhu-copy")
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(target, draft, symlinks=True, ignore=shutil.ignore_patterns(".*"))
    link.unlink()
    draft.rename(link)


def leave(workspace: Workspace) -> None:
    """The workspace keeps a copy of all that it shared, and the team keeps its own."""
    workspace.require()
    if (folder := team_folder(workspace)) is None:
        raise NotFound(tr("This workspace is in no team. Join one with `jizhu team join DIR`."))
    if folder.is_relative_to(workspace.root):
        raise Conflict(
            tr(
                "The team's folder is this workspace's own {team}/. "
                "Move it out, have every member join it in its new place, and leave then.",
                team=layout.TEAM,
            )
        )
    with workspace.locked(), disk.reporting(workspace.root):
        for link in (workspace.root / name for name in (layout.TEAM, layout.PUBLISH_LOCKS, *_BOARDS)):
            if link.is_symlink() and (target := link.resolve()).is_relative_to(folder):
                _replace_link(link, target) if target.exists() else link.unlink()
        set_setting(workspace, "team.folder", None)
