"""Pushing the workspace's own branch, for an owner who chose that.

Its earlier commits go with it, so each of them is searched for secrets and erased words.
"""

from jizhu.backup.remote import Remote
from jizhu.backup.repository import WITHHELD, Repository
from jizhu.backup.screening import SecretInTheWay, erased_blobs, refuse_secrets, secrets_in
from jizhu.backup.sending import UNREAD
from jizhu.errors import Conflict, Unavailable
from jizhu.records import unread
from jizhu.translation import tr


def _withhold(repository: Repository, branch: str, head: str, there: str | None) -> str | None:
    """One commit of the present files takes the place of the backups after `there`, which stay here."""
    if not repository.is_all_ours(f"{there}..{head}" if there else head):
        return None
    repository.git.run("update-ref", f"{WITHHELD}/{head}", head)
    body = f"Stands for earlier backups, which stay on this machine, under {WITHHELD}/."
    commit = repository.commit(f"{head}^{{tree}}", there, "Back up the memory files", body)
    repository.move_branch(branch, commit, head)
    return commit


def _fit_to_send(repository: Repository, branch: str, head: str, there: str | None) -> str:
    """The commit to push. Taking words out of a file is not enough: the commits before still hold them."""
    git, span = repository.git, f"{there}..{head}" if there else head
    changes = git.changes("--diff-merges=first-parent", "--topo-order", "--reverse", span)
    unsent = [(change.commit, change.path, change.file.blob) for change in changes if change.file]
    present = {(path, file.blob) for path, file in git.tree(head).items()}
    refuse_secrets(repository, {path: blob for _, path, blob in unsent if (path, blob) in present})
    earlier = [(commit, path, blob) for commit, path, blob in unsent if (path, blob) not in present]
    secrets, erased = secrets_in(repository, (row[1:] for row in earlier)), erased_blobs(repository)
    for commit, path, blob in earlier:
        if (lines := secrets.get((path, blob))) or blob in erased:
            if clean := _withhold(repository, branch, head, git.commit_named(f"{commit}^")):
                return clean
            what = (
                tr("a secret is in plain text at {path}:{lines}", path=path, lines=lines[0])
                if lines
                else tr("erased words are in {path}", path=path)
            )
            raise SecretInTheWay(
                tr(
                    "The backup is committed here, but was not pushed: {what} in the earlier commit "
                    "{commit}. Commits of your own are involved, so mend the history, or run `git push`, "
                    "yourself.",
                    what=what,
                    commit=commit[:10],
                )
            )
    return head


def push(repository: Repository, remote: Remote, head: str) -> str:
    """The commit that the remote now has. Never forces."""
    git, branch = repository.git, repository.branch()
    if (there := remote.heads(git).get(branch)) == head:
        return head
    if there and git.common_ancestor(there, head) != there:
        raise Conflict(
            tr(
                "The backup is committed here, but was not pushed: {remote} has commits that this workspace "
                "lacks. Bring them in with `git pull`, or give this workspace an empty remote of its own.",
                remote=remote,
            )
        )
    if waiting := {one.path for one in unread.held_back(repository.workspace)}:
        raise Unavailable(tr(UNREAD, paths=", ".join(sorted(waiting))))
    head = _fit_to_send(repository, branch, head, there)
    remote.close()
    # By its name, so that `git status` learns of the push.
    remote._replace(url=remote.name or remote.url).run(git, "push", "--quiet", refs=(f"{head}:{branch}",))
    return head
