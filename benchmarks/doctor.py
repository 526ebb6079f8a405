"""How long `doctor` takes as a workspace grows, as a whole process on a built index.

uv run python benchmarks/doctor.py [--sizes 10000 100000] [--keep FOLDER] [--keyword-only] [--all-rules]

The workspace is invented daily logs and the standing rules in benchmarks/data. With --all-rules every note is
a team standard, which is the worst case for pairing. Embedding 100,000 passages takes several minutes.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import invented
from scale import SETTLE_SECONDS, whole_process

RULES = sorted((Path(__file__).parent / "data").glob("compatible-*.md"))


def build(root, size, options):
    invented.fill(root, size)
    (root / "MEMORY.md").write_text("\n".join(file.read_text("utf-8") for file in RULES), "utf-8")
    if options.keyword_only:
        (root / "jizhu.toml").write_text('[models]\nencoder = "none"\n')
    if options.all_rules:
        standards = root / "shared-knowledge/standards"
        standards.mkdir(parents=True)
        for number, log in enumerate(sorted(root.glob("memory/*.md"))):
            log.rename(standards / f"part-{number}.md")


def measure(root):
    jizhu = [sys.executable, "-m", "jizhu", "-w", str(root)]
    time.sleep(SETTLE_SECONDS)
    subprocess.run([*jizhu, "index"], check=True, stdout=subprocess.DEVNULL)
    for cache in (*root.glob(".jizhu/rules.sqlite*"), *root.glob(".jizhu/readings.sqlite*")):
        cache.unlink()

    def timed(label, *arguments, runs=1):
        # Exit 3, an error found, is no failure here.
        command = ["sh", "-c", '"$@" || [ $? = 3 ]', "sh", *jizhu, "doctor", *arguments]
        milliseconds, megabytes = whole_process(command, runs)
        print(f"  {label:<24}{milliseconds / 1000:6.1f} s{megabytes:7.0f} MB", flush=True)

    timed("first run")
    timed("first run with --fix", "--fix")
    timed("later runs", runs=3)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the workspaces for another run")
    parser.add_argument("--keyword-only", action="store_true")
    parser.add_argument("--all-rules", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.sizes:
            root = Path(options.keep or scratch, str(size))
            if not root.exists():
                build(root, size, options)
            print(f"{size:,} passages")
            measure(root)


if __name__ == "__main__":
    main()
