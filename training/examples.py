"""The labelled examples, as `README.md` in this folder describes them."""

import random
import zlib
from pathlib import Path
from typing import NamedTuple

from jizhu.models.reader import LASTING

DATA = Path(__file__).with_name("data")
LABELS = [*LASTING, "task", "forget", "private", "quoted", "none"]


class Example(NamedTuple):
    labels: list[str]  # any of them is right
    text: str


def read(*paths: Path) -> list[Example]:
    rows = (line.split("|", 1) for path in paths for line in path.read_text("utf-8").split("\n") if line)
    return [Example(labels.split(","), text.replace("\\n", "\n")) for labels, text in rows]


def is_held_out(text: str) -> bool:
    """One text in twelve is kept from training, to set thresholds on."""
    return zlib.crc32(text.encode()) % 12 == 0


def recombined(examples: list[Example], chance: random.Random) -> list[Example]:
    """A message keeps its label beside an idle one."""
    short = [example for example in examples if len(example.text.encode()) < 90]
    idle = [example.text for example in short if example.labels == ["none"]]
    mixed = []
    for example in chance.sample([e for e in short if "quoted" not in e.labels], 160):
        other = chance.choice([text for text in idle if text.isascii() == example.text.isascii()])
        parts = chance.sample([example.text, other], 2)
        mixed.append(Example(example.labels, chance.choice([" ", ". ", "\n"]).join(parts)))
    return mixed
