"""The command learn."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from jizhu.cli.app import App, cli
from jizhu.cli.changes import change_text

if TYPE_CHECKING:
    from jizhu.learning.learner import Learned
    from jizhu.learning.status import LearningStatus


def learning_text(status: LearningStatus) -> str:
    if not status.enabled:
        return f"Learning is off. Messages waiting: {status.waiting:,}."
    said = f"Learning has spent {status.spent:,} of today's {status.cap:,} tokens."
    said += f" Messages waiting: {status.waiting:,}."
    return (
        f"{said}\nIt last failed at {status.failed_at:%Y-%m-%d %H:%M}. {status.failure}"
        if status.failure
        else said
    )


def _cost_text(cost: Learned) -> str:
    return f"Messages waiting: {cost.waiting:,}. Reading them would take about {cost.tokens:,} tokens."


def _learned_text(result: Learned) -> str:
    lines = [change_text(change, False) for change in result.applied] or ["Nothing new was learned."]
    for refused in result.refused:
        lines.append(f"Refused: {refused.edit.get('text') or refused.edit.get('op')} ({refused.why})")
    return "\n".join([*lines, f"Tokens spent: {result.tokens:,}. Messages waiting: {result.waiting:,}."])


@cli.command(example="jizhu learn --dry-run")
@click.option("--dry-run", is_flag=True, help="Send nothing, and say what it would cost.")
@click.option("--imported", is_flag=True, help="Read the imported conversations, after saying what it costs.")
@click.option("--yes", is_flag=True, help="With --imported, do not ask first.")
@click.pass_obj
def learn(app: App, dry_run: bool, imported: bool, yes: bool) -> None:
    """Have a chat model turn the unread conversations into notes and tasks."""
    from jizhu.hosts.learning import learn_through_hosts

    if dry_run:
        app.show(app.memory.learn(dry_run=True, imported=imported), _cost_text)
        return
    if imported:
        click.echo(_cost_text(app.memory.learn(dry_run=True, imported=True)), err=True)
        if not yes:
            click.confirm("Go on?", abort=True, err=True)
    result = learn_through_hosts(app.memory, imported)
    app.warn(result.warnings)
    app.show(result, _learned_text)
