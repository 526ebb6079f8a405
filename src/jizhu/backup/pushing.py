"""Sending the backups to a remote, unless that would send a secret, now or in some earlier commit."""

from collections.abc import Iterator
from typing import NamedTuple

from jizhu.backup.committing import named
from jizhu.backup.history import Version, changes_in
from jizhu.backup.repository import TRAILER, WITHHELD, Repository
from jizhu.errors import Conflict, JizhuError, Unavailable
from jizhu.git.runner import GitFailed, is_folder, without_credentials
from jizhu.secrets.accounts import exposed_lines
from jizhu.text.document import Document


class SecretInTheWay(JizhuError):
    code = "secret"


class Remote(NamedTuple):
    url: str
    """Or the name of one of the repository's remotes."""
    branch: str

    def __str__(self) -> str:
        return without_credentials(self.url)


def remote_of(repository: Repository) -> Remote | None:
    """The one in the settings, else where `git push` would go."""
    settings, branch = repository.workspace.settings.backup, repository.branch()
    if not settings.push:
        return None
    remotes = repository.git.run("remote").text.split()

    def configured(key: str) -> str:
        return repository.git.run("config", key, check=False).text

    section = f"branch.{branch.removeprefix('refs/heads/')}"
    upstream = configured(f"{section}.remote")
    url = settings.remote or configured(f"{section}.pushRemote") or configured("remote.pushDefault")
    url = url or next((name for name in (upstream, "origin") if name in remotes), "")
    if url and url not in remotes and is_folder(url):
        url = str(repository.workspace.folder(url))
    return Remote(url, branch) if url else None


def _secrets(repository: Repository, files: list[tuple[Version, str]]) -> Iterator[tuple[Version, list[int]]]:
    holders: dict[str, list[Version]] = {}
    for version, blob in files:
        holders.setdefault(blob, []).append(version)
    exposed = {
        version: exposed_lines(version.path, Document(data))
        for blob, data in repository.texts(holders)
        for version in holders[blob]
    }
    return ((version, exposed[version]) for version, _ in files if exposed.get(version))


def _refuse(found: list[tuple[Version, list[int]]], where: str, remedy: str) -> SecretInTheWay:
    places = named({f"{version.path}:{line}" for version, lines in found for line in lines})
    return SecretInTheWay(
        f"The backup is committed here, but was not pushed: a secret is in plain text at {places}{where}. "
        + remedy
    )


def _withhold(repository: Repository, branch: str, head: str, first: Version) -> str:
    """One commit of the present files takes the place of the backups from `first` on, which stay here."""
    parent = repository.commit_named(f"{first.commit}^")
    log = repository.git.run("log", "-z", "--format=%B", f"{parent}..{head}" if parent else head).text
    if not all(TRAILER in message for message in log.split("\0") if message):
        return head
    repository.git.run("update-ref", f"{WITHHELD}/{head}", head)
    body = f"Stands for earlier backups that held a secret. They stay on this machine, under {WITHHELD}/."
    commit = repository.commit(f"{head}^{{tree}}", parent, "Back up the memory files", body)
    repository.move_branch(branch, commit, head)
    return commit


def _fit_to_send(repository: Repository, branch: str, head: str, there: str | None) -> str:
    """The commit to push. Taking a secret out of a file is not enough: the commits before still hold it."""
    unsent = changes_in(repository, [head, *([f"^{there}"] if there else [])], topological=True)
    present = repository.tree(head)
    latest = [(v, blob) for v, blob in unsent if v.path in present and present[v.path].blob == blob]
    if found := list(_secrets(repository, latest)):
        remedy = "Store it with `jizhu secret set`, take it out of the file, and run `jizhu backup` again."
        raise _refuse(found, "", remedy)
    if not (found := list(_secrets(repository, unsent))):
        return head
    first = found[-1][0]
    if (clean := _withhold(repository, branch, head, first)) != head:
        return clean
    remedy = "Commits of your own are involved, so mend the history, or run `git push`, yourself."
    raise _refuse(found[-1:], f" in the earlier commit {first.commit[:10]}", remedy)


def push(repository: Repository, remote: Remote, head: str) -> str:
    """The commit that the remote now has. Never forces."""
    git, timeout = repository.git, repository.workspace.settings.backup.timeout_seconds
    try:
        listed = git.remote("ls-remote", url=remote.url, refs=(remote.branch,), timeout=timeout).text
        rows = (row.split("\t") for row in listed.splitlines())
        there = next((commit for commit, ref in rows if ref == remote.branch), None)
        if there == head:
            return head
        if there and git.run("merge-base", "--is-ancestor", there, head, check=False).status:
            raise Conflict(
                f"The backup is committed here, but was not pushed: {remote} has commits that this workspace "
                "lacks. Bring them in with `git pull`, or give this workspace an empty remote of its own."
            )
        head = _fit_to_send(repository, remote.branch, head, there)
        git.remote("push", "--quiet", url=remote.url, refs=(f"{head}:{remote.branch}",), timeout=timeout)
    except GitFailed as error:
        raise Unavailable(
            f"The backup is committed here, but the push to {remote} failed ({error}). "
            "Check that the remote exists and that git reaches it without a prompt, then run `jizhu backup`."
        ) from None
    return head
