"""Values that a recent log says were changed, while a standing note still gives the old one."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from jizhu.conflicts.candidates import Candidates, Subjects, candidates, is_statement
from jizhu.conflicts.differences import Differences, differences
from jizhu.conflicts.judge import topic
from jizhu.conflicts.nomination import nominate
from jizhu.conflicts.vectors import vectors_of
from jizhu.doctor.findings import Finding, command, editing
from jizhu.errors import Unavailable
from jizhu.search.passage import Passage
from jizhu.search.segment import Column
from jizhu.search.superseded import ending_of
from jizhu.search.survey import Survey
from jizhu.search.traits import Trait
from jizhu.text.tokens import clip
from jizhu.translation import tr, trn
from jizhu.workspace import layout

_MOST_CHANGES, _CHANGES_A_RULE, _MOST_NAMED = 500, 3, 10
_ONE_TOPIC = 0.35
"""Lower than between two rules: the wording of a change and another value are evidence too."""


class _Change(NamedTuple):
    rule: Passage
    logged: Passage
    found: Differences


def _recent_changes(survey: Survey) -> dict[int, Passage]:
    """By row. Retain lines are left out: they are raised as possible conflicts."""
    corpus, today = survey.corpus, survey.now.date()
    since = today - timedelta(survey.settings.retention.log_days)
    tells_of_a_change = corpus[Column.TRAITS] & Trait.CHANGE.value > 0
    rows = np.flatnonzero(tells_of_a_change & corpus.real & (corpus[Column.LAST_DAY] >= since.toordinal()))
    passages = {row: corpus.passage(row) for row in rows.tolist()}
    changes = [
        (row, passage)
        for row, passage in passages.items()
        if survey.tiers[passage.path] == "daily"
        and layout.day_of(passage.path)
        and passage.kind not in ("world", "opinion")
        and is_statement(passage)
        and not ending_of(passage, corpus.versions)
    ]
    return dict(sorted(changes, key=lambda entry: _order(entry[1]))[-_MOST_CHANGES:])


def _order(logged: Passage) -> tuple[date, int]:
    return logged.day or date.min, logged.start


def _on_one_topic(survey: Survey, changes: dict[int, Passage]) -> Iterator[_Change]:
    """Each line of a log with the standing note that is nearest to it, if one is near."""
    notes = candidates(survey)
    rules = notes.rules
    chosen = Candidates([*notes.passages[:rules], *changes.values()], [*notes.rows[:rules], *changes], rules)
    vectors, subjects, paired = None, Subjects(chosen.passages), set()
    with suppress(Unavailable):  # the check of conflicts reports it
        vectors = vectors_of(survey, chosen) if rules else None
    for first, second, near in nominate(survey.corpus, chosen, vectors, _CHANGES_A_RULE):
        rule, logged = chosen.passages[first], chosen.passages[second]
        if second >= rules and second not in paired and not subjects.differ(rule, logged):
            found = differences(rule.words, logged.words)
            if topic(found, near).chance() >= _ONE_TOPIC:
                paired.add(second)
                yield _Change(rule, logged, found)


def _last_confirmed(survey: Survey, rule: Passage) -> date:
    """The day on which it was written, replaced another or was reviewed."""
    review = survey.reviews.get((rule.path,))
    moments = [event.at for event in survey.corpus.versions.family(rule.id)] + ([review.at] if review else [])
    return max([rule.day or date.min, *(moment.astimezone(survey.now.tzinfo).date() for moment in moments)])


def outdated_notes(survey: Survey) -> Iterator[Finding]:
    if not (changes := _recent_changes(survey)):
        return
    valued = (c for c in _on_one_topic(survey, changes) if c.found.other_value or c.found.same_value)
    latest = {change.rule.ref: change for change in sorted(valued, key=lambda change: _order(change.logged))}
    stale = [
        change
        for change in latest.values()
        if change.found.other_value and _order(change.logged)[0] > _last_confirmed(survey, change.rule)
    ][::-1]
    if stale:
        named = "; ".join(
            f'"{clip(rule.words, 16)}" ({found.other_value}, {logged.ref})'
            for rule, logged, found in stale[:_MOST_NAMED]
        )
        message = trn(
            "1 note gives a value that a later log changed: {named}{more}. "
            "Correct what has changed, then mark the rest as still true.",
            "{count:,} notes give a value that a later log changed: {named}{more}. "
            "Correct what has changed, then mark the rest as still true.",
            len(stale),
            named=named,
            more=tr("; and others") if len(stale) > _MOST_NAMED else "",
        )
        rules = [change.rule for change in stale]
        refs = [f"{rule.path}:{rule.start}" for rule in rules]
        review = command("review", *dict.fromkeys(rule.path for rule in rules))
        yield Finding(
            "outdated-note", "warning", message, refs, review, [editing(rules[0].path, rules[0].start)]
        )
