"""The commands for Claude Code and Codex, and the import of any host's past conversations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from jizhu.cli.app import REFUSED, App, cli
from jizhu.cli.hosts import changes_text, status_text
from jizhu.errors import BadInput
from jizhu.translation import tr

if TYPE_CHECKING:
    from jizhu.hosts.desk.host import Host
    from jizhu.hosts.desk.installer import Changes
    from jizhu.hosts.importing import Imported

_TITLES = {"claude-code": "Claude Code", "codex": "Codex"}


def _host(name: str) -> Host:
    from jizhu.hosts.desk.installed import HOSTS

    return HOSTS[name]()


def _installed_text(result: Changes) -> str:
    lines = changes_text(result) or [tr("jizhu is installed already; nothing was changed.")]
    lines.append(tr("New conversations will use the workspace {workspace}", workspace=result.workspace))
    return "\n".join([*lines, *result.notices])


def _add_commands(name: str, title: str) -> None:
    @cli.group(name, help=f"Run memory on every turn of {title}.", example=f"jizhu {name} install")
    @click.pass_context
    def group(context: click.Context) -> None:
        from jizhu.hosts.desk.installer import usual_workspace

        context.ensure_object(App).usual_workspace = lambda: usual_workspace(name)

    @group.command(example=f"jizhu {name} install")
    @click.pass_obj
    def install(app: App) -> None:
        """Add the hooks and the memory tools, for every folder. Repeat it to upgrade."""
        from jizhu.hosts.desk import installer

        result = installer.install(_host(name), app.workspace)
        app.show(result, _installed_text)
        app.warn(result.warnings)

    @group.command(example=f"jizhu {name} uninstall")
    @click.pass_obj
    def uninstall(app: App) -> None:
        """Remove the hooks and the memory tools. Every note stays."""
        from jizhu.hosts.desk import installer

        result = installer.uninstall(_host(name))
        app.show(
            result,
            lambda _: (
                "\n".join(changes_text(result)) or tr("jizhu is not installed in {title}.", title=title)
            ),
        )

    @group.command(example=f"jizhu {name} status")
    @click.pass_obj
    def status(app: App) -> int:
        """Check each link from the hooks to the memory files. Exits 3 if one is broken."""
        from jizhu.hosts.desk import installer

        result = installer.status(_host(name))
        app.show(result, status_text)
        return 0 if result.ok else REFUSED


for _name, _title in _TITLES.items():
    _add_commands(_name, _title)


@cli.command(example="jizhu hook claude-code < event.json")
@click.argument("host")
@click.pass_obj
def hook(app: App, host: str) -> None:
    """Answer one event of claude-code or codex, read from standard input. The host runs this."""
    if host not in _TITLES:  # a usage error exits 2, which would stop the owner's prompt
        raise BadInput(f"There is no hook for {host!r}. Use one of: {', '.join(_TITLES)}.")
    from jizhu.hosts.desk.hook import run

    run(host, app.workspace)


def _imported_text(result: Imported, dry_run: bool) -> str:
    lines = [
        tr(
            "Conversations: {conversations:,}. Messages: {messages:,}. Skipped: {skipped:,}.",
            conversations=result.conversations,
            messages=result.messages,
            skipped=result.skipped,
        )
    ]
    if dry_run or not result.messages:
        lines.append(tr("Nothing was written."))
    else:
        lines.append(
            tr("They can be searched now. `jizhu learn --imported` learns from them, at a stated cost.")
        )
    return "\n".join(lines)


@cli.command("import", example="jizhu import claude-code --since 2026-01-01 --dry-run")
@click.argument("host", type=click.Choice(["openclaw", *_TITLES]))
@click.option("--since", metavar="DAY", help="Only messages from this day on.")
@click.option("--agent", metavar="ID", help="The OpenClaw agent; by default, this workspace's.")
@click.option("--unmarked", is_flag=True, help="Take OpenClaw's direct messages of unknown senders as yours.")
@click.option("--dry-run", is_flag=True, help="Only count.")
@click.pass_obj
def import_(app: App, /, host: str, **options: Any) -> None:
    """Bring your past conversations with a host into the journal."""
    from jizhu.hosts.desk.installer import usual_workspace

    if host in _TITLES:
        app.workspace = app.workspace or str(usual_workspace(host))
    result = app.memory.import_(host, **options)
    app.show(result, lambda _: _imported_text(result, options["dry_run"]))
    app.warn(result.warnings)
