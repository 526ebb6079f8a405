"""Which of a search's candidates each kind of caller gets."""

import numpy as np

from jizhu.search.candidates import Candidate
from jizhu.search.pipeline import Found

_WORTH_READING = 10
_MOST_MESSAGES = 4
_ALWAYS_RELATED = 3
"""A value that changed is often in other words than the question, far behind the old one."""
_SIMILAR_CLOSENESS = 0.55
_SIMILAR_WORDS = 0.5
_MOST_WORDS = 0.65
"""By count: the one word that changed may be the rarest, and outweigh those that stayed."""


def _within(chosen: list[Candidate], points: float) -> list[Candidate]:
    return [candidate for candidate in chosen if candidate.score >= chosen[0].score - points]


def everything(found: Found) -> list[Candidate]:
    return found.chosen


def worth_reading(found: Found) -> list[Candidate]:
    return _within(found.chosen, _WORTH_READING)


def related(found: Found, standing: list[Candidate]) -> list[Candidate]:
    """In the order in which they get room: the best hits, the standing notes, then the other hits."""
    notes = [candidate for candidate in found.chosen if not candidate.is_noise] if found.may_help else []
    notes = notes[: max(_ALWAYS_RELATED, len(_within(notes, _WORTH_READING)))]
    messages = [candidate.row for candidate in notes if candidate.passage.kind == "message"]
    notes = [candidate for candidate in notes if candidate.row not in messages[_MOST_MESSAGES:]]
    return list({c.passage.id: c for c in (*notes[:2], *standing, *notes[2:])}.values())


def similar(found: Found) -> list[Candidate]:
    """Judged each by itself: a neighbour's likeness says nothing of whether this note is replaced."""
    notes = [c for c in found.chosen if not c.is_noise and c.passage.kind not in ("message", "chat", "task")]
    rows, likeness = [candidate.row for candidate in notes], found.ranking.likeness
    matches, alone = found.ranking.matches, np.array(rows, np.intp)[:, None]
    alike = (matches.coverage(alone) >= _SIMILAR_WORDS) | (matches.evenly().coverage(alone) >= _MOST_WORDS)
    if likeness:
        alike |= likeness.closeness(np.array(rows, np.intp)) >= _SIMILAR_CLOSENESS
    return [candidate for candidate, is_alike in zip(notes, alike, strict=True) if is_alike]
