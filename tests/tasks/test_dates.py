"""Relative days, and tasks that are dated, reopened or kept elsewhere. Today is Wednesday 2026-03-04."""

from datetime import date

import pytest

from jizhu.errors import BadInput
from jizhu.language.relative_dates import day_meant, with_dates
from jizhu.tasks import set_due, sweep_finished
from jizhu.workspace import Workspace

TODAY, BOARD = date(2026, 3, 4), "active-tasks.md"
MEANT = {
    "2026-03-04": ["tonight", "Wednesday", "今晚交", "by EOD"],
    "2026-03-05": ["due Tomorrow", "明早打电话", "明天下午"],
    "2026-03-06": ["by Friday", "截止周五", "這週五", "by fri", "end of the week", "后天", "周五下班前"],
    "2026-03-08": ["this weekend", "周日", "礼拜天"],
    "2026-03-09": ["下周一", "next Monday", "Monday", "星期一", "Monday next week"],
    "2026-03-15": ["next week", "下个星期", "by the 15th", "15号前交"],
    "2026-03-17": ["下下周二"],
    "2026-03-25": ["in three weeks", "三周后", "3 weeks from now", "21天内"],
    "2026-03-31": ["月底", "by the end of the month", "end of March", "本月底"],
    "2026-04-02": ["4月2号提醒我给朵朵买礼物", "四月二日", "April 2nd", "2 April", "下个月2号", "４月２号"],
    "2026-04-04": ["in a month", "一个月后"],
    "2026-12-31": ["年底", "Dec 31"],
    "2027-01-10": ["1月10号", "明年1月10号", "January 10, 2027"],
    "None": [
        *(
            "every Friday",
            "每周五",
            "每个月5号",
            "每年4月2号",
            "每月底",
            "Black Friday",
            "今日头条",
            "2月30号",
        ),
        *(
            "yesterday",
            "上周五",
            "last Friday",
            "port 8080",
            "I may go",
            "3号楼",
            "on the 3rd floor",
            "一周三次",
        ),
    ],
}


@pytest.mark.parametrize(("day", "text"), [(day, text) for day, texts in MEANT.items() for text in texts])
def test_the_day_meant(day, text):
    assert str(day_meant(text, TODAY)) == day


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Flying to Oslo tomorrow.", "Flying to Oslo tomorrow (2026-03-05)."),
        ("Yesterday's build broke", "Yesterday's (2026-03-03) build broke"),
        ("上周五签了，下周一开工", "上周五（2026-02-27）签了，下周一（2026-03-09）开工"),
        ("Away next week…", "Away next week (2026-03-09 to 2026-03-15)…"),
        ("仓库周一不发货，月底结账", "仓库周一不发货，月底结账"),
        ("We met on Friday, 2026-02-27", "We met on Friday, 2026-02-27"),
    ],
)
def test_relative_days_carry_their_date_once(said, kept):
    assert with_dates(said, TODAY) == kept
    assert with_dates(kept, date(2026, 7, 1)) == kept


@pytest.mark.parametrize(
    ("title", "due"),
    [
        ("Pay the water bill, due tomorrow", "2026-03-05"),
        ("给王总打款，截止周五", "2026-03-06"),
        ("4月2号给朵朵买礼物", "2026-04-02"),
        ("Slides for Monday's talk, due tomorrow", "2026-03-05"),
        ("Slides for Monday's talk, due 2026-03-06", "2026-03-06"),
        ("Write up yesterday's call by Friday", "2026-03-06"),
        ("续费域名，截止 3月27日", "2026-03-27"),
        ("Renew the passport, due Dec 31", "2026-12-31"),
        ("整理昨天的会议纪要", "None"),
        ("整理3月2号的会议纪要", "None"),
    ],
)
def test_a_task_keeps_the_day_that_was_meant(plain_space, title, due):
    task = plain_space.memory.task_add(title)
    assert plain_space.memory.task_add(title) == task
    plain_space.at("2026-04-20T10:00:00Z")
    assert [str(task.due) for task in plain_space.memory.task_list().tasks] == [due]


def test_a_due_day_can_be_given_and_moved(plain_space):
    memory = plain_space.memory
    assert memory.task_add("Kiln", due="Friday").due == date(2026, 3, 6)
    assert memory.task_add("Kiln").due == date(2026, 3, 6)
    memory.task_add("Kiln", due=date(2026, 3, 1))
    assert [(task.due, task.overdue) for task in memory.task_list().tasks] == [(date(2026, 3, 1), True)]
    with pytest.raises(BadInput, match="Give a date"):
        memory.task_add("Wheel", due="soon")


@pytest.mark.parametrize(
    "board",
    [
        "- [ ] Kiln, due 03-20 (project: shop)\n",
        "| Task | Status | Due |\n|---|---|---|\n| Kiln | open | 03-20 |\n",
        "| Task | Status |\n|---|---|\n| Kiln | open |\n",
        "### Kiln\n- Status: waiting\n- Due: soon\n",
    ],
)
def test_a_task_is_dated_in_its_boards_style(plain_space, board):
    plain_space.write(BOARD, board)
    set_due(Workspace(plain_space.root), "kiln", date(2026, 4, 1))
    assert [task.due for task in plain_space.memory.task_list().tasks] == [date(2026, 4, 1)]
    assert plain_space.read(BOARD).count("\n") == board.count("\n")


@pytest.mark.parametrize(
    "board",
    [
        "- [ ] Pay the rent\n  - to Mrs Ames\n- [ ] Wheel\n",
        "## Home\n- [ ] T-7 Pay the rent\n- [ ] T-8 Wheel\n",
        "## To do\n- Pay the rent\n- Wheel\n## Done\n",
        "| Task | Status |\n|---|---|\n| Pay the rent | open |\n| Wheel | open |\n",
        "## Pay the rent\nStatus: open\n\n## Wheel\nStatus: open\n",
    ],
)
@pytest.mark.parametrize("by", ["words", "id"])
def test_a_swept_task_can_be_reopened(plain_space, board, by):
    plain_space.write(BOARD, board)
    closed = plain_space.memory.task_done("rent")
    plain_space.at("2026-03-09T10:00:00Z")
    assert sweep_finished(Workspace(plain_space.root))
    if by == "id":  # as if it had been ticked by hand
        (plain_space.root / "memory/daily-tasks/2026-03-04.md").unlink()
    for _ in range(2):
        task = plain_space.memory.task_reopen("rent" if by == "words" else closed.id)
        assert (task.id, task.title, task.project, task.status) == (
            closed.id,
            closed.title,
            closed.project,
            "open",
        )
    assert len(plain_space.memory.task_list(all=True).tasks) == 2
    assert ("Mrs Ames" in plain_space.read(BOARD)) == ("Mrs Ames" in board)


def test_a_closed_task_whose_line_was_deleted_can_be_reopened(plain_space):
    plain_space.memory.task_done(plain_space.memory.task_add("交房租", project="家").id)
    plain_space.write(BOARD, "")
    task = plain_space.memory.task_reopen("房租")
    assert (task.title, task.project, task.path) == ("交房租", "家", BOARD)


def test_an_empty_list_points_to_open_items_elsewhere(plain_space):
    plain_space.write("memory/2026-03-01.md", "- [x] glaze\n- [ ] order clay\n```\n- [ ] sample\n```\n")
    plain_space.write("MEMORY.md", "## 待处理问题\n- 登录超时\n- ✅ 证书\n## 偏好\n- 喝茶\n")
    [hint] = plain_space.memory.task_list().warnings
    assert "MEMORY.md:2 (1), memory/2026-03-01.md:2 (1)" in hint
    plain_space.memory.task_add("Kiln")
    assert plain_space.memory.task_list().warnings == []
