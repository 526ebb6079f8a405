"""Open tasks, and what was published lately."""

from jizhu.session.boot.parts import Part
from jizhu.session.boot.reading import Reader
from jizhu.workspace import layout


def task_parts(
    reader: Reader, project: str | None, rank: int, share: float
) -> tuple[list[Part], dict[str, set[int]]]:
    paths = reader.named(layout.BOARD) + reader.named(f"memory/{layout.BOARD}")
    return [Part(path, reader.entries(path), rank, share) for path in paths], {}


def publish_parts(reader: Reader, rank: int, share: float) -> list[Part]:
    return []
