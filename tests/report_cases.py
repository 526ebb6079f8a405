"""The labelled done-reports in tests/tasks/reports, and how the matcher does on them."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from jizhu.tasks.board import parse_board
from jizhu.tasks.listing import as_task
from jizhu.tasks.reports import reported_done

FOLDER = Path(__file__).parent / "tasks" / "reports"


class Result(NamedTuple):
    """Tasks are counted from the top of the board."""

    message: str
    done: set[int]
    unclear: set[int]
    closed: set[int]
    offered: set[int]


def results(name):
    for file in sorted((FOLDER / name).glob("*.txt")):
        board, cases = file.read_text("utf-8").split("\n---\n")
        tasks = [as_task(entry, file.name, date(2026, 3, 4)) for entry in parse_board(board.encode()).entries]
        for case in cases.splitlines():
            label, message = case.split(" | ", 1)
            numbers = {int(number) for number in label.strip("?-").split(",") if number}
            found = reported_done(message.replace("\\n", "\n"), tasks)
            closed, offered = ({tasks.index(task) + 1 for task in some} for some in found)
            done, unclear = (set(), numbers) if label.startswith("?") else (numbers, set())
            yield Result(message, done, unclear, closed, offered)
