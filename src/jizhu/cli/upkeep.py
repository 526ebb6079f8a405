"""The commands tidy, slim and reflect."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from jizhu.cli.app import App, cli
from jizhu.translation import tr

if TYPE_CHECKING:
    from jizhu.upkeep.results import Action, Upkeep

_dry_run_option = click.option("--dry-run", is_flag=True, help="List the steps, and change nothing.")


def _action_text(action: Action) -> str:
    places = " -> ".join(dict.fromkeys(filter(None, (action.source, action.to))))
    return f"{action.action:<8} {places}" + (f"  ({action.detail})" if action.detail else "")


def _show(app: App, result: Upkeep, dry_run: bool, *notes: str) -> None:
    lines = [_action_text(action) for action in result.actions] or [tr("Nothing to do.")]
    lines += [tr("A dry run: nothing was changed.")] if dry_run and result.actions else []
    app.show(result, lambda _: "\n".join([*lines, *notes]))
    app.warn(result.warnings)


@cli.command(example="jizhu tidy --dry-run")
@_dry_run_option
@click.option("--purge", is_flag=True, help="Also remove expired archives, if a backup holds them.")
@click.pass_obj
def tidy(app: App, dry_run: bool, purge: bool) -> None:
    """Archive old logs, clear finished tasks and cool unused knowledge."""
    _show(app, app.memory.tidy(dry_run=dry_run, purge=purge), dry_run)


@cli.command(example="jizhu slim --dry-run")
@_dry_run_option
@click.pass_obj
def slim(app: App, dry_run: bool) -> None:
    """Bring hot memory within its budget, losing no line."""
    _show(app, app.memory.slim(dry_run=dry_run), dry_run)


@cli.command(example="jizhu reflect --dry-run")
@_dry_run_option
@click.option("--extract-only", is_flag=True, help="Do not ask the chat model, even if one is set.")
@click.pass_obj
def reflect(app: App, dry_run: bool, extract_only: bool) -> None:
    """Distil the logs into Retain lines, entity pages and weekly digests."""
    result = app.memory.reflect(dry_run=dry_run, extract_only=extract_only)
    waiting = tr(
        "Possible conflicts to judge: {open_pairs}. See `jizhu conflict list`.", open_pairs=result.open_pairs
    )
    _show(app, result, dry_run, *([waiting] if result.open_pairs else []))
