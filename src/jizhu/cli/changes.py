"""The commands changes and undo."""

from __future__ import annotations

from textwrap import indent
from typing import TYPE_CHECKING

import click

from jizhu.cli.app import App, cli
from jizhu.translation import later, tr

if TYPE_CHECKING:
    from jizhu.changes.history import Change, Changes

_ACTORS = (later("owner"), later("agent"), later("learning"), later("upkeep"), later("sync"))
"""For the catalogue: what a change's `by` may be."""


def change_text(change: Change, with_diff: bool) -> str:
    lines = [f"{change.id}  {change.at:%Y-%m-%d %H:%M}  {tr(change.by)}: {change.summary}"]
    lines[0] += tr(" (undone)") if change.undone else ""
    lines += [indent(change.quote, "    > ")] if change.quote else []
    lines += [indent(change.diff, "    ")] if with_diff else []
    return "\n".join(lines)


def _changes_text(found: Changes, with_diff: bool) -> str:
    lines = [change_text(change, with_diff) for change in found.changes] or [tr("No changes.")]
    return "\n".join(
        [*lines, tr("Older ones: --before {id}", id=found.changes[-1].id)] if found.more else lines
    )


@cli.command(example="jizhu changes --since yesterday --diff")
@click.option("--since", metavar="DATE", help="Only changes from this day on.")
@click.option("--limit", type=click.IntRange(1), default=50, metavar="N", help="The most changes to show.")
@click.option("--before", metavar="ID", help="Only changes older than this one.")
@click.option("--diff", is_flag=True, help="Show the lines that changed.")
@click.pass_obj
def changes(app: App, since: str | None, limit: int, before: str | None, diff: bool) -> None:
    """List what was changed in memory and by whom, newest first."""
    found = app.memory.changes(since=since, limit=limit, before=before)
    app.show(found, lambda _: _changes_text(found, diff))


@cli.command(example="jizhu undo 3fa94c1e")
@click.argument("id")
@click.pass_obj
def undo(app: App, id: str) -> None:
    """Take back the change ID. Later edits to other lines stay."""
    app.show(app.memory.undo(id), lambda change: tr("Undone: {summary}", summary=change.summary))
