"""Preferences and rules that bear on a request. In one pool with all other notes, they would be lost."""

import re

import numpy as np

from jizhu.language.terms import facet
from jizhu.search.candidates import Candidate
from jizhu.search.corpus import Corpus, Mask
from jizhu.search.keywords import content_words
from jizhu.search.passage import Passage
from jizhu.search.ranking import Ranking
from jizhu.search.segment import Column
from jizhu.search.superseded import ending_of
from jizhu.search.visibility import Standing
from jizhu.text.normal import fold, has_han

ABOVE_CHANCE = 0.2
"""The closeness that a note needs above the best that an unrelated message finds."""
KEYWORDS = 0.3
KEYWORDS_ALONE = 0.2
CUED = 0.2
"""For a request that has one of the note's cues in so many words."""
_MOST = 3
_LOOKED_AT = 20


def of_other_projects(corpus: Corpus, project: str) -> Mask:
    """The standing notes of every other project, and the messages that they were taken from."""
    others = (
        corpus.stands & corpus.holding(facet("of", "a project")) & ~corpus.holding(facet("project", project))
    )
    if not others.any():
        return others
    ids = corpus[Column.ID]
    return others | (corpus.second_hand & np.isin(ids, ids[others]))


def _is_cued(passage: Passage, ranking: Ranking) -> bool:
    said = {term.word.term for term in ranking.matches.terms}
    cues = filter(None, map(str.strip, re.split("[,，、]", passage.cues)))
    text = fold(ranking.question.text)
    return any(
        fold(cue) in text if has_han(cue) else {word.term for word in content_words(cue)} <= said
        for cue in cues
    )


def standing_notes(corpus: Corpus, standing: Standing, ranking: Ranking) -> list[Candidate]:
    pool = standing.wanted & corpus.stands
    rows, words = np.flatnonzero(pool), ranking.matches.scores[pool]
    margins = words - KEYWORDS_ALONE
    if (likeness := ranking.likeness) and len(rows):
        by_meaning = likeness.closeness(rows) - likeness.bar(pool) + KEYWORDS * words - ABOVE_CHANCE
        margins = np.where(likeness.known[rows], by_meaning, margins)
    for index in np.argsort(-words)[:_LOOKED_AT].tolist():
        if words[index] and _is_cued(corpus.passage(rows.item(index)), ranking):
            margins[index] += CUED
    notes: dict[str, Candidate] = {}
    for index in np.argsort(-margins)[:_LOOKED_AT].tolist():
        if margins[index] < 0 or len(notes) == _MOST:
            break
        passage = corpus.passage(row := rows.item(index))
        if not ending_of(passage, standing.versions):
            notes.setdefault(passage.id, Candidate(row, passage, margins.item(index), {}, 0))
    return list(notes.values())
