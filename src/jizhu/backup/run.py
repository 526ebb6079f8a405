"""`backup`: commit, push, and note how it went."""

from msgspec import Struct

from jizhu.backup import sending, whole_branch
from jizhu.backup.choosing import stopped_push
from jizhu.backup.committing import Committed, commit_memory
from jizhu.backup.outcome import Outcome, last_outcome, save_outcome
from jizhu.backup.remote import Remote, chosen_remote
from jizhu.backup.repository import Repository, one_at_a_time, repositories, users
from jizhu.errors import JizhuError, Unavailable
from jizhu.git.runner import GitFailed
from jizhu.translation import tr
from jizhu.workspace import Workspace


class Backup(Struct, frozen=True):
    commit: str | None
    """The commit that holds the files as they are now."""
    changed: list[str]
    pushed: bool
    """Whether this run left the remote up to date."""
    remote: str | None
    warnings: list[str]
    left_out: list[str]
    """The memory files that it does not hold."""


def _commit(repository: Repository, reason: str, outcome: Outcome) -> Committed:
    try:
        try:
            committed = commit_memory(repository, reason)
        except GitFailed as error:
            raise Unavailable(
                tr(
                    "No backup was made: {error}. Check the free space and the permissions of {folder}, "
                    "then run `jizhu backup`.",
                    error=error,
                    folder=repository.folder,
                )
            ) from None
    except JizhuError as error:
        outcome.error = str(error)
        raise
    outcome.succeeded_at, outcome.error = outcome.at, None
    outcome.warnings, outcome.left_out = list(committed.warnings), committed.left_out
    return committed


def _send(repository: Repository, remote: Remote, head: str, outcome: Outcome) -> str:
    outcome.kept_home = []
    try:
        if not repository.is_apart:
            return whole_branch.push(repository, remote, head)
        kept = sending.send(repository, remote, head)
    except GitFailed as error:
        raise Unavailable(
            tr(
                "The backup is committed here, but the push to {remote} failed ({error}). Check that the "
                "remote exists and that git reaches it without a prompt, then run `jizhu backup`.",
                remote=remote,
                error=error,
            )
        ) from None
    outcome.kept_home = sorted(kept.paths)
    outcome.warnings += kept.warnings
    return head


def _push(repository: Repository, head: str, outcome: Outcome, is_asked: bool) -> str:
    try:
        if not (remote := chosen_remote(repository)):
            outcome.stopped = stopped_push(repository.workspace, outcome)
            outcome.unlink_remote()
            return head
        if outcome.remote not in (None, str(remote)):
            outcome.unlink_remote()
        outcome.stopped = None
        if is_asked:
            is_upgrade, outcome.remote = bool(outcome.pushed_at and not outcome.remote), str(remote)
            head = _send(repository, remote, head, outcome)
            if (
                is_upgrade
                and repository.is_apart
                and sending.branch_used(repository, remote) == sending.BESIDE
            ):
                outcome.warnings.append(
                    tr(
                        "Your own branch is no longer pushed to {remote}: memory alone goes to the branch "
                        "jizhu-backup there. To go on as before, run `jizhu backup setup --whole-branch`.",
                        remote=remote,
                    )
                )
            outcome.pushed = not repository.git.tree(head).keys() <= set(outcome.kept_home)
            outcome.pushed_at, outcome.push_error = outcome.at if outcome.pushed else None, None
    except JizhuError as error:
        outcome.pushed, outcome.push_error = False, str(error)
        if is_asked:
            raise
    return head


def back_up(workspace: Workspace, *, push: bool = True, reason: str = "") -> Backup:
    """`reason` ends the commit's subject, as in "before tidy". A failed push raises, and keeps the commit."""
    repository, _ = repositories(workspace)
    with one_at_a_time(workspace):
        outcome = last_outcome(workspace) or Outcome(workspace.now())
        outcome.at = workspace.now().replace(microsecond=0)
        try:
            head, changed, _, left_out = _commit(repository, reason, outcome)
            users(workspace).close()
            outcome.pushed &= not changed
            if push and changed:
                repository.pack()
            if head:
                head = _push(repository, head, outcome, push)
        finally:
            save_outcome(workspace, outcome)
    warnings = [*outcome.warnings, *([outcome.stopped] if outcome.stopped and not reason else [])]
    pushed = bool(push and head and outcome.pushed)
    return Backup(head, changed, pushed, outcome.remote if pushed else None, warnings, left_out)
