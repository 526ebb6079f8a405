"""Time and memory of recall as a workspace grows.

uv run --group bench python benchmarks/scale.py [--sizes 1000 10000 100000] [--keep FOLDER] [--plot FILE]

Questions and new lines go through the real model. The other vectors are invented, to save an hour.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import invented

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

QUESTIONS = invented.questions(90)
SETTLE_SECONDS = 2.1
"""A file younger than this is read again on every call, in case it changed within one tick of the clock."""


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1000


def medians(rows: Iterable[tuple[float, ...]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def whole_process(command: list[str], runs: int = 3, **options: object) -> list[float]:
    """Median milliseconds and peak megabytes. A child's peak starts at its parent's size."""

    def once() -> tuple[float, float]:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{' '.join(command)} failed")
        return (time.perf_counter() - start) * 1000, usage.ru_maxrss / (
            2**20 if sys.platform == "darwin" else 2**10
        )

    return medians(once() for _ in range(runs))


def in_process(root: Path) -> dict[str, float]:
    from jizhu import Memory, models

    encoder, log = models.local_encoder(models.DEFAULT_ENCODER), root / "memory/2026-03-02.md"

    def after_append(memory: Memory, question: str) -> tuple[float, float]:
        line = f"Somebody asked {question}, in ticket {time.time_ns() % 10**6}"
        with log.open("a", encoding="utf-8") as file:
            file.write(f"- {line}\n")
        return milliseconds(memory.recall, question), milliseconds(encoder.encode, [line])

    with Memory(root) as memory:
        memory.recall("warm up")
        time.sleep(SETTLE_SECONDS)
        warm, encode = medians(
            (milliseconds(memory.recall, q), milliseconds(encoder.encode, [q])) for q in QUESTIONS[30:]
        )
        appended, line = medians(after_append(memory, question) for question in QUESTIONS[:30])
        log.unlink()
    return {"warm ms": warm, "bare encode ms": encode, "after append ms": appended, "line encode ms": line}


def measure(root: Path, size: int) -> dict[str, float]:
    if not (root / "memory").exists():
        subprocess.run([sys.executable, __file__, "--fill", root, "--sizes", str(size)], check=True)
    figures: dict[str, float] = json.loads(
        subprocess.check_output([sys.executable, __file__, "--inside", root])
    )
    jizhu = [sys.executable, "-m", "jizhu", "-w", str(root)]
    figures["shell recall ms"], figures["shell recall MB"] = whole_process([*jizhu, "recall", QUESTIONS[1]])
    figures["shell boot ms"] = whole_process([*jizhu, "boot"])[0]
    figures["shell log ms"] = whole_process([*jizhu, "log", "one more line", "--slug", "benchmark"])[0]
    for log in root.glob("memory/*-benchmark.md"):
        log.unlink()
    return figures


def plot(results: dict[int, dict[str, float]], path: Path) -> None:
    from matplotlib import pyplot

    figure, (times, memory) = pyplot.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    for name in ("shell recall ms", "after append ms", "warm ms", "bare encode ms", "shell recall MB"):
        label, _, unit = name.rpartition(" ")
        axes = times if unit == "ms" else memory
        axes.plot(list(results), [figures[name] for figures in results.values()], marker="o", label=label)
    times.set(xscale="log", yscale="log", xlabel="passages", ylabel="median time, ms")
    memory.set(xscale="log", ylim=(0, None), xlabel="passages", ylabel="peak memory, MB")
    for axes in (times, memory):
        axes.grid(alpha=0.3)
        axes.legend(frameon=False, fontsize="small")
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 10_000, 100_000])
    for option in ("--keep", "--plot"):
        parser.add_argument(option, type=Path)
    for step in (
        "--fill",
        "--inside",
    ):  # in processes of their own, since a child's peak starts at its parent's
        parser.add_argument(step, type=Path, help=argparse.SUPPRESS)
    arguments, results = parser.parse_args(), {}
    if arguments.fill:
        invented.fill(arguments.fill, arguments.sizes[0])
        invented.invent_vectors(arguments.fill)
        return
    if arguments.inside:
        print(json.dumps(in_process(arguments.inside)))
        return
    with tempfile.TemporaryDirectory() as scratch:
        for size in arguments.sizes:
            results[size] = measure(Path(arguments.keep or scratch, str(size)), size)
            print(size, ", ".join(f"{name} {value:.1f}" for name, value in results[size].items()), flush=True)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
