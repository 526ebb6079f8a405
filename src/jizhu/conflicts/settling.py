"""Judging a pair of notes: one of them holds, both do, or they clash and the owner must choose."""

from typing import Literal

from msgspec import Struct

from jizhu.changes import change
from jizhu.errors import Ambiguous, BadInput, Conflict
from jizhu.notes.remember import keep_note
from jizhu.notes.share import as_note
from jizhu.notes.versions import is_standing, markdown_notes_at, retire
from jizhu.records import reviews
from jizhu.search.passage import Passage
from jizhu.search.searcher import Searcher
from jizhu.search.superseded import ending_of
from jizhu.translation import later, tr
from jizhu.workspace import Workspace, layout


class Settled(Struct, frozen=True):
    outcome: Literal["kept", "dismissed", "confirmed"]
    ids: list[str]
    """The two notes, in the order given."""


def _places(workspace: Workspace, searcher: Searcher, ref: str) -> list[Passage]:
    notes = markdown_notes_at(workspace, searcher, ref)
    if len(notes) > 1:
        raise Ambiguous(
            tr(
                "{ref} holds {count} notes. Name one line, or an id from `jizhu doctor`.",
                ref=ref,
                count=len(notes),
            )
        )
    return searcher.corpus().with_id(notes[0].id) if notes[0].id == ref.strip() else notes


def _pair(workspace: Workspace, searcher: Searcher, first: str, second: str) -> tuple[Passage, Passage]:
    """An id may stand in several places, as "Port: 80" does: the two that belong together are meant."""
    ones, others = (_places(workspace, searcher, ref)[:50] for ref in (first, second))
    if ones[0].id == others[0].id:
        raise BadInput(
            tr(
                "{first} and {second} are the same note. Name the two sides of the pair.",
                first=first,
                second=second,
            )
        )

    def fit(pair: tuple[Passage, Passage]) -> tuple[int, bool, int]:
        a, b = pair
        in_ledger = sum(p.path in layout.LEDGERS.values() for p in pair)
        return -in_ledger, (a.path, a.headings) == (b.path, b.headings), sum(map(is_standing, pair))

    return max(((a, b) for a in ones for b in others), key=fit)


def _stands_for_good(passage: Passage) -> bool:
    """A line in a log or the state file ages out of what agents are given, and the value with it."""
    return is_standing(passage) and passage.path != layout.STATE


def keep(workspace: Workspace, searcher: Searcher, kept: str, over: str, why: str | None) -> Settled:
    searcher.corpus()  # a first, long read of the files should not keep other writers waiting
    with change(workspace) as draft:
        winner, loser = _pair(workspace, searcher, kept, over)
        if ending_of(winner, searcher.corpus().versions):
            raise Conflict(
                tr(
                    "{kept} was replaced or forgotten meanwhile, so it cannot be the one to keep. "
                    "See `jizhu history {id}`, and bring it back with `jizhu remember` if you want it.",
                    kept=kept,
                    id=winner.id,
                )
            )
        if layout.scope_of(winner.path) == "private" and layout.scope_of(loser.path) != "private":
            raise Conflict(
                tr(
                    "{shared} is shared and {private} is private, so the others would be left with neither. "
                    "Change it for all with `jizhu remember TEXT --replaces {id}`, or keep both with `jizhu "
                    "conflict dismiss`.",
                    shared=loser.ref,
                    private=winner.ref,
                    id=loser.id,
                )
            )
        draft.summary = tr('Kept "{kept}" over "{other}"', kept=winner.words, other=loser.words)
        why = why or "They contradicted each other."
        if _stands_for_good(loser) and not _stands_for_good(winner):
            keep_note(workspace, searcher, as_note(workspace, winner, None, shared=False), loser.ref, why)
        else:
            retire(workspace, searcher, [loser], winner.id, why)
    return Settled("kept", [winner.id, loser.id])


def _judge(
    workspace: Workspace,
    searcher: Searcher,
    refs: tuple[str, str],
    outcome: Literal["dismissed", "confirmed"],
    why: str | None,
) -> Settled:
    a, b = _pair(workspace, searcher, *refs)
    # Others hear of it only if they can read both notes.
    scope = layout.scope_of(a.path) if layout.scope_of(a.path) == layout.scope_of(b.path) else "private"
    ids = tuple(sorted((a.id, b.id)))
    summary = (
        later('Both hold: "{a}" and "{b}"')
        if outcome == "dismissed"
        else later('These contradict: "{a}" and "{b}"')
    )
    with change(workspace, tr(summary, a=a.words, b=b.words)):
        known = reviews.read_reviews(workspace).get(ids)
        if known is None or known.action != outcome:
            reviews.record(workspace, scope, outcome, ids, why)
    return Settled(outcome, [a.id, b.id])


def dismiss(workspace: Workspace, searcher: Searcher, a: str, b: str, why: str | None) -> Settled:
    return _judge(workspace, searcher, (a, b), "dismissed", why)


def confirm(workspace: Workspace, searcher: Searcher, a: str, b: str, why: str | None) -> Settled:
    return _judge(workspace, searcher, (a, b), "confirmed", why)
