"""The commands backup and restore."""

from __future__ import annotations

import shlex
from collections import Counter
from typing import TYPE_CHECKING

import click

from jizhu.cli.app import App, cli
from jizhu.translation import later, tr

if TYPE_CHECKING:
    from jizhu.backup import Backup, Versions
    from jizhu.backup.choosing import Choice
    from jizhu.backup.restoring import Restored


def _backup_text(made: Backup) -> str:
    if not made.commit:
        return tr("There is no memory file to back up.")
    what = made.changed[0] if len(made.changed) == 1 else tr("{count} files", count=len(made.changed))
    done = (
        later("Backed up {what} as {commit}. {where}")
        if made.changed
        else later("Nothing has changed since {commit}. {where}")
    )
    where = (
        tr("It is on {remote} too.", remote=made.remote) if made.pushed else tr("It was not pushed anywhere.")
    )
    return tr(done, what=what, commit=made.commit[:10], where=where)


def _choice_text(choice: Choice, dry_run: bool) -> str:
    lines = [tr("This is a dry run: nothing was changed.")] if dry_run else []
    if choice.whole_branch:
        lines.append(tr("Each backup will commit the memory files on the current branch of this repository."))
    if not choice.remote:
        return "\n".join([*lines, tr("Backups stay on this machine.")])
    lines.append(
        tr(
            "Each backup will send these to the branch {branch} of {remote}:",
            branch=choice.branch,
            remote=choice.remote,
        )
    )
    places = Counter(f"{folder}/" if (folder := path.rpartition("/")[0]) else path for path in choice.files)
    lines += (f"  {place} ({count})" if "/" in place else f"  {place}" for place, count in places.items())
    if choice.whole_branch:
        lines.append(tr("  and every other commit on that branch, yours too, with all their files"))
    lines.append(
        tr("They include the journal of your private messages, unencrypted. Keep that remote private.")
    )
    if not choice.whole_branch:
        lines.append(tr("Nothing else is sent: no other file, no commit of yours and no earlier backup."))
    return "\n".join(lines if dry_run else [*lines, tr("Nothing was sent yet. `jizhu backup` sends it now.")])


def _versions_text(found: Versions) -> str:
    rows = (
        f"{v.commit[:10]}  {v.at:%Y-%m-%d %H:%M}  {tr('(deleted or moved) ') * v.deleted}{v.message}"
        for v in found.versions
    )
    return "\n".join(rows) or tr("No backup holds this file.")


def _restored_text(result: Restored, dry_run: bool) -> str:
    version = tr("the backup of {at:%Y-%m-%d %H:%M} ({commit})", at=result.at, commit=result.commit[:10])
    if not result.changed:
        return tr("Nothing to restore: {path} agrees with {version}.", path=result.path, version=version)
    done = (
        later("Would restore {path} from {version}.") if dry_run else later("Restored {path} from {version}.")
    )
    lines = [result.diff, tr(done, path=result.path, version=version)]
    if result.previous:
        lines.append(
            tr(
                "To undo: jizhu restore {path} --at {previous}",
                path=shlex.quote(result.path),
                previous=result.previous[:10],
            )
        )
    return "\n".join(lines).lstrip()


@cli.group(invoke_without_command=True, example="jizhu backup\njizhu backup setup git@host:me/memory.git")
@click.option("--no-push", is_flag=True, help="Only commit, even if a remote was chosen.")
@click.pass_context
def backup(context: click.Context, no_push: bool) -> None:
    """Back up the memory files on this machine, and to a remote if you chose one."""
    if context.invoked_subcommand:
        return
    app = context.ensure_object(App)
    made = app.memory.backup(push=not no_push)
    app.warn(made.warnings)
    app.show(made, _backup_text)


@backup.command(example="jizhu backup setup git@host:me/memory.git")
@click.argument("url", required=False)
@click.option(
    "--whole-branch", is_flag=True, help="Commit on the workspace's own branch, and push all of it."
)
@click.option("--with-ignored", is_flag=True, help="Send also what the workspace's own repository ignores.")
@click.option("--dry-run", is_flag=True, help="Only show what would be sent.")
@click.pass_obj
def setup(app: App, url: str | None, whole_branch: bool, with_ignored: bool, dry_run: bool) -> None:
    """Choose the remote for memory: a git URL, a folder or a remote's name. Shows what will be sent."""
    choice = app.memory.backup_setup(
        url, whole_branch=whole_branch, with_ignored=with_ignored, dry_run=dry_run
    )
    app.warn(choice.warnings)
    app.show(choice, lambda made: _choice_text(made, dry_run))


@backup.command(example="jizhu backup leave")
@click.pass_obj
def leave(app: App) -> None:
    """Keep backups on this machine from now on."""
    app.show(app.memory.backup_leave(), lambda made: _choice_text(made, False))


@cli.command(example="jizhu restore MEMORY.md --list\njizhu restore MEMORY.md --at yesterday")
@click.argument("ref")
@click.option("--at", metavar="WHEN", help='A date, a time, words such as "2 hours ago", or a commit.')
@click.option("--list", "listing", is_flag=True, help="Show the file's versions instead.")
@click.option("--dry-run", is_flag=True, help="Show what would change.")
@click.pass_obj
def restore(app: App, ref: str, at: str | None, listing: bool, dry_run: bool) -> None:
    """Put a file, or some of its lines, back as it was. The present version is backed up first."""
    if listing == (at is not None):
        raise click.UsageError("Give either --at WHEN, or --list to see the versions.")
    if at is None:
        app.show(app.memory.backup_list(ref), _versions_text)
    else:
        app.show(app.memory.restore(ref, at=at, dry_run=dry_run), lambda done: _restored_text(done, dry_run))
