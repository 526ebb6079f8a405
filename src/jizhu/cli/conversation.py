"""The commands init, boot, turn and flush."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from jizhu.cli.app import STORED_TEXT, App, audience_option, cli, error_json, input_lines
from jizhu.errors import BadInput
from jizhu.text.jsonlines import json_line
from jizhu.translation import tr, trn
from jizhu.workspace import find_workspace

if TYPE_CHECKING:
    from jizhu.conversation.flush import Flushed
    from jizhu.conversation.quarantine import Quarantine
    from jizhu.conversation.turn import Turn
    from jizhu.notes.init import Initialised

session_option = click.option("--session", metavar="KEY", help="The conversation that this belongs to.")
skip_option = click.option(
    "--skip", metavar="PATH", multiple=True, help="A file that the reader has already."
)


class Incoming(msgspec.Struct):
    text: str
    message_id: str | int | None = None


def _created_text(result: Initialised, root: Path) -> str:
    lines = [tr("Created {path}", path=path) for path in result.created] or [
        tr("Every file is there already.")
    ]
    lines.append(tr("The workspace is {root}", root=root))
    if find_workspace().resolve() != root:
        lines.append(
            tr("To use it from any folder: export JIZHU_WORKSPACE={root}", root=shlex.quote(str(root)))
        )
    return "\n".join(lines)


@cli.command(example="jizhu -w ~/agent init --lang zh")
@click.option(
    "--lang", type=click.Choice(["zh", "en"]), help="By default, that of your files or your locale."
)
@click.pass_obj
def init(app: App, lang: str | None) -> None:
    """Make the starting files that are missing. Never overwrites."""
    app.show(app.memory.init(lang=lang), lambda made: _created_text(made, app.memory.path))


@cli.command(example="jizhu boot --project blog")
@click.option("--budget", type=int, metavar="TOKENS", help="6,000 by default.")
@audience_option
@click.option("--project", help="Add this project's pages.")
@skip_option
@click.option("--heartbeat", is_flag=True, help="Only the heartbeat checklist and the state of the work.")
@click.pass_obj
def boot(app: App, /, **options: Any) -> None:
    """Print all that a new conversation needs."""
    result = app.memory.boot(**options)
    app.warn(result.warnings)
    app.show(
        result, lambda _: result.text or ("The budget is too small." if result.omitted else "No record.")
    )


def _turn_text(turn: Turn) -> str:
    lines = [tr("Off the record: nothing was kept.")] * turn.off_record
    lines += [
        tr("Kept ({kind}) at {path}:{line}", kind=kept.kind, path=kept.path, line=kept.line)
        for kept in turn.kept
    ]
    lines += [tr("Forgot: {words}", words=text) for text in turn.forgotten]
    lines += [tr("Closed {id}: {title}", id=task.id, title=task.title) for task in turn.closed]
    lines += [
        tr("Maybe done: {title}. If so, run `jizhu task done {id}`.", title=task.title, id=task.id)
        for task in turn.maybe_done
    ]
    return "\n".join(filter(None, [*lines, turn.learned, turn.reminders, turn.context]))


def _turn_batch(app: App, options: dict[str, Any]) -> None:
    for message in input_lines(Incoming):
        message_id = None if message.message_id is None else str(message.message_id)
        try:
            click.echo(json_line(app.memory.turn(message.text, message_id=message_id, **options)))
        except BadInput as error:
            click.echo(error_json(error.code, str(error)))


@cli.command(example='jizhu turn "以后发票都寄到杭州" --session main --message-id 4021')
@click.argument("text", type=STORED_TEXT, required=False)
@session_option
@click.option("--message-id", metavar="ID", help="A message with the same id is written once.")
@audience_option
@click.option("--project", help="A sub-agent's project.")
@click.option("--budget", type=int, metavar="TOKENS", help="For the related memory; 800 by default.")
@skip_option
@click.option("--write/--no-write", default=True, help="With --no-write, only recall.")
@click.option("--recall/--no-recall", default=True, help="With --no-recall, only write: no index is loaded.")
@click.option("--dry-run", is_flag=True, help="Say what would be written.")
@click.option("--batch", is_flag=True, help='Read lines of {"text": ...} and print one result a line.')
@click.pass_obj
def turn(app: App, /, text: str | None, message_id: str | None, batch: bool, **options: Any) -> None:
    """Write down a message before it is answered, and print related memory."""
    if batch == (text is not None) or (batch and message_id):
        raise click.UsageError(
            "Give either TEXT, or --batch with each text and message_id on standard input."
        )
    if text is None:
        _turn_batch(app, options)
        return
    result = app.memory.turn(text, message_id=message_id, **options)
    app.warn(result.warnings)
    app.show(result, _turn_text)


def _flushed_text(result: Flushed) -> str:
    if not result.written:
        return (
            tr("New to the journal: {journalled}.", journalled=result.journalled)
            if result.journalled
            else tr("Nothing new to save.")
        )
    return trn(
        "Saved {count} point at {path}:{line}",
        "Saved {count} points at {path}:{line}",
        result.written,
        path=result.path,
        line=result.line,
    )


@cli.command(example="jizhu flush --session main < transcript.jsonl")
@session_option
@audience_option
@click.pass_obj
def flush(app: App, /, **options: Any) -> None:
    """Save what matters from a transcript. It reads lines of {"role", "content"} on standard input."""
    app.show(app.memory.flush(input_lines(dict[str, Any]), **options), _flushed_text)


def _quarantine_text(held: Quarantine) -> str:
    lines = [f"{one.id}  {one.at:%Y-%m-%d %H:%M}  {one.text}" for one in held.messages]
    return "\n".join(lines) or tr("Nothing is in quarantine.")


@cli.command(example="jizhu quarantine --restore 5c1e0b7a92d4")
@click.option("--restore", metavar="ID", help="Put this message back in the journal.")
@click.option("--delete", metavar="ID", help="Destroy this message.")
@click.pass_obj
def quarantine(app: App, restore: str | None, delete: str | None) -> None:
    """List the messages that the reader took for off the record, which are kept on this machine alone."""
    if restore and delete:
        raise click.UsageError("Give either --restore or --delete.")
    if named := restore or delete:
        message = app.memory.quarantine_release(named, restore=bool(restore))
        app.show(message, lambda _: tr("It is back in the journal.") if restore else tr("It is destroyed."))
    else:
        app.show(app.memory.quarantine(), _quarantine_text)
