"""A commit of the memory files alone, made in an index of our own so that the user's stays as it is."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from jizhu.backup.repository import Repository, users
from jizhu.git.objects import File, Tree, nul_separated
from jizhu.git.runner import GitFailed
from jizhu.text.limits import MAX_FILE_BYTES
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk, layout
from jizhu.workspace.scan import Listing

Changes = dict[str, File | None]
"""None stands for a file that is gone."""

_PLAIN = "100644"
_MOST_NAMED = 5


class Committed(NamedTuple):
    commit: str | None
    changed: list[str]
    warnings: list[str]
    left_out: list[str]


class _Taken(NamedTuple):
    paths: list[str]
    left_out: list[str]
    warnings: list[str]


def is_backed_up(path: str) -> bool:
    """Publish locks are memory too: without them, a restored workspace would post everything again."""
    is_lock = path.startswith(f"{layout.PUBLISH_LOCKS}/") and "/." not in path
    return is_lock or path in layout.SIDE_RECORDS or layout.is_memory_file(path)


def named(paths: Collection[str]) -> str:
    more = tr(" and {count} more", count=len(paths) - _MOST_NAMED) if len(paths) > _MOST_NAMED else ""
    return ", ".join(sorted(paths)[:_MOST_NAMED]) + more


def _listing(workspace: Workspace) -> Listing:
    files, skipped = workspace.scan()
    unsearched = [
        *(workspace.root / layout.PUBLISH_LOCKS).rglob("*"),
        *(workspace.root / p for p in layout.SIDE_RECORDS),
    ]
    for file in unsearched:
        path = file.relative_to(workspace.root).as_posix()
        with suppress(FileNotFoundError):
            if is_backed_up(path) and file.is_file() and not file.is_symlink():
                status = file.stat()
                files[path] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    for path, (size, *_) in list(files.items()):
        if size > MAX_FILE_BYTES:
            skipped[path] = tr(
                "{path} is over the limit of 16 MB, and was not backed up. Split it up.", path=path
            )
        elif not os.access(workspace.root / path, os.R_OK):
            skipped[path] = tr(
                "Cannot read {path}, so it was not backed up. Check its permissions.", path=path
            )
    return Listing({path: stamp for path, stamp in files.items() if path not in skipped}, skipped)


def _within(path: str, places: Collection[str]) -> bool:
    return any(path == place or path.startswith(f"{place.rstrip('/')}/") for place in places)


@contextmanager
def _own_index(repository: Repository, head: str | None) -> Iterator[dict[str, str]]:
    with TemporaryDirectory(prefix="jizhu-") as folder:
        env = {"GIT_INDEX_FILE": f"{folder}/index"}
        repository.git.run("read-tree", head or "--empty", env=env)
        yield env


def ignored(repository: Repository, paths: Collection[str], index: Mapping[str, str]) -> set[str]:
    tops = sorted({path.partition("/")[0] for path in paths})
    arguments = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *tops)
    places = set(nul_separated(repository.git.run(*arguments, env=index).data)) if tops else set()
    return {path for path in paths if path in places or path.partition("/")[0] in places}


def _elsewhere(tree: Tree) -> list[str]:
    return [path for path, file in tree.items() if not file.is_plain]


def _taken(repository: Repository, listing: Listing, tree: Tree, index: Mapping[str, str]) -> _Taken:
    warnings, elsewhere, hidden = list(listing.skipped.values()), _elsewhere(tree), set()
    if linked := {path for path in listing.files if _within(path, elsewhere)}:
        warnings.append(
            tr(
                "Not backed up, as the repository tracks a link or submodule in their place: {linked}. "
                "Back them up where they really are.",
                linked=named(linked),
            )
        )
    # Where the workspace is a repository, its rules were written for that one, and not for ours.
    if not (repository.is_apart and users(repository.workspace).exists()):
        hidden = ignored(repository, listing.files.keys() - tree.keys() - linked, index)
    if hidden:
        warnings.append(
            tr(
                "Not backed up, as git is told to ignore them: {hidden}. "
                "To back them up, remove the rule from .gitignore.",
                hidden=named(hidden),
            )
        )
    left_out = {*listing.skipped, *linked, *hidden}
    return _Taken(sorted(listing.files.keys() - left_out), sorted(left_out), warnings)


def files_to_back_up(repository: Repository) -> tuple[list[str], list[str]]:
    """Their paths, and why others are left out."""
    with _own_index(repository, head := repository.head()) as index:
        taken = _taken(repository, _listing(repository.workspace), repository.git.tree(head), index)
    return taken.paths, taken.warnings


def _changes(
    repository: Repository, listing: Listing, tree: Tree, index: Mapping[str, str]
) -> tuple[Changes, _Taken]:
    taken = _taken(repository, listing, tree, index)
    present = repository.hashed(taken.paths, store=True)
    changes: Changes = {
        path: File(tree[path].mode if path in tree else _PLAIN, blob)
        for path, blob in present.items()
        if path not in tree or tree[path].blob != blob
    }
    # What cannot be seen right now, as on a disk that is not mounted, has not been deleted.
    unseen = [*listing.skipped, *_elsewhere(tree)]
    gone = (path for path in tree.keys() - listing.files.keys() if is_backed_up(path))
    root = repository.workspace.root
    changes |= {path: None for path in gone if not _within(path, unseen) and not (root / path).exists()}
    return changes, taken


def _changes_at_one_moment(
    repository: Repository, tree: Tree, index: Mapping[str, str]
) -> tuple[Changes, _Taken]:
    """Writers are kept waiting only if one came between: a line that was being moved must not be missed."""
    workspace = repository.workspace
    with workspace.locked():
        listing = _listing(workspace)
    with suppress(GitFailed):
        found = _changes(repository, listing, tree, index)
        if _listing(workspace) == listing:
            return found
    with workspace.locked():
        return _changes(repository, _listing(workspace), tree, index)


def _stage(repository: Repository, changes: Changes, head: str, index: Mapping[str, str]) -> None:
    gone = File("0", "0" * len(head))
    rows = "".join(f"{' '.join(file or gone)}\t{path}\0" for path, file in changes.items())
    repository.git.run("update-index", "-z", "--index-info", stdin=os.fsencode(rows), env=index)


def _catch_up_index(repository: Repository, note: Path, head: str) -> None:
    """Else the user's next commit would undo the backup. A file that they staged themselves is left alone."""
    before, after = repository.git.tree(note.read_text()), repository.git.tree(head)
    rows = (row.partition("\t") for row in nul_separated(repository.git.run("ls-files", "-sz").data))
    staged = {path: File(*facts.split()[:2]) for facts, _, path in rows}
    changes: Changes = {
        path: after.get(path)
        for path in filter(is_backed_up, before.keys() | after.keys())
        if staged.get(path) == before.get(path) != after.get(path)
    }
    _stage(repository, changes, head, {})
    # Git does not look through a link. Thinking these files deleted, a checkout would replace the link.
    root = repository.workspace.root
    if linked := [path for path, file in changes.items() if file and (root / path).resolve() != root / path]:
        listed = os.fsencode("\0".join(linked))
        repository.git.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=listed)
    note.unlink()


def changed_tree(repository: Repository, commit: str | None, changes: Changes) -> str:
    with _own_index(repository, commit) as index:
        _stage(repository, changes, commit or next(file.blob for file in changes.values() if file), index)
        return repository.git.run("write-tree", env=index).text


def commit_memory(repository: Repository, reason: str) -> Committed:
    if not repository.exists() and not (listing := _listing(repository.workspace)).files:
        return Committed(None, [], list(listing.skipped.values()), sorted(listing.skipped))
    if repository.is_apart:
        repository.provide()
    branch, head = repository.branch(), repository.head()
    # It names the commit that the user's index still matches, so that a later run can finish this one.
    note = None if repository.is_apart else repository.own_file("jizhu-index-behind")
    with _own_index(repository, head) as index:
        changes, (_, left_out, warnings) = _changes_at_one_moment(
            repository, repository.git.tree(head), index
        )
    if changes:
        what = next(iter(changes)) if len(changes) == 1 else f"{len(changes)} memory files"
        tree = changed_tree(repository, head, changes)
        commit = repository.commit(tree, head, f"Back up {what} {reason}".strip(), named(changes))
        if note and not note.exists():
            with disk.reporting(note):
                disk.replace(note, (head or "").encode())
        repository.move_branch(branch, commit, head)
        head = commit
    try:
        if head and note and note.exists():
            _catch_up_index(repository, note, head)
    except GitFailed as error:
        warnings.append(
            tr("The backup is made, but `git status` will lag until the next one. {error}.", error=error)
        )
    return Committed(head, sorted(changes), warnings, left_out)
