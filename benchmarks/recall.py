"""Recall and verdicts on suites, through the command line.

uv run python benchmarks/recall.py SUITE... [--deep | --keyword-only] [--journal]

Each workspace is also asked the questions in unrelated.txt, which none of them should answer.
With --journal, the owner has first sent each question as a message, so its echo competes with the answer.
"""

import argparse
import json
import statistics
import subprocess
import sys
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path

from suites import Answered, Row, by_workspace, copy_of, measures

from jizhu import Memory

UNRELATED = Path(__file__).with_name("unrelated.txt").read_text(encoding="utf-8").splitlines()


def ask(workspace: Path, questions: list[Row], flags: list[str], limit: int = 200) -> list[Row]:
    command = ["-w", str(workspace), "recall", "--batch", "--budget", "2500", "--limit", str(limit), *flags]
    lines = "".join(json.dumps(question) + "\n" for question in questions)
    done = subprocess.run(
        [sys.executable, "-m", "jizhu", *command], input=lines.encode(), stdout=subprocess.PIPE, check=True
    )
    results = [json.loads(line) for line in done.stdout.splitlines()]
    if degraded := next((result for result in results if result["degraded"]), None):
        sys.exit(" ".join(degraded["warnings"]))
    return results


def run(suite: Path, flags: list[str], journal: bool) -> dict[str, float]:
    scored = []
    with ExitStack() as copies:
        for name, questions in by_workspace(suite).items():
            workspace = copies.enter_context(copy_of(suite / name))
            with Memory(workspace) as memory:
                for question in questions if journal else ():
                    memory.turn(question["question"])
            asked = questions + [
                questions[0] | {"question": text, "kind": "unrelated", "evidence": []} for text in UNRELATED
            ]
            scored += map(Answered, repeat(workspace), asked, ask(workspace, asked, flags))
        return measures(scored) | {"median ms": statistics.median(one.result["ms"] for one in scored)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--journal", action="store_true")
    for flag in ("--deep", "--keyword-only"):
        parser.add_argument(flag, dest="flags", action="append_const", const=flag, default=[])
    arguments = parser.parse_args()
    for suite in arguments.suites:
        print(suite.name)
        for name, value in run(suite, arguments.flags, arguments.journal).items():
            print(f"  {name:40}{value:g}", flush=True)


if __name__ == "__main__":
    main()
