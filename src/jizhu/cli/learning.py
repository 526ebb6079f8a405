"""The command learn."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from jizhu.cli.app import App, cli
from jizhu.cli.changes import change_text
from jizhu.translation import tr

if TYPE_CHECKING:
    from jizhu.learning.learner import Learned
    from jizhu.learning.status import LearningStatus


def learning_text(status: LearningStatus) -> str:
    if not status.enabled:
        return tr("Learning is off. Messages waiting: {waiting:,}.", waiting=status.waiting)
    said = tr("Learning has spent {spent:,} of today's {cap:,} tokens.", spent=status.spent, cap=status.cap)
    said += tr(" Messages waiting: {waiting:,}.", waiting=status.waiting)
    return (
        tr(
            "{said}\nIt last failed at {failed_at:%Y-%m-%d %H:%M}. {failure}",
            said=said,
            failed_at=status.failed_at,
            failure=status.failure,
        )
        if status.failure
        else said
    )


def _cost_text(cost: Learned) -> str:
    return tr(
        "Messages waiting: {waiting:,}. Reading them would take about {tokens:,} tokens.",
        waiting=cost.waiting,
        tokens=cost.tokens,
    )


def _learned_text(result: Learned) -> str:
    lines = [change_text(change, False) for change in result.applied] or [tr("Nothing new was learned.")]
    for refused in result.refused:
        lines.append(
            tr(
                "Refused: {edit} ({why})",
                edit=refused.edit.get("text") or refused.edit.get("op"),
                why=refused.why,
            )
        )
    return "\n".join(
        [
            *lines,
            tr(
                "Tokens spent: {tokens:,}. Messages waiting: {waiting:,}.",
                tokens=result.tokens,
                waiting=result.waiting,
            ),
        ]
    )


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
            click.confirm(tr("Go on?"), abort=True, err=True)
    result = learn_through_hosts(app.memory, imported)
    app.warn(result.warnings)
    app.show(result, _learned_text)
