"""Where built models are kept, and whether one can be trusted.

A build is a folder. Its manifest is written last, so a folder without one is an unfinished build.
"""

import hashlib
import os
import re
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs

from jizhu.models import LARGE_ENCODER

# Raise this when a change to the build or to the tokenisers changes outputs: every vector is made again.
RECIPE = 1
# Raise one of these when only a model's files change: it is built again, and its vectors stay.
_LAYOUTS = {LARGE_ENCODER: ".1"}
MANIFEST = "manifest.json"

_SILENCE_REMEMBERED = 300  # seconds

Role = Literal["encoder", "reranker", "judge"]
Precision = Literal["int8", "float32"]


class Build(msgspec.Struct, frozen=True):
    model: str
    role: Role
    precision: Precision
    digest: str  # of the source files
    source_stamp: str
    probe_output: list[float]  # what the graph gave for a fixed input when it was checked
    files: dict[str, tuple[int, int]]  # size and CRC-32

    @property
    def folder(self) -> Path:
        return folder_for(self.model)


def canonical(model: str) -> str:
    """A hub name as it is, and a folder as an absolute path."""
    path = os.path.expanduser(model)  # noqa: PTH111 (Path.expanduser raises on an unknown ~user)
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", model, re.ASCII) and not Path(path, "config.json").is_file():
        return model
    return os.path.realpath(path)


def is_folder(model: str) -> bool:
    return Path(model).is_absolute()


def folder_for(model: str) -> Path:
    root = Path(os.environ.get("JIZHU_CACHE_DIR") or platformdirs.user_cache_dir("jizhu")).expanduser()
    key = hashlib.sha256(os.fsencode(model)).hexdigest()[:8]
    return root.absolute() / "models" / f"{Path(model).name[:50]}-{key}-v{RECIPE}{_LAYOUTS.get(model, '')}"


def source_stamp(model: str) -> str:
    """Changes when new weights are saved in a model's folder. A hub model stays as first downloaded."""
    if not is_folder(model):
        return ""
    weights = Path(model, "model.safetensors").stat()
    return f"{weights.st_size}:{weights.st_mtime_ns}"


def checksum(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc


def find(model: str) -> Build | None:
    """The model's build, if it is finished, whole and up to date."""
    manifest = folder_for(model) / MANIFEST
    try:
        build = msgspec.json.decode(manifest.read_bytes(), type=Build)
        finished = manifest.stat().st_mtime_ns
        for name, (size, crc) in build.files.items():
            path = manifest.with_name(name)
            now = path.stat()
            # Reading every byte would double the load time, so only a file touched since the build is read.
            if now.st_size != size or (now.st_mtime_ns > finished and checksum(path) != crc):
                return None
        return build if build.source_stamp == source_stamp(model) else None
    except (OSError, ValueError):
        return None


def publish(build: Build) -> None:
    for name in build.files:
        with (build.folder / name).open("rb+") as file:
            os.fsync(file.fileno())
    draft = build.folder / f"{MANIFEST}.tmp"
    draft.write_bytes(msgspec.json.encode(build))
    draft.replace(build.folder / MANIFEST)


def discard(model: str) -> None:
    (folder_for(model) / MANIFEST).unlink(missing_ok=True)


def note_silence(model: str, message: str) -> None:
    """Remember that the hub timed out, so that the next few commands need not wait for it again."""
    with suppress(OSError):
        _silence_note(model).write_text(message, "utf-8")


def recent_silence(model: str) -> str | None:
    note = _silence_note(model)
    with suppress(OSError, ValueError):
        if 0 <= time.time() - note.stat().st_mtime < _SILENCE_REMEMBERED:
            return note.read_text("utf-8")
    return None


def _silence_note(model: str) -> Path:
    """A new mirror or proxy gets a note of its own, and so is tried at once."""
    route = sorted(item for item in os.environ.items() if re.fullmatch("(?i)HF_ENDPOINT|.*_proxy", item[0]))
    return Path(f"{folder_for(model)}.silent-{zlib.crc32(ascii(route).encode()):08x}")
