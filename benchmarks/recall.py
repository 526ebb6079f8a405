"""Recall and verdicts on suites, through the command line.

uv run python benchmarks/recall.py SUITE... [--deep | --keyword-only] [--journal]

Each workspace is also asked the lines of unrelated.txt (the suite's, or else ours), which none should answer.
Every question is then sent as a message, to see what the turn gives.
With --journal, the owner has first sent each question as a message, so its echo competes with the answer.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path

from suites import Answered, Row, by_workspace, copy_of, measures

from jizhu import Memory
from jizhu.text.tokens import count_tokens


def unrelated_to(suite: Path) -> list[str]:
    own = suite / "unrelated.txt"
    return (own if own.exists() else Path(__file__).with_name(own.name)).read_text("utf-8").splitlines()


def turn_measures(workspace: Path, questions: list[Row]) -> Iterator[tuple[str, float]]:
    with Memory(workspace) as memory:
        for question in questions:
            os.environ["JIZHU_NOW"] = f"{question['today']}T10:00:00"
            given = memory.turn(question["question"], write=False, standing=False).context
            lines = [
                (workspace / path).read_text("utf-8").split("\n")[n - 1] for path, n in question["evidence"]
            ]
            if lines:
                yield "the turn gives the evidence", statistics.mean(_is_in(line, given) for line in lines)
                yield "tokens that the turn gives", count_tokens(given)
            elif question["kind"] == "unrelated":
                yield "unrelated messages that get nothing", not given


def _is_in(line: str, given: str) -> bool:
    """Apart from the days that are put after words such as "tomorrow"."""
    days = re.compile(r" ?[(（]\d{4}-\d\d[^)）]{0,20}[)）]")
    return days.sub("", line.strip()) in days.sub("", given)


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
    scored, turns = [], defaultdict(list)
    with ExitStack() as copies:
        for name, questions in by_workspace(suite).items():
            workspace = copies.enter_context(copy_of(suite / name))
            with Memory(workspace) as memory:
                for question in questions if journal else ():
                    memory.turn(question["question"])
            asked = questions + [
                questions[0] | {"question": text, "kind": "unrelated", "evidence": []}
                for text in unrelated_to(suite)
            ]
            scored += map(Answered, repeat(workspace), asked, ask(workspace, asked, flags))
            for measure, value in turn_measures(workspace, asked):
                turns[measure].append(value)
        given = {name: round(statistics.mean(values), 3) for name, values in turns.items()}
        return measures(scored) | given | {"median ms": statistics.median(one.result["ms"] for one in scored)}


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
