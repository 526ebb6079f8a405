"""The commands team and sync."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from jizhu.cli.app import App, cli, error_json
from jizhu.errors import JizhuError
from jizhu.notes.placement import NOTE_KINDS
from jizhu.translation import later, tr

if TYPE_CHECKING:
    from jizhu.notes.share import Promoted
    from jizhu.sync.clashes import Clash
    from jizhu.sync.health import SyncStatus
    from jizhu.sync.node import Setup, Synced
    from jizhu.sync.team import Joined

_LISTED = 20

agent_option = click.option("--agent", metavar="NAME", help="The name that signs this workspace's writes.")


def _listed(title: str, lines: list[str]) -> list[str]:
    more = [tr("and {count} more", count=len(lines) - _LISTED)] if len(lines) > _LISTED else []
    return [title, *(f"  {line}" for line in (*lines[:_LISTED], *more))] if lines else []


@cli.group(example="jizhu team join ~/team")
def team() -> None:
    """Share knowledge between the workspaces on this machine."""


def _joined_text(joined: Joined) -> str:
    clashing = _listed(tr("Clashes, which `jizhu sync status` shows:"), joined.conflicts)
    return "\n".join(
        [
            tr("In the team at {folder}.", folder=joined.folder),
            *_listed(tr("Merged in:"), joined.merged),
            *clashing,
        ]
    )


@team.command(example="jizhu team join ~/team --agent writer --tasks --publish")
@click.argument("folder", metavar="DIR")
@click.option("--tasks", is_flag=True, help="Share the task board too.")
@click.option("--publish", is_flag=True, help="Share the publish locks too.")
@agent_option
@click.pass_obj
def join(app: App, /, folder: str, **options: Any) -> None:
    """Use the shared-knowledge/ in DIR. What this workspace has in its own is merged in."""
    joined = app.memory.team_join(folder, **options)
    app.show(joined, _joined_text)
    app.warn(joined.warnings)


@team.command("leave", example="jizhu team leave")
@click.pass_obj
def leave_team(app: App) -> None:
    """Stop sharing with the team, and keep a copy of its files."""
    app.show(
        app.memory.team_leave(), lambda _: tr("Left the team. This workspace keeps a copy of its files.")
    )


def _promoted_text(promoted: Promoted) -> str:
    return "\n".join(
        tr(
            later("Shared at {path}:{line}: {text}")
            if note.created
            else later("Already shared at {path}:{line}: {text}"),
            path=note.path,
            line=note.line,
            text=note.text,
        )
        for note in promoted.notes
    )


@team.command(example="jizhu team promote MEMORY.md:7 --kind rule")
@click.argument("ref")
@click.option("--kind", type=click.Choice(NOTE_KINDS), help="A rule goes to the standards.")
@click.pass_obj
def promote(app: App, ref: str, kind: str | None) -> None:
    """Give the private note at REF to the team."""
    app.show(app.memory.team_promote(ref, kind=kind), _promoted_text)


def _synced_text(synced: Synced) -> str:
    said = (
        tr("Pulled {pulled}, pushed {pushed}.", pulled=synced.pulled, pushed=synced.pushed)
        if synced.pulled + synced.pushed
        else tr("In step.")
    )
    held = {file.path for file in synced.held}
    clashing = [path for path in synced.conflicts if path not in held]
    return "\n".join(
        [
            said,
            *_listed(tr("Not synced:"), [file.reason for file in synced.held]),
            *_listed(tr("Clashes, which `jizhu sync status` shows:"), clashing),
        ]
    )


def _watch(app: App, interval: float) -> None:
    """Says only what is new, so that a log of it stays short."""
    last: object = None
    for outcome in app.memory.sync_watch(interval=interval):
        standing = str(outcome) if isinstance(outcome, JizhuError) else (outcome.conflicts, outcome.held)
        if isinstance(outcome, JizhuError):
            if standing != last:
                failure = (
                    error_json(outcome.code, str(outcome))
                    if app.json
                    else tr("error: {message}", message=outcome)
                )
                click.echo(failure, err=not app.json)
        elif outcome.pulled or outcome.pushed or standing != last:
            app.show(outcome, _synced_text)
        last = standing


@cli.group(invoke_without_command=True, example="jizhu sync setup git@host:memory.git\njizhu sync")
@click.option("--watch", is_flag=True, help="Keep syncing until stopped.")
@click.option("--interval", type=float, default=30, metavar="SECONDS", help="With --watch; 30 by default.")
@click.option(
    "--missing",
    type=click.Choice(["restore", "delete"]),
    help="For files that vanished all at once: get them back, or delete them on every node.",
)
@click.pass_context
def sync(context: click.Context, watch: bool, interval: float, missing: str | None) -> None:
    """Exchange the shared files with the other machines, through the hub."""
    app: App = context.obj
    if sum(map(bool, (watch, missing, context.invoked_subcommand))) > 1:
        raise click.UsageError("Use --watch, --missing or a subcommand, one at a time.")
    if watch:
        _watch(app, interval)
    elif context.invoked_subcommand is None:
        app.show(app.memory.sync(missing=missing), _synced_text)


def _setup_text(setup: Setup) -> str:
    said = later("Made the hub {hub}.") if setup.created else later("The hub is {hub}.")
    return (
        tr(said, hub=setup.hub)
        + "\n"
        + tr("`jizhu sync status` lists what will be sent, and `jizhu sync` sends it.")
    )


@sync.command(example="jizhu sync setup git@host:memory.git --agent studio")
@click.argument("url")
@agent_option
@click.pass_obj
def setup(app: App, url: str, agent: str | None) -> None:
    """Use the bare git repository at URL as the hub. In a folder, one is made if there is none."""
    app.show(app.memory.sync_setup(url, agent=agent), _setup_text)


@sync.command("leave", example="jizhu sync leave")
@click.pass_obj
def leave_hub(app: App) -> None:
    """Stop using the hub. The files stay as they are."""
    app.show(app.memory.sync_leave(), lambda _: tr("This workspace no longer syncs."))


def _clash_lines(clash: Clash) -> list[str]:
    place = f"{clash.path}:{clash.line}" if clash.line else f"{clash.path} {clash.where}".rstrip()
    versions = ((tr("first"), clash.first), (tr("second ({agent})", agent=clash.agent), clash.second))
    return [
        tr("Clash {id} in {place}", id=clash.id, place=place),
        *(
            f"  {name}: " + (tr("(deleted)") if v is None else v.replace("\n", "\n    "))
            for name, v in versions
        ),
        tr("  Settle it: jizhu sync settle {id} --keep first|second|both", id=clash.id),
    ]


def _status_text(status: SyncStatus) -> str:
    lines = [tr("Team: {team}", team=status.team)] if status.team else []
    if status.hub:
        when = f"{status.last_sync:%Y-%m-%d %H:%M}" if status.last_sync else tr("never")
        lines += [tr("Hub: {hub}", hub=status.hub), tr("Last synced: {when}", when=when)]
    else:
        lines.append(tr("No hub is set. Name one with `jizhu sync setup URL`."))
    lines += [tr("The last sync failed. {error}", error=status.error)] if status.error else []
    lines += _listed(tr("To send:"), status.unsent)
    lines += _listed(tr("Not synced:"), [file.reason for file in status.held])
    return "\n".join([*lines, *(line for clash in status.clashes for line in _clash_lines(clash))])


@sync.command(example="jizhu sync status")
@click.pass_obj
def status(app: App) -> None:
    """Show the hub, what is unsent, and any clashes. Uses no network."""
    app.show(app.memory.sync_status(), _status_text)


@sync.command(example="jizhu sync settle 5f2c81aa --keep second")
@click.argument("id")
@click.option(
    "--keep",
    type=click.Choice(["first", "second", "both"]),
    required=True,
    help="both leaves the file as it is.",
)
@click.pass_obj
def settle(app: App, id: str, keep: str) -> None:
    """End a clash. The next sync ends it on the other nodes."""
    app.show(app.memory.sync_settle(id, keep), lambda clash: tr("Settled in {path}.", path=clash.path))
