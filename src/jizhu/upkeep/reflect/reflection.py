"""One round of reflection. The chat model is heard out before anything is written."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from jizhu.conflicts.pairs import Pair, open_conflicts
from jizhu.errors import Forbidden, TooLarge, Unavailable, Unreadable
from jizhu.search.searcher import Searcher
from jizhu.search.survey import Survey
from jizhu.upkeep.derived import START
from jizhu.upkeep.reflect.conflict_judging import judgement_steps
from jizhu.upkeep.reflect.digests import Week, digest, weeks_of
from jizhu.upkeep.reflect.drafts import new_drafts, revised_drafts
from jizhu.upkeep.reflect.entity_pages import entity_pages
from jizhu.upkeep.reflect.material import Material
from jizhu.upkeep.reflect.pages import Page, page_steps
from jizhu.upkeep.reflect.promotion import Promotion
from jizhu.upkeep.reflect.repeats import reflections
from jizhu.upkeep.reflect.summaries import Summary
from jizhu.upkeep.results import Reflection
from jizhu.upkeep.steps import Round, upkeep_round
from jizhu.workspace import Workspace

if TYPE_CHECKING:
    from jizhu.models.chat import ChatModel

_SUMMARISED_WEEKS = 4


def _chat_model(workspace: Workspace) -> "ChatModel | None":
    if (chat := workspace.settings.models.chat) is None:
        return None
    from jizhu.models.chat import ChatModel

    return ChatModel(chat.url, chat.model, os.environ.get(chat.key_env or ""), chat.timeout_seconds)


def _pages(material: Material, weeks: list[tuple[Week, Summary]]) -> Iterator[Page]:
    yield from revised_drafts(material)
    yield from entity_pages(material)
    yield from (digest(material, week, summary.sections) for week, summary in weeks)
    yield reflections(material)


def _summarise(model: "ChatModel", weeks: list[tuple[Week, Summary]]) -> Iterator[str]:
    for week, summary in weeks[-_SUMMARISED_WEEKS:]:
        if summary.is_due and (dropped := summary.write(model)):
            yield f"{week.path}: {dropped} of the chat model's lines had no real source, and were dropped."


def _promote(material: Material, searcher: Searcher, this: Round) -> None:
    try:
        promotion = Promotion(material, searcher.usage)
    except (Unreadable, TooLarge, Forbidden) as error:
        this.warnings.append(f"Nothing was promoted. {error}")
        return
    this.take(promotion.steps())
    if not this.dry_run and not this.failures:
        promotion.finish()


def reflect(
    workspace: Workspace, searcher: Searcher, dry_run: bool, extract_only: bool, *, hurried: bool
) -> Reflection:
    with upkeep_round(workspace, "reflect", dry_run) as this:
        material = Material(workspace, searcher.corpus())
        this.warnings += material.corpus.problems(workspace.audience()).values()
        weeks = [(week, Summary(material, week)) for week in weeks_of(material)]

        def open_pairs() -> list[Pair]:
            return [
                p
                for p in open_conflicts(Survey(workspace, searcher, hurried=hurried)).conflicts
                if not p.sure
            ]

        try:
            model = None if dry_run or extract_only else _chat_model(workspace)
            this.warnings += _summarise(model, weeks) if model else ()
            judgements = list(judgement_steps(workspace, searcher, model, open_pairs())) if model else []
        except Unavailable as error:
            raise Unavailable(
                f"{error} Nothing was changed; `jizhu reflect --extract-only` does without the model."
            ) from None
        if model:  # it may have taken minutes, in which a note was replaced or forgotten
            workspace.refresh()
            material = Material(workspace, searcher.corpus())
            weeks = [(week, Summary(material, week, [s for _, s in weeks])) for week in weeks_of(material)]
        this.take(judgements)
        this.take(page_steps(workspace, [*new_drafts(material), *_pages(material, weeks)], this.warnings))
        _promote(material, searcher, this)
        this.apply()
        over = [
            w.path for w, _ in weeks if w.sunday < material.today and (w.points or workspace.exists(w.path))
        ]
        waiting = len(open_pairs())
    return Reflection(this.actions, this.warnings, over[-1] if over else None, waiting)


def refresh_derived(workspace: Workspace, searcher: Searcher) -> None:
    """Within an erasure: rewrite the blocks that exist, with no backup and no chat model."""
    material = Material(workspace, searcher.corpus())
    weeks = [(week, Summary(material, week)) for week in weeks_of(material)]
    readable = material.corpus.paths
    pages = (
        p for p in _pages(material, weeks) if p.path in readable and START in workspace.read(p.path).text
    )
    for step in list(page_steps(workspace, pages, [])):
        step.take()
