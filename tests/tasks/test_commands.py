"""Tasks as a user meets them: commands, records, sweeping and faults."""

import subprocess
import sys

import pytest

from jizhu.errors import Ambiguous, BadInput, NotFound, WriteFailed
from jizhu.tasks import idle_days, sweep_finished
from jizhu.workspace import Workspace

BOARD, RECORD = "active-tasks.md", "memory/daily-tasks/2026-03-04.md"


def test_a_task_from_start_to_finish_in_separate_processes(plain_space):
    added = plain_space.json("task", "add", "发布通知", "--project", "官网", process=True)
    assert {"id", "title", "status", "project", "path", "line"} <= added.keys()
    assert (added["status"], added["project"]) == ("open", "官网")
    assert plain_space.json("task", "start", added["id"])["status"] == "doing"
    assert plain_space.json("task", "done", "通知")["id"] == added["id"]
    assert plain_space.json("task", "list")["tasks"] == []
    assert [task["status"] for task in plain_space.json("task", "list", "--all")["tasks"]] == ["done"]
    assert "完成：发布通知" in plain_space.read(RECORD)
    assert plain_space.json("task", "done", "别的", status=1)["error"]["code"] == "not-found"


def test_words_that_match_several_tasks_list_them_and_change_nothing(plain_space):
    plain_space.write(BOARD, "- [ ] Invoice Harlow\n- [ ] Invoice Pemberton\n")
    before = plain_space.files()
    with pytest.raises(Ambiguous, match=r"(?s)Invoice Harlow.*Invoice Pemberton"):
        plain_space.memory.task_done("invoice")
    assert plain_space.files() == before


def test_a_number_does_not_match_a_longer_one(plain_space):
    plain_space.write(BOARD, "- [ ] Edit episode 12\n")
    with pytest.raises(NotFound):
        plain_space.memory.task_done("episode 1")


def test_ids_stay_when_lines_move(plain_space):
    plain_space.write(BOARD, "## To do\n- [ ] Kiln\n- [ ] Wheel\n")
    before = {task.title: task.id for task in plain_space.memory.task_list().tasks}
    plain_space.write(BOARD, "# Board\n\n## Doing\n- [ ] Clay\n- [ ] Wheel\n\n## Done\n- [x] Kiln\n")
    assert before.items() < {t.title: t.id for t in plain_space.memory.task_list(all=True).tasks}.items()


def test_repeating_a_command_writes_nothing(plain_space):
    task = plain_space.memory.task_add("Kiln")
    assert plain_space.memory.task_add(" kiln ") == task
    plain_space.memory.task_done(task.id)
    before = plain_space.files()
    assert plain_space.memory.task_done(task.id).status == "done"
    assert plain_space.files() == before
    assert plain_space.memory.task_add("Kiln") == task


def test_a_title_cannot_forge_a_task_or_heading_or_keep_a_secret(plain_space):
    key = "sk-" + "abcdefghij" * 4
    plain_space.memory.task_add(f"Kiln\n## Done\n- [x] forged {key}")
    assert [task.status for task in plain_space.memory.task_list(all=True).tasks] == ["open"]
    assert "\n## Done" not in plain_space.read(BOARD)
    assert key not in plain_space.read(BOARD)


@pytest.mark.parametrize("title", ["", " \n", "!!!", "x" * 1001])
def test_a_useless_title_is_refused(plain_space, title):
    with pytest.raises(BadInput):
        plain_space.memory.task_add(title)
    assert BOARD not in plain_space.files()


def test_a_task_is_not_closed_when_its_record_cannot_be_written(plain_space):
    plain_space.write(BOARD, "- [ ] Kiln\n")
    plain_space.write("memory/daily-tasks", "a file in the folder's place")
    with pytest.raises(WriteFailed):
        plain_space.memory.task_done("kiln")
    assert plain_space.read(BOARD) == "- [ ] Kiln\n"


def test_concurrent_additions_are_all_kept(plain_space):
    script = "import sys, jizhu; m = jizhu.Memory(sys.argv[1])\n"
    script += "for n in range(10): m.task_add(f'job {sys.argv[2]} {n}')"
    writers = [subprocess.Popen([sys.executable, "-c", script, plain_space.root, name]) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert len({task.id for task in plain_space.memory.task_list().tasks}) == 40


def test_a_sweep_moves_finished_tasks_word_for_word_and_once(plain_space):
    waiting = "- [x] Move house\n  - [ ] return keys\n- [ ] Wheel\n  - [x] order it\n"
    plain_space.write(BOARD, f"- [x] Kiln\n  - cost 40\n{waiting}- [-] Raku\n")
    workspace, before = Workspace(plain_space.root), plain_space.files()
    planned = sweep_finished(workspace, dry_run=True)
    assert plain_space.files() == before
    assert sweep_finished(workspace) == planned
    assert [(swept.task.title, swept.to) for swept in planned] == [("Kiln", RECORD), ("Raku", RECORD)]
    assert plain_space.read(BOARD) == waiting
    record = plain_space.read(RECORD)
    assert "- [x] Kiln\n  - cost 40\n" in record
    assert sweep_finished(workspace) == []


def test_a_swept_number_is_not_given_out_again(plain_space):
    plain_space.write(BOARD, "- [ ] T-1 Wheel\n- [x] T-2 Clay\n")
    sweep_finished(Workspace(plain_space.root))
    assert plain_space.memory.task_add("Kiln").id == "T-3"


def test_a_task_is_idle_until_its_own_lines_change(plain_space):
    plain_space.memory.task_add("Kiln")
    plain_space.memory.task_add("Wheel")
    plain_space.at("2026-03-20T10:00:00Z")
    plain_space.memory.task_start("wheel")
    plain_space.at("2026-03-24T10:00:00Z")
    idle = {task.title: days for task, days in idle_days(Workspace(plain_space.root))}
    assert idle == {"Kiln": 20, "Wheel": 4}


def test_a_title_that_ends_in_a_backslash_keeps_its_project(plain_space):
    task = plain_space.memory.task_add("清理磁盘 D:\\", project="运维")
    assert (task.title, task.project) == ("清理磁盘 D:\\", "运维")
