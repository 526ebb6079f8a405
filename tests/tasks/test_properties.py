"""On any board, a write changes only its own task's lines."""

from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st

from jizhu import Memory
from jizhu.tasks import FINISHED, sweep_finished
from jizhu.workspace import Workspace

# A form's lines above its tasks, one task, and the marks that it may have.
FORMS = [
    ("", "- [{mark}] {title}", " x~"),
    ("", "{n}. [{mark}] {title}\n   - detail of {title}", " X"),
    ("", "- {mark} {title}", ["✅", "⏳", "🔄"]),
    ("", "- **{title}** — call back{mark}", [""]),
    ("", "\n### {n}. {title}\n**Status:** {mark}", ["🟡 waiting", "done", "进行中"]),
    ("\n| 任務 | 狀態 |\n|---|---|\n", "| {title} | {mark} |", ["✅ 完成", "進行中", "待办"]),
    ("\n| Task | Owner |\n|---|---|\n", "| {title} | Lin{mark} |", [""]),
]
HEADINGS = ["## To do", "## 🔴 Urgent", "## 进行中", "## Blocked", "## ✅ Done", "## 陶窑"]
ENDINGS = ["", "\n## Rules\n- mark it done\n", "\n```\n- [ ] sample\n", "\n---\n*Last updated: 2026-03-01*\n"]
STATUS_AFTER = {"start": "doing", "block": "blocked", "done": "done", "cancel": "cancelled"}
PIECES = [
    "修窑",
    "kiln",
    " ",
    "\n",
    "|",
    "# ",
    "- ",
    "[x]",
    "✅",
    "**",
    "~~",
    "(done)",
    "：",
    "T-1",
    "```",
    "\\",
]
PIECES += ["<!--", "None", "Status: done", "(project: a)", "1. ", "\r", "\u2028", "## Done", "Rules"]


@st.composite
def boards(draw):
    text, count = "# Tasks\n", 0
    for heading in draw(st.lists(st.sampled_from(HEADINGS), min_size=1, max_size=3, unique=True)):
        above, line, marks = draw(st.sampled_from(FORMS))
        text += f"\n{heading}\n{above}"
        for n in range(1, draw(st.integers(2, 4))):
            count += 1
            title = f"{draw(st.sampled_from(['kiln', '订釉料']))} {count:02}号"
            text += line.format(n=n, title=title, mark=draw(st.sampled_from(marks))) + "\n"
    text += draw(st.sampled_from(ENDINGS))
    text = text.rstrip("\n") if draw(st.booleans()) else text
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace(
        "\n", draw(st.sampled_from(["\n", "\r\n"]))
    ), count


@contextmanager
def opened(board):
    with TemporaryDirectory() as folder, Memory(folder) as memory:
        file = Path(folder, "active-tasks.md")
        file.write_bytes(board[0].encode())
        tasks = memory.task_list(all=True).tasks
        assert len(tasks) == board[1]
        yield memory, tasks, lambda: file.read_bytes().decode()


def lines(text):
    return [line for line in text.splitlines() if line]


def without(text, title):
    """The lines that are not this task's. A status field belongs to the heading above it."""
    every = lines(text)
    above = ["", *every]
    return [
        x for x, y in zip(every, above, strict=False) if title not in x and not (title in y and "Status" in x)
    ]


def standing(tasks, but):
    return {task.id: (task.title, task.status, task.project) for task in tasks if task.id != but.id}


def assert_saved_alike(before, after):
    assert after.startswith("\ufeff") == before.startswith("\ufeff")
    assert after.count("\r\n") == (after.count("\n") if "\r\n" in before else 0)


@given(boards(), st.data())
def test_changing_a_status_touches_no_other_line(board, data):
    with opened(board) as (memory, tasks, read):
        task = data.draw(st.sampled_from(tasks))
        for command in data.draw(
            st.lists(st.sampled_from([*STATUS_AFTER, "reopen"]), min_size=1, max_size=3)
        ):
            changed = getattr(memory, f"task_{command}")(task.id)
            assert changed.id == task.id
            assert (
                changed.status not in FINISHED
                if command == "reopen"
                else changed.status == STATUS_AFTER[command]
            )
            now = memory.task_list(all=True).tasks
            assert changed in now
            assert standing(now, task) == standing(tasks, task)
            name = task.title.partition(" —")[0]
            assert without(read(), name) == without(board[0], name)
            assert_saved_alike(board[0], read())


@given(
    boards(),
    st.lists(st.sampled_from(PIECES), max_size=5),
    st.integers(0, 5),
    st.sampled_from([None, "陶窑", "a|b)"]),
)
def test_adding_any_title_adds_one_open_task_and_only_inserts(board, pieces, at, project):
    title = "".join([*pieces[:at], "new", *pieces[at:]])
    with opened(board) as (memory, tasks, read):
        added = memory.task_add(title, project=project)
        assert (added.title, added.status, added.project) == (" ".join(title.split()), "open", project)
        assert standing(memory.task_list(all=True).tasks, added) == standing(tasks, added)
        remaining = iter(lines(read()))
        assert all(line in remaining for line in lines(board[0]))
        assert_saved_alike(board[0], read())


@given(boards())
def test_a_sweep_loses_no_line_and_no_unfinished_task(board):
    with opened(board) as (memory, tasks, read):
        sweep_finished(Workspace(memory.path))
        left = [(task.id, task.status) for task in memory.task_list(all=True).tasks]
        assert left == [(task.id, task.status) for task in tasks if task.status not in FINISHED]
        records = "".join(file.read_text("utf-8") for file in memory.path.glob("memory/daily-tasks/*.md"))
        assert not Counter(lines(board[0])) - Counter(lines(read()) + lines(records))
