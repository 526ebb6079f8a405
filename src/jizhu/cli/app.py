"""What every command shares: the workspace option, `--json`, standard input, errors and exit codes."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import click
import msgspec

from jizhu.errors import BadInput, JizhuError
from jizhu.memory import Memory
from jizhu.text.limits import MAX_WRITE_BYTES

T = TypeVar("T")

REFUSED = 3
"""The exit code of a plain "no"."""


class App:
    def __init__(self) -> None:
        self.workspace: str | None = None
        self.json = False

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.workspace, progress=True)

    def show(self, result: T, as_text: Callable[[T], str]) -> None:
        """Print a result as JSON or for a reader, as was asked."""
        if text := to_json(result) if self.json else as_text(result):
            click.echo(text)

    def warn(self, warnings: list[str]) -> None:
        """Under `--json`, warnings are in the result."""
        for warning in () if self.json else warnings:
            click.echo(f"warning: {warning}", err=True)


def to_json(result: object) -> str:
    return msgspec.json.format(msgspec.json.encode(result), indent=0).decode()


def error_json(code: str, message: str) -> str:
    return to_json({"error": {"code": code, "message": message.encode(errors="replace").decode()}})


class Text(click.ParamType[str]):
    """An argument that may be `-` for standard input."""

    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value != "-":
            return str(value)
        # One byte past the limit is enough for the core to refuse it.
        data = sys.stdin.buffer.read(MAX_WRITE_BYTES + 1)
        return data.decode(errors="replace" if len(data) > MAX_WRITE_BYTES else "surrogateescape")


TEXT = Text()


def input_lines(shape: type[T]) -> Iterator[T]:
    """Standard input as JSON Lines, each of the given shape."""
    lines = iter(lambda: sys.stdin.buffer.readline(8 * MAX_WRITE_BYTES), b"")
    for number, line in enumerate(lines, 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                yield msgspec.json.decode(text, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise BadInput(f"Line {number} of the input: {error}. Give one JSON object a line.") from None


def _keep(ctx: click.Context, param: click.Parameter, value: object) -> None:
    if value:
        setattr(ctx.ensure_object(App), param.name or "", value)


def _common_options() -> list[click.Parameter]:
    kept: dict[str, Any] = {"callback": _keep, "expose_value": False, "is_eager": True}
    return [
        click.Option(["-w", "--workspace"], type=click.Path(), metavar="DIR", help="The workspace.", **kept),
        click.Option(["--json"], is_flag=True, help="Print JSON.", **kept),
    ]


class Command(click.Command):
    """Takes `example=`, shown in its help, and the common options."""

    def __init__(self, *args: Any, example: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.example = example
        self.params += _common_options()

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.example:
            with formatter.section("Example"):
                formatter.write("".join(f"  {line}\n" for line in self.example.splitlines()))


class Group(Command, click.Group):
    command_class = Command
    group_class = type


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
    click.echo(f"error: {message}", err=True)
    return status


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
        return _fail(app, "failed", f"{error}. Check that path and its permissions.", 1)
    return status if isinstance(status, int) else 0


def main() -> None:
    # Idle BLAS threads spin, and would take the cores from the encoder.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    app = App()
    try:
        status = _run(app)
    finally:
        if "memory" in vars(app):
            app.memory.close()
    sys.exit(status)
