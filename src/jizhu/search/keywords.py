"""BM25 over a question's words, as a share of what a perfect match would score."""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from jizhu.language.terms import STOP_WORDS, Word, spelling, words_of
from jizhu.search.corpus import Corpus, Mask, Rows, Scores
from jizhu.search.segment import Column

_K1, _B = 1.2, 0.5
_HEADING_WEIGHT = 0.6
_MAX_TERMS = 64


class Term(NamedTuple):
    word: Word
    weight: float
    """Its share of the question's total IDF."""
    rows: Rows


class Matches(NamedTuple):
    scores: Scores
    terms: list[Term]

    @property
    def missing(self) -> list[str]:
        return [term.word.written for term in self.terms if not len(term.rows) and not term.word.is_part]

    def evenly(self) -> "Matches":
        return self._replace(terms=[term._replace(weight=1 / len(self.terms)) for term in self.terms])

    def coverage(self, groups: Rows) -> Scores:
        """For each group of rows, the share of the question's words that one of them holds."""
        shares = np.zeros(len(groups), np.float32)
        for term in self.terms:
            if len(term.rows):
                holds = term.rows.take(term.rows.searchsorted(groups), mode="clip") == groups
                shares += np.float32(term.weight) * holds.any(axis=1)
        return shares


def content_words(text: str) -> list[Word]:
    """Without function words, unless that is all there is. `NOT` and `don't` can be searched for."""
    words = list({word.term: word for word in reversed(words_of(text))}.values())[::-1]
    return ([word for word in words if word.written not in STOP_WORDS] or words)[:_MAX_TERMS]


def _occurrences(corpus: Corpus, term: str) -> tuple[Rows, Mask]:
    rows, in_body = corpus.occurrences(term)
    if len(rows) or not (pieces := spelling(term)):
        return rows, in_body
    rows = reduce(np.intersect1d, (corpus.occurrences(piece)[0] for piece in pieces))
    return rows, np.zeros(len(rows), bool)


def _saturation(corpus: Corpus) -> Scores:
    lengths = corpus[Column.BODY_TERMS]
    usual_length = max(float(lengths.mean()), 1) if corpus.size else 1
    return (_K1 * (1 - _B + _B * lengths / usual_length)).astype(np.float32)


def match_keywords(corpus: Corpus, text: str, visible: Mask) -> Matches:
    """Only visible passages count, so that a hidden note cannot show through the statistics."""
    scores, terms = np.zeros(corpus.size, np.float32), []
    saturation, count = corpus.derive(_saturation), int(np.count_nonzero(visible & corpus.real))
    for word in content_words(text):
        rows, in_body = _occurrences(corpus, word.term)
        seen = visible[rows]
        rows, weights = rows[seen], np.where(in_body[seen], 1, _HEADING_WEIGHT)
        is_first = np.ones(len(rows), bool)
        is_first[1:] = rows[1:] != rows[:-1]
        starts = is_first.nonzero()[0]
        rows, frequency = rows[starts], np.add.reduceat(weights, starts)
        # At least one, or among few notes an unknown word would outweigh all the known.
        holders = max(int(np.count_nonzero(corpus.real[rows])), 1)
        idf = math.log(1 + (max(count, 1) - holders + 0.5) / (holders + 0.5))
        scores[rows] += idf * frequency * (_K1 + 1) / (frequency + saturation[rows])
        terms.append(Term(word, idf, rows))
    total = sum(term.weight for term in terms) or 1
    return Matches(scores / np.float32(total), [term._replace(weight=term.weight / total) for term in terms])
