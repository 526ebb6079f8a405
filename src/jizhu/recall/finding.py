"""One search, from a question to ordered candidates and a verdict."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from jizhu import models
from jizhu.errors import Unavailable
from jizhu.recall.candidates import Candidate, best_first, candidates, with_successors
from jizhu.recall.corpus import Corpus
from jizhu.recall.keywords import match_keywords
from jizhu.recall.meaning import Likeness, Meaning
from jizhu.recall.newest import RIVALS, newest_first
from jizhu.recall.question import Question, read_questions
from jizhu.recall.ranking import Ranking
from jizhu.recall.rereading import REREAD, reread
from jizhu.recall.results import Query, Verdict
from jizhu.recall.standing import Standing
from jizhu.recall.verdict import judge

_VERDICTS: tuple[Verdict, ...] = ("none", "weak", "found")
_PART_HANDICAP = 1


class Found(NamedTuple):
    verdict: Verdict
    chosen: list[Candidate]
    ranking: Ranking


def _merged(whole: Found, parts: Sequence[Found]) -> Found:
    """Each part's best stands level with the whole question's best, so that no part goes unanswered."""
    best = {candidate.passage.id: candidate for candidate in whole.chosen}
    top = whole.chosen[0].score - _PART_HANDICAP if whole.chosen else 0
    for part in parts:
        for candidate in part.chosen if part.verdict != "none" else ():
            level = candidate.moved(top - part.chosen[0].score, "part")
            best[level.passage.id] = max(best.get(level.passage.id, level), level, key=lambda c: c.score)
    verdicts = sorted((part.verdict for part in parts), key=_VERDICTS.index)
    some: Verdict = "none" if verdicts[-1] == "none" else "weak"
    verdict = max(whole.verdict, verdicts[0], some, key=_VERDICTS.index)
    return Found(verdict, best_first(list(best.values())), whole.ranking)


class Search:
    def __init__(
        self, corpus: Corpus, standing: Standing, meaning: Meaning, query: Query, today: date
    ) -> None:
        self._corpus, self._standing, self._meaning = corpus, standing, meaning
        self._query, self._today = query, today
        self.shortfalls: list[str] = []
        """Why the search was less than what was asked for."""

    def find(self, count: int) -> Found:
        questions = read_questions(self._query.text, self._today)
        likenesses, reranker = self._likenesses([question.text for question in questions]), self._reranker()
        whole, *parts = (
            self._find(*pair, reranker, count) for pair in zip(questions, likenesses, strict=True)
        )
        found = _merged(whole, parts) if parts else whole
        return found._replace(chosen=with_successors(self._corpus, self._standing, found.chosen)[:count])

    def _likenesses(self, texts: list[str]) -> Sequence[Likeness | None]:
        if not self._query.keyword_only and self._meaning.model:
            try:
                likenesses = self._meaning.compare(self._corpus, texts)
            except Unavailable as error:
                self.shortfalls.append(f"Searched by keywords alone. {error}")
            else:
                if not likenesses[0].known.all():
                    self.shortfalls.append(
                        "Some notes are still being embedded; they were searched by keywords."
                    )
                return likenesses
        return [None] * len(texts)

    def _reranker(self) -> models.Reranker | None:
        try:
            return self._meaning.reranker() if self._query.deep else None
        except Unavailable as error:
            self.shortfalls.append(f"Searched without the deep model. {error}")
            return None

    def _find(
        self, question: Question, likeness: Likeness | None, reranker: models.Reranker | None, count: int
    ) -> Found:
        corpus, standing = self._corpus, self._standing
        matches = match_keywords(corpus, question.topic, standing.visible)
        ranking = Ranking(corpus, standing.visible, question, matches, likeness)
        chosen = candidates(corpus, standing, ranking, max(count, REREAD if reranker else RIVALS))
        reading = None
        if reranker and chosen:
            chosen, reading = reread(reranker, corpus, question, chosen)
        verdict = judge(corpus, ranking, chosen, reading)
        directions = partial(self._meaning.directions, corpus) if likeness else None
        return Found(verdict, newest_first(corpus, standing, question, chosen, directions), ranking)
