"""jizhu beside memsearch and OpenClaw's own search: the same files, questions and model, in one run.

uv run python benchmarks/compare.py SUITE...

It installs both peers, for which it needs uv and npm. They reach the model through an endpoint on
loopback that is already running, so their shell time and memory leave the model out; jizhu's include it.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import recall
from scale import whole_process
from suites import Answered, Row, by_workspace, copy_of, measures

HERE = Path(__file__).resolve().parent
MEMSEARCH = "memsearch==0.4.23"
COLUMNS = ("recall in 4,000 B", "recall in 1,000 B", "file-hit@5")


class Bench(NamedTuple):
    url: str
    memsearch: Path
    openclaw: Path
    """The folders of each peer's programs."""


class Run(NamedTuple):
    results: list[Row]
    one_search: list[str]
    """The shell command, but for its question."""
    environment: dict[str, str]


def _ask(
    command: list[Path | str], questions: list[Row], home: Path, environment: dict[str, str]
) -> list[Row]:
    asked = json.dumps([question["question"] for question in questions]).encode()
    subprocess.run([*command, home / "results.json"], input=asked, env=environment, check=True)
    results: list[Row] = json.loads((home / "results.json").read_bytes())
    return results


def run_jizhu(_: Bench, workspace: Path, questions: list[Row]) -> Run:
    command = [sys.executable, "-m", "jizhu", "-w", str(workspace)]
    subprocess.run([*command, "index"], stdout=subprocess.DEVNULL, check=True)
    return Run(recall.ask(workspace, questions, [], limit=20), [*command, "recall"], dict(os.environ))


def run_memsearch(bench: Bench, workspace: Path, questions: list[Row]) -> Run:
    home, database = workspace.parent, str(workspace.parent / "milvus.db")
    environment = os.environ | {"HOME": str(home), "OPENAI_BASE_URL": bench.url, "OPENAI_API_KEY": "unused"}
    batch = [bench.memsearch / "python", HERE / "peers/ask_memsearch.py", workspace, database]
    one = [
        str(bench.memsearch / "memsearch"),
        "search",
        "-p",
        "openai",
        "-m",
        "jizhu",
        "--milvus-uri",
        database,
    ]
    return Run(_ask(batch, questions, home, environment), one, environment)


def _without_dates(workspace: Path) -> dict[str, str]:
    """OpenClaw ranks a log lower as the date in its name ages. It does best with none, so rename them."""
    originals = {}
    for log in sorted(workspace.glob("memory/**/[0-9][0-9][0-9][0-9]-*.md")):
        renamed = log.rename(log.with_name(f"log{len(originals)}{log.name[10:]}"))
        originals[renamed.relative_to(workspace).as_posix()] = log.relative_to(workspace).as_posix()
    return originals


def run_openclaw(bench: Bench, workspace: Path, questions: list[Row]) -> Run:
    home, originals = workspace.parent, _without_dates(workspace)
    is_chinese = re.search("[一-鿿]", questions[0]["question"])
    search = {
        "provider": "openai-compatible",
        "model": "jizhu",
        "remote": {"baseUrl": bench.url, "apiKey": "unused"},
        "extraPaths": [name for name in ("bank", "shared-knowledge") if (workspace / name).is_dir()],
        "store": {"fts": {"tokenizer": "trigram" if is_chinese else "unicode61"}},
    }
    quiet = {"update": {"checkOnStart": False}, "telemetry": {"enabled": False}}
    settings = quiet | {"agents": {"defaults": {"workspace": str(workspace)}}, "memory": {"search": search}}
    (home / "openclaw.json").write_text(json.dumps(settings), encoding="utf-8")
    environment = os.environ | dict.fromkeys(("HOME", "OPENCLAW_STATE_DIR"), str(home))
    environment |= {"OPENCLAW_CONFIG_PATH": str(home / "openclaw.json"), "OPENCLAW_NO_AUTO_UPDATE": "1"}
    environment |= {"DO_NOT_TRACK": "1", "PATH": f"{bench.openclaw}:{os.environ['PATH']}"}
    memory = [str(bench.openclaw / "openclaw"), "memory"]
    subprocess.run([*memory, "index", "--force"], env=environment, stdout=subprocess.DEVNULL, check=True)
    batch = [bench.openclaw / "node", HERE / "peers/ask_openclaw.mjs", bench.openclaw.parent / "openclaw"]
    results = _ask(batch, questions, home, environment)
    for result in results:
        result["hits"] = [hit | {"path": originals.get(hit["path"], hit["path"])} for hit in result["hits"]]
    return Run(results, [*memory, "search"], environment)


def table_row(bench: Bench, suite: Path, tool: Callable[[Bench, Path, list[Row]], Run]) -> list[str]:
    answered: list[Answered] = []
    shell: list[float] = []
    for name, questions in by_workspace(suite).items():
        with copy_of(suite / name) as workspace:
            run = tool(bench, workspace, questions)
            answered += map(Answered, repeat(suite / name), questions, run.results)
            shell = shell or whole_process(
                [*run.one_search, questions[0]["question"]], 3, env=run.environment
            )
    figures, warm = measures(answered), statistics.median(one.result["ms"] for one in answered)
    return [*(f"{figures[column]:.2f}" for column in COLUMNS), f"{warm:.1f}", *(f"{n:.0f}" for n in shell)]


def set_up(stack: ExitStack) -> Bench:
    memsearch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    subprocess.run(["uv", "venv", "--quiet", memsearch], check=True)
    subprocess.run(
        ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", memsearch, MEMSEARCH], check=True
    )
    openclaw = subprocess.check_output([HERE.parent / ".ci/install-host", "openclaw"], text=True).strip()
    serving = [sys.executable, HERE / "peers/endpoint.py"]
    endpoint = stack.enter_context(subprocess.Popen(serving, stdout=subprocess.PIPE, text=True))
    stack.callback(endpoint.terminate)
    return Bench(endpoint.stdout.readline().strip(), memsearch / "bin", Path(openclaw))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="+", type=Path)
    suites = parser.parse_args().suites
    with ExitStack() as stack:
        bench = set_up(stack)
        print("| Suite | Tool", *COLUMNS, "warm ms | shell ms | shell MB |", sep=" | ")
        for suite in suites:
            for name, tool in {
                "jizhu": run_jizhu,
                "memsearch": run_memsearch,
                "OpenClaw": run_openclaw,
            }.items():
                print(
                    f"| {suite.name}", name, *table_row(bench, suite, tool), sep=" | ", end=" |\n", flush=True
                )


if __name__ == "__main__":
    main()
