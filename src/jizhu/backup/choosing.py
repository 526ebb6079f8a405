"""`backup setup` and `backup leave`: the owner says where backups go."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from jizhu.backup.committing import files_to_back_up
from jizhu.backup.outcome import Outcome, last_outcome, save_outcome
from jizhu.backup.remote import Remote, named_remotes, remote_at, usual_remote
from jizhu.backup.repository import Repository, one_at_a_time, ours, users
from jizhu.backup.sending import MAIN, destination, kept_home
from jizhu.changes import change
from jizhu.errors import BadInput, Unavailable
from jizhu.git.remotes import folder_of, is_vacant, keep_credentials, make_repository
from jizhu.git.runner import GitFailed, checked_url
from jizhu.text.limits import MAX_QUERY_BYTES, checked
from jizhu.translation import tr
from jizhu.workspace import Workspace
from jizhu.workspace.configure import set_setting


class Choice(Struct, frozen=True):
    remote: str | None
    branch: str | None
    """On the remote."""
    whole_branch: bool
    files: list[str]
    """The memory files that the next backup sends."""
    warnings: list[str]


def _branch_at(repository: Repository, remote: Remote, dry_run: bool) -> str:
    """Checks that the remote answers. One in a new folder is made."""
    folder = folder_of(remote.url)
    if folder and not remote.name and is_vacant(repository.workspace, folder):
        branch = MAIN if repository.is_apart else repository.branch()
        if not dry_run:
            make_repository(folder, branch.removeprefix("refs/heads/"))
        return branch
    try:
        if repository.is_apart:
            return destination(repository, remote)[0]
        remote.heads(repository.git)
    except GitFailed as error:
        raise Unavailable(
            tr(
                "Cannot reach {remote} ({error}), so nothing was changed. "
                "Make an empty, private repository there, and check that git reaches it without a prompt.",
                remote=remote,
                error=error,
            )
        ) from None
    return repository.branch()


def _address(workspace: Workspace, url: str) -> str:
    """As the settings keep it: a folder is typed from here, and a remote's name stays a name."""
    url = checked_url(checked(url, "URL", MAX_QUERY_BYTES))
    if any(url in named_remotes(repository) for repository in (users(workspace), ours(workspace))):
        return url
    if not (folder := folder_of(url)):
        return url
    if re.fullmatch(r"[\w-]+", url) and not folder.exists():
        raise BadInput(
            tr(
                'This workspace has no remote named "{url}". Give a URL, or a folder such as ./{url}.',
                url=url,
            )
        )
    return str(folder.resolve())


def _to_send(repository: Repository, with_ignored: bool) -> tuple[list[str], list[str]]:
    """The files, and why others are not among them."""
    files, warnings = files_to_back_up(repository)
    if not repository.is_apart:
        return files, warnings
    kept = kept_home(repository.workspace, files, with_ignored=with_ignored)
    return [path for path in files if path not in kept.paths], warnings + kept.warnings


@contextmanager
def _to_ask(repository: Repository) -> Iterator[Repository]:
    """git answers only within a repository, and a dry run must make none in the workspace."""
    if repository.exists():
        yield repository
        return
    with TemporaryDirectory(prefix="jizhu-") as folder:
        (stand_in := Repository(repository.workspace, Path(folder))).create()
        yield stand_in


def _record(workspace: Workspace, summary: str, **settings: str | bool | None) -> None:
    with one_at_a_time(workspace):
        with change(workspace, summary):
            for name, value in settings.items():
                set_setting(workspace, f"backup.{name}", value)
        if outcome := last_outcome(workspace):
            outcome.unlink_remote()
            outcome.stopped = None
            save_outcome(workspace, outcome)


def set_up(
    workspace: Workspace, url: str | None, whole_branch: bool, with_ignored: bool, dry_run: bool
) -> Choice:
    repository = users(workspace) if whole_branch else ours(workspace)
    if whole_branch and not repository.exists():
        raise BadInput(
            tr("{root} is not the top of a git repository. Leave out --whole-branch.", root=workspace.root)
        )
    if whole_branch and with_ignored:
        raise BadInput(tr("Your repository takes no file that it ignores. Leave out --with-ignored."))
    address = _address(workspace, url) if url else workspace.settings.backup.remote
    if not (address or whole_branch):
        raise BadInput(tr("Name the remote: a folder, or the URL of an empty, private git repository."))
    target = address or usual_remote(repository)
    remote = remote_at(workspace, target) if target else None
    with _to_ask(repository) as asked:
        branch = _branch_at(asked, remote, dry_run).removeprefix("refs/heads/") if remote else None
        files, warnings = _to_send(asked, with_ignored)
    if remote and remote.name and repository.is_apart:
        warnings.append(
            tr(
                "Whoever can read {name}, a remote of this repository, can read your memory.",
                name=remote.name,
            )
        )
    if not dry_run:
        _record(
            workspace,
            tr("Chose where backups go"),
            remote=address and keep_credentials(address),
            push=None,
            whole_branch=whole_branch or None,
            with_ignored=with_ignored or None,
        )
    return Choice(str(remote) if remote else None, branch, whole_branch, files if remote else [], warnings)


def leave(workspace: Workspace) -> Choice:
    workspace.require()
    _record(
        workspace,
        tr("Chose to keep backups here"),
        remote=None,
        whole_branch=None,
        with_ignored=None,
        push=False,
    )
    return Choice(None, None, False, [], [])


def stopped_push(workspace: Workspace, outcome: Outcome) -> str | None:
    """The first release pushed to the repository's remote unasked. Whoever relied on that must be told."""
    if not workspace.settings.backup.push:
        return None
    was_pushed = outcome.stopped or (not outcome.remote and (outcome.pushed_at or outcome.push_error))
    for repository in (users(workspace), ours(workspace)):
        if (name := usual_remote(repository)) and (was_pushed or repository.has_backups("--remotes")):
            return tr(
                "Backups are no longer pushed to {name}, and stay on this machine. To send memory there "
                "again, run `jizhu backup setup {argument}`; add --whole-branch to commit on your branch "
                "and push all of it, as before. To keep them here, run `jizhu backup leave`.",
                name=name,
                argument=shlex.quote(name),
            )
    return None
