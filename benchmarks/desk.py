"""A warm prompt hook beside a cold `jizhu recall`, and the import of a long history. All as whole processes.

    python benchmarks/desk.py hook [--passages 10000] [--keep DIR]
    python benchmarks/desk.py import [--messages 5000 50000]

The workspace and the history are invented. `--keep` takes the folder that `benchmarks/turn.py` keeps.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import talkative
from scale import whole_process

EXCHANGES_A_CONVERSATION = 25
HISTORY_DAYS = 180


def jizhu(root: Path, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "jizhu", *arguments, "-w", str(root)]


def hook(folder: Path, passages: int, keep: Path | None) -> None:
    root = talkative.make(folder / "workspace", passages, keep)

    def run(command: list[str], stdin: str = "") -> float:
        start = time.perf_counter()
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)
        if "jizhu: " in done.stderr:
            sys.exit(done.stderr)
        return (time.perf_counter() - start) * 1000

    def prompt(text: str) -> float:
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt_id": text, "prompt": text}
        return run(jizhu(root, "hook", "claude-code"), json.dumps(event | {"cwd": str(folder / "kiln")}))

    texts = [text for text in talkative.UNSEEN if len(text) > 15]
    print(f"first hook, which starts the resident process: {prompt(texts[0]):.0f} ms")
    for text in texts[1:10]:
        time.sleep(0.5)
        prompt(text)
    hooks, recalls = [], []
    for number, text in enumerate(texts[10:70]):
        hooks.append(prompt(text))
        if number % 6 == 0:
            recalls.append(run(jizhu(root, "recall", f" {text}")))
    warm, cold = statistics.median(hooks), statistics.median(recalls)
    p95 = statistics.quantiles(hooks, n=20)[-1]
    print(
        f"warm hook {warm:.0f} ms (95th percentile {p95:.0f}), "
        f"cold recall {cold:.0f} ms, ratio {warm / cold:.2f}"
    )


def write_history(folder: Path, messages: int) -> None:
    """Claude Code's, with a tool call of 2 KB in each exchange and replies of five sentences."""
    texts, count = talkative.LOGGED, messages // 2 // EXCHANGES_A_CONVERSATION
    (projects := folder / "projects/any").mkdir(parents=True)
    for talk in range(count):
        at, rows = datetime.now(UTC) - timedelta(days=1 + HISTORY_DAYS * talk / count), []
        for turn in range(EXCHANGES_A_CONVERSATION):
            n = talk * EXCHANGES_A_CONVERSATION + turn
            reply = " ".join(texts[n * step % len(texts)] for step in (3, 7, 11, 13, 17))
            for role, content in (
                ("user", f"{texts[n % len(texts)]} (ticket{n})"),
                ("assistant", [{"type": "tool_use", "name": "Read", "input": {"file_path": "a.py"}}]),
                ("user", [{"type": "tool_result", "content": "x = 1\n" * 340}]),
                ("assistant", [{"type": "text", "text": f"{reply} ({n})"}]),
            ):
                at += timedelta(seconds=15)
                row = {"type": role, "message": {"content": content}, "timestamp": at.isoformat()}
                rows.append(json.dumps(row | {"promptId": str(n), "cwd": f"/code/project{talk % 9}"}) + "\n")
        (projects / f"{talk}.jsonl").write_text("".join(rows))


def importing(folder: Path, messages: int) -> None:
    write_history(config := folder / f"claude{messages}", messages)
    (root := folder / f"workspace{messages}").mkdir()
    (root / "jizhu.toml").write_text('[models]\nencoder = "none"\n')
    os.environ["CLAUDE_CONFIG_DIR"], last = str(config), f"ticket{messages // 2 - 1}"
    took, size = whole_process(jizhu(root, "import", "claude-code"), runs=1)
    first, peak = whole_process(jizhu(root, "recall", last), runs=1)
    if last not in subprocess.check_output(jizhu(root, "recall", last), text=True):
        sys.exit("The last message was not found.")
    kept = sum(file.read_text().count(" imported -->") for file in root.glob("memory/journal/*.md"))
    print(
        f"{messages:,} messages ({kept:,} kept): import {took / 1000:.1f} s, {size:.0f} MB; "
        f"first search {first / 1000:.1f} s, {peak:.0f} MB; searchable after {(took + first) / 1000:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["hook", "import"])
    parser.add_argument("--passages", type=int, default=10_000)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--messages", type=int, nargs="+", default=[5000, 50_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # As installed, with compiled bytecode. The resident process ends when its socket's folder goes.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=f"{folder}/.bytecode")
        os.environ["XDG_RUNTIME_DIR"] = folder
        if options.what == "hook":
            hook(Path(folder), options.passages, options.keep)
            return
        subprocess.run(jizhu(Path(folder), "import", "--help"), stdout=subprocess.DEVNULL, check=True)
        for messages in options.messages:
            importing(Path(folder), messages)


if __name__ == "__main__":
    main()
