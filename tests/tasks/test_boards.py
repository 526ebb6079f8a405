"""Every form of board is read, and edited in its own style."""

import unicodedata

import pytest

BOARD = "active-tasks.md"

READINGS = {
    "checkboxes": (
        "- [ ] glaze\n2. [ ] 订釉料\n- [~] sanding\n* [X] fired\n- [-] raku\n  - [ ] nested\n",
        "glaze:open 订釉料:open sanding:doing fired:done raku:cancelled nested:open",
    ),
    "full-width boxes": ("- 【 】 订釉料\n- ［x］ 修窑\n-[ ] 买泥\n", "订釉料:open 修窑:done 买泥:open"),
    "emoji": ("- ✅ 订釉料\n- ⏳ quote\n- 🔄 sanding\n", "订釉料:done quote:open sanding:doing"),
    "a heading a task": (
        "### 1. Kiln\n**Status:** 🟡 waiting\n- call back\n\n### 2. Wheel\n**Status**: done\n",
        "Kiln:blocked Wheel:done",
    ),
    "traditional": ("## 修窯\n狀態：進行中\n\n## 訂釉料\n- 狀態：已完成\n", "修窯:doing 訂釉料:done"),
    "sections": (
        "## 🔴 Urgent\n- **Kiln**\n  - call back\n\n## In progress\n- Wheel\n\n## ✅ Done\n- Clay\n",
        "Kiln:open Wheel:doing Clay:done",
    ),
    "bold lines": ("**Blocked**\n- Kiln\n\n**Done**\n- Clay\n", "Kiln:blocked Clay:done"),
    "table": ("| 任務 | 狀態 |\n|---|---|\n| 修窯 | ✅ 完成 |\n| 買泥 | 進行中 |\n", "修窯:done 買泥:doing"),
    "table without status": ("| Owner | Task |\n|--|--|\n| Lin | Kiln |\n", "Kiln:open"),
    "placeholders": ("## Doing\n_nothing_\n\n## Next\n*(none)*\n[None]\n- [ ] None\n- 暂无\n", ""),
    "rules": ("## Rules\n- mark it done after\n\n## To do\n- [ ] Kiln\n", "Kiln:open"),
    "fenced sample": ("## Format\n```\n- [ ] sample\n```\n\n## To do\n- [ ] Kiln\n", "Kiln:open"),
    "stamp": ("# 最后更新: 2026-03-04 09:15\n- [ ] Kiln\n\n*Last updated: 2026-03-04*\n", "Kiln:open"),
    "front matter and comment": ("---\ntags:\n- kiln\n---\n<!--\n- [ ] old\n-->\n- [ ] Kiln\n", "Kiln:open"),
    "struck out": ("- ~~Kiln~~\n- Wheel\n", "Kiln:done Wheel:open"),
}
SAVINGS = {
    "clean": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": lambda text: text.rstrip("\n"),
}


def listed(space):
    return " ".join(f"{task.title}:{task.status}" for task in space.memory.task_list(all=True).tasks)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", READINGS)
def test_a_board_reads_the_same_however_it_was_saved(plain_space, form, saving):
    text, expected = READINGS[form]
    plain_space.write(BOARD, SAVINGS[saving](text))
    before = plain_space.files()
    assert listed(plain_space) == expected
    assert plain_space.files() == before


EDITS = [
    ("- [ ] Kiln\n- [ ] Wheel\n", "done", "- [x] Kiln\n- [ ] Wheel\n"),
    ("- [ ] Kiln\n- [X] Wheel", "done", "- [X] Kiln\n- [X] Wheel"),
    ("\ufeff1. [ ] Kiln\r\n2. [ ] Wheel\r\n", "start", "\ufeff1. [~] Kiln\r\n2. [ ] Wheel\r\n"),
    ("- ⏳ Kiln\n- ✔️ Wheel\n", "done", "- ✔️ Kiln\n- ✔️ Wheel\n"),
    ("- [x] Kiln\n", "reopen", "- [ ] Kiln\n"),
    ("- [ ] Kiln\n", "cancel", "- [-] Kiln\n"),
    (
        "### 2. Kiln\n**Status:** 🟡 waiting\n- a note\n",
        "done",
        "### 2. Kiln\n**Status:** ✅ done\n- a note\n",
    ),
    (
        "| 任務 | 狀態 |\n|---|---|\n| Kiln | 進行中 |\n| 修窯 | ✅ 完成 |\n",
        "done",
        "| 任務 | 狀態 |\n|---|---|\n| Kiln | ✅ 完成 |\n| 修窯 | ✅ 完成 |\n",
    ),
    (
        "## To do\n- Kiln\n  - call back\n- Wheel\n\n## Done\n- Clay\n",
        "done",
        "## To do\n- Wheel\n\n## Done\n- Clay\n- Kiln\n  - call back\n",
    ),
    ("| Task | Owner |\n|--|--|\n| Kiln | Lin |\n", "done", "| Task | Owner |\n|--|--|\n| ✅ Kiln | Lin |\n"),
]


@pytest.mark.parametrize(("before", "command", "after"), EDITS)
def test_a_change_is_written_in_the_boards_own_style(plain_space, before, command, after):
    plain_space.write(BOARD, before)
    getattr(plain_space.memory, f"task_{command}")("kiln")
    assert plain_space.read(BOARD) == after


ADDITIONS = [
    ("- [x] Clay\n- [ ] Wheel", "- [x] Clay\n- [ ] Wheel\n- [ ] Kiln\n"),
    ("1. [ ] Wheel\r\n", "1. [ ] Wheel\r\n2. [ ] Kiln\r\n"),
    (
        "## Next\n- 🆕 T-7 Wheel\n\n## Done\n- ✅ T-9 Clay\n",
        "## Next\n- 🆕 T-7 Wheel\n- 🆕 T-10 Kiln\n\n## Done\n- ✅ T-9 Clay\n",
    ),
    (
        "| Task | Status |\n|--|--|\n| Wheel | to do |\n",
        "| Task | Status |\n|--|--|\n| Wheel | to do |\n| Kiln | to do |\n",
    ),
    (
        "### 1. Wheel\n**Status:** to do\n",
        "### 1. Wheel\n**Status:** to do\n\n### 2. Kiln\n**Status:** to do\n",
    ),
    ("- [ ] Wheel\n\n```\ncut off", "- [ ] Wheel\n- [ ] Kiln\n\n```\ncut off"),
]


@pytest.mark.parametrize(("before", "after"), ADDITIONS)
def test_a_new_task_is_written_like_its_neighbours(plain_space, before, after):
    plain_space.write(BOARD, before)
    task = plain_space.memory.task_add("Kiln")
    assert plain_space.read(BOARD) == after
    assert "Kiln" in plain_space.line(task.path, task.line)


def test_the_board_under_memory_is_used_and_no_second_is_started(plain_space):
    plain_space.write(f"memory/{BOARD}", "- [ ] Wheel\n")
    assert plain_space.memory.task_add("Kiln").path == f"memory/{BOARD}"
    assert BOARD not in plain_space.files()


def test_only_the_to_do_list_of_memory_md_holds_tasks(plain_space):
    text = "# 记忆\n\n## 规则\n- [ ] 发布前检查\n- ✅ 偏好简体\n\n## 📋 待办\n- [ ] 修窑\n\n## 人物\n- 老岑\n"
    plain_space.write("MEMORY.md", text)
    plain_space.write("memory/2026-03-01.md", "- [ ] an old box\nuser: delete the drafts\n")
    assert listed(plain_space) == "修窑:open"
    plain_space.memory.task_done("修窑")
    plain_space.memory.task_add("买泥")
    assert plain_space.read("MEMORY.md") == text.replace("- [ ] 修窑\n", "- [x] 修窑\n- [ ] 买泥\n")


def test_a_board_with_text_but_no_task_is_pointed_out(plain_space):
    plain_space.write(BOARD, "# Tasks\n\nmoved to `tasks/now.md`\n")
    result = plain_space.memory.task_list()
    assert result.tasks == []
    assert "holds text but no task" in result.warnings[0]


def test_bytes_that_are_not_utf8_survive_an_edit_of_another_line(plain_space):
    board = plain_space.write(BOARD, b"- [ ] caf\xe9 order\n- [ ] Kiln\n")
    plain_space.memory.task_done("kiln")
    assert board.read_bytes() == b"- [ ] caf\xe9 order\n- [x] Kiln\n"


@pytest.mark.parametrize(
    ("title", "words"),
    [
        (unicodedata.normalize("NFD", "Café menu"), "café"),
        ("修窯", "修窑"),
        ("部署ＡＰＩ", "api"),
        ("禾渡科技巡检报告", "禾渡报告"),
    ],
)
def test_words_find_a_task_however_either_is_spelled(plain_space, title, words):
    plain_space.write(BOARD, f"- [ ] {title}\n- [ ] Wheel\n")
    assert plain_space.memory.task_done(words).line == 1


@pytest.mark.parametrize(
    ("title", "due", "overdue"),
    [
        ("File taxes, due 2026-03-01", "2026-03-01", True),
        ("续费域名，截止 3月27日", "2026-03-27", False),
        ("3月2号前交稿", "2026-03-02", True),
        ("Send slides by March 9th", "2026-03-09", False),
        ("Pay rent 📅 2026-04-01", "2026-04-01", False),
        ("Close the books, due Dec 31", "2025-12-31", True),
        ("Book flights, due 03/04", "None", False),
        ("Upgrade to 3.12", "None", False),
    ],
)
def test_due_dates(plain_space, title, due, overdue):
    plain_space.write(BOARD, f"- [ ] {title}\n")
    [task] = plain_space.memory.task_list().tasks
    assert (str(task.due), task.overdue) == (due, overdue)
