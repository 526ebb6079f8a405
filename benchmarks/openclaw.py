"""What jizhu costs inside a real OpenClaw gateway: time and tokens a turn, and the child's memory.

    python benchmarks/openclaw.py [--passages 10000] [--turns 100] [--keep DIR]

Six agents each get a copy of one invented workspace, and the owner writes to them through a mock Telegram.
A second plugin times our three hooks that a reply waits for. Embedding the workspace takes a few minutes;
`--keep` saves it for the next run. Linux only. The last step downloads the model afresh.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import talkative

from jizhu.text.tokens import count_tokens

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from hosts.gateway import OpenClaw

AGENTS = {f"agent{number}": 100 + number for number in range(6)}
"""Each agent, and the account of the owner's that is routed to it."""
SMALL_TALK = ("好的", "thanks!", "收到，谢谢", "good morning", "👍")


class Turn(NamedTuple):
    hooks: list[float]
    """Milliseconds in each."""
    idle: float
    """For how many of them the gateway had nothing to do but wait for us."""
    tokens: int


def configure(claw: OpenClaw) -> None:
    stopwatch = claw.root / "stopwatch"
    stopwatch.mkdir()
    shutil.copy(Path(__file__).with_name("stopwatch.mjs"), stopwatch)
    manifest = {"id": "stopwatch", "activation": {"onStartup": True}, "configSchema": {"type": "object"}}
    (stopwatch / "openclaw.plugin.json").write_text(json.dumps(manifest))
    package = {"name": "stopwatch", "version": "1.0.0", "openclaw": {"extensions": ["./stopwatch.mjs"]}}
    (stopwatch / "package.json").write_text(json.dumps(package))
    config = claw.config
    entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}
    config["plugins"] = {"load": {"paths": [str(stopwatch)]}, "entries": {"stopwatch": entry}}
    for agent, account in AGENTS.items():
        config["agents"]["entries"][agent] = {"workspace": str(claw.root / agent)}
        chat = {"channel": "telegram", "peer": {"kind": "direct", "id": str(account)}}
        config["bindings"].insert(0, {"agentId": agent, "match": chat})
        config["commands"]["ownerAllowFrom"].append(f"telegram:{account}")
        config["channels"]["telegram"]["allowFrom"].append(str(account))
    config["agents"]["defaults"]["heartbeat"]["agentId"] = "agent0"
    config["agents"]["defaults"]["systemAgent"]["agentId"] = "agent0"
    claw.config_path.write_text(json.dumps(config))


def turn(claw: OpenClaw, text: str, agent: str = "agent0") -> Turn:
    times = claw.root / "times"
    times.write_text("")
    claw.say(text, AGENTS[agent])
    rows = [line.split() for line in times.read_text().splitlines()]
    assert len(rows) == 3, rows
    tokens = count_tokens(claw.model.requests[-1].with_turn)
    return Turn([float(row[1]) for row in rows], sum(float(row[2]) for row in rows), tokens)


def first_turn(claw: OpenClaw, name: str, text: str) -> None:
    hooks, _, tokens = turn(claw, text)
    print(f"{name}: slowest hook {max(hooks) / 1000:.2f} s, all {sum(hooks) / 1000:.2f} s, {tokens} tokens")


def warm_turns(claw: OpenClaw, texts: list[str]) -> None:
    turns = [turn(claw, text) for text in texts]
    times, tokens = [sum(one.hooks) for one in turns], [one.tokens for one in turns]
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    each = " + ".join(
        f"{statistics.median(hook):.1f}" for hook in zip(*(t.hooks for t in turns), strict=True)
    )
    print(f"warm turn: median {statistics.median(times):.1f} ms ({each}), 95th percentile {p95:.1f} ms")
    print(f"of which the gateway was idle: median {statistics.median(one.idle for one in turns):.1f} ms")
    print(f"tokens: median {statistics.median(tokens):.0f}, most {max(tokens)}")
    print(f"tokens for small talk: {sum(turn(claw, text).tokens for text in SMALL_TALK)}")


def child_memory(claw: OpenClaw, when: str) -> None:
    [child] = claw.children()
    sizes = dict(re.findall(r"(Vm\w+):\s+(\d+)", Path(f"/proc/{child}/status").read_text()))
    now, most = (int(sizes[name]) * 1024 / 1e6 for name in ("VmRSS", "VmHWM"))
    print(f"child {when}: {now:.0f} MB resident, {most:.0f} MB at most", flush=True)


def measure(claw: OpenClaw, indexed: Path, texts: list[str], turns: int) -> None:
    configure(claw)
    del claw.environment["JIZHU_NOW"], claw.environment["HF_HUB_OFFLINE"]
    claw.environment |= {
        name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_"))
    }
    for agent in AGENTS:
        shutil.copytree(indexed, claw.root / agent)
    claw.jizhu("openclaw", "install")
    claw.start()
    for text in texts[:3]:
        for agent in AGENTS:
            turn(claw, text, agent)
    warm_turns(claw, texts[3 : 3 + turns])
    child_memory(claw, "with six workspaces")
    claw.heartbeat()
    time.sleep(10)
    child_memory(claw, "after a heartbeat's health check")

    for name, cache in (("never indexed", None), ("never indexed, no model", claw.root / "empty")):
        claw.stop()
        for agent in AGENTS:
            shutil.rmtree(claw.root / agent / ".jizhu", ignore_errors=True)
        claw.environment |= {"JIZHU_CACHE_DIR": str(cache)} if cache else {}
        claw.start()
        claw.say("/new", AGENTS["agent0"])
        os.kill(claw.children()[0], 9)  # it has had a head start, and the worst case has none
        shutil.rmtree(claw.root / "agent0" / ".jizhu", ignore_errors=True)
        first_turn(claw, f"first turn, {name}", texts[-1])
        time.sleep(30)
        child_memory(claw, "half a minute later")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--passages", type=int, default=10_000)
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        indexed = talkative.make(Path(folder, "indexed"), options.passages, options.keep)
        claw = OpenClaw(Path(folder, "openclaw"))
        try:
            measure(claw, indexed, talkative.UNSEEN, options.turns)
        finally:
            claw.close()


if __name__ == "__main__":
    main()
