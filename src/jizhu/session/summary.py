"""What a transcript comes to: problems solved, what the owner settled, what got done and what is next.

It picks the speakers' own sentences, so it needs no model and cannot invent anything.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct, field

from jizhu.records.state import Kind, Progress
from jizhu.session import cues, outcomes
from jizhu.session.capture import is_cued, worth_keeping
from jizhu.session.messages import ends_of, is_small_talk, prose_lines, sentences, typed_text
from jizhu.text.inert import one_line
from jizhu.text.masking import mask
from jizhu.text.normal import fold
from jizhu.text.tokens import clip, count_tokens

Topic = Kind | Literal["solved", "did"]

_SENTENCE_TOKENS = 120
_SAYS_SOMETHING_TOKENS = 4
_MOST_PER_REPLY = 4


class Point(NamedTuple):
    topic: Topic
    text: str
    details: tuple[str, ...] = ()


class Summary(Struct):
    points: list[Point] = field(default_factory=list)
    progress: dict[Progress, str | None] = field(default_factory=dict)
    """None for what the transcript shows to be over; absent for what it does not speak of."""


class _Sentence(NamedTuple):
    text: str
    folded: str

    @property
    def is_settled(self) -> bool:
        doubts = (cues.QUESTION, outcomes.UNSETTLED, outcomes.ABOUT_MEMORY, outcomes.NEXT_STEP)
        return not any(doubt.search(self.folded) for doubt in doubts)


def _sentences(text: str) -> Iterator[_Sentence]:
    """A line that ends in a colon is read together with the next."""
    lead = ""
    for line in prose_lines(text):
        for sentence in sentences(f"{lead} {line}".strip()):
            lead = sentence if sentence[-1] in ":：" and len(sentence) < 80 else ""
            if not lead and not is_small_talk(sentence):
                words = clip(one_line(sentence), _SENTENCE_TOKENS)
                yield _Sentence(words, cues.OPENER.sub("", fold(words)))


class _Listener:
    def __init__(self) -> None:
        self.summary = Summary()
        self._problem: str | None = None
        self._findings: list[str] = []
        self._proposal: str | None = None
        self._doubtful: list[Point] = []
        """Plain statements of the owner's. The reply shows whether they mattered."""

    def _note(self, topic: Topic, text: str) -> None:
        if count_tokens(text) >= _SAYS_SOMETHING_TOKENS:
            self.summary.points.append(Point(topic, text))

    def _close_problem(self) -> None:
        if self._problem and self._findings:
            self.summary.points.append(Point("solved", self._problem, tuple(dict.fromkeys(self._findings))))
        else:
            for finding in self._findings:
                self._note("solved", finding)
        self._problem, self._findings = None, []

    def _leave_problem(self) -> None:
        """A cause without a fix is worth keeping, but not under the heading of what was solved."""
        for finding in self._findings:
            self._note("value", finding)
        self._problem, self._findings = None, []

    def _follow_work(self, said: list[_Sentence]) -> bool:
        """Note what is in hand and what comes next, and say whether anything does."""
        found: dict[Progress, str | None] = {}
        for sentence in said:
            if not cues.QUESTION.search(sentence.folded):
                if outcomes.IN_HAND.search(sentence.folded):
                    found.setdefault("task", sentence.text)
                if outcomes.NEXT_STEP.search(sentence.folded):
                    found.setdefault("next", sentence.text)
        self.summary.progress |= found
        return bool(found)

    def owner(self, text: str) -> None:
        said, kept = list(_sentences(text)), worth_keeping(text)
        if self._proposal and outcomes.AGREEMENT.search(fold(text[:200])):
            self._note("decision", self._proposal)
            kept = ()
        self._proposal = None
        self.summary.points += [Point(kind, words) for kind, words in kept if is_cued(words)]
        self._doubtful = [Point(kind, words) for kind, words in kept if not is_cued(words)]
        if any(kind not in ("value", "done", "todo") for kind, _ in kept):
            self._follow_work(said)
            return
        trouble = next((s.text for s in said if outcomes.PROBLEM.search(s.folded)), None)
        job = next(
            (s.text for s in said if outcomes.ASSIGNMENT.search(s.folded) or cues.REQUEST.search(s.folded)),
            None,
        )
        if trouble and not (self._problem and outcomes.UNSETTLED.search(fold(trouble))):
            self._leave_problem()
            self._problem = trouble
        if (task := self._problem if trouble else job) and not any(kind == "done" for kind, _ in kept):
            self.summary.progress |= {"task": task, "next": None}
        self._follow_work(said)

    def agent(self, text: str) -> None:
        said = list(_sentences(text))
        if outcomes.ABOUT_MEMORY.search(fold(text[:200])):
            self.summary.points += self._doubtful
        self._doubtful = []
        proposals = [s.text for s in said if outcomes.PROPOSAL.search(s.folded)]
        self._proposal = proposals[0] if proposals else None
        settled = [sentence for sentence in said if sentence.is_settled]
        fixed = any(outcomes.FIX.search(sentence.folded) for sentence in settled)
        results = [s for s in settled if outcomes.FIX.search(s.folded) or outcomes.RESULT.search(s.folded)]
        causes = [s for s in settled if outcomes.CAUSE.search(s.folded)] if self._problem or fixed else []
        fixed = fixed or bool(self._problem and results and (causes or self._findings))
        telling = [s for s in settled if s in causes or (fixed and s in results)]
        self._findings += [s.text for s in telling[:_MOST_PER_REPLY]]
        if fixed:
            self._close_problem()
        for sentence in [s for s in results if s not in telling][:_MOST_PER_REPLY]:
            self._note("did", sentence.text)
        for sentence in settled:
            if sentence not in results and outcomes.DECIDED.search(sentence.folded):
                self._note("decision", sentence.text)
        goes_on = self._follow_work(said) or any(outcomes.UNSETTLED.search(s.folded) for s in said)
        if results and not goes_on and self.summary.progress:
            self.summary.progress = {"task": None, "next": None}

    def finish(self) -> Summary:
        self._leave_problem()
        return self.summary


def summarise(messages: Iterable[tuple[str, str]]) -> Summary:
    """Of (role, text) pairs. Tool output and system prompts are nobody's word, and are passed over."""
    listener = _Listener()
    for role, content in messages:
        if role in ("user", "assistant") and (text := ends_of(mask(typed_text(content)))):
            (listener.owner if role == "user" else listener.agent)(text)
    return listener.finish()
