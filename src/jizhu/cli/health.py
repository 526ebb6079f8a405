"""The commands that check a workspace and settle what they find."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

import click

from jizhu.cli.app import REFUSED, App, cli
from jizhu.text.inert import one_line
from jizhu.translation import later, tr
from jizhu.workspace import find_workspace

if TYPE_CHECKING:
    from jizhu.conflicts.pairs import Conflicts
    from jizhu.doctor.findings import Finding, Health

_SHOWN = 5
_SEVERITIES = (later("error"), later("warning"), later("info"))
"""For the catalogue: what a finding's `severity` may be."""

_why_option = click.option("--why", help="The reason, for the record.")


def _finding_lines(finding: Finding) -> Iterator[str]:
    yield f"  {one_line(finding.message)}"
    if refs := finding.refs:
        more = tr(" and {count:,} more", count=len(refs) - _SHOWN) if len(refs) > _SHOWN else ""
        yield tr("    at:  {refs}{more}", refs=one_line(", ".join(refs[:_SHOWN])), more=more)
    yield tr("    run: {remedy}", remedy=finding.remedy)
    yield from (tr("    or:  {alternative}", alternative=alternative) for alternative in finding.alternatives)


def _health_text(health: Health) -> str:
    lines = [tr("fixed: {done}", done=done) for done in health.fixed]
    for (severity, check), grouped in groupby(health.findings, lambda f: (f.severity, f.check)):
        findings = list(grouped)
        lines.append(f"{tr(severity)}: {check}" + (f" ({len(findings)})" if len(findings) > 1 else ""))
        lines += [line for finding in findings[:_SHOWN] for line in _finding_lines(finding)]
        if len(findings) > _SHOWN:
            whole = "jizhu conflict list" if check.endswith("conflict") else "jizhu doctor --json"
            lines.append(tr("  {count:,} more: see `{whole}`.", count=len(findings) - _SHOWN, whole=whole))
    return "\n".join(lines if health.findings else [*lines, tr("All is well.")])


@cli.command(example="jizhu doctor --fix")
@click.option("--fix", is_flag=True, help="First mend what needs no judgement and loses nothing.")
@click.pass_obj
def doctor(app: App, fix: bool) -> int:
    """Check the workspace, and say how to mend it. Exits with 3 if it finds an error."""
    health = app.memory.doctor(fix=fix)
    app.show(health, _health_text)
    if health.findings and not app.json and find_workspace().resolve() != app.memory.path:
        click.echo(
            tr(
                "Before you run these: cd {path}; export JIZHU_WORKSPACE=$PWD",
                path=shlex.quote(str(app.memory.path)),
            )
        )
    return 0 if health.ok else REFUSED


@cli.group(example="jizhu conflict list")
def conflict() -> None:
    """List and settle notes that contradict each other."""


def _conflicts_text(result: Conflicts) -> str:
    lines = []
    for pair in result.conflicts:
        lines.append(f"{tr('conflict') if pair.sure else tr('possible conflict')}: {one_line(pair.reason)}")
        lines += [f"  {side.id}  {side.path}:{side.line}  {one_line(side.text)}" for side in (pair.a, pair.b)]
    return "\n".join(lines) or tr("No open conflicts.")


@conflict.command("list", example="jizhu conflict list")
@click.pass_obj
def conflict_list(app: App) -> None:
    """Show the open pairs, the likeliest first."""
    result = app.memory.conflict_list()
    app.warn([result.degraded] if result.degraded else [])
    app.warn(
        [tr("{unjudged:,} pairs wait for the next run.", unjudged=result.unjudged)] if result.unjudged else []
    )
    app.show(result, _conflicts_text)


@conflict.command("keep", example="jizhu conflict keep MEMORY.md:7 MEMORY.md:180")
@click.argument("keep")
@click.argument("over")
@_why_option
@click.pass_obj
def conflict_keep(app: App, keep: str, over: str, why: str | None) -> None:
    """Keep the note at KEEP, and record the note at OVER as replaced by it."""
    app.show(
        app.memory.conflict_keep(keep, over, why=why),
        lambda done: tr("Kept {id}. `jizhu history {id}` still shows the other.", id=done.ids[0]),
    )


@conflict.command("dismiss", example='jizhu conflict dismiss MEMORY.md:9 MEMORY.md:31 --why "Two hosts"')
@click.argument("a")
@click.argument("b")
@_why_option
@click.pass_obj
def conflict_dismiss(app: App, a: str, b: str, why: str | None) -> None:
    """Say that the notes at A and B both hold, for good."""
    app.show(app.memory.conflict_dismiss(a, b, why=why), lambda _: tr("Dismissed. Both notes stay."))


@conflict.command("confirm", example="jizhu conflict confirm MEMORY.md:9 MEMORY.md:183")
@click.argument("a")
@click.argument("b")
@_why_option
@click.pass_obj
def conflict_confirm(app: App, a: str, b: str, why: str | None) -> None:
    """Say that the notes at A and B contradict, and leave the choice to the owner."""
    app.show(
        app.memory.conflict_confirm(a, b, why=why),
        lambda _: tr("Confirmed. `jizhu doctor` reports it as an error until one is kept."),
    )


@cli.command(example="jizhu review shared-knowledge/standards/writing.md")
@click.argument("paths", nargs=-1, required=True)
@click.pass_obj
def review(app: App, paths: tuple[str, ...]) -> None:
    """Mark files that `doctor` named as read, and fine as they are."""
    app.show(app.memory.review(*paths), lambda done: tr("Reviewed: {paths}", paths=", ".join(done.reviewed)))
