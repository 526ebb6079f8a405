"""The command reference, from the commands' own help. Run this file to write docs/commands.md."""

from pathlib import Path

import click

from jizhu.cli import cli

PAGE = Path(__file__).parents[2] / "docs/commands.md"
INTRODUCTION = """# Commands

`jizhu [-w DIR] COMMAND [--json]`. Both options also work after the command. TEXT may be `-` for standard
input. A REF is `path`, `path:12`, `path:12-30` or an id.
See also the [exit codes](api.md#exit-codes).

For shell completion, add one of these to your shell's start-up file:

```sh
eval "$(_JIZHU_COMPLETE=bash_source jizhu)"   # bash 4.4 or later
eval "$(_JIZHU_COMPLETE=zsh_source jizhu)"    # zsh
_JIZHU_COMPLETE=fish_source jizhu | source    # fish
```
"""


def commands(command=cli, parent=None):
    """The context of every command and group, below `jizhu` itself."""
    context = click.Context(command, parent, command.name if parent else "jizhu")
    if parent:
        yield context
    for _, child in sorted(getattr(command, "commands", {}).items()):
        if not child.hidden:
            yield from commands(child, context)


def section(context):
    command = context.command
    arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    records = (p.get_help_record(context) for p in command.params if p.name not in ("workspace", "json"))
    cells = ([cell.replace("|", "\\|") for cell in record] for record in records if record)
    rows = [f"| `{flag}` | {text} |" for flag, text in cells]
    parts = [
        f"{'#' * (1 + context.command_path.count(' '))} `{' '.join([context.command_path, *arguments])}`",
        " ".join(command.help.replace("\b", "").split()),
        "\n".join(["| Option | |", "|---|---|", *rows]) if rows else "",
        f"```sh\n{command.example}\n```" if command.example else "",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def reference():
    return "\n".join([INTRODUCTION, *map(section, commands())])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
