"""`jizhu serve` under load, and the dashboard's speed with long lists.

    python benchmarks/server.py [--clients 16] [--seconds 30] [--pause 0] [--keep DIR] [--encoder NAME]

The workspace is invented: 10,000 passages of logs, 200 knowledge entries and 20 tasks. The logs repeat a few
hundred sentences under different numbers, and set-up embeds each sentence once; the server itself is not
spared anything. `--keep` saves the workspace for the next run. Each client sends its next request `--pause`
seconds after the last answer, and no question is asked twice. Beside them, two command lines each write once
a second. Then pages are timed in Chromium, with 5,000 entries and 10,000 changes. The exit status is 1 after
any 5xx or lost write.
"""

import argparse
import json
import os
import random
import re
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
from unittest.mock import patch
from urllib.parse import quote

import msgspec
import numpy as np
import talkative

from jizhu import Memory
from jizhu.changes import record
from jizhu.models.local import LocalEncoder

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


def write_changes(root: Path, count: int) -> None:
    """Copies of one real change, since each real one waits for the disk."""
    with Memory(root) as memory:
        memory.remember("The kiln is fired on Fridays", core=True)
        file, made = next(record.records(memory.workspace))
    for number in range(count - len(record.names(memory.workspace))):
        copy = msgspec.structs.replace(made, id=f"{number:08x}", summary=f"Noted {number};")
        file.with_name(f"{number:016x}-{copy.id}").write_bytes(msgspec.msgpack.encode(copy))


@contextmanager
def each_sentence_embedded_once() -> Iterator[None]:
    encode, known = LocalEncoder.encode, dict[str, np.ndarray]()

    def recalling(encoder: LocalEncoder, texts: list[str]) -> np.ndarray:
        sentences = [re.sub(r" \(\d+\.\d+\)$", "", text) for text in texts]
        if new := list(set(sentences) - known.keys()):
            known.update(zip(new, encode(encoder, new), strict=True))
        return np.array([known[sentence] for sentence in sentences]) if texts else encode(encoder, texts)

    with patch.object(LocalEncoder, "encode", recalling):
        yield


def make_workspace(root: Path, passages: int, keep: Path | None, encoder: str | None) -> Path:
    made = keep or root
    if not made.exists():
        made.mkdir(parents=True)
        (made / "jizhu.toml").write_text(f'[models]\nencoder = "{encoder}"\n' if encoder else "", "utf-8")
        with each_sentence_embedded_once(), Memory(made) as memory:
            talkative.make(made, passages, None)
            write_entries(made, talkative.LOGGED, 200)
            memory.index()
    return Path(shutil.copytree(keep, root)) if keep else root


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
    number = re.sub(r"\D", "", marker)
    return {
        "recall": (f"recall?q={quote(f'{text[:30]} {number}')}", None),
        "kb list": ("kb?project=p3", None),
        "kb search": (f"kb?q={quote(f'{text[:8]} {number}')}", None),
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
        page.goto("about:blank")
        write_changes(root, 10_000)
        timed("10,000 changes", lambda: page.goto(f"{url}/#/changes"), ".change")
        timed("10,000 changes, the next page", page.locator("[rel=next]").click, ".paging a:not([rel])")
        page.get_by_role("searchbox").fill("Noted 4321;")
        timed("10,000 changes, one found", lambda: page.keyboard.press("Enter"), ".change:only-child")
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
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--pause", type=float, default=0)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--encoder", help="Another than the default, or none.")
    parser.add_argument("--no-pages", action="store_true")
    options = parser.parse_args()
    texts = talkative.UNSEEN
    with tempfile.TemporaryDirectory() as folder:
        root = make_workspace(Path(folder, "workspace"), options.passages, options.keep, options.encoder)
        with served(root) as url:
            is_sound = load(root, url, texts, options)
            if not options.no_pages:
                pages(root, url, texts)
    sys.exit(0 if is_sound else 1)


if __name__ == "__main__":
    main()
