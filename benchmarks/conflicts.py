"""How well `doctor` tells rules that contradict from rules that only look alike.

    uv run python benchmarks/conflicts.py [PAIRS.jsonl] [--keyword-only] [--errors]
    uv run python benchmarks/conflicts.py --fit [--keyword-only]

Each line of PAIRS is {a, b, conflict, kind}. The rules of about 100 pairs at a time are shuffled into one
MEMORY.md, so a pair has to be found before it can be judged. The default pairs are model-written and
model-labelled, and the judge's weights are fitted to them: only another set gives a fair score.
"""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path

from jizhu import Memory

DEVELOPMENT_PAIRS = Path(__file__).parent / "data" / "conflicts-dev.jsonl"
PAIRS_A_FILE = 100


def batches(path):
    pairs = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
    count = max(round(len(pairs) / PAIRS_A_FILE), 1)
    return [pairs[start::count] for start in range(count)]


@contextmanager
def shuffled_workspace(pairs, keyword_only):
    """A workspace, and the rule on each line of its MEMORY.md."""
    rules = list(dict.fromkeys(pair[side] for pair in pairs for side in "ab"))
    random.Random(0).shuffle(rules)
    with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
        Path(folder, "MEMORY.md").write_text("# Rules\n" + "".join(f"- {rule}\n" for rule in rules), "utf-8")
        if keyword_only:
            Path(folder, "jizhu.toml").write_text('[models]\nencoder = "none"\n')
        yield memory, {f"MEMORY.md:{line}": rule for line, rule in enumerate(rules, 2)}


def raised_among(pairs, keyword_only):
    with shuffled_workspace(pairs, keyword_only) as (memory, rules):
        return {
            frozenset(rules[ref] for ref in finding.refs): finding.check
            for finding in memory.doctor().findings
            if finding.check.endswith("conflict")
        }


def score(path, keyword_only, show_errors):
    tallies, strays = defaultdict(Counter), Counter()
    for pairs in batches(path):
        raised = raised_among(pairs, keyword_only)
        for pair in pairs:
            check = raised.pop(frozenset((pair["a"], pair["b"])), None)
            label = "true" if pair["conflict"] else "other"
            for group in (f"{label} pairs", f"{label} pairs: {pair['kind']}"):
                tallies[group].update(pairs=1, raised=check is not None, sure=check == "conflict")
            if show_errors and (check is None if pair["conflict"] else check == "conflict"):
                print(f"{check or 'missed'}: {pair['a']} | {pair['b']}")
        strays.update(raised.values())
        for rules, check in raised.items() if show_errors else ():
            print(f"unlabelled {check}: {' | '.join(rules)}")
    print(f"{'':<36}{'pairs':>6}{'raised':>8}{'sure':>8}")
    for group, tally in sorted(tallies.items()):
        count = tally["pairs"]
        print(f"{group:<36}{count:>6}{tally['raised'] / count:>8.0%}{tally['sure'] / count:>8.0%}")
    print(f"Raised across pairs, so unlabelled: {strays.total()}, of which {strays['conflict']} as sure")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", nargs="?", type=Path, default=DEVELOPMENT_PAIRS)
    parser.add_argument("--keyword-only", action="store_true", help="compare without the encoder")
    parser.add_argument("--errors", action="store_true", help="print the pairs that were judged wrongly")
    options = parser.parse_args()
    score(options.pairs, options.keyword_only, options.errors)


if __name__ == "__main__":
    main()
