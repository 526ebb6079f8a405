"""An indexed workspace whose logs are made of an owner's messages, and other messages to send to it."""

import json
import os
import random
import shutil
from datetime import date, timedelta
from pathlib import Path

import invented

from jizhu import Memory

LINES_A_DAY = 40

_CASES = (Path(__file__).parent / "messages.jsonl").read_bytes().splitlines()
_TEXTS = [text for case in _CASES if "\n" not in (text := json.loads(case)["text"]) and text[:1] != "/"]
random.Random(2).shuffle(_TEXTS)
UNSEEN, LOGGED = _TEXTS[:400], _TEXTS[400:]


def fill(root: Path, passages: int) -> None:
    choose = random.Random(1).choice
    for day in range(passages // LINES_A_DAY):
        lines = (f"- {choose(LOGGED)} ({day}.{n})\n" for n in range(LINES_A_DAY))
        name = date.today() - timedelta(days=day)  # noqa: DTZ011
        (root / f"memory/{name}.md").write_text("".join(lines), "utf-8")
    (root / "active-tasks.md").write_text("".join(f"- [ ] 给第{n}批货拍照\n" for n in range(20)), "utf-8")


def make(root: Path, passages: int, keep: Path | None) -> Path:
    """A folder to `keep` holds the result for the next run."""
    with Memory(keep or root, progress=True) as memory:
        if memory.init(lang="zh").created:
            fill(memory.path, passages)
            invented.invent_vectors(memory.path)
        print(f"{memory.index().passages} passages, {os.cpu_count()} cores", flush=True)
    return Path(shutil.copytree(keep, root)) if keep else root
