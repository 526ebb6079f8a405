"""The commands backup and restore."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

import click

from jizhu.cli.app import App, cli

if TYPE_CHECKING:
    from jizhu.backup import Backup, Versions
    from jizhu.backup.restoring import Restored


def _backup_text(made: Backup) -> str:
    if not made.commit:
        return "There is no memory file to back up."
    what = made.changed[0] if len(made.changed) == 1 else f"{len(made.changed)} files"
    done = f"Backed up {what} as" if made.changed else "Nothing has changed since"
    where = f"It is on {made.remote} too." if made.pushed else "It was not pushed anywhere."
    return f"{done} {made.commit[:10]}. {where}"


def _versions_text(found: Versions) -> str:
    rows = (
        f"{v.commit[:10]}  {v.at:%Y-%m-%d %H:%M}  {'(deleted or moved) ' * v.deleted}{v.message}"
        for v in found.versions
    )
    return "\n".join(rows) or "No backup holds this file."


def _restored_text(result: Restored, dry_run: bool) -> str:
    version = f"the backup of {result.at:%Y-%m-%d %H:%M} ({result.commit[:10]})"
    if not result.changed:
        return f"Nothing to restore: {result.path} agrees with {version}."
    lines = [result.diff, f"{'Would restore' if dry_run else 'Restored'} {result.path} from {version}."]
    if result.previous:
        lines.append(f"To undo: jizhu restore {shlex.quote(result.path)} --at {result.previous[:10]}")
    return "\n".join(lines).lstrip()


@cli.command(example="jizhu backup")
@click.option("--no-push", is_flag=True, help="Only commit, even if there is a remote.")
@click.pass_obj
def backup(app: App, no_push: bool) -> None:
    """Commit the memory files to git, and push them if there is a remote."""
    made = app.memory.backup(push=not no_push)
    app.warn(made.warnings)
    app.show(made, _backup_text)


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
