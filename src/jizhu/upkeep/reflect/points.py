"""What is worth keeping in one file: each point in the file's own words, with the lines that it is from."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import Literal, NamedTuple

from jizhu.recall.passage import Passage
from jizhu.records.facts import RETAIN_KINDS, is_retain_heading, read_statement
from jizhu.session.messages import sentences
from jizhu.text.normal import bare, fold, heading_key, is_chinese
from jizhu.text.tokens import clip, count_tokens
from jizhu.upkeep.reflect import cues
from jizhu.workspace import layout

Kind = Literal["world", "opinion", "activity", "change", "problem", "lesson", "remark"]

NOTABLE = 2.0
"""The weight from which a point is shown although nobody marked it."""
MARKED = 10.0
"""The weight of a line that somebody wrote to be kept."""
_TERSE, _LONGEST = 10, 110
_WEIGHTS = (
    (cues.CHANGE, 3.0), (cues.DECISION, 3.0), (cues.LASTING, 1.5), (cues.LESSON, 1.5),
    (cues.MONEY, 1.5), (cues.APPOINTMENT, 2.0), (cues.VALUE, 0.8),
)  # fmt: skip
_KINDS: dict[str, Kind] = {
    "world": "world", "fact": "world", "opinion": "opinion", "activity": "activity",
    "decision": "change", "rule": "change", "lesson": "lesson", "incident": "problem",
}  # fmt: skip
_WHEN = re.compile(
    r"""^(?:Session\b | \d{4}[-./年]\d\d?[-./月]\d\d?日? | \d\d?:\d\d(?::\d\d)? | UTC\b | [^\w「《“"`(（]
        | [(（]?(?:(?:周|星期)[一二三四五六日天]|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)[)）]?$)*""",
    re.VERBOSE,
)
_LOCAL_LINK = re.compile(r"!?\[([^\]\n]*)\]\((?![a-z]+://)[^)\n]*\)")
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")
_WRAP_IN_CHINESE = re.compile(r"(?<=[，。；、！？])\n *")
_SPEAKER = re.compile(r"[a-z]+: ")


class Point(NamedTuple):
    kind: Kind
    weight: float
    topic: str
    """The heading or the item that it stands under."""
    words: str
    sources: tuple[Passage, ...]
    confidence: float | None = None

    @property
    def source(self) -> Passage:
        return self.sources[0]

    @property
    def day(self) -> date:
        return self.source.day or date.min

    @property
    def text(self) -> str:
        if not self.topic or bare(self.topic) in bare(self.words):
            return self.words
        joint = " — " if self.kind == "problem" else "：" if is_chinese(self.topic + self.words) else ": "
        return self.topic + joint + self.words

    @property
    def ref(self) -> str:
        """Only a log's lines keep their numbers."""
        first, last = self.source, self.sources[-1]
        if not layout.day_of(first.path):
            return first.path
        return f"{first.path}:{first.start}" + f"-{last.end}" * (last.end > first.start)


def _flat(text: str) -> str:
    return " ".join(_WRAP_IN_CHINESE.sub("", _LOCAL_LINK.sub(r"\1", _BOLD.sub(r"\1", text))).split())


def _title(passage: Passage) -> str:
    titles = (_WHEN.sub("", title).strip(" *") for title in reversed(passage.headings))
    named = (title for title in titles if title and not cues.VAGUE_HEADING.fullmatch(heading_key(title)))
    return next((clip(title, 24) for title in named if not is_retain_heading(title)), "")


def marked_point(passage: Passage) -> Point:
    confidence = read_statement(passage.text, in_retain=True).confidence
    kind = _KINDS.get(passage.kind, "world" if confidence is None else "opinion")
    return Point(kind, MARKED, "", clip(_flat(passage.words), 2 * _LONGEST), (passage,), confidence)


def _runs(section: Sequence[Passage]) -> Iterator[tuple[Passage, ...]]:
    """Each item, and each paragraph with all of its wrapped lines. A labelled line starts anew."""
    run: list[Passage] = []
    for passage in section:
        is_wrapped = run and run[-1].form == passage.form == "paragraph" and run[-1].end + 1 == passage.start
        if run and (not is_wrapped or cues.FIELD.match(passage.words) or passage.text.startswith("**")):
            yield tuple(run)
            run = []
        run.append(passage)
    yield tuple(run)


def _words(run: Sequence[Passage]) -> str:
    return _flat("\n".join(passage.words for passage in run))


def _problems(section: Sequence[Passage]) -> Iterator[Point]:
    """A problem, its cause and its fix are one point."""
    reports: list[dict[str, tuple[Passage, ...]]] = []
    for run in _runs(section):
        if (field := cues.FIELD.match(run[0].words)) and field.lastgroup != "status":
            if not reports or field.lastgroup in reports[-1]:
                reports.append({})
            reports[-1][str(field.lastgroup)] = run
    for report in reports:
        title = _title(section[0])
        # A heading over one report names its problem.
        is_named = title and len(reports) == 1 and len(report) == 3
        told = [
            clip(_words(run), _LONGEST) for name, run in report.items() if name != "problem" or not is_named
        ]
        words = ("；" if is_chinese(told[0]) else ". ").join(part.rstrip("。；.") for part in told)
        sources = tuple(passage for run in report.values() for passage in run)
        # "Reason:" alone explains a decision as often as a failure.
        is_problem = report.keys() != {"cause"}
        yield Point("problem" if is_problem else "remark", 5.0 if is_problem else 1.0, title, words, sources)


def _weight(sentence: str) -> float:
    folded = fold(sentence)
    if cues.UNSETTLED.search(folded):
        return 0
    return (
        sum(weight for cue, weight in _WEIGHTS if cue.search(folded)) + min(count_tokens(sentence), 30) / 100
    )


def _remarks_in(run: tuple[Passage, ...], topic: str) -> Iterator[Point]:
    """A short item whole. Else its weighty sentences, each with the one before if it leans on that."""
    parts = sentences(_words(run))
    weights = [_weight(part) for part in parts]
    if not any(weights):
        return
    is_short = run[0].form == "item" and count_tokens(run[0].words) <= _LONGEST // 2
    best, told_to = weights.index(max(weights)), 0
    for number, (part, weight) in enumerate(zip(parts, weights, strict=True)):
        if number == best or (weight >= NOTABLE and not is_short):
            leans = cues.NEEDS_THE_LAST_SENTENCE.match(fold(part)) or count_tokens(part) <= _TERSE
            chosen = parts if is_short else parts[max(number - bool(leans), told_to) : number + 1]
            words, told_to = clip(("" if is_chinese(part) else " ").join(chosen), _LONGEST), number + 1
            is_change = cues.CHANGE.search(fold(words)) or cues.DECISION.search(fold(words))
            yield Point("change" if is_change else "remark", weight, topic, words, run)


def _remarks(section: Sequence[Passage]) -> Iterator[Point]:
    title = _title(section[0])
    is_session = any(heading.startswith("Session") for heading in section[0].headings[:1])
    is_plan = cues.PLAN_SECTION.search(heading_key(title))
    parents = {passage.words[:200] for passage in section}
    for run in _runs(section):
        first = run[0]
        if cues.FIELD.match(first.words) or (is_session and _SPEAKER.match(first.words)):
            continue
        # A parent that was forgotten lends its words to nobody.
        parent = clip(_flat(first.context), 30) if first.context in parents else ""
        for point in _remarks_in(run, parent.rstrip(":：") or title):
            yield point._replace(weight=point.weight / 3) if is_plan else point


def log_points(passages: Sequence[Passage]) -> list[Point]:
    """In the order of the file. Quoted chats, heartbeats, code and derived text give none."""
    points: list[Point] = []
    prose = (p for p in passages if not p.noise and p.kind != "chat" and p.form in ("item", "paragraph"))
    for headings, group in groupby(prose, key=lambda passage: passage.headings):
        section = []
        for passage in group:
            if passage.kind in (*RETAIN_KINDS.values(), "fact") or any(map(is_retain_heading, headings)):
                points.append(marked_point(passage))
            elif not passage.text.lstrip().startswith(">"):
                section.append(passage)
        if section and not cues.ROUTINE_SECTION.match(heading_key(_title(section[0])).removeprefix("raw ")):
            points += [*_problems(section), *_remarks(section)]
    return sorted(points, key=lambda point: point.source.start)
