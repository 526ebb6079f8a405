"""Kill writers of every kind at random moments, and check that nothing acknowledged is lost or torn.

uv run python benchmarks/kills.py [--kills 1000] [--seed 0]

Two writers run at once, and each is killed with its children. Killing `sync` is in sync.py.
"""

import argparse
import json
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # a process that forks must have no other threads

from jizhu import JizhuError, Memory

WRITERS = 2
KILLS_A_WORKSPACE = 50
LONGEST_WAIT = 0.06
SETTINGS = '[models]\nencoder = "none"\n[budgets]\nhot = 400\n[retention]\nlog_days = 3\n'


def _replace(memory: Memory, text: str) -> None:
    memory.remember(text, replaces=memory.remember(f"Before: {text}", core=True).id)


def _say(memory: Memory, text: str) -> None:
    memory.flush([{"role": "user", "content": f"Remember that {text}"}])


KEEPING: dict[str, Callable[[Memory, str], object]] = {
    "log": Memory.log,
    "long log": lambda memory, text: memory.log(text.replace(" is ", " is" + " very" * 1200 + " ")),
    "remember": Memory.remember,
    "core": lambda memory, text: memory.remember(text, core=True),
    "shared": lambda memory, text: memory.remember(text, kind="decision", shared=True),
    "replace": _replace,
    "forget": lambda memory, text: memory.forget(memory.remember(text, core=True).id),
    "turn": lambda memory, text: memory.turn(f"Remember that {text}", message_id=text, recall=False),
    "flush": _say,
    "task": lambda memory, text: memory.task_done(memory.task_add(text).id),
    "publish": lambda memory, text: memory.publish_done(memory.publish_claim("blog", text).id),
    "kb": lambda memory, text: memory.kb_add(title=text, content="some words"),
    "snippet": lambda memory, text: memory.snippet_set(text, "a value"),
    "project": lambda memory, text: memory.project_add(text.split()[0].replace("x", "p"), description=text),
    "secret": lambda memory, text: memory.secret_set(text.replace(" ", "-"), "a value"),
}
MOVING: dict[str, Callable[[Memory], object]] = {
    "tidy": Memory.tidy,
    "slim": Memory.slim,
    "reflect": Memory.reflect,
    "backup": Memory.backup,
    "doctor": lambda memory: memory.doctor(fix=True),
    "index": lambda memory: memory.index(rebuild=True),
}


def write_one(memory: Memory, kind: str, number: int) -> None:
    if kind in KEEPING:
        KEEPING[kind](memory, f"x{number}x is y{number}y")
    else:
        MOVING[kind](memory)


def write_until_killed(root: Path, chance: random.Random, first: int, pipe: int) -> None:
    memory = Memory(root)
    for number in range(first, first + 1000):
        kind = chance.choice([*KEEPING, *MOVING])
        os.write(pipe, f"start {number} {kind}\n".encode())
        try:
            write_one(memory, kind, number)
        except JizhuError as error:
            os.write(pipe, f"refused {number} {kind}: {error}\n".encode())
        else:
            os.write(pipe, f"done {number} {kind}\n".encode())


def start_writer(root: Path, chance: random.Random, first: int) -> tuple[int, int]:
    reading, writing = os.pipe()
    seed = chance.random()
    if not (pid := os.fork()):
        try:
            os.setpgid(0, 0)
            write_until_killed(root, random.Random(seed), first, writing)
        except Exception:
            os.write(writing, f"crashed {first} {traceback.format_exc()!r}\n".encode())
        finally:
            os._exit(1)
    os.setpgid(pid, pid)
    os.close(writing)
    return pid, reading


def kill(pid: int, pipe: int, chance: random.Random) -> list[list[str]]:
    """Let a few writes end, and kill soon after. Gives what it said: an event, a number and a kind a line."""
    with os.fdopen(pipe, encoding="utf-8") as said:
        lines = [said.readline() for _ in range(2 * chance.randrange(4) + 1)]
        time.sleep(chance.uniform(0, LONGEST_WAIT) * chance.random())
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        return [line.rstrip().split(" ", 2) for line in (*lines, *said) if line]


def faults(root: Path, acknowledged: dict[str, str]) -> list[str]:
    found, present = [], set()
    for file in filter(Path.is_file, root.rglob("*")):
        path = file.relative_to(root)
        if path.parts[0] in (".jizhu-backup", ".jizhu") or file.name.startswith(".jizhu-"):
            continue
        text = file.read_text(encoding="utf-8")
        if not text.endswith("\n"):
            found.append(f"torn: {path}")
        elif file.suffix in (".json", ".jsonl"):
            for record in text.splitlines() if file.suffix == ".jsonl" else [text]:
                json.loads(record)
        present.update(re.findall(r"x(\d+)x[ -]is(?: very)*[ -]y\1y", text))
    return found + [
        f"lost: {kind} {number}" for number, kind in acknowledged.items() if number not in present
    ]


def run(root: Path, chance: random.Random, kills: int, counts: Counter[str]) -> list[str]:
    root.mkdir()
    (root / "jizhu.toml").write_text(SETTINGS, encoding="utf-8")
    acknowledged, found = {}, []
    for step in range(0, kills, WRITERS):
        os.environ["JIZHU_NOW"] = (datetime(2026, 3, 2, tzinfo=UTC) + timedelta(hours=8 * step)).isoformat()
        for writer in [start_writer(root, chance, 1000 * (step + n)) for n in range(WRITERS)]:
            events = kill(*writer, chance)
            acknowledged |= {
                number: kind for event, number, kind in events if event == "done" and kind in KEEPING
            }
            found += [" ".join(event) for event in events if event[0] in ("crashed", "refused")]
            counts.update(f"killed in {kind}" for event, _, kind in events[-1:] if event == "start")
        found += faults(root, acknowledged)
        if found:
            return found
    with Memory(root) as memory:  # whatever the kills left, every kind of write still works
        for number, kind in enumerate([*KEEPING, *MOVING], 10**7):
            write_one(memory, kind, number)
    counts["acknowledged"] += len(acknowledged)
    return faults(root, acknowledged)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments, counts = parser.parse_args(), Counter[str]()
    chance = random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["JIZHU_KEY_FILE"] = f"{scratch}/key.txt"
        # The first run kills nothing. It loads the code, so that the kills land in writes and not in imports.
        sizes = [min(KILLS_A_WORKSPACE, left) for left in range(arguments.kills, 0, -KILLS_A_WORKSPACE)]
        for index, kills in enumerate([0, *sizes]):
            if found := run(Path(scratch, str(index)), chance, kills, counts):
                sys.exit("\n".join(found))
    print(json.dumps(dict(sorted(counts.items())), indent=1))


if __name__ == "__main__":
    main()
