import json

import pytest

from jizhu import JizhuError


@pytest.mark.parametrize("query", ["证书", "新机房", "nginx证书什么时候换的", "證書", "ＮＧＩＮＸ"])
def test_chinese_is_found_without_a_model(space, query):
    space.write("memory/2026-03-01.md", "- 周五把Nginx证书换到了新机房\n- 买了黏土\n")
    result = space.memory.recall(query, keyword_only=True)
    assert (result.verdict, result.hits[0].start_line, result.degraded) == ("found", 1, False)


NOTES = ["I don't glaze in May", "kiln-app is slow", "see src/fire.py", "written in C++", "this is NOT done"]


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("don't", 1),
        ("don’t", 1),
        ("glazing", 1),
        ("kiln-app", 2),
        ("src/fire.py", 3),
        ("fire", 3),
        ("C++", 4),
        ("NOT", 5),
    ],
)
def test_punctuation_is_no_syntax(plain_space, query, line):
    plain_space.write("MEMORY.md", "".join(f"- {note}\n" for note in NOTES))
    assert plain_space.memory.recall(query).hits[0].start_line == line


@pytest.mark.parametrize("query", ['"', "*", "(", "%", "\\", "🙂", "' OR 1=1 --"])
def test_a_query_with_no_known_word_has_no_record(plain_space, query):
    plain_space.write("MEMORY.md", "- celadon\n")
    result = plain_space.memory.recall(query)
    assert (result.verdict, result.hits) == ("none", [])


@pytest.mark.parametrize("name", ["高明", "高明天", "高", "修窑"])
def test_a_chinese_word_is_found_however_the_note_was_cut(plain_space, name):
    plain_space.write("MEMORY.md", "- 小高明天来修窑\n- 买了黏土\n")
    result = plain_space.memory.recall(name)
    assert (result.hits[0].start_line, result.missing) == (1, [])


def test_missing_words_are_named(plain_space):
    plain_space.write("MEMORY.md", "- the kiln is in the shed\n")
    assert plain_space.memory.recall("what does the kiln weigh").missing == ["weigh"]


def test_the_budget_and_the_limit_hold(plain_space):
    plain_space.write("MEMORY.md", "".join(f"- celadon {word}\n" for word in "abcdefghijklmnop"))
    assert len(plain_space.memory.recall("celadon", limit=12).hits) == 12
    assert len(plain_space.memory.recall("celadon", budget=9).hits) == 3
    assert plain_space.memory.recall("celadon", budget=2).hits[0].text.endswith("…")


def test_filters(plain_space):
    plain_space.write("memory/2026-02-01.md", "- celadon early #glaze\n")
    plain_space.write("memory/2026-03-01.md", "## Retain\n- O @Lin: celadon late\n")
    plain_space.write("memory/projects/kiln/plan.md", "- celadon planned\n")

    def found(**filters):
        return [hit.text.split("celadon ")[1] for hit in plain_space.memory.recall("celadon", **filters).hits]

    assert found(tag="glaze") == found(until="2026-02-28") == ["early #glaze"]
    assert found(entity="lin") == found(kind="opinion") == found(since="2026-02-02") == ["late"]
    assert found(project="Kiln") == ["planned"]


def test_the_parts_of_a_score_add_up(plain_space):
    plain_space.write("memory/2026-03-03.md", "- fired the celadon\n- it cracked\n")
    hit = plain_space.memory.recall("celadon yesterday", explain=True).hits[0]
    assert hit.explain["date"] > 0
    assert sum(hit.explain.values()) == pytest.approx(hit.score, abs=0.01)


@pytest.mark.parametrize(
    ("query", "options", "remedy"),
    [
        (" ", {}, "Give some text"),
        ("x" * (16 * 1024 + 1), {}, "16 KB"),
        ("a", {"since": "soon"}, "2026-03-04"),
        ("a", {"since": "2026-03-02", "until": "2026-03-01"}, "Swap"),
        ("a", {"kind": "mood"}, "opinion"),
        ("a", {"limit": 0}, "1 or more"),
    ],
    ids=range(6),
)
def test_a_bad_question_names_its_remedy(plain_space, query, options, remedy):
    with pytest.raises(JizhuError, match=remedy):
        plain_space.memory.recall(query, **options)


def test_a_batch_answers_line_for_line(plain_space):
    plain_space.write("memory/2026-01-01.md", "- celadon\n")
    asked = [{"question": "celadon"}, {"question": ""}, {"question": "昨天", "today": "2026-01-02"}]
    done = plain_space.run("recall", "--batch", stdin="\n".join(map(json.dumps, asked)))
    first, second, third = map(json.loads, done.stdout.splitlines())
    assert first["hits"][0]["path"] == third["hits"][0]["path"] == "memory/2026-01-01.md"
    assert first["ms"] > 0
    assert second["error"]["code"] == "bad-input"
