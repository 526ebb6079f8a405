"""The pairs that are open: raised by the judge or confirmed by a reader, and not yet settled."""

import datetime
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from jizhu.conflicts.candidates import Subjects, are_written_together, candidates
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
from jizhu.notes.versions import is_standing
from jizhu.search.passage import Passage
from jizhu.search.superseded import ending_of
from jizhu.search.survey import Survey
from jizhu.workspace import layout

MOST_PAIRS = 200
_DOUBTFUL_PAIRS = 8
_MOST_COMPARED = 1500


class Side(Struct, frozen=True):
    id: str
    path: str
    line: int
    text: str
    date: datetime.date | None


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
        degraded = f"Rules were paired by their words alone, which misses more conflicts. {error}"
    subjects, compared = Subjects(chosen.passages), []
    for first, second, near in nominate(survey.corpus, chosen, vectors):
        a, b = chosen.passages[first], chosen.passages[second]
        if not subjects.differ(a, b):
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


def _verdict(pair: Compared, odds: float | None) -> Verdict | None:
    verdict = judge(pair.found, pair.near, odds)
    if pair.found.other_value and pair.a.path == pair.b.path and pair.a.headings != pair.b.headings:
        # A short line may leave it to its heading to say whose value it gives.
        verdict = verdict._replace(sure=verdict.sure and pair.found.partners > 2)
    if are_written_together(pair.a, pair.b):
        return verdict if verdict.chance >= SURE else None
    if pair.both_rules:
        return verdict if verdict.chance >= (POSSIBLE if odds is None else FAINT) else None
    return (
        verdict._replace(sure=False)
        if (verdict.chance >= LIKELY and not pair.found.swaps) or verdict.chance >= SURE
        else None
    )


def _side(passage: Passage) -> Side:
    return Side(passage.id, passage.path, passage.start, " ".join(passage.words.split()), passage.day)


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
                yield Pair(True, review.why or "A reader judged that they contradict.", *map(_side, sides))


def _rank(entry: tuple[Verdict, Compared]) -> tuple[bool, float]:
    """Most rules in use are on no one topic, far more than of those that the weights were fitted to."""
    verdict, pair = entry
    return not verdict.sure, -verdict.chance * topic(pair.found, pair.near).chance()


def _short_list(ranked: list[tuple[Verdict, Compared]]) -> Iterator[tuple[Verdict, Compared]]:
    """The likely pairs, and the best doubtful ones that bring a further note to the owner's eye.

    Where few rules clearly clash, few doubtful ones do. Judged pairs count too, so that dismissing one does
    not bring up the next.
    """
    likely = sum(verdict.chance >= LIKELY for verdict, _ in ranked)
    room, cited = max(2 * likely - _DOUBTFUL_PAIRS, _DOUBTFUL_PAIRS), set[str]()
    for verdict, pair in ranked:
        if verdict.chance < LIKELY:
            is_faint = verdict.chance < POSSIBLE
            if not room or (is_faint and (likely <= _DOUBTFUL_PAIRS or cited >= {pair.a.id, pair.b.id})):
                continue
            room -= 1
        cited |= {pair.a.id, pair.b.id}
        yield verdict, pair


def open_conflicts(survey: Survey) -> Conflicts:
    compared, degraded = compare(survey)
    near = list(filter(_is_worth_reading, compared))
    near.sort(key=lambda pair: -judge(pair.found, pair.near, None).chance)
    readings = read_pairs(survey, [(pair.a.words, pair.b.words) for pair in near])
    raised: dict[tuple[str, ...], tuple[Verdict, Compared]] = {}
    for pair, odds in zip(near, readings.odds, strict=True):
        if verdict := _verdict(pair, odds):
            raised.setdefault(_ids(pair.a, pair.b), (verdict, pair))
    ranked = sorted(raised.values(), key=_rank)
    pairs = [
        Pair(verdict.sure, verdict.reason, _side(pair.a), _side(pair.b))
        for verdict, pair in _short_list(ranked)
        if _ids(pair.a, pair.b) not in survey.reviews
    ][:MOST_PAIRS]
    if readings.failure and not degraded:
        degraded = (
            f"Rules were judged by their wording alone, which misses more conflicts. {readings.failure}"
        )
    return Conflicts([*_confirmed(survey), *pairs], readings.waiting, degraded)
