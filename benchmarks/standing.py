"""The processor time of the standing block and of `boot`, on the workspace of turn.py. It needs no model.

python benchmarks/standing.py [--passages 10000]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import talkative

from jizhu import Memory
from jizhu.text.tokens import count_tokens


def report(name: str, call: Callable[[], object], before: Callable[[int], object] = int) -> None:
    times = []
    for number in range(30):
        before(number)
        start = time.process_time()
        call()
        times.append((time.process_time() - start) * 1000)
    print(f"{name:44} first {times[0]:6.1f} ms   median {statistics.median(times):5.1f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--passages", type=int, default=10_000)
    passages = parser.parse_args().passages
    with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
        memory.init(lang="zh")
        talkative.fill(Path(folder), passages)
        rules = Path(folder, "memory/shared/must-read.md")
        rules.write_text("".join(f"- 第{n}条：出窑前先看温度\n" for n in range(200)), "utf-8")
        report("standing, nothing changed", memory.standing)
        report("  of that, the file listing that recall shares", memory.workspace.scan)
        report("standing, after a write", memory.standing, lambda n: memory.task_add(f"Errand {n}"))
        report("boot", memory.boot)
        print(f"standing block: {count_tokens(memory.standing().text)} tokens")


if __name__ == "__main__":
    main()
