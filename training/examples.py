"""The labelled examples, as `README.md` in this folder describes them."""

import random
import zlib
from pathlib import Path
from typing import NamedTuple

from jizhu.models.reader import LASTING

DATA = Path(__file__).with_name("data")
LABELS = {
    "messages": [*LASTING, "task", "forget", "private", "quoted", "none"],
    "reports": ["done", "dropped", "no"],
}


class Example(NamedTuple):
    labels: list[str]  # any of them is right
    text: str
    title: str = ""  # of the task, in a report


def read(*paths: Path, titled: bool = False) -> list[Example]:
    found = []
    for path in paths:
        for line in filter(None, path.read_text("utf-8").split("\n")):
            labels, *title, text = line.split("|", 2 if titled else 1)
            found.append(Example(labels.split(","), text.replace("\\n", "\n"), *title))
    return found


def split(name: str) -> tuple[list[Example], list[Example]]:
    """Examples to train on, and one in twelve to set thresholds on. A task's reports stay together."""
    parts: tuple[list[Example], list[Example]] = [], []
    for example in read(*sorted((DATA / name).glob("*.txt")), titled=name == "reports"):
        parts[zlib.crc32((example.title or example.text).encode()) % 12 == 0].append(example)
    return parts


def recombined(name: str, examples: list[Example], chance: random.Random) -> list[Example]:
    """More examples whose labels follow from those that they are made of."""
    if name == "reports":  # a report on one task says nothing of an unrelated one
        done = [example for example in examples if example.labels != ["no"]]
        pairs = [chance.sample(done, 2) for _ in range(500)]
        return [
            Example(["no"], a.text, b.title)
            for a, b in pairs
            if a.title.isascii() == b.title.isascii() and a.title != b.title
        ]
    short = [example for example in examples if len(example.text.encode()) < 90]
    idle = [example.text for example in short if example.labels == ["none"]]
    mixed = []
    for example in chance.sample([e for e in short if "quoted" not in e.labels], 160):
        other = chance.choice([text for text in idle if text.isascii() == example.text.isascii()])
        parts = chance.sample([example.text, other], 2)
        mixed.append(Example(example.labels, chance.choice([" ", ". ", "\n"]).join(parts)))
    return mixed
