"""Writes that are not made yet. Whoever plans them reads the files as they would then be."""

from typing import NamedTuple


class Write(NamedTuple):
    """None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None


class Move(NamedTuple):
    path: str
    to: str


class Plan:
    def __init__(self, outer: "Plan | None" = None) -> None:
        self.steps: list[Write | Move] = []
        self.files: dict[str, bytes | None] = {}
        """What each file that a step touches will hold."""
        self._writes: dict[str, int] = {}
        if outer:
            self.take_over(outer)

    def take_over(self, other: "Plan") -> None:
        self.steps, self.files, self._writes = list(other.steps), dict(other.files), dict(other._writes)

    def write(self, path: str, before: bytes | None, after: bytes | None) -> None:
        """Several writes to one file are one step."""
        self.files[path] = after
        at = self._writes.setdefault(path, len(self.steps))
        if at == len(self.steps):
            self.steps.append(Write(path, before, after))
        elif isinstance(earlier := self.steps[at], Write):
            self.steps[at] = earlier._replace(after=after)

    def move(self, path: str, to: str, data: bytes | None) -> None:
        self.files |= {path: None, to: data}
        self.steps.append(Move(path, to))
        self._writes = {other: at for other, at in self._writes.items() if other not in (path, to)}
