"""What a transcript comes to: problems solved, what the owner settled, what got done and what is next.

It picks the speakers' own sentences, so it cannot invent anything.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from jizhu.conversation.capture import Line, worth_keeping
from jizhu.conversation.transcript import Said
from jizhu.language import message_cues, outcome_cues
from jizhu.language.messages import ends_of, is_small_talk, prose_lines, sentences
from jizhu.models.reader import Reader
from jizhu.records.session_state import Kind, Progress
from jizhu.text.inert import one_line
from jizhu.text.normal import fold
from jizhu.text.tokens import clip, count_tokens

Topic = Kind | Literal["solved", "did"]

_SENTENCE_TOKENS = 120
_SAYS_SOMETHING_TOKENS = 4
_TITLE_TOKENS = 5
_MOST_PER_REPLY = 4


class Point(NamedTuple):
    topic: Topic
    text: str
    details: tuple[str, ...] = ()


class Summary(NamedTuple):
    points: list[Point]
    progress: dict[Progress, str | None]
    """None for what the transcript shows to be over; absent for what it does not speak of."""


class _Sentence(NamedTuple):
    text: str
    folded: str

    def shows(self, *signs: re.Pattern[str]) -> bool:
        return any(sign.search(self.folded) for sign in signs)

    @property
    def is_settled(self) -> bool:
        return not self.shows(
            message_cues.QUESTION, outcome_cues.UNSETTLED, outcome_cues.ABOUT_MEMORY, outcome_cues.NEXT_STEP
        )


def _sentences(text: str) -> Iterator[_Sentence]:
    """A line that ends in a colon is read with the next, and "…, next I'll …" is two sentences."""
    lead = ""
    for line in prose_lines(text):
        for sentence in sentences(f"{lead} {line}".strip()):
            lead = sentence if sentence[-1] in ":：" and len(sentence) < 80 else ""
            for part in () if lead else outcome_cues.BEFORE_THE_NEXT_STEP.split(sentence):
                if not is_small_talk(part):
                    words = clip(one_line(part), _SENTENCE_TOKENS)
                    yield _Sentence(words, message_cues.OPENER.sub("", fold(words)))


def _first(said: list[_Sentence], *signs: re.Pattern[str]) -> str | None:
    return next((sentence.text for sentence in said if sentence.shows(*signs)), None)


class _Work:
    """Where the work stands. A request that is answered at once never becomes the current task."""

    def __init__(self) -> None:
        self.progress: dict[Progress, str | None] = {}
        self._asked: str | None = None

    def _follow(self, said: list[_Sentence]) -> bool:
        stated = [sentence for sentence in said if not sentence.shows(message_cues.QUESTION)]
        in_hand, step = _first(stated, outcome_cues.IN_HAND), _first(stated, outcome_cues.NEXT_STEP)
        if not in_hand and not step:
            return False
        self._take_on()
        if in_hand:
            task = (self.progress.get("task") or "").partition(" — ")[0]
            self.progress["task"] = f"{task} — {in_hand}" if task and task != in_hand else in_hand
        if step:
            self.progress["next"] = step
        return True

    def _take_on(self) -> None:
        if self._asked:
            self.progress = {"task": self._asked, "next": None}
        self._asked = None

    def owner(self, said: list[_Sentence], request: str | None) -> None:
        self._asked = _first(said, outcome_cues.IN_HAND) or request or self._asked
        self._follow(said)

    def agent(self, said: list[_Sentence], has_result: bool) -> None:
        if self._follow(said):
            return
        if not said or _first(said, outcome_cues.UNDERTAKING):
            self._take_on()
        elif has_result and not self._asked:
            self.progress = {"task": None, "next": None}
        elif has_result or not said[-1].shows(message_cues.QUESTION):
            self._asked = None

    def finish(self) -> dict[Progress, str | None]:
        self._take_on()
        return self.progress


class _Listener:
    def __init__(self) -> None:
        self._points: list[Point] = []
        self._work = _Work()
        self._problem: str | None = None
        self._findings: list[str] = []
        self._proposal: str | None = None

    def _note(self, topic: Topic, text: str) -> None:
        if count_tokens(text) >= _SAYS_SOMETHING_TOKENS:
            self._points.append(Point(topic, text))

    def _end_problem(self, *, solved: bool) -> None:
        """A cause without a fix is worth keeping, but not under the heading of what was solved."""
        if solved and self._problem and self._findings:
            self._points.append(Point("solved", self._problem, tuple(dict.fromkeys(self._findings))))
        else:
            for finding in self._findings:
                self._note("solved" if solved else "value", finding)
        self._problem, self._findings = None, []

    def owner(self, text: str, kept: list[Line]) -> None:
        said = list(_sentences(text))
        if self._proposal and outcome_cues.AGREEMENT.search(fold(text[:200])):
            self._note("decision", self._proposal)
            said, kept = [], []
        self._proposal = None
        trouble = _first(said, outcome_cues.PROBLEM)
        is_rule = any(kind in ("preference", "remember", "decision") for kind, _ in kept)
        if is_rule:  # "If a backup fails, wake me"
            trouble = None
        self._points += [Point(kind, words) for kind, words in kept if words != trouble]
        if self._problem and _first([s for s in said if s.is_settled], outcome_cues.FIX):
            self._findings += [sentence.text for sentence in said[:_MOST_PER_REPLY]]
            self._end_problem(solved=True)
            self._work.agent(said, has_result=True)
        elif not (trouble and self._problem and _first(said, outcome_cues.UNSETTLED)):  # "still broken"
            request = trouble or (
                None if is_rule else _first(said, outcome_cues.ASSIGNMENT, message_cues.REQUEST)
            )
            # Another request changes the subject, unless it only asks to look further.
            if trouble or (request and not _first(said, outcome_cues.LOOKING)):
                self._end_problem(solved=False)
                self._problem = trouble
            self._work.owner(said, request)

    def agent(self, text: str) -> None:
        said = list(_sentences(text))
        self._proposal = _first(said, outcome_cues.PROPOSAL)
        settled = [sentence for sentence in said if sentence.is_settled]
        results = [sentence for sentence in settled if sentence.shows(outcome_cues.FIX, outcome_cues.RESULT)]
        fixed = _first(settled, outcome_cues.FIX) is not None
        causes = [s for s in settled if s.shows(outcome_cues.CAUSE)] if self._problem or fixed else []
        fixed = fixed or bool(self._problem and results and not _first(said[-1:], outcome_cues.UNDERTAKING))
        telling = [s for s in settled if s in causes or (fixed and s in results)]
        if fixed and self._problem:  # what stands before the fix is its diagnosis, in whatever words
            before = [s for s in settled[: settled.index(results[0])] if count_tokens(s.text) > _TITLE_TOKENS]
            telling = [s for s in settled if s in telling or s in before[-2:]]
        self._findings += [sentence.text for sentence in telling[:_MOST_PER_REPLY]]
        if fixed:
            self._end_problem(solved=True)
        for sentence in [s for s in results if s not in telling][:_MOST_PER_REPLY]:
            self._note("did", sentence.text)
        self._work.agent(said, bool(results))

    def finish(self) -> Summary:
        self._end_problem(solved=False)
        return Summary(self._points, self._work.finish())


def summarise(messages: Iterable[Said], reader: Reader | None) -> Summary:
    """Someone else's words are passed over, and so is what the reader takes for off the record."""
    listener, is_off = _Listener(), False
    for said in messages:
        if said.is_reply:
            if not is_off:
                listener.agent(ends_of(said.text))
            continue
        reading = reader.read(said.text) if reader and not is_small_talk(said.text) else None
        is_off = bool(reading and reading.off_record)
        if not is_off and not (reading and (reading.quoted or reading.forget)):
            listener.owner(ends_of(said.text), worth_keeping(said.text, reader, thorough=True))
    return listener.finish()
