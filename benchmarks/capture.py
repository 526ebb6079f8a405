"""How many messages worth keeping `turn` keeps, and how many others it leaves out of the state file.

    python benchmarks/capture.py tests/session/capture.jsonl [--misses]

The file has one `{"text", "keep"}` a line.
"""

import argparse
import json
import tempfile
from pathlib import Path

from jizhu import Memory
from jizhu.text.normal import has_han


def share(results: list[bool]) -> str:
    return f"{sum(results)}/{len(results)} = {sum(results) / len(results):.1%}" if results else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("messages", type=Path)
    parser.add_argument("--misses", action="store_true", help="print them; a set so read is held out no more")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.messages.read_text("utf-8-sig").split("\n") if line.strip()]
    with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
        for case in cases:
            kept = memory.turn(case["text"], recall=False, dry_run=True).kept
            case["right"] = bool(kept) == case["keep"]
            if options.misses and not case["right"]:
                print(f"kept as {kept[0].kind}:" if kept else "missed:", case["text"])
    for name, scripts in (("all", (True, False)), ("Chinese", (True,)), ("English", (False,))):
        among = [case for case in cases if has_han(case["text"]) in scripts]
        wanted, others = ([case["right"] for case in among if case["keep"] == keep] for keep in (True, False))
        print(f"{name:8} kept {share(wanted)}, others left out {share(others)}")


if __name__ == "__main__":
    main()
