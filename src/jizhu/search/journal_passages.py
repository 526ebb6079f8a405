"""A journal's passages as a conversation: who said each, and what it answers."""

from collections.abc import Iterator
from itertools import groupby, islice

from msgspec.structs import replace

from jizhu.language.messages import is_small_talk
from jizhu.records.journal import REPLY
from jizhu.search.marks import read_marks
from jizhu.search.passage import Passage, Said, Speaker
from jizhu.search.traits import only_asks
from jizhu.text.fingerprint import says_nothing
from jizhu.text.tokens import count_tokens, last_tokens

_SHORT_TOKENS = 14
_ASKED_FOR_TOKENS = 28
_QUESTION_TOKENS = 100
_LOOKED_BACK = 300


def _entries(passages: list[Passage], lines: list[str]) -> Iterator[tuple[list[Passage], str]]:
    """Each entry's passages, with its last line, where its marks stand."""
    first_of, last_of, first = {}, {}, 0
    for number, line in enumerate(lines, 1):
        if line.strip():
            first = first if line[0] in " \t" else number
            first_of[number], last_of[first] = first, line
    for first, entry in groupby(passages, lambda passage: first_of.get(passage.start, 0)):
        yield list(entry), last_of.get(first, "")


def _answered(entry: list[Passage], before: list[Passage]) -> Said | None:
    if not before or (before[0].speaker == "owner") == (entry[0].speaker == "owner"):
        return None
    most = _ASKED_FOR_TOKENS if before[-1].words.endswith(("?", "？")) else _SHORT_TOKENS
    is_short = len(entry) == 1 and count_tokens(entry[0].words) <= most
    # "Noted." adds nothing to the owner's statement, and must not become a second way to find it.
    is_reply_to_question = only_asks(before[-1].words) and not is_small_talk(entry[0].words)
    is_answer = is_short and (entry[0].speaker == "owner" or is_reply_to_question)
    words = " ".join(word for passage in before for word in passage.words.split()) if is_answer else ""
    return Said(before[0].id, before[0].speaker or "owner", last_tokens(words, _QUESTION_TOKENS))


def _last_entry(earlier: list[Passage], talk: str | None) -> list[Passage]:
    entry: list[Passage] = []
    for passage in islice(reversed(earlier), _LOOKED_BACK):
        if passage.talk == talk and not passage.cues:
            if entry and not entry[0].context and passage.start < entry[0].start:
                break
            entry.insert(0, passage)
    return entry


def as_conversation(passages: list[Passage], lines: list[str], earlier: list[Passage]) -> list[Passage]:
    """`earlier` and then these. A short answer comes twice: with its question's words, and without."""
    found, shift = list(earlier), earlier[-1].end if earlier else 0
    for entry, last_line in _entries(passages, lines):
        marks, is_reply = read_marks(last_line), entry[0].words.startswith(REPLY)
        speaker: Speaker = "owner" if not is_reply else "outside" if marks.tainted else "agent"
        for passage in entry:
            passage.speaker, passage.project, passage.talk = speaker, marks.project, marks.talk
            if earlier:
                passage.start, passage.end = passage.start + shift, passage.end + shift
                passage.headings = earlier[-1].headings
            if is_reply:
                passage.kind = "chat"
                passage.words = passage.words.removeprefix(REPLY).lstrip()
                passage.context = passage.context.removeprefix(REPLY).lstrip()
        if len(entry) == 1 and "[" in entry[0].words and says_nothing(entry[0].words):
            continue
        said = _answered(entry, _last_entry(found, marks.talk))
        for passage in entry:
            passage.answers = said
        found += [*entry, replace(entry[0], cues=said.text)] if said and said.text else entry
    return found
