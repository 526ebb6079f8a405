import shlex

import pytest

RULES = "# Rules\n- {}\n- Keep the workshop door locked\n- 猫粮放在阳台的柜子里\n"
KEPT = "Nightly snapshots are kept for {} days"


def outdated(space):
    return [finding for finding in space.memory.doctor().findings if finding.check == "outdated-note"]


def changed(space, day, days):
    space.write(f"memory/2026-{day}.md", f"- Nightly snapshots are now kept for {days} days\n")


@pytest.fixture
def stale(plain_space):
    plain_space.write("MEMORY.md", RULES.format(KEPT.format(14)))
    changed(plain_space, "03-01", 45)
    return plain_space


@pytest.mark.parametrize(
    ("rule", "logged", "values"),
    [
        ("模型调用每月预算 600 元，用到八成提醒", "老板同意把每月预算提到 900 元", "600 元 / 900 元"),
        ("Studio plan: $39 a month", "Raised the Studio plan to $45 a month", "$39 / $45"),
    ],
)
def test_a_value_that_a_log_changed_is_raised_with_both_places(space, rule, logged, values):
    space.write("MEMORY.md", RULES.format(rule))
    space.write("memory/2026-03-01.md", f"- Swept the floor\n- {logged}\n- Lunch moved to 13:00\n")
    [finding] = outdated(space)
    assert finding.refs == ["MEMORY.md:2"]
    assert f"({values}, memory/2026-03-01.md:2)" in finding.message


def test_a_review_clears_it_until_the_next_change(stale):
    [finding] = outdated(stale)
    stale.run(*shlex.split(finding.remedy)[1:])
    assert outdated(stale) == []
    changed(stale, "03-05", 60)
    stale.at("2026-03-06T09:00")
    assert len(outdated(stale)) == 1


def test_an_edit_clears_it_though_an_earlier_log_gives_a_third_value(stale):
    changed(stale, "02-20", 30)
    stale.write("MEMORY.md", RULES.format(KEPT.format(45)))
    assert outdated(stale) == []


def test_a_rule_that_was_replaced_since_is_the_later_word(stale):
    stale.memory.remember(KEPT.format(90), replaces="MEMORY.md:2")
    assert outdated(stale) == []


def test_an_old_log_and_a_forgotten_line_raise_nothing(stale):
    stale.at("2026-05-01T09:00")
    assert outdated(stale) == []
    stale.at("2026-03-04T09:00")
    stale.memory.forget("memory/2026-03-01.md:1")
    assert outdated(stale) == []
