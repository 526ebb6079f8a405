"""`jizhu serve` under load, and the dashboard's speed with long lists.

    python benchmarks/server.py [--clients 16] [--seconds 60] [--pause 0] [--keep DIR]

The workspace is invented: 10,000 passages of logs, 200 knowledge entries and 20 tasks. Embedding it takes a
few minutes; `--keep` saves it for the next run. Each client sends its next request `--pause` seconds after
the last answer. Beside them, two command lines each write once a second. Then the knowledge base is grown to
5,000 entries, and pages are timed in Chromium. The exit status is 1 after any 5xx or lost write.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import talkative

from jizhu import Memory

KB = "memory/shared/knowledge-base.json"
MIX = {"recall": 6, "kb list": 3, "kb search": 2, "tasks": 2, "boot": 1}
MIX |= {"log": 2, "kb add": 1, "remember": 1, "turn": 1, "task add": 1}


class Answer(NamedTuple):
    kind: str
    status: int
    ms: float
    marker: str | None
    """What a write should have left on disk."""


def write_entries(root: Path, texts: list[str], count: int) -> None:
    entries = [
        {"id": f"kb-{n:03}", "title": f"Note {n}", "content": texts[n % len(texts)], "project": f"p{n % 10}"}
        for n in range(1, count + 1)
    ]
    (root / KB).parent.mkdir(exist_ok=True)
    (root / KB).write_text(json.dumps({"entries": entries}, ensure_ascii=False, indent=2), "utf-8")


def command(root: Path, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "jizhu", "-w", str(root), *arguments]


@contextmanager
def served(root: Path) -> Iterator[str]:
    with subprocess.Popen(command(root, "serve", "--port", "0", "--json"), stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


def request(kind: str, text: str, marker: str) -> tuple[str, dict[str, str] | None]:
    return {
        "recall": (f"recall?q={quote(text[:30])}", None),
        "kb list": ("kb?project=p3", None),
        "kb search": (f"kb?q={quote(text[:8])}", None),
        "tasks": ("tasks", None),
        "boot": ("boot", None),
        "log": ("log", {"text": f"{marker} {text}"}),
        "kb add": ("kb", {"title": marker, "content": text}),
        "remember": ("remember", {"text": f"{marker} {text}"}),
        "turn": ("turn", {"text": f"{marker} {text}"}),
        "task add": ("tasks", {"title": f"Check {marker}"}),
    }[kind]


def client(url: str, number: int, texts: list[str], until: float, pause: float) -> list[Answer]:
    chance, answers = random.Random(number), []
    with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
        while time.monotonic() < until:
            [kind] = chance.choices(list(MIX), list(MIX.values()))
            marker = f"lot {number}.{len(answers)};"
            path, body = request(kind, chance.choice(texts), marker)
            start = time.perf_counter()
            connection.request("POST" if body else "GET", f"/api/{path}", body and json.dumps(body).encode())
            response = connection.getresponse()
            response.read()
            ms = (time.perf_counter() - start) * 1000
            answers.append(Answer(kind, response.status, ms, marker if body else None))
            time.sleep(pause)
    return answers


def command_line(root: Path, arguments: list[str], until: float) -> list[str]:
    markers: list[str] = []
    while (start := time.monotonic()) < until:
        markers.append(f"{arguments[0]} line {len(markers)};")
        subprocess.run(command(root, *arguments, markers[-1]), stdout=subprocess.DEVNULL, check=True)
        time.sleep(max(0, start + 1 - time.monotonic()))
    return markers


def load(root: Path, url: str, texts: list[str], options: argparse.Namespace) -> bool:
    client(url, -1, texts, time.monotonic() + 5, 0)
    until = time.monotonic() + options.seconds
    with ThreadPoolExecutor(options.clients + 2) as pool:
        commands = (["log"], ["kb", "add", "--content", "x", "--title"])
        writers = [pool.submit(command_line, root, arguments, until) for arguments in commands]
        clients = [pool.submit(client, url, n, texts, until, options.pause) for n in range(options.clients)]
    answers = [answer for each in clients for answer in each.result()]
    times = defaultdict(list)
    for answer in sorted(answers):
        times[answer.kind].append(answer.ms)
    for kind, ms in (*times.items(), ("all", [answer.ms for answer in answers])):
        p95 = statistics.quantiles(ms * 2, n=20, method="inclusive")[-1]
        print(
            f"{kind:10} {len(ms):6}   median {statistics.median(ms):6.0f} ms   95th percentile {p95:6.0f} ms"
        )
    markers = [a.marker for a in answers if a.marker and a.status == 200]
    markers += [marker for writer in writers for marker in writer.result()]
    on_disk = "".join(file.read_text("utf-8") for file in (*root.rglob("*.md"), root / KB))
    lost, failed = sum(m not in on_disk for m in markers), sum(a.status >= 500 for a in answers)
    refused = sum(400 <= answer.status < 500 for answer in answers)
    print(f"{len(answers) / options.seconds:.0f} requests a second; 5xx {failed}; 4xx {refused}")
    print(f"{lost} of {len(markers)} acknowledged writes lost", flush=True)
    return not lost and not failed


def pages(root: Path, url: str, texts: list[str]) -> None:
    from playwright.sync_api import sync_playwright

    def timed(name: str, action: Callable[[], object], selector: str) -> None:
        start = time.perf_counter()
        action()
        page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
        print(f"{name:44} {(time.perf_counter() - start) * 1000:6.0f} ms", flush=True)

    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        page = playwright.chromium.launch(executable_path=program, args=quiet).new_page(bypass_csp=True)
        timed("first page, empty browser cache", lambda: page.goto(url), ".calendar")
        page.wait_for_selector(".verdict", timeout=0)
        page.goto("about:blank")
        write_entries(root, texts, 5000)
        for visit in ("first visit", "next visit"):
            page.goto("about:blank")
            timed(f"5,000 entries, {visit}", lambda: page.goto(f"{url}/#/knowledge"), ".rows li")
        box = page.get_by_role("searchbox")
        timed("5,000 entries, filtered", lambda: box.fill("Note 4321"), ".rows li:only-child")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--passages", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--pause", type=float, default=0)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    texts = talkative.UNSEEN
    with tempfile.TemporaryDirectory() as folder:
        root = talkative.make(Path(folder, "workspace"), options.passages, options.keep)
        write_entries(root, texts, 200)
        with Memory(root) as memory:
            memory.index()
        with served(root) as url:
            is_sound = load(root, url, texts, options)
            pages(root, url, texts)
    sys.exit(0 if is_sound else 1)


if __name__ == "__main__":
    main()
