"""Reading a changed file with the help of its earlier form gives what a first reading gives."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from jizhu.recall.segment import make_segment
from jizhu.recall.sources import passages_of
from jizhu.text import markdown
from jizhu.text.document import Document

PATH = "memory/2026-03-04.md"
FORMS = [
    "",
    "",
    "- 修窑",
    "- W @窑: 1280度",
    "  - nested",
    "## 10:00",
    "## Retain",
    "text",
    "> - quoted",
    "1. one",
]
FORMS += [
    "```",
    "  ```",
    "<!--",
    "-->",
    "- a | b",
    "# a | b",
    "---|---",
    "| a |",
    "|---|",
    "---",
    "tags: x",
    "- ",
]
LINES = st.lists(st.sampled_from(FORMS), max_size=8)


def read(lines, earlier=None):
    document = Document("\n".join(["- filler"] * 60 + lines).encode())
    passages = passages_of(PATH, document)
    blocks = [(b.kind, b.start, b.end, b.last, b.level, b.headings, b.open_fence) for b in document.blocks]
    return blocks, make_segment(PATH, passages, (0, 0, 0), b"", None, earlier)


@settings(max_examples=200)
@given(LINES, LINES, LINES, LINES)
@example(["<!--", "## 10:00"], [], ["-->"], [])
@example(["- a | b"], [], ["---|---"], [])
def test_a_second_reading_equals_a_first(start, removed, added, end):
    _, earlier = read(start + removed + end)
    helped = read(start + added + end, earlier)
    markdown._recent.clear()
    assert helped == read(start + added + end)
