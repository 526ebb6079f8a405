"""Files as people really save them are read, or named."""

import pytest

from jizhu.errors import Unreadable

BOARD = "active-tasks.md"


def titles(space):
    return [task.title for task in space.memory.task_list(all=True).tasks]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("gbk", "给房东交房租"), ("gbk", "买米"), ("big5", "繳房租"), ("shift_jis", "家賃を払う")],
)
def test_a_file_in_another_encoding_is_named_and_never_written_to(plain_space, encoding, words):
    plain_space.write("MEMORY.md", f"# Memory\n- {words}\n".encode(encoding))
    plain_space.write(BOARD, f"- [ ] {words}\n".encode(encoding))
    before = plain_space.files()
    for path, command, status in [
        ("MEMORY.md", ["boot"], 0),
        ("MEMORY.md", ["get", "MEMORY.md"], 1),
        ("MEMORY.md", ["remember", "--core", "喝红茶"], 1),
        (BOARD, ["task", "list"], 0),
        (BOARD, ["task", "add", "买菜"], 1),
        (BOARD, ["task", "done", "房租"], 1),
        (BOARD, ["tidy", "--dry-run"], 0),
    ]:
        done = plain_space.run(*command, status=status)
        assert f"{path} is not UTF-8" in done.stdout + done.stderr, command
        assert "\ufffd" not in done.stdout
    assert "MEMORY.md is not UTF-8" in " ".join(plain_space.memory.recall("房租").warnings)
    assert plain_space.files() == before


def test_a_few_damaged_bytes_leave_the_rest_readable(plain_space):
    plain_space.write(BOARD, "- [ ] 给房东交房租\n- [ ] 买".encode() + "米".encode()[:2] + b"\n")
    assert titles(plain_space)[0] == "给房东交房租"


@pytest.mark.parametrize("path", ["Active-Tasks.md", "ACTIVE-TASKS.md", "memory/active-tasks.MD"])
def test_a_board_is_found_whatever_the_case_of_its_name(plain_space, path):
    plain_space.write(path, "- [ ] Kiln\n")
    plain_space.memory.task_add("Wheel")
    assert plain_space.read(path) == "- [ ] Kiln\n- [ ] Wheel\n"


@pytest.mark.parametrize(
    ("path", "call"),
    [("memory/shared/knowledge-base.JSON", "kb_list"), ("memory/Snippets.json", "snippet_list")],
)
def test_a_store_with_capitals_in_its_name_is_named(plain_space, path, call):
    plain_space.write(path, "[]")
    assert any(f"{path} is not read" in warning for warning in plain_space.memory.recall("kiln").warnings)
    if not plain_space.exists(path.lower()):  # as it does where names ignore case
        with pytest.raises(Unreadable, match="Rename it"):
            getattr(plain_space.memory, call)()


def test_checkboxes_in_a_callout_are_tasks_and_those_in_a_quote_are_not(plain_space):
    plain_space.write(BOARD, "> - [ ] Quoted\n\n> [!todo]- Today\n> - [ ] Kiln\n> - [ ] Wheel\n")
    plain_space.memory.task_done("kiln")
    plain_space.memory.task_add("Clay")
    assert plain_space.read(BOARD).endswith("> - [x] Kiln\n> - [ ] Wheel\n> - [ ] Clay\n")
    plain_space.memory.tidy()
    assert titles(plain_space) == ["Wheel", "Clay"]
    assert plain_space.memory.task_reopen("kiln").status == "open"


@pytest.mark.parametrize("fence", ["```sh", "~~~"])
def test_a_fence_that_hides_the_rest_of_a_board_is_named(plain_space, fence):
    plain_space.write(BOARD, f"- [ ] Kiln\n\n{fence}\nls\n\n- [ ] Wheel\n")
    assert f"{BOARD}:3 is never closed" in plain_space.memory.task_list().warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "### Invoices\n- Status: nothing running\n- Last run: March\n",
        "## In progress\n### 发票\n**状态：** 暂无任务\n",
        "### Backups\nStatus: ✅ idle\n",
        "## Restart steps\n1. Read this file\n2. ✅ Check the logs\n",
        "## 重启后的恢复流程\n1. 读这个文件\n",
        "## On restart\n- Resume what is in progress\n",
    ],
)
def test_only_work_is_a_task_and_tidy_touches_nothing_else(plain_space, text):
    board = f"# Tasks\n\n## Next steps\n1. Kiln\n\n{text}"
    plain_space.write(BOARD, board)
    assert titles(plain_space) == ["Kiln"]
    plain_space.memory.tidy()
    assert plain_space.read(BOARD) == board
