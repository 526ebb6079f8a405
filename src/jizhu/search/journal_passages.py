"""A journal's passages as a conversation: who said each, and what it answers."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from jizhu.search.marks import read_marks
from jizhu.search.passage import Passage, Said, Speaker
from jizhu.search.traits import only_asks
from jizhu.text.tokens import clip, count_tokens

REPLY_SIGN = "↳"
_SHORT_TOKENS = 14
_QUESTION_TOKENS = 100


def _entries(passages: list[Passage], lines: list[str]) -> Iterator[tuple[list[Passage], str]]:
    """Each entry's passages, with its last line, where its marks stand."""
    first_of, last_of, first = {}, {}, 0
    for number, line in enumerate(lines, 1):
        if line.strip():
            first = first if line[0] in " \t" else number
            first_of[number], last_of[first] = first, line
    for first, entry in groupby(passages, lambda passage: first_of.get(passage.start, 0)):
        yield list(entry), last_of.get(first, "")


def _closing_words(entry: list[Passage]) -> str:
    """A reply asks its question at the end."""
    text = " ".join(word for passage in entry for word in passage.words.split())[-8 * _QUESTION_TOKENS :]
    return clip(text[::-1], _QUESTION_TOKENS)[::-1]


def _answered(entry: list[Passage], before: list[Passage]) -> Said | None:
    if not before or (before[0].speaker == "owner") == (entry[0].speaker == "owner"):
        return None
    is_short = len(entry) == 1 and count_tokens(entry[0].words) <= _SHORT_TOKENS
    # "Noted." adds nothing to the owner's statement, and must not become a second way to find it.
    is_answer = is_short and (entry[0].speaker == "owner" or only_asks(before[-1].words))
    return Said(before[0].id, before[0].speaker or "owner", _closing_words(before) if is_answer else "")


def as_conversation(passages: list[Passage], lines: list[str]) -> Iterator[Passage]:
    """A short answer comes twice, to be found by its own words and by those of its question."""
    latest: dict[str | None, list[Passage]] = {}
    for entry, last_line in _entries(passages, lines):
        marks, is_reply = read_marks(last_line), entry[0].words.startswith(REPLY_SIGN)
        speaker: Speaker = "owner" if not is_reply else "outside" if marks.tainted else "agent"
        for passage in entry:
            passage.speaker, passage.project = speaker, marks.project
            if is_reply:
                passage.kind = "chat"
                passage.words = passage.words.removeprefix(REPLY_SIGN).lstrip()
                passage.context = passage.context.removeprefix(REPLY_SIGN).lstrip()
        said = _answered(entry, latest.get(marks.talk, []))
        latest[marks.talk] = entry
        for passage in entry:
            passage.answers = said
            yield passage
        if said and said.text:
            yield replace(entry[0], cues=said.text)
