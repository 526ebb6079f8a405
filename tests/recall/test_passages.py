from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from jizhu.language.dates import date_in
from jizhu.records.statement import Statement, read_statement
from jizhu.search.sources import passages_of
from jizhu.text.document import Document
from jizhu.text.inert import one_line

LEADS = ["", "- ", "  - ", "1. ", "> ", "| ", "\t", "- [ ] ", "- W @窑: ", "# ", "### ", "user: "]
STRUCTURE = ["", "```", "~~~", "---", "|---|---|", "## Retain", "\x0c", "\r", "<!-- note -->"]
LINES = st.lists(st.one_of(st.tuples(st.sampled_from(LEADS)), st.sampled_from(STRUCTURE)), max_size=25)


@given(LINES, st.sampled_from(["\n", "\r\n"]))
def test_every_word_is_in_a_passage_that_cites_its_line(shapes, newline):
    lines = [f"{s[0]}word{n}x 釉" if isinstance(s, tuple) else s for n, s in enumerate(shapes, 1)]
    document = Document(newline.join(lines).encode())
    passages = passages_of("memory/a.md", document)
    for passage in passages:
        assert passage.text == "\n".join(document.lines[passage.start - 1 : passage.end])
    searched = " ".join(" ".join([p.text, p.context, *p.headings]) for p in passages)
    assert [
        n for n, shape in enumerate(shapes, 1) if isinstance(shape, tuple) and f"word{n}x" not in searched
    ] == []


@given(st.binary(max_size=200), st.sampled_from(["memory/a.md", "memory/versions.jsonl"]))
def test_any_bytes_are_cited_within_the_file(data, path):
    document = Document(data)
    assert all(1 <= p.start <= p.end <= len(document.lines) for p in passages_of(path, document))


@given(
    st.text("ab 釉:@#-[]（）", min_size=1).map(one_line).filter(bool),
    st.lists(st.text("ab窑-", min_size=1), max_size=2).map(tuple),
    st.sampled_from("WBO"),
    st.sampled_from([None, 0, 0.35, 1]),
)
def test_a_retain_line_reads_back_as_written(text, entities, letter, confidence):
    statement = Statement(text, entities, letter, confidence)
    assert read_statement(statement.retain_line(), in_retain=True) == statement


@given(st.text("WO @＠:：()c=0.5*[]窑<!->\xa0", max_size=30))
def test_any_retain_line_is_one_passage_on_its_line(head):
    document = Document(f"## Retain\n- {head} celadon\n- W: porcelain\n".encode())
    first, second = passages_of("memory/a.md", document)
    assert (first.start, first.end, second.start, second.words) == (2, 2, 3, "porcelain")
    assert first.words.endswith("celadon")


@given(
    st.lists(st.sampled_from([b"- a\n", b"- b\r\n", b"\n", b"\xff\n", b"# \x0c\r\n"]), min_size=1),
    st.sampled_from([b"", b"\xef\xbb\xbf"]),
    st.data(),
)
def test_an_edit_changes_only_its_own_line(lines, bom, data):
    at = data.draw(st.integers(0, len(lines) - 1))
    by_line, as_a_whole = Document(bom + b"".join(lines)), Document(bom + b"".join(lines))
    by_line.replace(at + 1, at + 1, ["- new"])
    as_a_whole.set_text("".join(f"{line}\n" for line in by_line.exact_lines(1, len(lines))))
    above, below = bom + b"".join(lines[:at]), b"".join(lines[at + 1 :])
    assert by_line.to_bytes() in [above + b"- new" + end + below for end in (b"\n", b"\r\n")]
    assert as_a_whole.to_bytes() == by_line.to_bytes()


@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)), st.text("0123456789/-.年月 Jan", max_size=14))
def test_a_written_date_reads_back_and_no_text_breaks_the_reader(day, noise):
    for form in ("%Y-%m-%d", "%Y/%m/%d", "%Y年%m月%d日", "%Y%m%d", "%d %B %Y", "%a, %b %d, %Y"):
        assert date_in(f"{day:{form}} {noise}") == day
    assert (found := date_in(noise)) is None or str(found.year) in noise


def test_an_unclosed_comment_hides_nothing_and_a_closed_one_is_a_block():
    document = Document(b"<!-- a -->\n\n<!-- b\n\nc -->\n\n<!-- d\n\n# e\n\n<!-- f\n")
    assert [(block.kind, block.start, block.end) for block in document.blocks] == [
        *[("comment", 1, 1), ("comment", 3, 5)],
        *[("paragraph", 7, 7), ("heading", 9, 9), ("paragraph", 11, 11)],
    ]
