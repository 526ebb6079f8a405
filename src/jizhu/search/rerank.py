"""`--deep`: a cross-encoder reads the question together with each of the best passages."""

from jizhu.models import Reranker
from jizhu.search.candidates import Candidate, best_first
from jizhu.search.corpus import Corpus
from jizhu.search.question import Question
from jizhu.search.segment import with_headings
from jizhu.text.tokens import clip

REREAD = 30
READING = 0.35
_LEAD_IN_TOKENS = 40


def _with_lead_in(corpus: Corpus, candidate: Candidate) -> str:
    """A line often means little without the one before it."""
    row, text = candidate.row, with_headings(candidate.passage)
    if row and corpus.section[row - 1] == corpus.section[row]:
        return f"{text} ({clip(corpus.passage(row - 1).words, _LEAD_IN_TOKENS)})"
    return text


def reread(
    reranker: Reranker, corpus: Corpus, question: Question, chosen: list[Candidate]
) -> tuple[list[Candidate], float]:
    """The new order, and the best logit."""
    best = [candidate for candidate in chosen[:REREAD] if not candidate.is_noise] or chosen[:1]
    logits = reranker.score(question.text, [_with_lead_in(corpus, candidate) for candidate in best])
    gains = (READING * (logits - logits.min())).tolist()
    moved = [candidate.moved(gain, "reading") for candidate, gain in zip(best, gains, strict=True)]
    return best_first(moved + [c for c in chosen if c not in best]), float(logits.max())
