"""Speed, memory and fidelity of a local model.

uv run python benchmarks/encoder.py [MODEL] [--reranker] [--notes FOLDER]

Speed is measured on invented passages of about 24 tokens (60 for a pair). Fidelity is measured against the
float32 graph, on the Markdown lines under FOLDER if one is given.
"""

import argparse
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from jizhu import models

CLAUSES = [
    "发布窗口改到周四晚上",
    "图片要先上传再引用",
    "备份每天凌晨三点跑一次",
    "老板更喜欢简短的回答",
    "小红书的封面还没有定稿",
    "the staging database moved to port 5433",
    "Mia approved the March budget",
    "retry the upload at most three times",
    "the newsletter goes out on Friday",
    "rotate the API keys every quarter",
]
QUERIES = ["发布窗口改到什么时候了?", "which port does the staging database use now?"]


def passages(count, clauses):
    chance = random.Random(0)
    return [", ".join(chance.sample(CLAUSES, clauses)) for _ in range(count)]


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def resident_mb():
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) / 1024


def report(label, value):
    print(f"{label:<44}{value}", flush=True)


def first_use(name, reranker):
    if reranker:
        models.local_reranker(name).score(QUERIES[0], CLAUSES[:1])
    else:
        models.local_encoder(name).encode(QUERIES[:1])


def encoder_speed(encoder):
    queries = itertools.islice(itertools.cycle(QUERIES), 100)
    report(
        "query, median", f"{statistics.median(seconds(encoder.encode, [q]) for q in queries) * 1e3:.1f} ms"
    )
    texts = passages(500, 3)
    report("passages a second", f"{len(texts) / seconds(encoder.encode, texts):.0f}")
    encoder.encode([texts[0] * size for size in range(1, 25, 3)])


def reranker_speed(reranker):
    texts = passages(40, 6)
    report(
        "40 pairs, median",
        f"{statistics.median(seconds(reranker.score, QUERIES[0], texts) for _ in range(5)):.2f} s",
    )
    reranker.score(QUERIES[0], [texts[0] * size for size in range(1, 12)])


def fidelity(name, reranker, texts):
    import numpy as np

    from jizhu.models import build, cache
    from jizhu.models.checkpoint import Checkpoint
    from jizhu.models.network import Network

    built = cache.find(cache.canonical(name))
    ours = Network(built.folder, built.precision)
    with tempfile.TemporaryDirectory() as scratch:
        checkpoint, folder = Checkpoint(built.model, built.role), Path(scratch)
        checkpoint.save_vocabulary(folder)
        checkpoint.save_word_table(folder)
        build.write_graph(folder, checkpoint, built.role, "float32")
        networks = ours, Network(folder, "float32")
        report("precision", built.precision)
        if reranker:
            found, exact = (
                np.array([n.score(q, texts[:40]) for q in QUERIES + texts[40:46]]) for n in networks
            )
            errors = np.abs(found - exact)
            report("logit error to float32, mean and worst", f"{errors.mean():.3f}  {errors.max():.3f}")
        else:
            found, exact = (network.encode(texts) for network in networks)
            cosines = (found * exact).sum(axis=1)
            report("cosine to float32, mean and worst", f"{cosines.mean():.4f}  {cosines.min():.4f}")
            found, exact = (vectors @ vectors.T - 2 * np.eye(len(texts)) for vectors in (found, exact))
    shared = [
        len({*np.argsort(a)[-5:]} & {*np.argsort(b)[-5:]}) / 5 for a, b in zip(found, exact, strict=True)
    ]
    report("top 5 shared with float32", f"{statistics.mean(shared):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", nargs="?")
    parser.add_argument("--reranker", action="store_true")
    parser.add_argument("--notes", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    name = options.model or (models.DEFAULT_RERANKER if options.reranker else models.DEFAULT_ENCODER)
    model = (models.local_reranker if options.reranker else models.local_encoder)(name, progress=True)

    assert "numpy" not in sys.modules, "the load time below must include the imports"
    report("imports, load and first call", f"{seconds(first_use, name, options.reranker):.2f} s")
    report("resident memory of the process", f"{resident_mb():.0f} MB")
    (reranker_speed if options.reranker else encoder_speed)(model)
    report("resident memory after bulk and long inputs", f"{resident_mb():.0f} MB")

    texts = passages(200, 3)
    if options.notes:
        lines = {
            line.strip() for path in options.notes.rglob("*.md") for line in path.read_text().split("\n")
        }
        texts = random.Random(0).sample(sorted(lines - {""}), min(200, len(lines) - 1))
    fidelity(name, options.reranker, texts)


if __name__ == "__main__":
    main()
