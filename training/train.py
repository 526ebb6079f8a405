"""Train the reader's adapter, write it into the package, and score it. See README.md in this folder."""

import argparse

from fit import fit
from score import report

from examples import split
from jizhu.models import LARGE_ENCODER, local_encoder
from jizhu.models.reader import ADAPTER


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    local_encoder(LARGE_ENCODER, progress=True)
    fit(split()[0], ADAPTER, seed)
    report()


if __name__ == "__main__":
    main()
