"""One search, from a question to ordered candidates and a verdict."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from jizhu import models
from jizhu.errors import Unavailable
from jizhu.search.baseline import Likeness
from jizhu.search.candidates import Candidate, best_first, candidates, with_successors
from jizhu.search.corpus import Corpus, Mask
from jizhu.search.embeddings import Meaning
from jizhu.search.keywords import match_keywords
from jizhu.search.question import read_questions
from jizhu.search.ranking import Ranking
from jizhu.search.recency import RIVALS, newest_first
from jizhu.search.rerank import REREAD, reread
from jizhu.search.results import Query, Verdict
from jizhu.search.verdict import judge
from jizhu.search.visibility import Standing
from jizhu.translation import tr

_VERDICTS: tuple[Verdict, ...] = ("none", "weak", "found")
_PART_HANDICAP = 1


class Found(NamedTuple):
    verdict: Verdict
    may_help: bool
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
    return Found(
        verdict,
        any(each.may_help for each in (whole, *parts)),
        best_first(list(best.values())),
        whole.ranking,
    )


class Search:
    """Make it before the files are read: it starts to encode the question at once."""

    def __init__(self, meaning: Meaning, query: Query, today: date) -> None:
        self._meaning, self._query = meaning, query
        self._questions = read_questions(query.text, today)
        self._asked = None if query.keyword_only else meaning.begin([each.text for each in self._questions])
        self.shortfalls: list[str] = []
        """Why the search was less than what was asked for."""

    def find(self, corpus: Corpus, standing: Standing, count: int) -> Found:
        matches = [match_keywords(corpus, question.topic, standing.counted) for question in self._questions]
        likenesses, reranker = self._likenesses(corpus, standing.wanted), self._reranker()
        whole, *parts = (
            self._find(corpus, standing, Ranking(corpus, standing, *each), reranker, count)
            for each in zip(self._questions, matches, likenesses, strict=True)
        )
        found = _merged(whole, parts) if parts else whole
        return found._replace(chosen=with_successors(corpus, standing, found.chosen)[:count])

    def _likenesses(self, corpus: Corpus, wanted: Mask) -> Sequence[Likeness | None]:
        if self._asked and self._meaning.model:
            try:
                likenesses, shortfall = self._meaning.compare(corpus, self._asked, wanted)
            except Unavailable as error:
                self.shortfalls.append(tr("Searched by keywords alone. {error}", error=error))
            else:
                self.shortfalls += filter(None, [shortfall])
                return likenesses
        return [None] * len(self._questions)

    def _reranker(self) -> models.Reranker | None:
        try:
            return self._meaning.reranker() if self._query.deep else None
        except Unavailable as error:
            self.shortfalls.append(tr("Searched without the deep model. {error}", error=error))
            return None

    def _find(
        self,
        corpus: Corpus,
        standing: Standing,
        ranking: Ranking,
        reranker: models.Reranker | None,
        count: int,
    ) -> Found:
        question = ranking.question
        chosen = candidates(corpus, standing, ranking, max(count, REREAD if reranker else RIVALS))
        reading = None
        if reranker and chosen:
            chosen, reading = reread(reranker, corpus, question, chosen)
        judgement = judge(corpus, standing.wanted, ranking, chosen, reading)
        directions = ranking.likeness.directions if ranking.likeness else None
        return Found(*judgement, newest_first(corpus, standing, question, chosen, directions), ranking)
