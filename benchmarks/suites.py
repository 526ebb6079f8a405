"""A recall suite and its measures.

A suite is a folder of workspaces beside a `questions.jsonl`, one question a line:

    {"workspace": "shop", "today": "2026-03-21", "question": "…", "kind": "why", "evidence": [["a.md", 14]]}

Empty evidence means that the workspace holds no answer.
"""

import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

Row = dict[str, Any]


class Answered(NamedTuple):
    workspace: Path
    question: Row
    result: Row


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def by_workspace(suite: Path) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for question in read_rows(suite / "questions.jsonl"):
        grouped[question["workspace"]].append(question)
    return grouped


@contextmanager
def copy_of(workspace: Path) -> Iterator[Path]:
    """A copy that can be written to, even if the suite cannot."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "workspace").resolve()
        shutil.copytree(workspace, copy, copy_function=shutil.copyfile)
        for path in (copy, *copy.rglob("*/")):
            path.chmod(0o755)
        yield copy


@cache
def _line_sizes(path: Path) -> list[int]:
    return [len(line) + 1 for line in path.read_bytes().split(b"\n")]


def share_read(workspace: Path, question: Row, hits: list[Row], budget: int) -> float:
    """How much of the evidence a reader gets who takes the hits' lines in order until the bytes run out."""
    sizes = {
        (hit["path"], number): size
        for hit in hits
        for number, size in enumerate(
            _line_sizes(workspace / hit["path"])[hit["start_line"] - 1 : hit["end_line"]], hit["start_line"]
        )
    }
    evidence, read = set(map(tuple, question["evidence"])), 0
    for line, size in sizes.items():
        if (budget := budget - size) < 0:
            break
        read += line in evidence
    return read / len(evidence)


def measures(answered: list[Answered]) -> dict[str, float]:
    values = defaultdict(list)
    for workspace, question, result in answered:
        hits = result["hits"]
        found = result.get("verdict", "found" if hits else "none") == "found"
        if not question["evidence"]:
            values[f"{question['kind']} not called found"].append(not found)
            continue
        values["answerable called found"].append(found)
        values["recall in 4,000 B"].append(share_read(workspace, question, hits, 4000))
        for name in ("recall in 1,000 B", f"recall in 1,000 B, {question['kind']}"):
            values[name].append(share_read(workspace, question, hits, 1000))
        files = list(dict.fromkeys(hit["path"] for hit in hits))[:5]
        values["file-hit@5"].append(any(path in files for path, _ in question["evidence"]))
    return {name: round(mean(values[name]), 3) for name in sorted(values)}
