"""The `secret` commands."""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING

import click

from jizhu.cli.app import TEXT, App, Command, cli
from jizhu.translation import tr

if TYPE_CHECKING:
    from jizhu.secrets.store import Secrets


class _Discreet(Command):
    """Click's usage errors quote the argument at fault, which here may be a password."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {"-", *(name for parameter in self.get_params(ctx) for name in parameter.opts)}
        before_end = args[: args.index("--")] if "--" in args else args
        if any(word.startswith("-") and word.partition("=")[0] not in options for word in before_end):
            ctx.fail(
                "Unknown option. Put `--` before a value that begins with a dash, or use standard input."
            )
        return super().parse_args(ctx, args)


@cli.group(example="jizhu secret set github-token -  < token.txt")
def secret() -> None:
    """Keep passwords and keys encrypted, under readable names."""


def _typed_or_piped(value: str | None, prompt: str) -> str:
    if value not in (None, "-"):
        return str(value)
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, err=True))
    return re.sub(r"\r?\n\Z", "", TEXT.convert("-", None, None).removeprefix("\ufeff"))


@secret.command("set", cls=_Discreet, example="jizhu secret set github-token -  < token.txt")
@click.argument("name")
@click.argument("value", required=False)
@click.pass_obj
def secret_set(app: App, name: str, value: str | None) -> None:
    """Store VALUE. With - or none, it is read from standard input and stays out of the shell's history."""
    stored = app.memory.secret_set(name, _typed_or_piped(value, "Value"))
    app.warn(stored.warnings)
    app.show(
        stored,
        lambda done: tr(
            "Stored {name} at {path}:{line}, encrypted.", name=done.name, path=done.path, line=done.line
        ),
    )


@secret.command("get", example="TOKEN=$(jizhu secret get github-token)")
@click.argument("name")
@click.pass_obj
def secret_get(app: App, name: str) -> None:
    """Print a value."""
    found = app.memory.secret_get(name)
    if app.json:
        app.show(found, str)
    else:
        click.echo(found.value.encode())  # as bytes, from which click strips no escape codes


def _names(result: Secrets) -> str:
    return "\n".join(entry.name for entry in result.secrets)


def _listing(result: Secrets) -> str:
    masked = [f"{one.name}  {one.at:%Y-%m-%d %H:%M}  {one.text}" for one in result.masked]
    return "\n".join(filter(None, [_names(result), *masked])) or tr("No secrets.")


@secret.command("list", example="jizhu secret list")
@click.pass_obj
def secret_list(app: App) -> None:
    """Show the names, also of the values that were masked out of messages and notes."""
    result = app.memory.secret_list()
    app.warn(result.warnings)
    app.show(result, _listing)


@secret.command("rm", example="jizhu secret rm github-token")
@click.argument("name")
@click.pass_obj
def secret_rm(app: App, name: str) -> None:
    """Remove a secret."""
    app.show(app.memory.secret_rm(name), lambda done: tr("Removed {name}.", name=done.name))


@secret.command("import", example="jizhu secret import --dry-run")
@click.argument("paths", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Show the names that they would get, and change nothing.")
@click.pass_obj
def secret_import(app: App, paths: tuple[str, ...], dry_run: bool) -> None:
    """Encrypt the secrets that PATHS, or else accounts.md, hold in plain text."""
    result = app.memory.secret_import(*paths, dry_run=dry_run)
    app.warn(result.warnings)
    lead = tr("Would encrypt:") if dry_run else tr("Encrypted:")
    app.show(result, lambda r: f"{lead}\n{_names(r)}" if r.secrets else tr("No secrets in plain text."))


@secret.command(
    "add-key", cls=_Discreet, example="ssh laptop jizhu secret add-key - < ~/.config/jizhu/secrets.key"
)
@click.argument("source", metavar="[-]", required=False)
@click.pass_obj
def secret_add_key(app: App, source: str | None) -> None:
    """Let this machine read the secrets, with another's key file from standard input."""
    if source not in (None, "-"):
        raise click.UsageError("Give the key on standard input: jizhu secret add-key - < FILE")
    app.show(
        app.memory.secret_add_key(_typed_or_piped(None, "Key")),
        lambda done: tr(
            "The key is in {key_file}. Secrets that this machine can read: {readable}.",
            key_file=done.key_file,
            readable=done.readable,
        ),
    )
