"""Recall on a suite before and after tidy, slim and reflect.

uv run python benchmarks/upkeep.py SUITE [--keyword-only]

Evidence is followed by its text, since lines move. Exits with 1 if a line of any file is gone.
"""

import argparse
import os
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path

from recall import ask
from suites import Answered, Row, by_workspace, copy_of, measures

from jizhu import Memory

Place = tuple[str, int]


def places_by_text(workspace: Path) -> dict[str, list[Place]]:
    places = defaultdict(list)
    for file in sorted([*workspace.rglob("*.md"), *workspace.glob("memory/**/*.json")]):
        for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), 1):
            places[line].append((file.relative_to(workspace).as_posix(), number))
    return places


def followed(question: Row, texts: dict[Place, str], after: dict[str, list[Place]]) -> Row:
    def new_place(path: str, number: int) -> Place:
        def is_same(place: Place) -> tuple[bool, bool]:
            return Path(place[0]).name == Path(path).name, place[1] == number

        return max(after[texts[path, number]], key=is_same, default=(path, 0))

    return question | {"evidence": [new_place(*place) for place in question["evidence"]]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", type=Path)
    parser.add_argument(
        "--keyword-only", dest="flags", action="append_const", const="--keyword-only", default=[]
    )
    options = parser.parse_args()
    before, after, gone = [], [], Counter[str]()
    with ExitStack() as copies:
        for name, questions in by_workspace(options.suite).items():
            untouched, kept = (copies.enter_context(copy_of(options.suite / name)) for _ in range(2))
            os.environ["JIZHU_NOW"] = max(question["today"] for question in questions)
            with Memory(kept) as memory:
                memory.tidy(), memory.slim(), memory.reflect()
            old, new = places_by_text(untouched), places_by_text(kept)
            gone.update({line: len(old[line]) - len(new[line]) for line in old if line.strip()})
            texts = {place: line for line, places in old.items() for place in places}
            moved = [followed(question, texts, new) for question in questions]
            before += map(Answered, repeat(untouched), questions, ask(untouched, questions, options.flags))
            after += map(Answered, repeat(kept), moved, ask(kept, moved, options.flags))
        figures = measures(after)
        print(f"{'':40}before  after")
        for name, value in measures(before).items():
            print(f"{name:40}{value:<8g}{figures[name]:g}")
    print("lines gone:", list(+gone))
    sys.exit(bool(+gone))


if __name__ == "__main__":
    main()
