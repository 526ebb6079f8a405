"""Train one of the reader's adapters, write it into the package, and score it. See README.md here."""

import argparse
import random
from typing import get_args

from fit import fit
from score import SCORERS, shipped_reader
from spans import clauses, marked

from examples import DATA, LABELS, is_held_out, read, recombined
from jizhu.models import LARGE_ENCODER, local_encoder
from jizhu.models.reader import ADAPTERS, Question

EPOCHS = {"messages": 3, "assignments": 2}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", choices=get_args(Question))
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    local_encoder(LARGE_ENCODER, progress=True)
    files = sorted((DATA / args.adapter).glob("*.txt"))
    if args.adapter == "assignments":
        examples = clauses(one for one in marked(*files) if not is_held_out(one.text))
        labels = ["starts", "continues", "no"]
    else:
        examples, labels = [one for one in read(*files) if not is_held_out(one.text)], LABELS
        examples += recombined(examples, random.Random(args.seed))
    fit(examples, labels, ADAPTERS / f"{args.adapter}.npz", EPOCHS[args.adapter], args.seed)
    SCORERS[args.adapter](shipped_reader())


if __name__ == "__main__":
    main()
