"""Messages that report tasks done."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report_cases import FOLDER, results

from jizhu.models import LARGE_ENCODER
from jizhu.models.local import LocalEncoder
from jizhu.models.reader import ADAPTERS, Reader
from jizhu.tasks import Task
from jizhu.tasks.reports import reported

BOARD = "active-tasks.md"


@pytest.fixture(scope="module")
def reader():
    return Reader(LocalEncoder.shared(LARGE_ENCODER, progress=False), ADAPTERS)


def task(title, number=1):
    return Task(f"T-{number}", title, "open", None, BOARD, number)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(folder.name for folder in FOLDER.iterdir() if folder.is_dir()))
def test_among_similar_tasks_a_report_finds_its_own(reader, name):
    cases = list(results(name, reader))
    assert sum(bool(case.closed - case.done) for case in cases) <= 0.05 * len(cases)
    reports = [case for case in cases if case.done]
    assert sum(case.done <= case.closed | case.offered for case in reports) >= 0.8 * len(reports)


@pytest.mark.parametrize(
    ("title", "message"),
    [
        ("Pay Alice", "Alice paid"),
        ("Migrate from MySQL to Postgres", "Migrated from Postgres to MySQL"),
        ("Pay the rent", "I paid the rent in January"),
        ("修复登录问题", "登录问题修复了，但是又复现了"),
        ("交房租", "帮我写条消息\n房租已经交了"),
        ("Book the dentist", "Did I book the dentist?"),
    ],
)
def test_what_only_looks_like_a_report_closes_nothing(reader, title, message):
    assert reported(message, [task(title)], reader)[:2] == ([], [])


@pytest.mark.parametrize(
    ("title", "message"), [("修订配图规范", "配图规范修订完了"), ("校对合同", "合同校对完了")]
)
def test_any_verb_finishes_its_own_task(reader, title, message):
    assert reported(message, [task(title)], reader).done == [task(title)]


def test_a_clear_report_is_closed_and_an_unclear_one_offered(reading_space):
    reading_space.write(BOARD, "- [ ] 续费域名\n- [ ] 给青禾开发票\n- [ ] 给远山开发票\n")
    result = reading_space.memory.turn("域名续了，发票也开了")
    assert [(task.title, task.status) for task in result.closed] == [("续费域名", "done")]
    assert [task.line for task in result.maybe_done] == [2, 3]
    assert reading_space.read(BOARD) == "- [x] 续费域名\n- [ ] 给青禾开发票\n- [ ] 给远山开发票\n"


def test_saying_it_twice_does_not_close_the_neighbour(reading_space):
    reading_space.write(BOARD, "- [ ] Send the invoice to Harlow\n- [ ] Send the invoice to Pemberton\n")
    turn = reading_space.memory.turn
    assert len(turn("I sent Harlow the invoice").closed) == 1
    result = turn("I already sent the invoice")
    assert (result.closed, [task.line for task in result.maybe_done]) == ([], [2])
    reading_space.at("2026-03-11T10:00:00Z")
    assert [task.line for task in turn("I sent the invoice to Pemberton").closed] == [2]


WORDS = [
    "发",
    "了",
    "的",
    "都",
    "和",
    "把",
    "好",
    "完",
    "给",
    "周报",
    "，",
    "：",
    "\n",
    "、",
    "3",
    "✅",
    "(",
    '"',
]
WORDS += [
    " and ",
    " sent ",
    " the ",
    " done ",
    " one ",
    " to ",
    " mark ",
    " report ",
    " up ",
    " had ",
    " by ",
]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=9).map("".join)


@settings(max_examples=15)
@given(st.lists(texts, min_size=1, max_size=3), texts)
def test_no_jumble_of_words_is_both_done_and_unclear(reader, titles, message):
    tasks = [task(title, n) for n, title in enumerate(titles, 1)]
    named = [one for some in reported(message, tasks, reader) for one in some]
    assert len(set(named)) == len(named)
    assert set(named) <= set(tasks)


def test_a_task_without_words_does_not_get_in_the_way(reader):
    tasks = [task("🎂"), task("写周报", 2)]
    assert reported("周报写完了", tasks, reader) == ([tasks[1]], [], [])
