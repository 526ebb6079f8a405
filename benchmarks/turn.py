"""The time of a warm `turn`, fsync included, and of `boot` as a whole process.

    python benchmarks/turn.py [--passages 10000] [--keep DIR]

The workspace is invented: logs of mixed Chinese and English lines, and a board of 20 tasks. Embedding it
takes a few minutes; `--keep` saves it for the next run. `TMPDIR` says on which disk the writes are timed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import talkative

from jizhu import Memory


def report(name: str, call: Callable[[str], object], inputs: Iterable[str]) -> None:
    times = []
    for text in inputs:
        start = time.perf_counter()
        call(text)
        times.append((time.perf_counter() - start) * 1000)
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"{name:28} median {statistics.median(times):6.1f} ms   95th percentile {p95:6.1f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--passages", type=int, default=10_000)
    parser.add_argument("--keep", type=Path)
    options, texts = parser.parse_args(), talkative.UNSEEN
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(talkative.make(Path(folder, "workspace"), options.passages, options.keep)) as memory,
    ):
        for text in texts[:20]:
            memory.turn(text)
        report("turn", lambda text: memory.turn(text, message_id=text), texts[20:220])
        report(
            "turn, write only", lambda text: memory.turn(text, message_id=text, recall=False), texts[220:320]
        )
        memory.index()
        report("turn, recall only", lambda text: memory.turn(text, write=False), texts[320:400])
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
        report("boot, whole process", run, ["boot"] * 20)
        report("--help, whole process", run, ["--help"] * 20)


if __name__ == "__main__":
    main()
