"""What every command shares: the workspace option, `--json`, standard input, errors and exit codes."""

import gc
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import click
import msgspec

from jizhu.errors import BadInput, JizhuError
from jizhu.memory import Memory
from jizhu.text.jsonlines import json_line
from jizhu.text.limits import MAX_WRITE_BYTES
from jizhu.translation import speaking, tr
from jizhu.workspace import Workspace, find_workspace

T = TypeVar("T")

REFUSED = 3
"""The exit code of a plain "no"."""

TOPICS = {
    "Set up": "init openclaw claude-code codex import mcp serve status",
    "Notes": "recall remember log get entity history forget changes undo",
    "In a conversation": "boot turn flush learn quarantine hook",
    "Work and knowledge": "task publish kb snippet project secret",
    "Upkeep": "doctor conflict review tidy slim reflect index backup restore",
    "Sharing": "team sync",
}
_GUESSES = {
    **dict.fromkeys(("search", "find", "query", "ask", "搜索"), "recall"),
    **dict.fromkeys(("add", "note", "save", "记住"), "remember"),
    **dict.fromkeys(("rm", "delete", "remove", "忘记"), "forget"),
}
_PATH = click.Path()
"""One for all commands: making one searches the disk for click's translations."""


class App:
    def __init__(self) -> None:
        self.workspace: str | None = None
        self.json = False
        self.usual_workspace: Callable[[], Path] = find_workspace

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.workspace, progress=True)

    @cached_property
    def language(self) -> str:
        try:
            return Workspace(self.workspace or self.usual_workspace()).message_language()
        except (JizhuError, OSError):
            return "en"

    def show(self, result: T, as_text: Callable[[T], str]) -> None:
        """Print a result as JSON or for a reader, as was asked."""
        if text := json_line(result) if self.json else as_text(result):
            click.echo(text)

    def warn(self, warnings: list[str]) -> None:
        """Under `--json`, warnings are in the result."""
        for warning in () if self.json else warnings:
            click.echo(tr("warning: {warning}", warning=warning), err=True)


def error_json(code: str, message: str) -> str:
    return json_line({"error": {"code": code, "message": message.encode(errors="replace").decode()}})


class Text(click.ParamType[str]):
    """An argument that may be `-` for standard input."""

    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value != "-":
            return str(value)
        # One byte past the limit is enough for the core to refuse it.
        data = sys.stdin.buffer.read(MAX_WRITE_BYTES + 1)
        return data.decode(errors="replace" if len(data) > MAX_WRITE_BYTES else "surrogateescape")


class StoredText(Text):
    """Whoever types a password into a note should not believe that it was kept."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from jizhu.text.masking import MASK, mask

        text = super().convert(value, param, ctx)
        if ctx and len(text) <= MAX_WRITE_BYTES and mask(text) != text:
            warning = tr(
                "A password or key is stored as {mask}. To get it back, see `jizhu secret list`.", mask=MASK
            )
            ctx.ensure_object(App).warn([warning])
        return text


TEXT, STORED_TEXT = Text(), StoredText()


def input_lines(shape: type[T]) -> Iterator[T]:
    """Standard input as JSON Lines, each of the given shape."""
    lines = iter(lambda: sys.stdin.buffer.readline(8 * MAX_WRITE_BYTES), b"")
    for number, line in enumerate(lines, 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                yield msgspec.json.decode(text, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise BadInput(
                tr(
                    "Line {number} of the input: {error}. Give one JSON object a line.",
                    number=number,
                    error=error,
                )
            ) from None


def _keep(ctx: click.Context, param: click.Parameter, value: object) -> None:
    if value:
        setattr(ctx.ensure_object(App), param.name or "", value)


def _common_options() -> list[click.Parameter]:
    kept: dict[str, Any] = {"callback": _keep, "expose_value": False, "is_eager": True}
    return [
        click.Option(["-w", "--workspace"], type=_PATH, metavar="DIR", help="The workspace.", **kept),
        click.Option(["--json"], is_flag=True, help="Print JSON.", **kept),
    ]


class Command(click.Command):
    """Takes `example=`, shown in its help, and the common options."""

    def __init__(self, *args: Any, example: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.example = example
        self.params += _common_options()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if isinstance(self, click.Group):
            return super().parse_args(ctx, args)
        ctx.allow_extra_args = True
        try:
            extra = super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if not re.fullmatch(r"--?[A-Za-z][A-Za-z-]*", error.option_name):
                ctx.fail(f"{error.message} Put -- before text that starts with a dash.")
            raise
        # Joining them would store the tail of an unquoted --title or --why as part of the note.
        # They are not named, as they may be a password.
        if extra and not ctx.resilient_parsing:
            ctx.fail("Too many arguments. Put text that holds spaces in quotes.")
        return extra

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.example:
            with formatter.section("Example"):
                formatter.write("".join(f"  {line}\n" for line in self.example.splitlines()))


class Group(Command, click.Group):
    command_class = Command
    group_class = type

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and not ctx.resilient_parsing:
            if ctx.parent:
                ctx.fail(f"No such command {args[0]!r}. Use one of: {', '.join(sorted(self.commands))}.")
            if meant := _GUESSES.get(args[0]):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {meant!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """By topic, and with no summary cut short."""
        shown = [name for name, command in self.commands.items() if not command.hidden]
        width = max(map(len, shown))
        for topic, names in ({"Commands": " ".join(shown)} if ctx.parent else TOPICS).items():
            with formatter.section(topic):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(200))
                        for name in names.split()
                    ]
                )


audience_option = click.option(
    "--audience",
    default="owner",
    metavar="WHO",
    help="owner (the default), subagent or group. Any other is a group.",
)


@click.group(
    cls=Group,
    context_settings={"help_option_names": ["-h", "--help"]},
    example='jizhu recall "发布窗口是哪天"',
)
@click.version_option(package_name="jizhu", prog_name="jizhu")
def cli() -> None:
    """Long-term memory for agents, on the Markdown files you already keep."""


def _fail(app: App, code: str, message: str, status: int) -> int:
    if app.json or "--json" in sys.argv:
        click.echo(error_json(code, message))
    click.echo(tr("error: {message}", message=message), err=True)
    return status


def run() -> int:
    """Run the command in `sys.argv`, and give its exit code."""
    app = App()
    with speaking(lambda: app.language):
        return _run(app)


def _run(app: App) -> int:
    try:
        status = cli.main(prog_name="jizhu", obj=app, standalone_mode=False)
    except JizhuError as error:
        return _fail(app, error.code, str(error), 1)
    except click.ClickException as error:
        if app.json or "--json" in sys.argv:
            click.echo(error_json("usage", error.format_message()))
        error.show()
        return error.exit_code
    except click.Abort:
        return 130
    except OSError as error:
        return _fail(app, "failed", tr("{error}. Check that path and its permissions.", error=error), 1)
    finally:
        if "memory" in vars(app):
            app.memory.close()
    return status if isinstance(status, int) else 0


def main() -> None:
    # Idle BLAS threads spin, and would take the cores from the encoder.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching for cycles among freshly imported modules, then again at exit, is a tenth of a short command.
    gc.freeze()
    gc.set_threshold(20_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    status = run()
    gc.freeze()
    sys.exit(status)
