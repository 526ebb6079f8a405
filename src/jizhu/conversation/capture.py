"""Which of the owner's words are worth keeping."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from jizhu.language.asking import asks_for_a_reminder, asks_to_forget, asks_to_remember, reminder_in
from jizhu.language.kinds import Kind
from jizhu.language.messages import ends_of, is_bare_question, is_small_talk, prose_lines, sentences
from jizhu.text.inert import one_line
from jizhu.text.tokens import clip, count_tokens

if TYPE_CHECKING:
    from jizhu.models.reader import Reader, Reading

_KINDS: dict[str, Kind] = {
    "rule": "preference",
    "preference": "preference",
    "profile": "name",
    "decision": "decision",
    "correction": "correction",
    "value": "value",
    "lesson": "value",
    "task": "todo",
}
_WHOLE_TOKENS = 90
"""A message up to this size is kept whole: its other sentences say what the statement is about."""
_TYPED_TOKENS = 300
"""The middle of a longer message was pasted."""
_LINE_TOKENS = 140
_PART_TOKENS = 40
_OPENING_TOKENS = 15
_MOST_PARTS = 8

Line = tuple[Kind, str]


def _parts(text: str) -> list[str]:
    """Its sentences. A fragment goes with the next, and a dictated run-on is cut at its commas or spaces."""
    parts = [""]
    for line in prose_lines(ends_of(text)):
        for sentence in sentences(line):
            is_run_on = count_tokens(sentence) > _WHOLE_TOKENS
            for piece in re.split(r"(?<=[,，；; ])", sentence) if is_run_on else [sentence]:
                parts[-1] += piece
                if is_run_on and count_tokens(parts[-1]) > _PART_TOKENS:
                    parts.append("")
            if count_tokens(parts[-1]) < 5 or parts[-1][-1] in ":：":
                parts[-1] += " "
            else:
                parts.append("")
    parts = [clip(one_line(part), _LINE_TOKENS) for part in parts if part.strip()]
    return parts if len(parts) <= _MOST_PARTS else parts[: _MOST_PARTS // 2] + parts[-_MOST_PARTS // 2 :]


def _kept(parts: Sequence[str], readings: Sequence["Reading"]) -> list[Line]:
    return [(_KINDS[r.kind], part) for part, r in zip(parts, readings, strict=True) if r.kind]


def _buried(text: str, reader: "Reader") -> list[Line]:
    """Each part is read behind the opening, which tells a role-play or a pasted text from chatter."""
    opening, parts = clip(text, _OPENING_TOKENS), _parts(text)[1:]
    readings = reader.read_all([f"{opening} {part}" for part in parts])
    sure = [part for part, reading in zip(parts, readings, strict=True) if reading.is_sure]
    return _kept(sure, reader.read_all(sure))


def _whole(text: str) -> str:
    return clip(one_line(ends_of(text)), _LINE_TOKENS)


def possible_lines(text: str) -> list[str]:
    """Every line that may be kept of the message."""
    return [_whole(text), *(_parts(text) if count_tokens(ends_of(text)) > _PART_TOKENS else [])]


def is_command(text: str) -> bool:
    """Whether it is acted on with no reader too."""
    return asks_to_remember(text) or asks_to_forget(text) or asks_for_a_reminder(text)


def worth_keeping(text: str, reader: "Reader | None", *, thorough: bool = False) -> list[Line]:
    """Each thing to keep, as one line in the owner's own words.

    Both ends of the message decide, in one pass. Only `thorough` looks for a statement between them.
    """
    if is_small_talk(text) or asks_to_forget(text):
        return []
    reading, whole = reader.read(text) if reader else None, _whole(text)
    if reading and (reading.off_record or reading.forget):
        return []
    if asks_to_remember(text) and not (reading and reading.quoted) and not reminder_in(text):
        return [("remember", whole)]
    if not reader or not reading:
        return [("todo", whole)] if is_command(text) else []
    # The reader takes a question about the owner's own affairs for the fact. A rule may be put as a question.
    if reading.kind not in ("rule", "preference", "task") and is_bare_question(text):
        return []
    size = count_tokens(ends_of(text))
    if not reading.kind:
        has_middle = thorough and not reading.quoted and _PART_TOKENS * 1.5 < size <= _TYPED_TOKENS
        return _buried(text, reader) if has_middle else []
    if size <= _WHOLE_TOKENS or reading.kind == "task":
        return [(_KINDS[reading.kind], whole)]
    parts = _parts(text)
    found = _kept(parts, reader.read_all(parts))
    return found or ([(_KINDS[reading.kind], whole)] if size <= _LINE_TOKENS else [])
