"""Sending memory alone to the remote.

A push is one commit of the files as they are now. The backups made since the last push stay here, so
nothing that was erased or taken out in between is ever sent.
"""

import os
from collections.abc import Collection
from tempfile import TemporaryDirectory
from typing import NamedTuple

from jizhu.backup.committing import Changes, changed_tree, ignored, is_backed_up, named
from jizhu.backup.remote import Remote
from jizhu.backup.repository import TRAILER, Repository, users
from jizhu.backup.screening import refuse_secrets
from jizhu.errors import Conflict
from jizhu.git.objects import Objects, nul_separated
from jizhu.records import unread
from jizhu.translation import later, tr
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState

MAIN, BESIDE = "refs/heads/main", "refs/heads/jizhu-backup"
"""Our branch on a remote that is for memory, and on one that holds other work."""
UNREAD = later(
    "Backed up here but not sent, until the reader has checked that nothing in it is off the record: "
    "{paths}. "
    "Run `jizhu index` to fetch its model."
)
_SENT = "refs/jizhu/sent"
_LAST_SENT = LocalState("backup-sent.json", str)
"""The commit, kept outside our repository too, so that deleting that does not make the remote a stranger."""


class KeptHome(NamedTuple):
    paths: set[str]
    warnings: list[str]


def kept_home(workspace: Workspace, paths: Collection[str], *, with_ignored: bool) -> KeptHome:
    """The files that the workspace's own repository would not send as they are. Nor do we."""
    theirs, warnings = users(workspace), []
    if not theirs.exists():
        return KeptHome(set(), [])
    if hidden := set() if with_ignored else ignored(theirs, paths, {}):
        warnings.append(
            tr(
                "Backed up here but not sent, as the workspace's repository ignores them: {hidden}. "
                "To send them, run `jizhu backup setup` with --with-ignored.",
                hidden=named(hidden),
            )
        )
    asked = os.fsencode("".join(f"{path}\0" for path in paths))
    told = nul_separated(theirs.git.run("check-attr", "-z", "--stdin", "filter", stdin=asked).data)
    filters = dict(zip(told[::3], told[2::3], strict=False))
    if filtered := {path for path, name in filters.items() if name not in ("unspecified", "unset")}:
        warnings.append(
            tr(
                "Backed up here but not sent, as the workspace's repository filters them, perhaps to "
                "encrypt them: {filtered}. To send them through it, run `jizhu backup setup --whole-branch`.",
                filtered=named(filtered),
            )
        )
    return KeptHome(hidden | filtered, warnings)


def _ends_in_a_backup(remote: Remote, branch: str) -> bool:
    with TemporaryDirectory(prefix="jizhu-") as folder:
        git = Objects(remote.workspace.root, env={"GIT_DIR": folder})
        git.run("init", "--quiet", "--bare", "--template=")
        remote.run(git, "fetch", "--quiet", "--depth=1", "--no-tags", refs=(branch,))
        return TRAILER in git.run("log", "-1", "--format=%B", "FETCH_HEAD").text


def branch_used(repository: Repository, remote: Remote) -> str:
    """Empty before the first push."""
    return repository.configured(f"jizhu.{remote}.branch")


def _branch_on(repository: Repository, remote: Remote, heads: dict[str, str]) -> str:
    """One that holds backups and nothing else. A plain clone gets it, unless the remote has other work."""
    theirs = users(repository.workspace)
    if earlier := branch_used(repository, remote):
        return earlier
    if BESIDE in heads or (remote.name and not (theirs.head() and theirs.is_all_ours("HEAD"))):
        return BESIDE
    if not heads:
        return MAIN
    branch = MAIN if MAIN in heads else min(heads)
    if holder := next((one for one in (repository, theirs) if one.holds(heads[branch])), None):
        return branch if holder.is_all_ours(heads[branch]) else BESIDE
    return branch if _ends_in_a_backup(remote, branch) else BESIDE


def destination(repository: Repository, remote: Remote) -> tuple[str, str | None]:
    """Our branch on the remote, and its commit. Refuses one that another workspace has moved on."""
    heads = remote.heads(repository.git)
    there = heads.get(branch := _branch_on(repository, remote, heads))
    workspace = repository.workspace
    is_known = not there or there == _LAST_SENT.read(workspace) or repository.holds(there)
    if not is_known and not users(workspace).holds(str(there)):
        raise Conflict(
            tr(
                "Nothing was pushed: {remote} has backups that this workspace lacks. Give this workspace an "
                "empty remote of its own with `jizhu backup setup URL` or, if it is a clone, run `git pull`.",
                remote=remote,
            )
        )
    return branch, there


def send(repository: Repository, remote: Remote, head: str) -> KeptHome:
    """Never forces."""
    git, workspace = repository.git, repository.workspace
    branch, there = destination(repository, remote)
    if there and not repository.holds(there):  # a clone's history goes on, and so does a deleted one's
        remote.run(git, "fetch", "--quiet", "--no-tags", refs=(f"+{branch}:{_SENT}",))
    files, sent = git.tree(head), git.tree(there)
    kept = kept_home(workspace, files, with_ignored=workspace.settings.backup.with_ignored)
    if waiting := {one.path for one in unread.held_back(workspace)} & files.keys():
        kept = KeptHome(kept.paths | waiting, [*kept.warnings, tr(UNREAD, paths=named(waiting))])
    wanted = {path: file for path, file in files.items() if path not in kept.paths}
    changes: Changes = {path: file for path, file in wanted.items() if sent.get(path) != file}
    refuse_secrets(repository, {path: file.blob for path, file in changes.items() if file})
    changes |= dict.fromkeys(filter(is_backed_up, sent.keys() - files.keys()))
    if not changes:
        return kept
    if kept.paths or git.commit_named(f"{head}^") != there:
        head = repository.commit(
            changed_tree(repository, there, changes), there, "Back up the memory files", named(changes)
        )
    git.run("update-ref", _SENT, head)
    remote.close()
    remote.run(git, "push", "--quiet", refs=(f"{head}:{branch}",))
    git.run("config", f"jizhu.{remote}.branch", branch)
    _LAST_SENT.write(workspace, head)
    return kept
