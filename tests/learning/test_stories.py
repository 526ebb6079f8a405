"""A few stories of the benchmark, with the answers that a strong chat model gave."""

import json
import runpy
from pathlib import Path

import pytest
from support import REPOSITORY

STORIES = REPOSITORY / "benchmarks/stories"
RECORDED = list(map(json.loads, Path(__file__).with_name("recorded.jsonl").read_bytes().splitlines()))


@pytest.mark.parametrize("recorded", RECORDED, ids=[one["id"] for one in RECORDED])
def test_the_story_ends_true(owner, tmp_path, recorded):
    benchmark, answers = runpy.run_path(str(STORIES / "run.py")), list(recorded["answers"])
    [story] = [one for one in benchmark["read_jsonl"](STORIES / "dev.jsonl") if one["id"] == recorded["id"]]
    nothing = {"edits": [], "lines": [], "pairs": []}
    owner.chat.reply = lambda _, shown: answers.pop(0) if "## New conversation" in shown else nothing
    [result] = benchmark["replay"]([story], tmp_path / "story", [], owner.space.root / "jizhu.toml")
    assert (result["faults"], answers) == ([], [])
