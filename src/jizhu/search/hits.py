"""Passages as the hits that a reader gets."""

from itertools import accumulate, takewhile

from msgspec.structs import replace

from jizhu.search.passage import Passage
from jizhu.search.results import Hit
from jizhu.search.superseded import ending_of, has_expired
from jizhu.search.visibility import Standing
from jizhu.text.tokens import clip, count_tokens
from jizhu.workspace import layout


def as_hit(
    passage: Passage, standing: Standing, score: float = 0, explain: dict[str, float] | None = None
) -> Hit:
    ending = ending_of(passage, standing.versions)
    said = passage.answers
    trail = (*passage.headings, passage.context) if passage.context else passage.headings
    return Hit(
        id=passage.id,
        path=passage.path,
        start_line=passage.start,
        end_line=passage.end,
        text=passage.shown,
        heading=" > ".join(trail),
        date=passage.day,
        status="superseded" if ending else "current",
        until=standing.day(ending)
        if ending and not has_expired(passage, standing.versions)
        else passage.until,
        kind=passage.kind,
        scope="private" if layout.scope_of(passage.path) == "private" else "shared",
        score=round(score, 3),
        explain=explain,
        speaker=passage.speaker,
        answers=said if said and said.text and said.id not in standing.versions.ended else None,
        project=passage.project,
    )


def within_budget(hits: list[Hit], budget: int) -> list[Hit]:
    """The leading hits whose text fits. The best one is cut rather than dropped."""
    spent = accumulate(count_tokens(hit.text + (hit.answers.text if hit.answers else "")) for hit in hits)
    fitting = hits[: sum(1 for _ in takewhile(budget.__ge__, spent))]
    return fitting or [replace(hit, text=clip(hit.text, budget)) for hit in hits[:1]]
