"""The command line: each command parses, calls `Memory` and prints."""

# Importing a module adds its commands.
from jizhu.cli import (  # noqa: F401
    backups,
    changes,
    conversation,
    desk,
    health,
    hosts,
    knowledge,
    learning,
    notes,
    publishing,
    secrets,
    serve,
    sharing,
    tasks,
    upkeep,
)
from jizhu.cli.app import cli, main

__all__ = ["cli", "main"]
