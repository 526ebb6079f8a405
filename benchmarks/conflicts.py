"""How well `doctor` tells rules that contradict from rules that only look alike.

    uv run python benchmarks/conflicts.py [PAIRS.jsonl ...] [--keyword-only] [--errors]
    uv run python benchmarks/conflicts.py --fit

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

import numpy as np

from jizhu import Memory, models
from jizhu.conflicts import judge
from jizhu.conflicts.pairs import compare
from jizhu.search.searcher import Searcher
from jizhu.search.survey import Survey
from jizhu.workspace import Workspace

DATA = Path(__file__).parent / "data"
DEVELOPMENT_PAIRS = sorted(DATA.glob("conflicts-*.jsonl"))
# The rules of one business are all somewhat alike. These hold no contradiction.
COMPATIBLE_RULES = sorted(DATA.glob("compatible-*.md"))
PAIRS_A_FILE = 100


def batches(paths):
    for path in paths:
        pairs = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
        count = max(round(len(pairs) / PAIRS_A_FILE), 1)
        yield from (pairs[start::count] for start in range(count))


@contextmanager
def shuffled_workspace(pairs, keyword_only, others=()):
    """A workspace, and the rule on each line of its MEMORY.md."""
    rules = [*dict.fromkeys(pair[side] for pair in pairs for side in "ab"), *others]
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


def score(paths, keyword_only, show_errors):
    tallies, strays = defaultdict(Counter), Counter()
    for pairs in batches(paths):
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


def logistic_weights(examples, caution):
    """Newton's method, with `caution` pulling each weight towards zero."""
    names = list(examples[0][0])
    x = np.array([[values[name] for name in names] for values, _ in examples], float)
    y, weights = np.array([label for _, label in examples], float), np.zeros(len(names))
    pull = np.diag([0 if name == "bias" else caution for name in names])
    for _ in range(30):
        p = 1 / (1 + np.exp(-x @ weights))
        weights -= np.linalg.solve((x.T * p * (1 - p)) @ x + pull, x.T @ (p - y) + pull @ weights)
    return dict(zip(names, weights.round(1).tolist(), strict=True))


def rules_in(file):
    return [line[2:] for line in file.read_text("utf-8").splitlines() if line.startswith("- ")]


def compared_among(pairs, others, keyword_only):
    """Each nominated pair, with its label if it has one."""
    labels = {frozenset((pair["a"], pair["b"])): pair["conflict"] for pair in pairs}
    with shuffled_workspace(pairs, keyword_only, others) as (memory, _):
        workspace = Workspace(memory.path)
        compared, _ = compare(Survey(workspace, Searcher(workspace)))
    return [(pair, labels.get(frozenset((pair.a.words, pair.b.words)))) for pair in compared]


def fit_to(examples, caution):
    judge.WEIGHTS[examples[0][0].model] = logistic_weights(
        [(s.values, label) for s, label in examples], caution
    )


def fit(paths):
    """A labelled pair is on one topic. Rules from different pairs are taken not to be, nor to clash."""
    files = [*((pairs, []) for pairs in batches(paths)), *(([], rules_in(file)) for file in COMPATIBLE_RULES)]
    for keyword_only in (True, False):
        compared = [entry for file in files for entry in compared_among(*file, keyword_only)]
        fit_to([(judge.topic(pair.found, pair.near), label is not None) for pair, label in compared], 0.1)
    near = [
        (p, bool(label))
        for p, label in compared
        if judge.topic(p.found, p.near).chance() >= judge.WORTH_READING
    ]
    both_ways = [way for p, _ in near for way in ((p.a.words, p.b.words), (p.b.words, p.a.words))]
    readings = models.local_judge(models.DEFAULT_JUDGE).contradiction(both_ways).reshape(-1, 2).mean(axis=1)
    for odds in (readings.tolist(), [None] * len(near)):
        fit_to(
            [(judge.clash(p.found, p.near, o), label) for (p, label), o in zip(near, odds, strict=True)], 1
        )
    print(json.dumps(judge.WEIGHTS))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", nargs="*", type=Path, default=DEVELOPMENT_PAIRS)
    parser.add_argument("--keyword-only", action="store_true", help="compare without any model")
    parser.add_argument("--errors", action="store_true", help="print the pairs that were judged wrongly")
    parser.add_argument("--fit", action="store_true", help="print the judge's weights for these pairs")
    options = parser.parse_args()
    if options.fit:
        fit(options.pairs)
    else:
        score(options.pairs, options.keyword_only, options.errors)


if __name__ == "__main__":
    main()
