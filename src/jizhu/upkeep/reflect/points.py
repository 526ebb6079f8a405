"""What is worth keeping in one file: each point in the file's own words, with the lines that it is from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from jizhu.language import log_cues, outcome_cues
from jizhu.language.message_cues import QUESTION, REQUEST
from jizhu.language.messages import sentences
from jizhu.records import session_state
from jizhu.records.statement import RETAIN_KINDS, is_retain_heading, read_statement
from jizhu.search.keywords import content_words
from jizhu.search.passage import Passage
from jizhu.text.normal import bare, fold, heading_key, is_chinese
from jizhu.text.tokens import clip, count_tokens
from jizhu.workspace import layout

Kind = Literal["world", "opinion", "activity", "change", "problem", "lesson", "remark"]

NOTABLE = 2.0
"""The weight from which a point is shown although nobody marked it."""
MARKED = 10.0
"""The weight of a line that somebody wrote to be kept."""
ROUTINE = 0.001
"""The weight of what a job reports every day."""
_REPORTED = 5.0
_TERSE, _LONGEST = 10, 110
_WEIGHTS = (
    (log_cues.CHANGE, 3.0), (log_cues.DECISION, 3.0), (log_cues.LASTING, 1.5), (log_cues.LESSON, 1.5),
    (log_cues.CAUSE, 1.0), (log_cues.MONEY, 1.5), (log_cues.APPOINTMENT, 2.0), (log_cues.VALUE, 0.8),
)  # fmt: skip
_KINDS: dict[str, Kind] = {
    "world": "world", "fact": "world", "opinion": "opinion", "activity": "activity",
    "decision": "change", "rule": "change", "lesson": "lesson", "incident": "problem",
}  # fmt: skip
_CAPTURED_KINDS: dict[str, Kind] = {"correction": "change", "decision": "change", "done": "activity"}
_CAPTURED_TITLES = {
    heading_key(title): kind for kind in session_state.KINDS for title in session_state.TITLES[kind]
}
_CAPTURED_MARK = re.compile(rf" <!-- ({'|'.join(session_state.KINDS)}) -->$")
_LAST_CLAUSE = re.compile(r"(.{4,})[,，。.] ?([^,，。.]+)[。.]?")
_WHEN = re.compile(
    r"""^(?:Session\b | \d{4}[-./年]\d\d?[-./月]\d\d?日? | \d\d?:\d\d(?::\d\d)? | UTC\b | [^\w「《“"`(（]
        | [(（]?(?:(?:周|星期)[一二三四五六日天]|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)[)）]?$)*""",
    re.VERBOSE,
)
_LOCAL_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\((?![a-z]+://)[^)\n]{0,500}\)")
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

    def without_topic(self, names: Iterable[str]) -> "Point":
        """Where the line is filed under these names, a heading that is one of them says nothing."""
        return self._replace(topic="") if bare(self.topic) in map(bare, names) else self

    @property
    def ref(self) -> str:
        """Only a log's lines keep their numbers."""
        first, last = self.source, self.sources[-1]
        if not layout.day_of(first.path):
            return first.path
        return f"{first.path}:{first.start}" + f"-{last.end}" * (last.end > first.start)


def _flat(text: str) -> str:
    return " ".join(_WRAP_IN_CHINESE.sub("", _LOCAL_LINK.sub(r"\1", _BOLD.sub(r"\1", text))).split())


def _is_vague(title: str) -> bool:
    return bool(log_cues.VAGUE_HEADING.fullmatch(heading_key(title)))


def _title(passage: Passage) -> str:
    titles = (_WHEN.sub("", title).strip(" *") for title in reversed(passage.headings))
    named = (title for title in titles if title and not _is_vague(title))
    return next((clip(title, 24) for title in named if not is_retain_heading(title)), "")


def _section(passage: Passage) -> str:
    return heading_key(passage.headings[-1]) if passage.headings else ""


def captured_as(passage: Passage) -> str | None:
    """The kind of a line that `turn` or `flush` wrote, or of one under the same heading."""
    if mark := _CAPTURED_MARK.search(passage.text):
        return mark[1]
    return _CAPTURED_TITLES.get(_section(passage))


def marked_points(passage: Passage) -> Iterator[Point]:
    """A reminder is nothing that happened or holds."""
    if (captured := captured_as(passage)) != "todo":
        confidence = read_statement(passage.text, in_retain=True).confidence
        kind = _KINDS.get(passage.kind, "world" if confidence is None else "opinion")
        words = clip(_flat(passage.words), 2 * _LONGEST)
        yield Point(_CAPTURED_KINDS.get(captured or "", kind), MARKED, "", words, (passage,), confidence)


def _runs(section: Sequence[Passage]) -> Iterator[tuple[Passage, ...]]:
    """Each item, and each paragraph with all of its wrapped lines. A labelled line starts anew."""
    run: list[Passage] = []
    for passage in section:
        is_wrapped = run and run[-1].form == passage.form == "paragraph" and run[-1].end + 1 == passage.start
        if run and (not is_wrapped or log_cues.FIELD.match(passage.words) or passage.text.startswith("**")):
            yield tuple(run)
            run = []
        run.append(passage)
    yield tuple(run)


def _words(run: Sequence[Passage]) -> str:
    return _flat("\n".join(passage.words for passage in run)).removeprefix("[x] ")


def _fields(section: Sequence[Passage]) -> Iterator[tuple[str, tuple[Passage, ...]]]:
    """Each labelled line by its label. A label that stands alone takes the lines below it, or is left out."""
    for field, runs in _by_label(section):
        first, *below = runs
        is_alone = field.end() >= len(first[0].words.rstrip()) and len(first) == 1
        lines = (*first, *(passage for run in below for passage in run)) if is_alone else first
        if len(lines) > 1 or not is_alone:
            yield str(field.lastgroup), lines


def _by_label(section: Sequence[Passage]) -> list[tuple[re.Match[str], list[tuple[Passage, ...]]]]:
    groups: list[tuple[re.Match[str], list[tuple[Passage, ...]]]] = []
    for run in _runs(section):
        if field := log_cues.FIELD.match(run[0].words):
            groups.append((field, []))
        if groups:
            groups[-1][1].append(run)
    return groups


def _problems(section: Sequence[Passage]) -> Iterator[Point]:
    """A problem, its cause and its fix are one point."""
    reports: list[dict[str, tuple[Passage, ...]]] = []
    for name, run in _fields(section):
        if name != "status":
            if not reports or name in reports[-1]:
                reports.append({})
            reports[-1][name] = run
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
        yield Point(
            "problem" if is_problem else "remark", _REPORTED if is_problem else 1.0, title, words, sources
        )


def _weight(sentence: str) -> float:
    folded = fold(sentence)
    if log_cues.UNSETTLED.search(folded):
        return 0
    return (
        sum(weight for cue, weight in _WEIGHTS if cue.search(folded)) + min(count_tokens(sentence), 30) / 100
    )


def _is_change(sentence: str) -> bool:
    folded = fold(sentence)
    is_cued = any(cue.search(folded) for cue in (log_cues.CHANGE, log_cues.DECISION, log_cues.RULE))
    return is_cued and not log_cues.WISH.search(folded)


def _joined(parts: Sequence[str], numbers: Sequence[int]) -> str:
    """An ellipsis stands for the sentences between."""
    space = "" if is_chinese(parts[numbers[0]]) else " "
    gaps = (space if after == before + 1 else f"{space}…{space}" for before, after in pairwise(numbers))
    return parts[numbers[0]] + "".join(gap + parts[n] for gap, n in zip(gaps, numbers[1:], strict=True))


def _tellings(parts: Sequence[str], wanted: Iterable[int]) -> Iterator[list[int]]:
    """These sentences in groups that fit a line, each with the one before if it leans on that."""
    told: list[int] = []
    for number in wanted:
        leans = (
            log_cues.NEEDS_THE_LAST_SENTENCE.search(fold(parts[number]))
            or count_tokens(parts[number]) <= _TERSE
        )
        added = [n for n in range(max(number - bool(leans), 0), number + 1) if n not in told]
        if told and count_tokens(_joined(parts, told + added)) > _LONGEST:
            yield told
            told = []
        told += added
    yield told


def _trouble_in(parts: Sequence[str]) -> set[int]:
    """The sentences that tell of a failure with its cause or its fix."""
    if not log_cues.FAILURE.search(fold(" ".join(parts))):
        return set()
    failure, cause, fix = (
        {
            n
            for n, part in enumerate(map(fold, parts))
            if cue.search(part) and not log_cues.UNSETTLED.search(part)
        }
        for cue in (log_cues.FAILURE, log_cues.CAUSE, outcome_cues.FIX)
    )
    sequel = {n for n in cause | fix if n >= min(failure, default=len(parts))}
    return {min(failure), *sequel} if sequel else set()


def _remarks_in(run: tuple[Passage, ...], topic: str) -> Iterator[Point]:
    """A short item whole. Else its weighty sentences."""
    parts = sentences(_words(run))
    if parts and parts[-1].rstrip("*").endswith((":", "：")):
        parts = parts[:-1]  # it only leads to a list or to code
    weights = [_weight(part) for part in parts]
    if not any(weights):
        return
    trouble = _trouble_in(parts)
    is_short = run[0].form == "item" and count_tokens(run[0].words) <= _LONGEST // 2
    wanted = {
        weights.index(max(weights)),
        *trouble,
        *(n for n, w in enumerate(weights) if is_short or w >= NOTABLE),
    }
    for told in _tellings(parts, sorted(wanted)):
        words, weight = clip(_joined(parts, told), _LONGEST), max(weights[number] for number in told)
        if trouble.intersection(told):
            yield Point("problem", max(weight, _REPORTED), topic, words, run)
        else:
            is_change = any(_is_change(parts[number]) for number in told)
            yield Point("change" if is_change else "remark", weight, topic, words, run)


def is_bare_report(words: str) -> bool:
    """As "Sent." and "已发送。" are: it says that something was done, and not what."""
    return len([word for word in content_words(words) if not word.is_part and len(word.term) > 1]) < 2


def _remarks(section: Sequence[Passage]) -> Iterator[Point]:
    title, key = _title(section[0]), _section(section[0])
    is_session = any(heading.startswith("Session") for heading in section[0].headings[:1])
    is_plan = log_cues.PLAN_SECTION.search(heading_key(title))
    filed_as = (
        "activity"
        if log_cues.DONE_SECTION.fullmatch(key)
        else _CAPTURED_KINDS.get(_CAPTURED_TITLES.get(key, ""))
    )
    section_topic = "" if filed_as or key in _CAPTURED_TITLES else title
    parents = {passage.words[:200] for passage in section}
    reported = {passage.start for _, run in _fields(section) for passage in run}
    for run in _runs(section):
        first = run[0]
        if (
            first.start in reported
            or log_cues.FIELD.match(first.words)
            or (is_session and _SPEAKER.match(first.words))
        ):
            continue
        # A parent that was forgotten lends its words to nobody.
        parent = clip(_flat(first.context), 30).rstrip(":：") if first.context in parents else ""
        topic = parent if parent and not _is_vague(parent) else section_topic
        for point in _remarks_in(run, topic):
            if not topic and is_bare_report(point.words):
                continue
            if is_plan or captured_as(first) == "todo":
                yield point._replace(weight=point.weight / 3)
            elif filed_as and not parent:
                yield point._replace(kind=filed_as, weight=max(point.weight, NOTABLE))
            else:
                yield point


def _solved(section: Sequence[Passage]) -> Iterator[Point]:
    """Each item is a problem, and those below it say what came of it."""
    reports: list[list[Passage]] = []
    for passage in section:
        if reports and passage.context == reports[-1][0].words[:200]:
            reports[-1].append(passage)
        else:
            reports.append([passage])
    for first, *details in reports:
        problem = _flat(first.words)
        clauses = _LAST_CLAUSE.fullmatch(problem)
        if clauses and any(cue.search(fold(clauses[2])) for cue in (QUESTION, REQUEST)):
            problem = clauses[1]  # without "can you look?"
        topic, words = (clip(problem, 40), _words(details)) if details else ("", problem)
        yield Point("problem", _REPORTED, topic, clip(words, 2 * _LONGEST), (first, *details))


def log_points(passages: Sequence[Passage]) -> list[Point]:
    """In the order of the file. Quoted chats, heartbeats, code and derived text give none."""
    points: list[Point] = []
    prose = (p for p in passages if not p.noise and p.kind != "chat" and p.form in ("item", "paragraph"))
    for headings, group in groupby(prose, key=lambda passage: passage.headings):
        section = []
        for passage in group:
            is_retained = passage.kind in (*RETAIN_KINDS.values(), "fact") or any(
                map(is_retain_heading, headings)
            )
            if is_retained or _CAPTURED_MARK.search(passage.text):
                points += marked_points(passage)
            elif not passage.text.lstrip().startswith(">"):
                section.append(passage)
        if section and log_cues.SOLVED_SECTION.fullmatch(_section(section[0])):
            points += _solved(section)
        elif section and not log_cues.ROUTINE_SECTION.match(
            heading_key(_title(section[0])).removeprefix("raw ")
        ):
            points += [*_problems(section), *_remarks(section)]
    return sorted(points, key=lambda point: point.source.start)
