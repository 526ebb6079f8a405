"""Files of one JSON object a line. A line that was cut short or mistyped does not hide the others."""

from collections.abc import Iterator
from typing import TypeVar

import msgspec

from jizhu.text.document import Document
from jizhu.translation import tr

T = TypeVar("T")


def _decoded(document: Document, shape: type[T]) -> Iterator[tuple[int, T | None]]:
    decode = msgspec.json.Decoder(shape).decode
    for number, line in enumerate(document.lines, 1):
        try:
            if text := line.strip():
                yield number, decode(text)
        except (msgspec.DecodeError, RecursionError):
            yield number, None


def records_in(document: Document, shape: type[T]) -> Iterator[tuple[int, T]]:
    """Each record with its line."""
    return ((number, record) for number, record in _decoded(document, shape) if record is not None)


def skipped_lines(path: str, document: Document, shape: type[T]) -> str | None:
    """A warning that names the lines which `records_in` leaves out."""
    numbers = [number for number, record in _decoded(document, shape) if record is None]
    if not numbers:
        return None
    others = tr(" and {count:,} more", count=len(numbers) - 1) if len(numbers) > 1 else ""
    return tr(
        "{path} has no valid record at line {numbers}{others}, so what stands there has no effect. "
        "Mend or delete it: each line is one JSON object, with no comma after it.",
        path=path,
        numbers=numbers[0],
        others=others,
    )


def json_line(record: object) -> str:
    return msgspec.json.format(msgspec.json.encode(record), indent=0).decode()
