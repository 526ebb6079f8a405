"""The time of a warm `turn`, fsync included, and of `boot` as a whole process.

    python benchmarks/turn.py [--passages 10000] [--folder DIR]

The workspace is invented: logs of mixed Chinese and English lines, and a board of 20 tasks. `--folder` says
on which disk it is made. Embedding it takes a few minutes.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from pathlib import Path

from jizhu import Memory

MESSAGES = Path(__file__).parent.parent / "tests/session/capture.jsonl"
LINES_A_DAY = 40


def fill(root: Path, texts: list[str], passages: int) -> None:
    choose = random.Random(1).choice
    (root / "memory").mkdir(exist_ok=True)
    for day in range(passages // LINES_A_DAY):
        lines = (f"- {choose(texts)} ({day}.{n})\n" for n in range(LINES_A_DAY))
        name = date.today() - timedelta(days=day)  # noqa: DTZ011
        (root / f"memory/{name}.md").write_text("".join(lines), "utf-8")
    (root / "active-tasks.md").write_text("".join(f"- [ ] 给第{n}批货拍照\n" for n in range(20)), "utf-8")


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
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    cases = [json.loads(line) for line in MESSAGES.read_bytes().splitlines()]
    texts = [case["text"] for case in cases if "\n" not in case["text"]]
    random.Random(2).shuffle(texts)
    with tempfile.TemporaryDirectory(dir=options.folder) as folder, Memory(folder, progress=True) as memory:
        memory.init(lang="zh")
        fill(memory.path, texts[400:], options.passages)
        status = memory.index()
        print(f"{status.passages} passages, {status.embedded} embedded, {os.cpu_count()} cores")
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
            arguments = [sys.executable, "-m", "jizhu", "-w", folder, command]
            subprocess.run(arguments, env=environment, stdout=subprocess.DEVNULL, check=True)

        run("boot")
        report("boot, whole process", run, ["boot"] * 20)
        report("--help, whole process", run, ["--help"] * 20)


if __name__ == "__main__":
    main()
