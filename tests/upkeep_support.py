"""What the tests of tidy, slim and reflect share."""

import re
from collections import Counter

from jizhu.text.tokens import count_tokens

NO_MODEL = '[models]\nencoder = "none"\n'


def memory_files(root):
    found = (file for file in root.rglob("*") if file.is_file())
    named = {file.relative_to(root).as_posix(): file for file in found}
    return {path: file.read_bytes() for path, file in named.items() if not path.startswith(".")}


def lines_in(files):
    """How often each line stands anywhere, but for headings and dividers, which follow their lines."""
    lines = (line.strip(b"\xef\xbb\xbf\r") for data in files.values() for line in data.split(b"\n"))
    return Counter(line for line in lines if line.strip(b" -") and not line.startswith(b"#"))


def assert_each_line_kept_once(before, after):
    old, new = lines_in(before), lines_in(after)
    assert {line: new[line] for line in old} == old


def hot_tokens(space):
    files = (space.root / name for name in ("MEMORY.md", "SESSION-STATE.md"))
    return sum(count_tokens(file.read_text(errors="replace")) for file in files if file.exists())


def with_budget(space, hot, more=""):
    space.settings(f"{more}[budgets]\nhot = {hot}\n{NO_MODEL}")


def section(title, count):
    return (
        f"## {title}\n\n" + "".join(f"- {title} detail {n} is worth knowing\n" for n in range(count)) + "\n"
    )


def derived(text):
    """The lines that reflect wrote, without their comments."""
    block = re.search(r"derived:start -->\r?\n(.*?)<!-- jizhu:seal", text, re.DOTALL)
    lines = block[1].splitlines() if block else []
    return [line.partition(" <!--")[0] for line in lines if line.startswith("- ")]


def done(result):
    return [(action.action, action.source, action.to) for action in result.actions]
