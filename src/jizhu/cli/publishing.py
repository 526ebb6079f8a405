"""The commands that see to it that a title is published once."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from jizhu.cli.app import REFUSED, TEXT, App, cli
from jizhu.translation import tr

if TYPE_CHECKING:
    from jizhu.publishing.locks import Claim, Decision


def _claim_text(claim: Claim) -> str:
    state = tr("claimed, outcome unknown") if claim.state == "claimed" else claim.state
    when = claim.published_at or claim.claimed_at
    return f"{claim.id}  {when:%Y-%m-%d}  {claim.channel or '?'}: {claim.title}  ({state}; {claim.holder})"


def _decision_text(decision: Decision) -> str:
    said = (
        tr("Granted. Publish it, then run `jizhu publish done {id}`.", id=decision.id)
        if decision.granted
        else tr("Refused. {reason}", reason=decision.reason)
    )
    similar = [tr("Nearly the same title is on this channel:")] if decision.similar else []
    return "\n".join([said, *similar, *map(_claim_text, decision.similar)])


@cli.group(example='jizhu publish claim 小红书 "三步修好窑门"')
def publish() -> None:
    """Publish each title once: claim it first, and settle the claim afterwards."""


@publish.command(example='jizhu publish claim blog "Firing a kiln" && ./post.sh')
@click.argument("channel")
@click.argument("title", type=TEXT)
@click.pass_obj
def claim(app: App, channel: str, title: str) -> int:
    """Ask for the sole right to publish TITLE on CHANNEL. Exits with 3 if refused."""
    decision = app.memory.publish_claim(channel, title)
    app.show(decision, _decision_text)
    return 0 if decision.granted else REFUSED


@publish.command(example="jizhu publish done 3f9a1c0b7d2e --url https://example.org/kiln")
@click.argument("id")
@click.option("--url", help="Where it can be read.")
@click.pass_obj
def done(app: App, id: str, url: str | None) -> None:
    """Record that the claimed title was published."""
    app.show(app.memory.publish_done(id, url=url), _claim_text)


@publish.command(example="jizhu publish release 3f9a1c0b7d2e")
@click.argument("id")
@click.option("--force", is_flag=True, help="Even if it was published.")
@click.pass_obj
def release(app: App, id: str, force: bool) -> None:
    """Give up a claim, so that the title can be claimed again."""
    app.show(app.memory.publish_release(id, force=force), _claim_text)


@publish.command("list", example="jizhu publish list")
@click.pass_obj
def list_claims(app: App) -> None:
    """Show every claim, newest first."""
    app.show(
        app.memory.publish_list(), lambda found: "\n".join(map(_claim_text, found.claims)) or tr("No claims.")
    )


@publish.command(example="jizhu publish resume")
@click.pass_obj
def resume(app: App) -> None:
    """After the hub lost its claims, stop waiting for the nodes that have not put theirs back."""
    app.show(app.memory.publish_resume(), lambda _: tr("Claims are granted again."))
