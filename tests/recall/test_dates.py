from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jizhu.language.periods import find_dates

WEDNESDAY = date(2026, 3, 18)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("昨天做了什么", "03-17", "03-17"),
        ("大前天", "03-15", "03-15"),
        ("上周三下午", "03-11", "03-11"),
        ("這週一", "03-16", "03-16"),
        ("上个月底", "02-21", "02-28"),
        ("3月初", "03-01", "03-10"),
        ("三月五号", "03-05", "03-05"),
        ("3天前", "03-15", "03-15"),
        ("最近三天", "03-15", "03-18"),
        ("last Tuesday", "03-17", "03-17"),
        ("last Wednesday", "03-11", "03-11"),
        ("last week", "03-09", "03-15"),
        ("on Feb 3rd", "02-03", "02-03"),
        ("3 February, 2026", "02-03", "02-03"),
        ("in early January", "01-01", "01-10"),
        ("2026/1/9", "01-09", "01-09"),
    ],
)
def test_dates(text, first, last):
    assert [(str(a), str(b)) for a, b in find_dates(text, WEDNESDAY).periods] == [
        (f"2026-{first}", f"2026-{last}")
    ]


def test_a_date_without_a_year_is_never_in_the_future():
    assert find_dates("5月2号", WEDNESDAY).periods[0].first == date(2025, 5, 2)


@pytest.mark.parametrize(
    "text", ["may I deploy", "port 8080", "v2.1.3", "每周一发布", "一周一次", "13月", "3号机器"]
)
def test_what_is_no_date(text):
    assert find_dates(text, WEDNESDAY).periods == []


WORDS = "上 这 周 个 月 年 日 号 初 前 天 三 十 0 2 31 999 2026 - last may week ago of days on the st".split()  # noqa: SIM905


@given(st.lists(st.sampled_from([*WORDS, " "])).map("".join), st.dates())
def test_any_text_gives_ordered_periods(text, today):
    assert all(first <= last for first, last in find_dates(text, today).periods)
