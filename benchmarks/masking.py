"""How many secrets are masked, and how many look-alikes are kept.

    python benchmarks/masking.py benchmarks/data/secrets-test.jsonl [--misses]

A line is `{"text", "secret"}` or `{"text", "keep"}`. Every value is made up, and is broken up by ¦ so that no
scanner takes it for a live key. A secret counts as masked if no six characters of it in a row are left, and a
look-alike as kept if its whole text is unchanged.
"""

import argparse
import json
from pathlib import Path

from jizhu.text.masking import mask
from jizhu.text.normal import has_han


def is_right(case: dict[str, str]) -> bool:
    text, secret = case["text"], case.get("secret")
    if secret is None:
        return mask(text) == text
    shown, rest = mask(text), text.replace(secret, " ")
    pieces = {secret[at : at + 6] for at in range(max(len(secret) - 5, 1))}
    return all(shown.count(piece) <= rest.count(piece) for piece in pieces)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--misses", action="store_true", help="print them; a set so read is held out no more")
    options = parser.parse_args()
    lines = options.cases.read_text("utf-8-sig").replace("¦", "").split("\n")
    cases = [json.loads(line) for line in lines if line.strip()]
    for key, title in (("secret", "Secrets masked"), ("keep", "Look-alikes kept")):
        results = [(is_right(case), has_han(case["text"])) for case in cases if key in case]
        for name, wanted in (("all", {True, False}), ("English", {False}), ("Chinese", {True})):
            part = [right for right, chinese in results if chinese in wanted]
            print(f"{title}, {name}: {sum(part)}/{len(part)}")
    for case in cases if options.misses else ():
        if not is_right(case):
            print(f"{case['text']!r} -> {mask(case['text'])!r}")


if __name__ == "__main__":
    main()
