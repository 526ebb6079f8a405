"""Score the reader as `turn` runs it, on messages that it was not trained on.

With a file of `{"text"}` lines, say instead how many of those it leaves out.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from spans import marked

from examples import Example, read
from jizhu.conversation.assignments import assigned
from jizhu.conversation.capture import worth_keeping
from jizhu.models import LARGE_ENCODER
from jizhu.models.local import LocalEncoder
from jizhu.models.reader import ADAPTERS, LASTING, Reader

TESTS = Path(__file__).with_name("test")


def show(title: str, results: Sequence[bool]) -> None:
    if results:
        print(f"  {title}: {sum(results)} of {len(results)} ({sum(results) / len(results):.1%})")


def score_messages(reader: Reader, examples: Sequence[Example]) -> None:
    def labelled(*labels: str) -> list[str]:
        return [example.text for example in examples if example.labels[0] in labels]

    lasting, others = labelled(*LASTING, "task"), labelled("none", "quoted", "forget", "private")
    show("lasting, kept", [bool(worth_keeping(text, reader)) for text in lasting])
    show("others, left out", [not worth_keeping(text, reader) for text in others])
    show("someone else's, left out", [not worth_keeping(text, reader) for text in labelled("quoted")])
    show("asks to forget, seen", [reader.read(text).forget for text in labelled("forget")])
    show("off the record, seen", [reader.read(text).off_record for text in labelled("private")])
    public = [example.text for example in examples if example.labels != ["private"]]
    show("wrongly taken for off the record", [reader.read(text).off_record for text in public])


def shipped_reader() -> Reader:
    return Reader(LocalEncoder.shared(LARGE_ENCODER, progress=True), ADAPTERS)


def messages(reader: Reader) -> None:
    for path in sorted((TESTS / "messages").glob("*.txt")):
        print(path.stem)
        score_messages(reader, read(path))


def assignments(reader: Reader) -> None:
    """A task is found if one title holds its middle, and no other task's."""
    print("assignments")
    found, junk = [], []
    for text, spans in marked(TESTS / "assignments.txt"):
        places = [(at := text.index(title), at + len(title)) for title in assigned(text, reader)]
        held = [[span for span in spans if start <= sum(span) / 2 < end] for start, end in places]
        found += [[span] in held for span in spans]
        junk += [not some for some in held]
    show("tasks, found", found)
    show("titles that are no task", junk)


SCORERS = {"messages": messages, "assignments": assignments}

if __name__ == "__main__":
    if len(sys.argv) == 1:
        for scorer in SCORERS.values():
            scorer(shipped_reader())
    for name in sys.argv[1:]:
        lines, reader = Path(name).read_text("utf-8-sig").split("\n"), shipped_reader()
        show(
            f"{name}, left out",
            [not worth_keeping(json.loads(n)["text"], reader) for n in lines if n.strip()],
        )
