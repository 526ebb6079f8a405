"""What one call has read, so that it reads nothing twice and sees one state of the files."""

from typing import Any, Literal

from jizhu.workspace.plan import Plan
from jizhu.workspace.settings import Settings

Actor = Literal["owner", "agent", "learning", "upkeep", "sync"]


class Snapshot:
    def __init__(self, by: Actor, settings: Settings | None = None, *, keeps: bool = True) -> None:
        self.by = by
        self.settings = settings
        self.keeps = keeps
        self.read: dict[object, Any] = {}
        """By key. Emptied when the writers' lock is taken or released, and by a write."""
        self.plan: Plan | None = None
        self.made: list[str] = []
