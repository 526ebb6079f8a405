"""One round of reflection. The chat model is heard out before anything is written."""

from collections.abc import Iterator, Sequence

from jizhu.conflicts.pairs import open_conflicts, pairs_for_a_chat_model
from jizhu.errors import Forbidden, TooLarge, Unavailable, Unreadable
from jizhu.learning.metering import CapReached
from jizhu.models.chat import Chat
from jizhu.search.searcher import Searcher
from jizhu.search.survey import Survey
from jizhu.translation import tr
from jizhu.upkeep.derived import START
from jizhu.upkeep.reflect.conflict_judging import Judged, judge_pairs, record_judgements
from jizhu.upkeep.reflect.digests import Week, digest, weeks_of
from jizhu.upkeep.reflect.drafts import new_drafts, revised_drafts
from jizhu.upkeep.reflect.entity_pages import entity_pages
from jizhu.upkeep.reflect.material import Material
from jizhu.upkeep.reflect.pages import Page, write_pages
from jizhu.upkeep.reflect.promotion import Promotion
from jizhu.upkeep.reflect.repeats import reflections
from jizhu.upkeep.reflect.summaries import Summary
from jizhu.upkeep.results import Reflection
from jizhu.upkeep.rounds import Round, run_round
from jizhu.workspace import Workspace

_SUMMARISED_WEEKS = 4


def _pages(material: Material, weeks: list[tuple[Week, Summary]]) -> Iterator[Page]:
    yield from revised_drafts(material)
    yield from entity_pages(material)
    yield from (digest(material, week, summary.sections) for week, summary in weeks)
    yield reflections(material)


def _summarise(model: Chat, weeks: list[tuple[Week, Summary]]) -> Iterator[str]:
    for week, summary in weeks[-_SUMMARISED_WEEKS:]:
        if summary.is_due and (dropped := summary.write(model)):
            yield tr(
                "{path}: {dropped} of the chat model's lines had no real source, and were dropped.",
                path=week.path,
                dropped=dropped,
            )


def _promote(material: Material, searcher: Searcher, this: Round) -> None:
    try:
        promotion = Promotion(material, searcher.usage)
    except (Unreadable, TooLarge, Forbidden) as error:
        this.warnings.append(tr("Nothing was promoted. {error}", error=error))
        return
    promotion.promote(this)


def _weeks(material: Material, fresh: Sequence[Summary] = ()) -> list[tuple[Week, Summary]]:
    return [(week, Summary(material, week, fresh)) for week in weeks_of(material)]


def reflect(
    workspace: Workspace, searcher: Searcher, dry_run: bool, model: Chat | None, *, hurried: bool
) -> Reflection:
    workspace.require()
    weeks, judged, warnings = list[tuple[Week, Summary]](), list[Judged](), list[str]()

    try:
        if model:
            weeks = _weeks(Material(workspace, searcher.corpus()))
            warnings += _summarise(model, weeks)
            judged += judge_pairs(
                workspace, model, pairs_for_a_chat_model(Survey(workspace, searcher, hurried=hurried))
            )
    except CapReached as error:
        warnings.append(str(error))
    except Unavailable as error:
        raise Unavailable(
            tr(
                "{error} Nothing was changed; `jizhu reflect --extract-only` does without the model.",
                error=error,
            )
        ) from None
    fresh = [summary for _, summary in weeks]

    def work(this: Round) -> None:
        material = Material(workspace, searcher.corpus())
        this.warnings += material.corpus.problems(workspace.audience()).values()
        weeks[:] = _weeks(material, fresh)
        record_judgements(this, searcher, judged)
        write_pages(this, [*new_drafts(material), *_pages(material, weeks)])
        _promote(material, searcher, this)

    this = run_round(workspace, "reflect", work, dry_run)
    over = [
        w.path for w, _ in weeks if w.sunday < workspace.today() and (w.points or workspace.exists(w.path))
    ]
    pairs = open_conflicts(Survey(workspace, searcher, hurried=hurried)).conflicts
    return Reflection(
        this.actions,
        [*warnings, *this.warnings],
        over[-1] if over else None,
        sum(not pair.sure for pair in pairs),
    )


def refresh_derived(workspace: Workspace, searcher: Searcher) -> None:
    """Within an erasure: rewrite the blocks that exist, with no backup and no chat model."""
    material, this = Material(workspace, searcher.corpus()), Round(workspace)
    pages = (page for page in _pages(material, _weeks(material)) if page.path in material.corpus.paths)
    write_pages(this, [page for page in pages if START in workspace.read(page.path).text])
    if this.failures:
        raise this.failures[0]
