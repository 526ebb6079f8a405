"""The command line, as people type at it."""

import pytest

from jizhu.cli import cli
from jizhu.errors import BadInput


@pytest.fixture
def space(plain_space):
    return plain_space


def test_help_lists_every_command_once_and_cuts_no_summary(space):
    text = space.run("--help").stdout
    listed = [line.split()[0] for line in text.splitlines() if line.startswith("  ") and line[2:3].islower()]
    assert sorted(listed[:-1]) == sorted(name for name, c in cli.commands.items() if not c.hidden)
    assert not [line for line in text.splitlines()[1:] if line.endswith("...")]


@pytest.mark.parametrize(
    ("typed", "remedy"),
    [
        (("log", "龙井还剩", "40", "斤"), "in quotes"),
        (("log", "Renewed it", "--title", "Cert", "renewal"), "in quotes"),
        (("log", "- bought eggs"), "Put -- before"),
        (("recall", "-5度"), "Put -- before"),
        (("search", "龙井"), "'recall'"),
        (("recal", "龙井"), "recal"),
        (("task", "rm", "域名"), "cancel, done"),
    ],
)
def test_a_slip_gets_its_remedy_and_writes_nothing(space, typed, remedy):
    before = space.files()
    assert remedy in space.run(*typed, status=2).stderr
    assert space.files() == before


def test_a_question_needs_no_quotes(space):
    space.memory.log("龙井库存还剩 40 斤")
    assert space.json("recall", "龙井", "库存")["hits"] == space.json("recall", "龙井 库存")["hits"] != []


@pytest.mark.parametrize("command", [("log",), ("remember",), ("turn",), ("snippet", "set", "wifi")])
def test_whoever_types_a_password_is_told_that_it_was_not_kept(space, command):
    assert "jizhu secret list" in space.run(*command, "The wifi password is crumb2026!").stderr
    assert "jizhu secret set" not in space.run(*command, "The wifi is slow upstairs").stderr


def test_init_says_where_the_workspace_is(space):
    assert f"export JIZHU_WORKSPACE={space.root}" in space.run("init").stdout


def test_replacing_after_the_fact_says_that_it_replaced(space):
    space.write("MEMORY.md", "- 满99包邮\n- 满129包邮\n")
    said = space.run("remember", "满129包邮", "--core", "--replaces", "MEMORY.md:1").stdout
    assert "replaces the old note" in said
    assert space.run("history", "MEMORY.md:1").stdout.startswith("until 2026-03-04: 满99包邮\n")


@pytest.mark.parametrize(
    ("limits", "days"),
    [
        ({"since": "昨天"}, ["03-03"]),
        ({"since": "last week"}, ["02-23", "03-01", "03-03"]),
        ({"until": "上周"}, ["02-20", "02-23", "03-01"]),
        ({"as_of": "yesterday", "today": "2026-02-24"}, ["02-20", "02-23"]),
    ],
)
def test_a_day_may_be_given_in_words(space, limits, days):
    for day, ware in {"02-20": "mugs", "02-23": "bowls", "03-01": "vases", "03-03": "tiles"}.items():
        space.write(f"memory/2026-{day}.md", f"- Fired {ware}\n")
    assert sorted(hit.path[12:17] for hit in space.memory.recall("fired", **limits).hits) == days


@pytest.mark.parametrize("day", ["some day", "yesterday or so", "2026-02-30"])
def test_words_that_are_no_day_are_refused(space, day):
    with pytest.raises(BadInput, match="not a date"):
        space.memory.recall("fired", since=day)


@pytest.mark.parametrize("name", ["Marrowgate", "marrowgate clay", "customer-4"])
def test_entity_names_the_page_that_reflect_keeps(space, name):
    space.write("bank/entities/customer-4.md", "# Marrowgate Clay\n\n- Owner: Bettina\n")
    assert "bank/entities/customer-4.md." in space.run("entity", name).stdout
    assert space.memory.entity(name, audience="group").page is None


def test_a_closing_is_not_quoted_back_as_related_memory(space):
    space.with_reader().memory.task_add("Call the landlord")
    said = space.run("turn", "called the landlord").stdout
    assert "Closed " in said
    assert "daily-tasks" not in said


def test_history_and_entity_speak_the_owners_language(plain_space, monkeypatch):
    old = plain_space.memory.remember("小王在杭州", about="小王")
    new = plain_space.memory.remember("小王在苏州", about="小王", replaces=old.id, why="搬家")
    monkeypatch.setenv("JIZHU_LANGUAGE", "zh")
    printed = plain_space.run("history", new.id).stdout
    assert "（结束原因：搬家）" in printed
    assert "至 现在：" in printed
    assert "条笔记" in plain_space.run("entity", "小王").stdout
