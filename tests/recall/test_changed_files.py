"""Reading a changed file with the help of its earlier form gives what a first reading gives."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from jizhu.records.ledger import Versions
from jizhu.search.corpus import Corpus
from jizhu.search.segment import make_segment
from jizhu.search.sources import passages_of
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


def segment(path, lines):
    return make_segment(path, passages_of(path, Document("\n".join(lines).encode())), (0, 0, 0), b"", None)


BULK = segment("bank/c.md", ["- one filler"] * 400)
WORDS = ("one", "text", "quot", "修窑", "filler", "absent")


@given(st.lists(st.tuples(st.sampled_from("abde"), st.none() | LINES), max_size=8))
def test_words_are_found_in_the_same_rows_after_files_come_change_and_go(edits):
    segments, corpus = {"bank/c.md": BULK}, None
    for name, lines in edits:
        path = f"bank/{name}.md"
        segments = {other: kept for other, kept in segments.items() if other != path}
        segments |= {} if lines is None else {path: segment(path, lines)}
        corpus, fresh = Corpus(segments, Versions(), corpus), Corpus(segments, Versions())
        for word in WORDS:
            assert [a.tolist() for a in corpus.occurrences(word)] == [
                a.tolist() for a in fresh.occurrences(word)
            ]
        rows = [row for row, passage in enumerate(corpus.passages()) if "filler" in passage.words]
        found, in_body = corpus.occurrences("filler")
        assert found[in_body].tolist() == rows
