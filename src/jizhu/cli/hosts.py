"""The commands that bring memory into OpenClaw and into MCP clients."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from jizhu.cli.app import REFUSED, App, audience_option, cli
from jizhu.memory import Memory
from jizhu.translation import tr
from jizhu.workspace.connections import connect

if TYPE_CHECKING:
    from jizhu.hosts.desk.installer import Changes as DeskChanges
    from jizhu.hosts.openclaw.installer import Changes
    from jizhu.hosts.openclaw.status import Status


@cli.command(example="claude mcp add jizhu -- jizhu mcp -w ~/.openclaw/workspace")
@audience_option
@click.option("--project", help="The project that the client works on.")
@click.pass_obj
def mcp(app: App, audience: str, project: str | None) -> None:
    """Serve this workspace to an MCP client, over standard input and output."""
    with Memory(app.workspace, background=True) as memory:
        memory.workspace.require()
        role = memory.workspace.audience(audience).role
        connect(memory.workspace, "mcp")

        from jizhu.hosts.mcp import serve
        from jizhu.tools import Caller

        serve(memory, Caller(role, project))


@cli.group(example="jizhu openclaw install")
def openclaw() -> None:
    """Run memory on every turn of your OpenClaw agents."""


def _say(step: str) -> None:
    click.echo(f"{step}...", err=True)


def changes_text(result: Changes | DeskChanges) -> list[str]:
    saved = [tr("The config as it was: {backup}", backup=result.backup)] if result.backup else []
    return [tr("Done:"), *(f"- {change}" for change in result.changed), *saved] if result.changed else []


def _installed_text(result: Changes) -> str:
    if result.gateway:
        upkeep = tr(
            "The gateway is running, with these jobs: {jobs}.", jobs=", ".join(result.jobs) or tr("none yet")
        )
    else:
        upkeep = tr("No gateway is running. Memory and its upkeep jobs start with the next one.")
    return "\n".join(
        [
            *(changes_text(result) or [tr("jizhu is installed already; nothing was changed.")]),
            upkeep,
            *result.notices,
        ]
    )


@openclaw.command(example="jizhu openclaw install")
@click.pass_obj
def install(app: App) -> None:
    """Install the plugin for all agents, take the memory slot and schedule upkeep. Repeat it to upgrade."""
    from jizhu.hosts.openclaw import installer

    result = installer.install(_say)
    app.show(result, _installed_text)
    app.warn(result.warnings)


@openclaw.command(example="jizhu openclaw uninstall")
@click.pass_obj
def uninstall(app: App) -> None:
    """Remove the plugin and its jobs, and give the memory slot back. Every note stays."""
    from jizhu.hosts.openclaw import installer

    result = installer.uninstall(_say)
    app.show(result, lambda _: "\n".join(changes_text(result)) or tr("jizhu is not installed in OpenClaw."))
    app.warn(result.warnings)


def status_text(result: Status) -> str:
    return "\n".join(f"{tr('ok   ') if c.ok else tr('FAIL ')}{c.name:<10}{c.detail}" for c in result.checks)


@openclaw.command(example="jizhu openclaw status")
@click.pass_obj
def status(app: App) -> int:
    """Check each link from the gateway to the memory files. Exits 3 if one is broken."""
    from jizhu.hosts.openclaw import status

    result = status.status()
    app.show(result, status_text)
    app.warn(result.warnings)
    return 0 if result.ok else REFUSED
