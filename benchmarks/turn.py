"""The time of a warm `turn`, reader and fsync included, beside a bare encode of the same message.

    python benchmarks/turn.py [--passages 10000] [--messages 2000] [--keep DIR]

The workspace is invented: logs of mixed Chinese and English lines, and a board of 20 tasks. The turns are
timed again once today's journal holds so many messages. `TMPDIR` says on which disk the writes are timed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path

import invented
import talkative

from jizhu import Memory, models
from jizhu.records import journal

SETTLE_SECONDS = 2.1


def report(name: str, call: Callable[[str], object], inputs: Iterable[str]) -> float:
    times = []
    for text in inputs:
        start = time.perf_counter()
        call(text)
        times.append((time.perf_counter() - start) * 1000)
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"{name:28} median {median:6.1f} ms   95th percentile {p95:6.1f} ms", flush=True)
    return median


def report_turns(name: str, memory: Memory, texts: list[str]) -> None:
    time.sleep(SETTLE_SECONDS)
    for text in texts[:10]:
        memory.turn(text, session="chat", message_id=text)
    turn = report(name, lambda text: memory.turn(text, session="chat", message_id=text), texts[10:])
    encoder = models.local_encoder(models.DEFAULT_ENCODER)
    encode = report("  bare encode", lambda text: encoder.encode([text]), texts[10:])
    print(f"  {turn / encode:.1f} times")


def add_messages(memory: Memory, count: int) -> None:
    now, said = memory.workspace.now(), zip(range(count), cycle(talkative.LOGGED))
    journal.append(
        memory.workspace, [journal.Entry(now, f"{text} {n}", f"k{n}", talk="old") for n, text in said]
    )
    invented.invent_vectors(memory.path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--passages", type=int, default=10_000)
    parser.add_argument("--messages", type=int, default=2000)
    parser.add_argument("--keep", type=Path)
    options, texts = parser.parse_args(), talkative.UNSEEN
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(talkative.make(Path(folder, "workspace"), options.passages, options.keep)) as memory,
    ):
        report_turns("turn", memory, texts[:110])
        report("turn, recall only", lambda text: memory.turn(text, write=False), texts[110:160])
        report(
            "turn, write only", lambda text: memory.turn(text, message_id=text, recall=False), texts[160:210]
        )
        add_messages(memory, options.messages)
        report_turns(f"turn after {options.messages} messages", memory, texts[210:320])
        report("boot, warm", lambda _: memory.boot(), texts[:20])

        # As installed: with compiled bytecode, which the first run leaves in this folder.
        environment = os.environ | {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": f"{folder}/.bytecode",
        }

        def run(command: str) -> None:
            arguments = [sys.executable, "-m", "jizhu", "-w", memory.path, command]
            subprocess.run(arguments, env=environment, stdout=subprocess.DEVNULL, check=True)

        run("boot")
        report("boot, whole process", run, ["boot"] * 10)
        report("--help, whole process", run, ["--help"] * 10)


if __name__ == "__main__":
    main()
