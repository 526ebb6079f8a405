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


@pytest.mark.parametrize(
    ("said", "due"),
    [
        ("Remind me on Feb 2 to buy a gift", "2027-02-02"),
        ("Remind me March 3 at 9am to buy a gift", "2027-03-03"),
        ("Remind me to buy a gift on the 20th of February", "2027-02-20"),
        ("2月2号提醒我买礼物", "2027-02-02"),
        ("提醒我在3月1号买礼物", "2027-03-01"),
        ("Remind me to file the March 2 minutes", "None"),
        ("Remind me to file the minutes from March 2", "None"),
        ("提醒我整理3月2号的会议纪要", "None"),
        ("Remind me to pay the bill, due March 2", "2026-03-02"),
        ("Remind me every Monday to water the ferns", "2026-03-09"),
        ("Remind me to water the ferns each Wednesday", "2026-03-11"),
        ("Remind me on Fridays to water the ferns", "2026-03-06"),
        ("Remind me every morning to water the ferns", "2026-03-05"),
        ("Remind me on the 2nd of every month to pay rent", "2026-04-02"),
        ("Remind me tomorrow to make the job run every Monday", "2026-03-05"),
        ("每周一提醒我浇花", "2026-03-09"),
        ("提醒我每个星期五浇花", "2026-03-06"),
        ("每天提醒我浇花", "2026-03-05"),
        ("每个月2号提醒我交房租", "2026-04-02"),
        ("每月底提醒我交房租", "2026-03-31"),
        ("每年2月20号提醒我续费", "2027-02-20"),
        ("Remind me to check every link", "None"),
        ("提醒我检查每个链接", "None"),
    ],
)
def test_a_reminders_day_is_ahead(plain_space, said, due):
    plain_space.memory.turn(said, recall=False)
    assert [str(task.due) for task in plain_space.memory.task_list().tasks] == [due]


def test_a_weekly_reminder_comes_up_until_it_is_closed_and_can_be_set_again(plain_space):
    memory, said = plain_space.memory, "Remind me every Monday to water the ferns"
    memory.turn(said, recall=False)
    plain_space.at("2026-03-09T10:00:00Z")
    assert "Due today: water the ferns" in memory.standing().reminders
    memory.task_done("ferns")
    assert memory.standing().reminders == ""
    memory.turn(said, recall=False)
    assert [(t.status, str(t.due)) for t in memory.task_list(all=True).tasks] == [("open", "2026-03-16")]


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    ("first", "again", "title"),
    [
        ("pay rent by Friday", "pay rent by Monday", "pay rent by Monday (2026-03-09)"),
        ("pay rent", "pay rent, due March 9", "pay rent, due March 9"),
        ("pay rent, due 03-27", "pay rent before Monday", "pay rent before Monday (2026-03-09)"),
        ("周五前交房租", "下周一之前交房租", "下周一（2026-03-09）之前交房租"),
        ("交房租，截止明天", "交房租，截止 03-09", "交房租，截止 03-09"),
    ],
)
def test_a_task_added_again_takes_the_new_deadline(plain_space, first, again, title, closed):
    memory = plain_space.memory
    task = memory.task_add(first)
    if closed:
        memory.task_done(task.id)
    memory.task_add(again)
    tasks = memory.task_list(all=True).tasks
    assert [(task.title, task.status, str(task.due)) for task in tasks] == [(title, "open", "2026-03-09")]


@pytest.mark.parametrize(
    "titles",
    [
        ("Slides for Friday's talk", "Slides for Monday's talk"),
        ("Rehearse before Friday's talk", "Rehearse before Monday's talk"),
        ("Call Ida on Friday", "Call Ida on Monday"),
        ("周五去前台取件", "周一去前台取件"),
        ("周五前往上海", "周一前往上海"),
    ],
)
def test_a_day_that_is_no_deadline_tells_two_tasks_apart(plain_space, titles):
    assert len({plain_space.memory.task_add(title).id for title in titles}) == 2
    assert len(plain_space.memory.task_list().tasks) == 2
