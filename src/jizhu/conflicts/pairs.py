"""The pairs that are open: raised by the judge or confirmed by a reader, and not yet settled."""

import datetime
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from jizhu.conflicts.candidates import (
    Subjects,
    are_filed_apart,
    are_written_together,
    candidates,
    have_namesake_sections,
)
from jizhu.conflicts.differences import Differences, differences
from jizhu.conflicts.inference import read_pairs
from jizhu.conflicts.judge import (
    FAINT,
    LIKELY,
    POSSIBLE,
    SURE,
    WORTH_READING,
    Nearness,
    Verdict,
    judge,
    topic,
)
from jizhu.conflicts.nomination import nominate
from jizhu.conflicts.vectors import vectors_of
from jizhu.errors import Unavailable
from jizhu.notes.init import is_starter_text
from jizhu.notes.versions import is_standing
from jizhu.search.passage import Passage
from jizhu.search.superseded import ending_of
from jizhu.search.survey import Survey
from jizhu.translation import tr
from jizhu.workspace import layout

MOST_PAIRS = 200
_FEW = 3
_CROWDED = 0.15
_SOME_WORDS, _SAME_WORDS, _SAME_MEANING = 0.35, 0.6, 0.75
_MOST_COMPARED = 1500


class Side(Struct, frozen=True):
    id: str
    path: str
    line: int
    text: str
    date: datetime.date | None
    heading: str = ""


class Pair(Struct, frozen=True):
    sure: bool
    reason: str
    a: Side
    b: Side


class Conflicts(Struct, frozen=True):
    conflicts: list[Pair]
    """The sure ones, then the others from the likeliest down."""
    unjudged: int
    """How many pairs the inference model has yet to read. Until then their wording decides."""
    degraded: str | None
    """Which model could not be used, and why."""


class Compared(NamedTuple):
    a: Passage
    b: Passage
    near: Nearness
    found: Differences
    both_rules: bool


def _ids(a: Passage, b: Passage) -> tuple[str, ...]:
    return tuple(sorted((a.id, b.id)))


def compare(survey: Survey) -> tuple[list[Compared], str | None]:
    """The nearest pairs, and why no encoder was used, if none was."""
    chosen = candidates(survey)
    vectors, degraded = None, None
    try:
        if chosen.rules and len(chosen.rows) > 1:
            vectors = vectors_of(survey, chosen)
    except Unavailable as error:
        degraded = tr(
            "Rules were paired by their words alone, which misses more conflicts. {error}", error=error
        )
    subjects, compared = Subjects(chosen.passages), []
    for first, second, near in nominate(survey.corpus, chosen, vectors):
        a, b = chosen.passages[first], chosen.passages[second]
        # We know that our templates agree with each other, whatever a model makes of them.
        if not subjects.differ(a, b) and not (is_starter_text(a.text) and is_starter_text(b.text)):
            compared.append(Compared(a, b, near, differences(a.words, b.words), second < chosen.rules))
        if len(compared) == _MOST_COMPARED:
            break
    return compared, degraded


def _is_worth_reading(pair: Compared) -> bool:
    chance, found = topic(pair.found, pair.near).chance(), pair.found
    if pair.both_rules:
        return chance >= WORTH_READING
    # A fact matters only where it may have outdated the rule.
    is_older = pair.a.day and pair.b.day and pair.b.day < pair.a.day
    return chance >= SURE and not is_older and bool(found.other_value or found.other_choice or found.denied)


def _is_about_one_thing(pair: Compared) -> bool:
    """The same subject and the same attribute, headings included."""
    a, b, found = pair.a, pair.b, pair.found
    is_one_difference = not found.swaps and found.other_values < 2
    if are_written_together(a, b) or found.other_setting:
        return False
    # One of a series, such as a port for each service: its twin differs in the value alone.
    if found.other_value and not is_one_difference and found.shared >= _SAME_WORDS:
        is_renamed = found.swaps == 1 and (found.other_lead or found.other_qualifier)
        if pair.near.lead < _CROWDED or is_renamed or found.other_values > 1:
            return False
    if not are_filed_apart(a, b):
        return True
    is_alike = found.shared >= _SAME_WORDS or (pair.near.meaning or 0) >= _SAME_MEANING
    return is_alike and (found.partners > 2 or found.translated) and not have_namesake_sections(a, b)


def _is_plain(pair: Compared, verdict: Verdict, odds: float | None) -> bool:
    """Whether the owner is to see it. Any other pair waits for a chat model."""
    found = pair.found
    if verdict.chance < POSSIBLE or not _is_about_one_thing(pair):
        return False
    if not pair.both_rules:
        return verdict.chance >= LIKELY and not found.swaps
    is_worded = found.other_value or found.other_choice or found.denied or found.opposed
    return odds is not None or (bool(is_worded) and found.shared >= _SOME_WORDS)


def _side(passage: Passage) -> Side:
    text, heading = (
        " ".join(passage.words.split()),
        " > ".join(filter(None, (*passage.headings[-2:], passage.context))),
    )
    return Side(passage.id, passage.path, passage.start, text, passage.day, heading)


def _confirmed(survey: Survey) -> Iterator[Pair]:
    corpus = survey.corpus
    for ids, review in survey.reviews.items():
        if review.action == "confirmed" and len(ids) == 2:
            places = [
                [
                    passage
                    for passage in corpus.with_id(note_id)
                    if not ending_of(passage, corpus.versions) and passage.path not in layout.LEDGERS.values()
                ]
                for note_id in ids
            ]
            if all(places):
                sides = sorted(
                    (max(found, key=is_standing) for found in places), key=lambda p: (p.path, p.start)
                )
                yield Pair(
                    True, review.why or tr("A reader judged that they contradict."), *map(_side, sides)
                )


class _Raised(NamedTuple):
    pair: Compared
    verdict: Verdict
    is_plain: bool


def _rank(entry: _Raised) -> tuple[bool, float]:
    """Most rules in use are on no one topic, far more than of those that the weights were fitted to."""
    pair, verdict, _ = entry
    return not verdict.sure, -verdict.chance * topic(pair.found, pair.near).chance()


def _sort_out(near: Sequence[Compared], odds: Sequence[float | None]) -> tuple[list[_Raised], list[_Raised]]:
    """The pairs to show, and the subtler ones, each from the likeliest down.

    Doubtful pairs fill a very short list. More are shown only where many rules clearly clash, since more
    of them are then true. Judged pairs count too, so that dismissing one does not bring up the next.
    """
    raised: dict[tuple[str, ...], _Raised] = {}
    for pair, reading in zip(near, odds, strict=True):
        verdict = judge(pair.found, pair.near, reading)
        is_plain = _is_plain(pair, verdict, reading)
        if verdict.chance >= FAINT:
            is_sure = verdict.sure and is_plain and pair.both_rules and not are_filed_apart(pair.a, pair.b)
            raised.setdefault(_ids(pair.a, pair.b), _Raised(pair, verdict._replace(sure=is_sure), is_plain))
    ranked = sorted(raised.values(), key=_rank)
    likely = [entry for entry in ranked if entry.is_plain and entry.verdict.chance >= LIKELY]
    doubtful = [entry for entry in ranked if entry.is_plain and entry.verdict.chance < LIKELY]
    shown = [*likely, *doubtful[: abs(len(likely) - _FEW)]]
    chosen = set(map(id, shown))
    return shown, [entry for entry in ranked if id(entry) not in chosen]


def _open(survey: Survey, raised: Sequence[_Raised]) -> list[Pair]:
    return [
        Pair(verdict.sure, verdict.reason, _side(pair.a), _side(pair.b))
        for pair, verdict, _ in raised
        if _ids(pair.a, pair.b) not in survey.reviews
    ][:MOST_PAIRS]


def _all_pairs(survey: Survey) -> tuple[Conflicts, list[Pair]]:
    compared, degraded = compare(survey)
    near = list(filter(_is_worth_reading, compared))
    near.sort(key=lambda pair: -judge(pair.found, pair.near, None).chance)
    readings = read_pairs(survey, [(pair.a.words, pair.b.words) for pair in near])
    shown, subtle = _sort_out(near, readings.odds)
    if readings.failure and not degraded:
        degraded = tr(
            "Rules were judged by their wording alone, which misses more conflicts. {failure}",
            failure=readings.failure,
        )
    return Conflicts([*_confirmed(survey), *_open(survey, shown)], readings.waiting, degraded), _open(
        survey, subtle
    )


def open_conflicts(survey: Survey) -> Conflicts:
    return _all_pairs(survey)[0]


def pairs_for_a_chat_model(survey: Survey) -> list[Pair]:
    """Those that are shown as possible, then those that are too subtle to be shown."""
    found, subtle = _all_pairs(survey)
    return [*(pair for pair in found.conflicts if not pair.sure), *subtle]
