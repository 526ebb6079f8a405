from hypothesis import given
from hypothesis import strategies as st

from jizhu.recall.sources import passages_of
from jizhu.records.facts import Statement, read_statement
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
