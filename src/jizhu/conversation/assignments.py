"""The tasks that a message hands over for later, each in the owner's own words."""

from collections.abc import Iterator
from datetime import date

from jizhu.language.asking import reminder_in
from jizhu.language.messages import ends_of
from jizhu.language.relative_dates import mentions
from jizhu.models.reader import Reader
from jizhu.text.normal import HAN
from jizhu.text.patterns import regex
from jizhu.text.tokens import clip, count_tokens, last_tokens

_MOST_TASKS = 20
_MOST_PIECES = 24
_DATED_TOKENS = 40
_PIECE_TOKENS, _BEFORE_TOKENS = 20, 24
_ITEM = regex(
    r"(?m)(?:^[ \t]*[-*•] +(?:\[ \] )?|(?:^|(?<=[\s:：;；,，]))\d{1,2}(?:[.)] |[、）]|\.(?=[^\x00-\x7f])))"
)
_JOINT = r"\s*\b(?:and|then|also|plus)\s+|还有|然后|再就是|另外|以及"
# Wherever one task may end and the next begin. The reader says where one does.
_GAP = regex(
    rf"(?i)(?:[，。；：、！？\n]|[,.;:!?](?![\x21-\x7e])|\s[-–—+]\s|(?<=[{HAN}]) | (?=[{HAN}])|{_JOINT})"
    rf"(?:{_JOINT}|[\s,，])*"
)


def pieces(text: str) -> list[tuple[int, int]]:
    """Where each clause starts and ends."""
    edges = [0, *(edge for gap in _GAP.finditer(text) for edge in gap.span()), len(text)]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if text[a:b].strip()]


def in_context(text: str, start: int, end: int) -> str:
    """What the reader is shown: a clause, and what leads up to it."""
    return f"{clip(text[start:end], _PIECE_TOKENS)}\n\n{last_tokens(text[:start], _BEFORE_TOKENS)}"


def assigned(text: str, reader: Reader) -> list[str]:
    """The runs of clauses that are tasks."""
    if len(places := pieces(text)) > _MOST_PIECES:
        return []
    answers = reader.ask("assignments", [in_context(text, *place) for place in places])
    runs: list[list[int]] = []
    is_open = False
    for (start, end), chances in zip(places, answers, strict=True):
        label = max(chances, key=chances.__getitem__)
        if label == "continues" and is_open:
            runs[-1][1] = end
        elif is_open := label != "no":
            runs.append([start, end])
    return [text[start:end] for start, end in runs]


def _listed(text: str) -> Iterator[str]:
    for item in _ITEM.split(text)[1:]:
        if (title := item.strip().partition("\n")[0].strip(" ;；,，.。")) and not title.startswith("[x]"):
            yield title


def task_titles(text: str, said_on: date, reader: Reader | None) -> list[str]:
    """Of a message that is work for later: the items of its list, a reminder, or a to-do with a day."""
    text = ends_of(text)
    if reader and reader.read(text).kind == "task":
        if len(items := list(_listed(text))) > 1:
            return items[:_MOST_TASKS]
        if len(items := assigned(text, reader)) > 1:
            return [reminder_in(item) or item for item in items]
    if title := reminder_in(text):
        return [title]
    is_dated = count_tokens(text) <= _DATED_TOKENS and mentions(text, said_on)
    return [text] if is_dated and reader and reader.read(text).task else []
