"""The published files that jizhu's own encoders are held to, since what is trained on them fits no others."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from jizhu.models import LARGE_ENCODER, SMALL_ENCODER

PINNED_FILES = ("config.json", "tokenizer.json", "model.safetensors")


class Pin(NamedTuple):
    revision: str
    digest: str  # of PINNED_FILES. It has the last word, since a mirror may number its revisions anew.


PINS = {
    SMALL_ENCODER: Pin(
        "835ad14087e140460703cf0fae09f97d469d65c2",
        "46a1415f92b221f17e8e8ae90025101d4f1df72b9436fce4e8c31000ad3f6f99",
    ),
    LARGE_ENCODER: Pin(
        "44399559930365213510b1ee2eb15ded83374f0e",
        "2d5d282e0a81ee05046152e22c5d867fc1b02e132c8ea0c53c77cc1b96793d4d",
    ),
}


def digest_of(paths: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
