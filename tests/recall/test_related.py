"""What a turn gives, and what that does to the counts."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jizhu import Memory, models
from jizhu.records.journal import talk_of
from jizhu.search.searcher import Searcher
from jizhu.search.usage import Usage
from jizhu.text.tokens import count_tokens

PREFERENCES = """# Memory

- I am allergic to shellfish.
- I get seasick, so I avoid boats and cruises.
- I prefer paper books to e-readers.
- The router is in the hall cupboard.
"""
EXCHANGE = """# 2026-03-04

- [09:58] How do we deploy the kiln dashboard? <!-- msg:a talk:{talk} -->
- [09:59] ↳ Through the kiln pipeline. <!-- reply:b talk:{talk} -->
"""


def given_for(space, text, **options):
    return space.memory.turn(text, **{"write": False} | options).context


def test_a_preference_comes_with_a_request_in_other_words_and_not_with_small_talk(space):
    space.write("MEMORY.md", PREFERENCES)
    assert "shellfish" in given_for(space, "Recommend a seafood place for dinner")
    assert "seasick" in given_for(space, "帮我看看下个月的邮轮旅行")
    for text in ("What is the square root of 1764?", "写一首关于秋天的诗", "tell me a riddle"):
        assert given_for(space, text) == ""


def test_the_block_says_how_sure_it_is(plain_space):
    plain_space.write("MEMORY.md", "- Allergic to peanuts <!-- cues: restaurants -->\n")
    assert "that bear on this message" in given_for(plain_space, "allergic to peanuts?")
    unsure = given_for(plain_space, "find restaurants near the station")
    assert "may not bear" in unsure
    assert "peanuts" in unsure


def test_a_short_message_is_searched_with_the_last_exchange(plain_space):
    plain_space.write("memory/ops.md", "- Deploy the kiln dashboard pipeline on Thursdays only\n")
    plain_space.write("memory/journal/2026-03-04.md", EXCHANGE.format(talk=talk_of("one")))
    context = given_for(plain_space, "and when?", session="one")
    assert "Thursdays" in context
    assert "Through the kiln" not in context
    assert given_for(plain_space, "and when?", session="two") == ""
    assert "Thursdays" in given_for(plain_space, "and when?", previous=["deploy the kiln dashboard"])
    assert given_for(plain_space, "and when?", session="one", audience="group") == ""
    plain_space.at("2026-03-04T15:00:00Z")
    assert given_for(plain_space, "and when?", session="one") == ""


def test_another_projects_standing_notes_do_not_stand(plain_space):
    plain_space.write("memory/projects/shop.md", "## Rules\n- Install packages with pnpm\n")
    plain_space.write("MEMORY.md", "- Install packages with uv <!-- project:kiln -->\n")
    in_shop, in_kiln = (given_for(plain_space, "install packages", project=p) for p in ("shop", "kiln"))
    assert ("pnpm" in in_shop, "with uv" in in_shop) == (True, False)
    assert ("pnpm" in in_kiln, "with uv" in in_kiln) == (False, True)


def test_a_request_after_a_long_paste_is_searched_for_within_the_budget(plain_space):
    plain_space.write(
        "memory/a.md", "".join(f"- Kiln {name}: {'glaze recipe ' * 90}\n" for name in "abcdefgh")
    )
    context = given_for(plain_space, "the and " * 3000 + "kiln glaze recipe")
    assert 400 < count_tokens(context) <= 800


def test_a_given_note_counts_as_used_and_keeping_warm_does_not(plain_space):
    memory, usage = plain_space.memory, Usage(plain_space.memory.workspace)
    given, kept, idle = (
        memory.kb_add(title=name, content=f"{name} notes") for name in ("Kiln", "Glaze", "Clay")
    )
    memory.tidy()
    plain_space.at("2027-03-04T10:00:00Z")
    memory.turn("kiln?", dry_run=True)
    assert usage.uses() == []
    assert "Kiln" in memory.turn("kiln?").context
    memory.kb_keep(kept.id)
    assert [use.id for use in usage.uses()] == [given.id]
    memory.tidy()
    assert [entry.id for entry in memory.kb_list().entries if entry.cold] == [idle.id]
    usage.close()


@pytest.mark.parametrize(
    ("note", "word"),
    [
        ("배포는 금요일에 한다", "배포"),
        ("배포를 끝냈다", "배포는"),
        ("어제 배포했다", "배포"),
        ("고양이가 집에 있다", "고양이 집"),
        ("API는 느리다", "api"),
        ("デプロイは金曜日です", "デプロイ"),
        ("A reunião é às dez", "reuniao"),
        ("Cafe meeting in Lodz", "café Łódź"),
    ],
)
def test_keywords_see_past_accents_and_particles(plain_space, note, word):
    plain_space.write("memory/a.md", f"- {note}\n- Something else\n")
    result = plain_space.memory.recall(word)
    assert (result.verdict, result.hits[0].text) == ("found", f"- {note}")


ENTRIES = [
    "- [09:00] Which port? <!-- msg:a talk:x -->",
    "- [09:01] ↳ 8080 <!-- reply:b talk:x tainted -->",
    "- [09:02] port 81",
    "- [09:02] port 82",
    "- [09:03] ↳ Ports:\n  - old\n  Which? <!-- reply:c talk:y -->",
    "- [09:04] the old one <!-- msg:d talk:y -->",
    "- [09:05] …",
    "## Later",
    "",
    "```",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.lists(st.sampled_from(ENTRIES), min_size=2, max_size=8))
def test_a_journal_read_as_it_grows_is_the_same_as_one_read_whole(plain_space, entries):
    def seen(searcher):
        corpus = searcher.corpus()
        terms = [corpus.holding(term).tolist() for term in ("port", "old")]
        return list(corpus.passages()), corpus.section.tolist(), corpus.variants.tolist(), terms

    plain_space.write("memory/a.md", "".join(f"- port {n}\n" for n in range(200)))
    growing, whole = Searcher(plain_space.memory.workspace), Searcher(plain_space.memory.workspace)
    for count in range(1, len(entries) + 1):
        plain_space.write(
            "memory/journal/2026-03-04.md", "\n".join(["# 2026-03-04", "", *entries[:count], ""])
        )
        last = seen(growing)
    growing.close()
    whole.index(rebuild=True)
    assert last == seen(whole)
    whole.close()


@pytest.mark.slow
def test_the_old_model_serves_until_the_new_one_has_caught_up(space):
    space.write("memory/a.md", "".join(f"- Parcel {n} went out\n" for n in range(140)) + "- 狗叫旺财\n")
    space.settings(f'[models]\nencoder = "{models.SMALL_ENCODER}"\n')
    space.memory.index()
    space.settings("")
    with Memory(space.root) as memory:
        result = memory.recall("what is the dog's name")
        assert "旺财" in result.hits[0].text
        assert "jizhu index" in result.warnings[0]
        assert memory.status().embedded == 0
        memory.index()
        result = memory.recall("what is the dog's name")
        assert ("旺财" in result.hits[0].text, result.degraded) == (True, False)


def test_starter_text_is_not_given_as_a_related_note(plain_space):
    plain_space.memory.init(lang="en")
    line = plain_space.read("HEARTBEAT.md").strip().splitlines()[-1]
    assert plain_space.memory.recall(line).hits
    assert plain_space.memory.turn(f"And this: {line.replace('HEARTBEAT_OK', '')}", write=False).context == ""
    plain_space.write("memory/notes.md", f"{line.replace('HEARTBEAT_OK', 'briefly')}\n")
    assert (
        "briefly"
        in plain_space.memory.turn(f"And this: {line.replace('HEARTBEAT_OK', '')}", write=False).context
    )
