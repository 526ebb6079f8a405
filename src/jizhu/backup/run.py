"""`backup`: commit, push, and note how it went."""

from msgspec import Struct

from jizhu.backup import pushing
from jizhu.backup.committing import Committed, commit_memory
from jizhu.backup.outcome import Outcome, last_outcome, save_outcome
from jizhu.backup.repository import Repository
from jizhu.errors import JizhuError, Unavailable
from jizhu.git.runner import GitFailed
from jizhu.workspace import Workspace


class Backup(Struct, frozen=True):
    commit: str | None
    """The commit that holds the files as they are now."""
    changed: list[str]
    pushed: bool
    """Whether the remote has that commit."""
    remote: str | None
    warnings: list[str]


def _commit(repository: Repository, reason: str, outcome: Outcome) -> Committed:
    try:
        try:
            committed = commit_memory(repository, reason)
        except GitFailed as error:
            raise Unavailable(
                f"No backup was made: {error}. Check the free space and what `git status` says in "
                f"{repository.workspace.root}, then run `jizhu backup`."
            ) from None
    except JizhuError as error:
        outcome.error = str(error)
        raise
    outcome.succeeded_at, outcome.error, outcome.warnings = outcome.at, None, committed.warnings
    return committed


def _push(repository: Repository, head: str, outcome: Outcome) -> tuple[str, str | None]:
    try:
        if remote := pushing.remote_of(repository):
            head, outcome.pushed_at = pushing.push(repository, remote, head), outcome.at
    except JizhuError as error:
        outcome.push_error = str(error)
        raise
    outcome.push_error = None
    return head, str(remote) if remote else None


def back_up(workspace: Workspace, *, push: bool = True, reason: str = "") -> Backup:
    """`reason` ends the commit's subject, as in "before tidy". A failed push raises, and keeps the commit."""
    repository, remote = Repository(workspace), None
    with repository.locked():
        outcome = last_outcome(workspace) or Outcome(workspace.now())
        outcome.at = workspace.now().replace(microsecond=0)
        try:
            head, changed, warnings = _commit(repository, reason, outcome)
            if push and changed:
                repository.pack()
            if push and head:
                head, remote = _push(repository, head, outcome)
        finally:
            save_outcome(workspace, outcome)
    return Backup(head, changed, remote is not None, remote, warnings)
