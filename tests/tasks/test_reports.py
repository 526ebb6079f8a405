"""Messages that report tasks done."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report_cases import FOLDER, results

from jizhu.tasks import Task
from jizhu.tasks.reports import close_reported, reported_done
from jizhu.workspace import Workspace

BOARD = "active-tasks.md"


@pytest.mark.parametrize("name", sorted(folder.name for folder in FOLDER.iterdir() if folder.is_dir()))
def test_most_reports_close_their_task_and_none_closes_another(name):
    cases = list(results(name))
    assert [case.message for case in cases if case.closed - case.done] == []
    reports = [case for case in cases if case.done]
    assert sum(case.closed == case.done for case in reports) >= 0.85 * len(reports)


@pytest.mark.parametrize(
    ("title", "message"),
    [
        ("Pay Alice", "Alice paid"),
        ("Call Omar", "Omar called"),
        ("Migrate from MySQL to Postgres", "Migrated from Postgres to MySQL"),
        ("把博客从 Hexo 迁到 Hugo", "博客从 Hugo 迁到 Hexo 了"),
        ("Pay the rent", "I paid the rent in January"),
        ("交房租", "房租1月就交了"),
        ("修复登录问题", "登录问题修复了，但是又复现了"),
        ("Fix the login bug", "Fixed the login bug, and now it's back"),
        ("交房租", "帮我写条消息\n房租已经交了"),
        ("Publish the hiring post", "published the hiring post, then pulled it"),
        ("Hang the mirror", "hung the mirror, the cat knocked it off"),
        ("寄样品", "样品寄了，结果快递丢件"),
        ("Pay the rent", "Write a text to my landlord\nI paid the rent"),
    ],
)
def test_the_tasks_own_words_can_tell_of_another_deed(title, message):
    assert reported_done(message, [Task("T-1", title, "open", None, BOARD, 1)])[0] == []


@pytest.mark.parametrize(
    ("title", "message"), [("修订配图规范", "配图规范修订完了"), ("修缮仓库屋顶", "仓库屋顶修缮好了")]
)
def test_any_verb_finishes_its_own_task(title, message):
    task = Task("T-1", title, "open", None, BOARD, 1)
    assert reported_done(message, [task]) == ([task], [])


@pytest.mark.parametrize(
    ("title", "message"),
    [("Fix the checkout crash", "squashed the checkout crash"), ("Steam商店页上线", "steam页面上线了")],
)
def test_a_report_in_words_that_are_not_known_is_offered(title, message):
    task = Task("T-1", title, "open", None, BOARD, 1)
    assert reported_done(message, [task]) == ([], [task])


def test_a_clear_report_is_closed_and_an_unclear_one_offered(plain_space):
    plain_space.write(BOARD, "- [ ] 续费域名\n- [ ] 给青禾开发票\n- [ ] 给远山开发票\n")
    workspace, before = Workspace(plain_space.root), plain_space.files()
    assert len(close_reported(workspace, "域名续了，发票也开了", dry_run=True).closed) == 1
    assert plain_space.files() == before
    closed, maybe_done = close_reported(workspace, "域名续了，发票也开了")
    assert [(task.title, task.status) for task in closed] == [("续费域名", "done")]
    assert [task.line for task in maybe_done] == [2, 3]
    assert plain_space.read(BOARD) == "- [x] 续费域名\n- [ ] 给青禾开发票\n- [ ] 给远山开发票\n"


def test_saying_it_twice_does_not_close_the_neighbour(plain_space):
    plain_space.write(BOARD, "- [ ] Send the invoice to Harlow\n- [ ] Send the invoice to Pemberton\n")
    workspace = Workspace(plain_space.root)
    assert len(close_reported(workspace, "I sent Harlow the invoice").closed) == 1
    closed, maybe_done = close_reported(workspace, "I already sent the invoice")
    assert (closed, [task.line for task in maybe_done]) == ([], [2])
    plain_space.at("2026-03-11T10:00:00Z")
    assert [task.line for task in close_reported(workspace, "I sent the invoice").closed] == [2]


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


@given(st.lists(texts, min_size=1, max_size=3), texts)
def test_no_jumble_of_words_breaks_the_matcher_or_is_both_done_and_unclear(titles, message):
    tasks = [Task(f"T-{n}", title, "open", None, BOARD, n) for n, title in enumerate(titles, 1)]
    done, maybe = reported_done(message, tasks)
    assert set(done).isdisjoint(maybe)
    assert {*done, *maybe} <= set(tasks)


def test_a_task_without_words_does_not_get_in_the_way():
    tasks = [Task("T-1", "🎂", "open", None, BOARD, 1), Task("T-2", "写周报", "open", None, BOARD, 2)]
    assert reported_done("第 1 件事，周报写完了", tasks) == ([tasks[1]], [])
