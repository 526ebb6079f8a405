"""Messages with each task in ⟦ ⟧, as `README.md` in this folder describes them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from examples import Example
from jizhu.conversation.assignments import in_context, pieces


class Marked(NamedTuple):
    text: str
    spans: list[tuple[int, int]]


def marked(*paths: Path) -> Iterator[Marked]:
    for line in (line for path in paths for line in path.read_text("utf-8").split("\n") if line):
        line = line.replace("\\n", "\n")
        found = enumerate(re.finditer("⟦[^⟧]*⟧", line))
        spans = [(span.start() - 2 * n, span.end() - 2 * n - 2) for n, span in found]
        yield Marked(re.sub("[⟦⟧]", "", line), spans)


def clauses(messages: Iterable[Marked]) -> list[Example]:
    found = []
    for text, spans in messages:
        for start, end in pieces(text):
            firsts = [first for first, last in spans if first < end and last > start]
            is_new = any(not text[first:start].strip() for first in firsts)
            label = "starts" if is_new else "continues" if firsts else "no"
            found.append(Example([label], in_context(text, start, end)))
    return found
