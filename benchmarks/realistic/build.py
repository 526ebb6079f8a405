"""Build two invented memory workspaces and their questions: build.py OUT_DIR.

Each workspace has three data files beside this script:

NAME.notes.txt      the notes, each opened by "@@ PATH"
NAME.bulk.txt       daily templates, each opened by "@@ CHANCE PATH" ("log" is the
                    day's log); {1-9} is a number, {a|b} a choice, DATE the day
NAME.questions.txt  "kind|question|substring|...", each substring on one line only
"""

import argparse
import json
import random
import re
import shutil
from datetime import date, timedelta
from pathlib import Path

HERE = Path(__file__).resolve().parent
STARTS = {"studio-zh": date(2026, 3, 2), "lab-en": date(2026, 8, 3)}
DAYS = 70


def read(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def sections(name: str) -> list[tuple[str, str]]:
    """Return the (header, body) pairs of a data file."""
    parts = re.split(r"^@@ (.+)\n", read(name), flags=re.MULTILINE)
    return list(zip(parts[1::2], parts[2::2], strict=True))


def fill(template: str, rng: random.Random) -> str:
    """Draw a value for every number and choice in a template."""
    text = re.sub(r"\{(\d+)-(\d+)\}", lambda m: str(rng.randint(int(m[1]), int(m[2]))), template)
    return re.sub(r"\{([^{}]*\|[^{}]*)\}", lambda m: rng.choice(m[1].split("|")), text)


def space(text: str) -> str:
    """Put a blank line before each subheading and chat turn."""
    return re.sub(r"\n(?=## |user: |assistant: )", "\n\n", text)


def workspace(name: str) -> dict[str, str]:
    """Return path -> text, with the notes set among the routine reports."""
    rng = random.Random(name)
    files = dict(sections(f"{name}.notes.txt"))
    templates = sections(f"{name}.bulk.txt")
    for offset in range(DAYS):
        day = str(STARTS[name] + timedelta(days=offset))
        blocks = []
        for header, template in templates:
            chance, target = header.split()
            if rng.random() >= float(chance):
                continue
            text = fill(template, rng).replace("DATE", day)
            if target == "log":
                blocks.append(text)
            else:
                files[target.replace("DATE", day)] = text
        log = f"memory/{day}.md"
        notes = files.get(log, "").partition("\n")[2]
        if notes:
            if not notes.startswith("## "):
                notes = ("## 记录\n" if name.endswith("zh") else "## Notes\n") + notes
            blocks.insert(rng.randint(0, len(blocks)), notes)
        files[log] = f"# {day}\n" + "".join(blocks)
    return {path: space(text) for path, text in files.items()}


def locate(files: dict[str, str], needle: str) -> tuple[str, int]:
    """Return the path and number of the only line that holds the substring."""
    hits = [
        (path, number)
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if needle in line
    ]
    if len(hits) != 1:
        raise SystemExit(f"{needle!r} must be on exactly one line, found {hits}")
    return hits[0]


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the open recall suite.")
    parser.add_argument("out", type=Path, help="folder to write the suite to")
    out = parser.parse_args().out
    rows = []
    for name, start in STARTS.items():
        files = workspace(name)
        for path, text in files.items():
            write(out / name / path, text)
        for line in read(f"{name}.questions.txt").splitlines():
            kind, question, *needles = line.split("|")
            row = {
                "workspace": name,
                "today": str(start + timedelta(days=DAYS + 1)),
                "question": question,
                "kind": kind,
                "evidence": [locate(files, needle) for needle in needles if needle],
            }
            rows.append(json.dumps(row, ensure_ascii=False) + "\n")
    write(out / "questions.jsonl", "".join(rows))
    shutil.copyfile(HERE / "unrelated.txt", out / "unrelated.txt")


if __name__ == "__main__":
    main()
