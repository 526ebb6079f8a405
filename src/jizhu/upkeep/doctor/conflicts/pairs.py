"""The pairs that are open: raised by the judge or confirmed by a reader, and not yet settled."""

import datetime
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from jizhu.errors import Unavailable
from jizhu.recall.passage import Passage
from jizhu.recall.results import Query
from jizhu.recall.standing import ending_of
from jizhu.session.versions import is_standing
from jizhu.upkeep.doctor.conflicts.cache import differences_of
from jizhu.upkeep.doctor.conflicts.candidates import Candidates, Subjects, candidates
from jizhu.upkeep.doctor.conflicts.differences import Differences
from jizhu.upkeep.doctor.conflicts.judge import POSSIBLE, Nearness, Verdict, judge
from jizhu.upkeep.doctor.conflicts.neighbours import Matrix
from jizhu.upkeep.doctor.conflicts.nomination import nominate
from jizhu.upkeep.doctor.survey import Survey
from jizhu.workspace import layout

MOST_PAIRS = 200
_SHORT_BACKLOG = 64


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
    """How many nominated pairs wait for a later run."""
    degraded: str | None
    """Why the notes were compared by their words alone, if they were."""


class Compared(NamedTuple):
    a: Passage
    b: Passage
    near: Nearness
    found: Differences | None
    both_rules: bool


def _vectors(survey: Survey, chosen: Candidates) -> Matrix:
    if survey.hurried and (status := survey.searcher.status()).model:
        waiting = status.passages - status.embedded
        if waiting > _SHORT_BACKLOG or not status.embedded:
            survey.searcher.search(Query(text="rules"))  # sets the background worker going
            raise Unavailable("The notes are still being embedded.")
    return survey.searcher.vectors(survey.corpus, chosen.rows)


def compare(survey: Survey) -> tuple[list[Compared], str | None]:
    """Every nominated pair, and why no model was used, if none was."""
    chosen = candidates(survey)
    vectors, degraded = None, None
    try:
        if chosen.rules and len(chosen.rows) > 1:
            vectors = _vectors(survey, chosen)
    except Unavailable as error:
        degraded = str(error)
    subjects, passages = Subjects(chosen.passages), chosen.passages
    nominees = [
        (passages[first], passages[second], near, second < chosen.rules)
        for first, second, near in nominate(survey.corpus, chosen, vectors)
        if not subjects.differ(passages[first], passages[second])
    ]
    found = differences_of(survey.workspace, [(a.words, b.words) for a, b, _, _ in nominees])
    return [
        Compared(a, b, near, f, both) for (a, b, near, both), f in zip(nominees, found, strict=True)
    ], degraded


def _verdict(pair: Compared, found: Differences) -> Verdict | None:
    verdict = judge(found, pair.near)
    if pair.both_rules:
        return verdict if verdict.chance >= POSSIBLE else None
    # A fact matters only where it may have outdated the rule.
    is_older = pair.a.day and pair.b.day and pair.b.day < pair.a.day
    changed = found.other_value or found.other_choice or found.denied
    return verdict._replace(sure=False) if changed and not is_older and verdict.chance >= 0.9 else None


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


def open_conflicts(survey: Survey) -> Conflicts:
    compared, degraded = compare(survey)
    raised: dict[tuple[str, ...], tuple[Verdict, Compared]] = {}
    for pair in compared:
        ids = tuple(sorted((pair.a.id, pair.b.id)))
        if pair.found and ids not in survey.reviews and (verdict := _verdict(pair, pair.found)):
            raised.setdefault(ids, (verdict, pair))
    ranked = sorted(raised.values(), key=lambda entry: (not entry[0].sure, -entry[0].chance))
    pairs = [Pair(v.sure, v.reason, _side(pair.a), _side(pair.b)) for v, pair in ranked[:MOST_PAIRS]]
    unjudged = sum(pair.found is None for pair in compared)
    return Conflicts([*_confirmed(survey), *pairs], unjudged, degraded)
