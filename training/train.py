"""Train the reader's adapters, write them into the package, and score them. See README.md in this folder."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from fit import fit
from score import report

from examples import LABELS, split
from jizhu.models import LARGE_ENCODER, local_encoder
from jizhu.models.reader import ADAPTERS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    local_encoder(LARGE_ENCODER, progress=True)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        runs = [pool.submit(fit, name, split(name)[0], ADAPTERS / f"{name}.npz", seed) for name in LABELS]
    for run in runs:
        run.result()
    report()


if __name__ == "__main__":
    main()
