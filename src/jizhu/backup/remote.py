"""Where backups are sent: nowhere, until the owner names a remote."""

import os
from typing import NamedTuple

from jizhu.backup.repository import Repository, ours, users
from jizhu.git.objects import Objects, nul_separated
from jizhu.git.remotes import close_objects, folder_of, with_credentials
from jizhu.git.runner import Output, checked_url, is_folder, without_credentials
from jizhu.workspace import Workspace

_HOW_TO_CONNECT = r"^(core\.sshcommand$|credential\.|http\.|url\.)"


class Remote(NamedTuple):
    workspace: Workspace
    url: str
    name: str | None
    """What the workspace's repository calls it, if it is one of its remotes."""

    def __str__(self) -> str:
        return without_credentials(self.url)

    def run(self, git: Objects, *command: str, refs: tuple[str, ...] = ()) -> Output:
        """With the key or the credential helper that the workspace's repository is set to use."""
        env, theirs = {}, users(self.workspace)
        if theirs.exists():
            rows = theirs.git.run("config", "--local", "-z", "--get-regexp", _HOW_TO_CONNECT, check=False)
            first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
            for number, row in enumerate(nul_separated(rows.data), first):
                key, breaks, value = row.partition("\n")
                env[f"GIT_CONFIG_KEY_{number}"] = key
                env[f"GIT_CONFIG_VALUE_{number}"] = value if breaks else "true"
                env["GIT_CONFIG_COUNT"] = str(number + 1)
        timeout = self.workspace.settings.backup.timeout_seconds
        return git.remote(*command, url=self.url, refs=refs, timeout=timeout, env=env)

    def close(self) -> None:
        """One in a folder is a copy on this machine, and other users must not read that either."""
        if folder := folder_of(self.url):
            close_objects(folder / "objects")

    def heads(self, git: Objects) -> dict[str, str]:
        """The commit of each branch, by its full name."""
        rows = (row.split("\t") for row in self.run(git, "ls-remote", "--heads").text.splitlines())
        return {ref: commit for commit, ref in rows}


def _located(workspace: Workspace, url: str) -> str:
    return str(workspace.folder(url)) if is_folder(url) else url


def named_remotes(repository: Repository) -> dict[str, str]:
    """The address of each, by name."""
    rows = repository.git.run("remote", "-v", check=False).text.splitlines() if repository.exists() else []
    pushed_to = (row.removesuffix(" (push)").split("\t", 1) for row in rows if row.endswith(" (push)"))
    return {name: _located(repository.workspace, url) for name, url in pushed_to}


def remote_at(workspace: Workspace, address: str) -> Remote:
    """`address` is a URL, a folder, or the name of a remote."""
    theirs = named_remotes(users(workspace))
    if address in theirs:
        return Remote(workspace, theirs[address], address)
    url = named_remotes(ours(workspace)).get(address) or _located(workspace, checked_url(address))
    name = next((name for name in theirs if theirs[name] == url), None)
    return Remote(workspace, with_credentials(url), name)


def usual_remote(repository: Repository) -> str | None:
    """Where `git push` would go."""
    if not (remotes := named_remotes(repository)):
        return None
    branch = repository.git.run("symbolic-ref", "--quiet", "--short", "HEAD", check=False).text
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    return next((name for name in (*map(repository.configured, keys), "origin") if name in remotes), None)


def chosen_remote(repository: Repository) -> Remote | None:
    settings = repository.workspace.settings.backup
    if not settings.push:
        return None
    address = settings.remote or (None if repository.is_apart else usual_remote(repository))
    return remote_at(repository.workspace, address) if address else None
