"""Whether sync loses anything, and how far one hub goes. Every node and the hub are folders on this machine.

    python benchmarks/sync.py storm [--nodes 10 --writes 1000 --kills 100 --seed 1]   (needs rsync)
    python benchmarks/sync.py claims [--nodes 10 --rounds 10]
    python benchmarks/sync.py scale [--entries 500 5000 20000]

In the storm each node is a process that writes and deletes in one thread and syncs without pause in another.
A kill is SIGKILL to such a process and all that it started. The same work then runs over an rsync loop.
"""

import argparse
import json
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from jizhu import JizhuError, Memory
from jizhu.records.statement import Statement

RULES = "shared-knowledge/standards/rules.md"
KNOWLEDGE = "memory/shared/knowledge-base.json"
SNIPPETS = "memory/shared/snippets.json"
MARK = re.compile(r"mark\d+x\d+")


def make_node(folder: Path, hub: Path | None) -> Memory:
    for tier in ("memory/shared", "shared-knowledge"):
        (folder / tier).mkdir(parents=True)
    (folder / "jizhu.toml").write_text('[models]\nencoder = "none"\n')
    memory = Memory(folder)
    if hub:
        memory.sync_setup(hub)
    return memory


def command(memory: Memory, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "jizhu", "-w", str(memory.path), *arguments]


def exchange(memory: Memory, engine: str) -> None:
    if engine == "jizhu":
        memory.sync()
        return
    for tier in ("memory/shared", "shared-knowledge"):
        here, hub = f"{memory.path}/{tier}/", f"{memory.path.parent}/hub/{tier}/"
        for source, target in ((here, hub), (hub, here)):
            subprocess.run(["rsync", "-au", "--exclude=.*", source, target], capture_output=True)


def marks_in(memory: Memory, path: str) -> list[str]:
    file = memory.path / path
    return MARK.findall(file.read_text("utf-8")) if file.exists() else []


def write(memory: Memory, path: str, mark: str) -> None:
    if path == RULES:
        memory.remember(f"规则 {mark}", kind="rule", shared=True)
    elif path == KNOWLEDGE:
        memory.kb_add(title="条目", content=mark)
    else:
        memory.snippet_set(mark, "ls")


def delete(memory: Memory, path: str, mark: str) -> None:
    if path == RULES:
        memory.forget(Statement(f"规则 {mark}").id)
    elif path == KNOWLEDGE:
        memory.kb_rm(next((e.id for e in memory.kb_list().entries if e.content == mark), "gone"))
    else:
        memory.snippet_rm(mark)


def run_node(options: argparse.Namespace) -> None:
    """Reports each step on standard output. A write counts as acknowledged once its call has returned."""
    memory, choices = Memory(options.folder), random.Random(f"{options.seed} {options.life}")

    def report(*words: str) -> None:
        os.write(1, f"{' '.join(words)}\n".encode())

    def keep_syncing() -> None:
        while True:
            try:
                exchange(memory, options.engine)
                report("synced", "-")
            except JizhuError as error:
                report("failed", str(error))

    threading.Thread(target=keep_syncing, daemon=True).start()
    for number in range(sys.maxsize):
        time.sleep(choices.uniform(0, 2))
        path = choices.choice((RULES, KNOWLEDGE, SNIPPETS))
        with suppress(JizhuError):
            write(memory, path, mark := f"mark{options.life}x{number}")
            report("wrote", mark)
            if choices.random() < 0.2 and (visible := marks_in(memory, path)):
                # What has just arrived is what a faulty merge would bring back.
                report("deleting", mark := choices.choice(visible[-8:]))
                delete(memory, path, mark)
                report("deleted", mark)


def kill_with_descendants(process: "subprocess.Popen[str]") -> None:
    process.send_signal(signal.SIGSTOP)
    listed = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    pairs = [tuple(map(int, line.split())) for line in listed.splitlines()]
    family = [process.pid]
    for member in family:
        family += [pid for pid, parent in pairs if parent == member]
    for pid in family:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    process.wait()


def weather(nodes: list[Memory], engine: str, options: argparse.Namespace) -> dict[str, list[str]]:
    """Run the nodes until enough writes are acknowledged, and return their reports by kind."""
    reports: dict[str, list[str]] = {
        kind: [] for kind in ("wrote", "deleting", "deleted", "synced", "failed")
    }
    choices, readers = random.Random(options.seed), list[threading.Thread]()

    def start(memory: Memory) -> "subprocess.Popen[str]":
        arguments = ["node", str(memory.path), engine, str(len(readers)), "--seed", str(options.seed)]
        process = subprocess.Popen([sys.executable, __file__, *arguments], stdout=subprocess.PIPE, text=True)

        def read() -> None:
            for line in process.stdout or ():
                kind, _, detail = line.strip().partition(" ")
                reports[kind].append(detail)

        readers.append(threading.Thread(target=read))
        readers[-1].start()
        return process

    def wait_for(writes: int) -> None:
        while len(reports["wrote"]) < writes:
            if any(process.poll() is not None for process in running):
                raise SystemExit("A node crashed.")
            time.sleep(0.05)

    running = [start(memory) for memory in nodes]
    try:
        for writes in sorted(choices.randrange(options.writes) for _ in range(options.kills)):
            wait_for(writes)
            victim = choices.randrange(len(nodes))
            kill_with_descendants(running[victim])
            running[victim] = start(nodes[victim])
        wait_for(options.writes)
    finally:
        for process in running:
            if process.poll() is None:
                kill_with_descendants(process)
    for reader in readers:
        reader.join()
    return reports


def storm(options: argparse.Namespace) -> None:
    print(
        "| Engine | Writes | Deletions | Syncs | Lost | Doubled | Deletions undone | Nodes agree | Clashes |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    is_sound = True
    for engine in options.engines:
        with tempfile.TemporaryDirectory() as name:
            hub = Path(name, "hub")
            if engine == "rsync":
                make_node(hub, None)
            folders = (Path(name, f"node{number}") for number in range(options.nodes))
            nodes = [make_node(folder, hub if engine == "jizhu" else None) for folder in folders]
            reports = weather(nodes, engine, options)
            for memory in nodes * 2:
                exchange(memory, engine)
            views = [[m for path in (RULES, KNOWLEDGE, SNIPPETS) for m in marks_in(n, path)] for n in nodes]
            found, agree = Counter(views[0]), all(view == views[0] for view in views)
            # A deletion that a kill cut short may or may not have happened.
            lost = set(reports["wrote"]) - set(reports["deleting"]) - found.keys()
            doubled = [mark for mark, times in found.items() if times > 1]
            undone = set(reports["deleted"]) & found.keys()
            counts = (reports["wrote"], set(reports["deleted"]), reports["synced"], lost, doubled, undone)
            clashes = len(nodes[0].sync_status().clashes) if engine == "jizhu" else "-"
            print(
                f"| {engine} | {' | '.join(str(len(c)) for c in counts)} | {agree} | {clashes} |", flush=True
            )
            for message, times in Counter(reports["failed"]).items():
                print(f"{times} syncs failed: {message}", file=sys.stderr)
            is_sound &= engine != "jizhu" or (agree and not (lost or doubled or undone))
    sys.exit(not is_sound)


def claims(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as name:
        nodes = [make_node(Path(name, str(n), "workspace"), Path(name, "hub")) for n in range(options.nodes)]
        granted = []
        for number in range(options.rounds):
            commands = [command(memory, "publish", "claim", "blog", f"第{number}篇") for memory in nodes]
            racers = [subprocess.Popen(each, stdout=subprocess.DEVNULL) for each in commands]
            granted.append([racer.wait() for racer in racers].count(0))
    print(f"{options.nodes} nodes claim one title at once. Granted in each round: {granted}")
    sys.exit(set(granted) != {1})


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def fill(memory: Memory, entries: int) -> None:
    """Four fifths go into the knowledge base, and a fifth into one Markdown file."""
    choices = random.Random(entries)

    def prose() -> str:
        return "".join(chr(0x4E00 + choices.randrange(800)) for _ in range(60))

    records = [
        {
            "id": f"kb-{n:03}",
            "title": prose()[:12],
            "content": prose(),
            "tags": ["窑"],
            "created": "2026-03-04",
        }
        for n in range(entries * 4 // 5)
    ]
    (memory.path / KNOWLEDGE).write_text(
        json.dumps({"entries": records}, ensure_ascii=False, indent=2), "utf-8"
    )
    (memory.path / RULES).parent.mkdir()
    (memory.path / RULES).write_text("".join(f"- {prose()}\n" for _ in range(entries // 5)), "utf-8")


def measure(folder: Path, entries: int) -> dict[str, float]:
    one, other = (make_node(folder / name, folder / "hub") for name in ("one", "other"))
    fill(one, entries)

    def timed_sync(memory: Memory) -> float:
        return seconds(lambda: subprocess.run(command(memory, "sync"), check=True, stdout=subprocess.DEVNULL))

    def change(memory: Memory) -> None:
        memory.kb_add(title="新条目", content=os.urandom(4).hex())
        with (memory.path / RULES).open("a", encoding="utf-8") as file:
            file.write(f"- 新规则 {os.urandom(4).hex()}\n")

    figures = {"First push": timed_sync(one), "First pull": timed_sync(other)}
    figures["Nothing to do"] = statistics.median(timed_sync(one) for _ in range(9))
    pushes, merges, waits = [], [], []
    for _ in range(5):
        one.sync()
        change(one)
        change(other)
        pushes.append(timed_sync(one))
        merges.append(timed_sync(other))
    one.sync()
    change(one)
    change(other)
    one.sync()
    with ThreadPoolExecutor() as pool:
        merging = pool.submit(timed_sync, other)
        while not merging.done():
            waits.append(seconds(lambda: other.log("meanwhile")))
            time.sleep(0.02)
    return figures | {
        "Push a change": statistics.median(pushes),
        "Merge and push": statistics.median(merges),
        "Slowest `log` during a merge": max(waits),
    }


def scale(options: argparse.Namespace) -> None:
    columns = []
    for entries in options.entries:
        with tempfile.TemporaryDirectory() as name:
            columns.append(measure(Path(name), entries))
    print(f"| Seconds, by entries | {' | '.join(f'{entries:,}' for entries in options.entries)} |")
    print("|---" * (len(columns) + 1) + "|")
    for row in columns[0]:
        print(f"| {row} | {' | '.join(f'{column[row]:.2f}' for column in columns)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = parser.add_subparsers(required=True)

    def part(name: str, run: Callable[[argparse.Namespace], None], **numbers: int) -> argparse.ArgumentParser:
        added = parts.add_parser(name)
        added.set_defaults(run=run)
        for option, default in numbers.items():
            added.add_argument(f"--{option}", type=int, default=default)
        return added

    engines = ["jizhu", "rsync"]
    stormy = part("storm", storm, nodes=10, writes=1000, kills=100, seed=1)
    stormy.add_argument("--engines", nargs="+", choices=engines, default=engines)
    part("claims", claims, nodes=10, rounds=10)
    part("scale", scale).add_argument("--entries", type=int, nargs="+", default=[500, 5000, 20000])
    node = part("node", run_node, seed=1)
    for name in ("folder", "engine", "life"):
        node.add_argument(name)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
