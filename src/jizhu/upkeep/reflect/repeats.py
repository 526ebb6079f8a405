"""Corrections and incidents that keep coming back."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from jizhu.language import log_cues
from jizhu.search.keywords import content_words
from jizhu.text.inert import one_line
from jizhu.text.normal import bare, fold
from jizhu.text.tokens import clip
from jizhu.upkeep.reflect.material import Material, terms_of
from jizhu.upkeep.reflect.pages import Page, cited_line, fit_for
from jizhu.upkeep.reflect.points import MARKED, Point, captured_as
from jizhu.workspace import layout

_TITLE = {"en": "Reflections", "zh": "反思"}
_CORRECTED = {"en": "## Corrected more than once: {}", "zh": "## 不止一次被纠正：{}"}
_HAPPENED = {"en": "## Happened more than once: {}", "zh": "## 不止一次发生：{}"}
_TROUBLED = {"en": "## Keeps having trouble: {}", "zh": "## 屡出问题：{}"}
_ALIKE = 0.4
_TROUBLED_DAYS = 3
_MESSAGES = 5000
_COMPARED, _MOST_GROUPS, _MOST_LINES = 400, 8, 6
# They say that something is a correction or a report, and not what it is about.
_FRAMING = """no not wrong told said again already times actually meant correction corrected should never
    problem cause fix error failed failing
    不 不对 不是 不要 别 说 说过 错 错了 纠正 更正 遍 次 问题 原因 解决 失败 报错"""


def _corrections(material: Material) -> Iterator[Point]:
    """The journal has each time that it was said; the state file and the logs may have only the last."""
    kept = {point.source.id for point in material.points if captured_as(point.source) == "correction"}
    for message in material.messages[-_MESSAGES:]:
        if message.id in kept:
            yield Point("remark", MARKED, "", message.words, (message,))
    for point in material.points:
        if captured_as(point.source) == "correction" or log_cues.CORRECTION.search(fold(point.text)):
            yield point


def _each_once(points: Sequence[Point]) -> list[Point]:
    heard = {(point.day, bare(point.words)) for point in points if point.source.kind == "message"}
    own = (p for p in points if p.source.kind == "message" or (p.day, bare(p.words)) not in heard)
    return sorted(own, key=lambda point: point.day)


def _comparer(texts: Sequence[str], least_shared: int) -> Callable[[int, int], float]:
    """The cosine of two of these texts' words, of which the rare count most."""
    terms = [terms_of(text) - terms_of(_FRAMING) for text in texts]
    counts = Counter(term for own in terms for term in own)
    rarity = {term: math.log(2 + (len(texts) + 10) / count) for term, count in counts.items()}
    sizes = [math.fsum(rarity[term] for term in own) for own in terms]

    def cosine(one: int, other: int) -> float:
        if len(shared := terms[one] & terms[other]) < least_shared:
            return 0
        return math.fsum(rarity[term] for term in shared) / math.sqrt(sizes[one] * sizes[other])

    return cosine


def _last_term(title: str) -> str | None:
    """A title names a thing and then what is wrong with it."""
    terms = [word.term for word in content_words(title) if not word.is_part]
    return next((term for term in reversed(terms) if term not in terms_of(_FRAMING)), None)


def _alike(points: Sequence[Point]) -> list[list[Point]]:
    """Each point joins the group whose first it is most like, by its title or by all of its words."""
    by_title = _comparer([point.topic for point in points], 2)
    by_words = _comparer([" ".join(source.words for source in point.sources[:2]) for point in points], 1)
    ends = [_last_term(point.topic) for point in points]

    def likeness(one: int, other: int) -> float:
        is_same_trouble = ends[one] in terms_of(points[other].topic) or ends[other] in terms_of(
            points[one].topic
        )
        return max(by_title(one, other) if is_same_trouble else 0, by_words(one, other))

    groups: dict[int, list[Point]] = {}
    for number, point in enumerate(points):
        scores = ((likeness(number, first), first) for first in groups)
        score, first = max(scores, default=(0.0, 0))
        groups.setdefault(first if score >= _ALIKE else number, []).append(point)
    return list(groups.values())


def _days(points: Sequence[Point]) -> int:
    return len({point.day for point in points})


def _sections(heading: str, groups: dict[str, list[Point]]) -> dict[str, list[str]]:
    latest = sorted(groups, key=lambda label: groups[label][-1].day, reverse=True)[:_MOST_GROUPS]
    return {
        heading.format(one_line(label)): [cited_line(point) for point in groups[label][-_MOST_LINES:]]
        for label in latest
    }


def _label(group: Sequence[Point]) -> str:
    words = group[0].source.words.partition("\n")[0] if group[0].kind == "problem" else group[0].words
    field = log_cues.FIELD.match(words)
    return clip(group[0].topic or words[field.end() if field else 0 :], 24)


def reflections(material: Material) -> Page:
    workspace, language = material.workspace, material.language
    path = workspace.locate(layout.REFLECTIONS, "bank/reflections.md")
    corrections = fit_for(workspace, path, _each_once(list(_corrections(material))))[-_COMPARED:]
    problems = fit_for(workspace, path, (p for p in material.points if p.kind == "problem"))[-_COMPARED:]
    corrected = {_label(group): group for group in _alike(corrections) if len(group) > 1}
    happened = {_label(group): group for group in _alike(problems) if _days(group) > 1}
    named = sorted(
        (
            (name, point)
            for point in problems
            for name in point.source.entities or material.named_in(point.topic)
        ),
        key=lambda entry: entry[0],
    )
    by_name = {name: [point for _, point in group] for name, group in groupby(named, key=lambda e: e[0])}
    troubled = {n: g for n, g in by_name.items() if _days(g) >= _TROUBLED_DAYS and g not in happened.values()}
    sections = _sections(_CORRECTED[language], corrected) | _sections(_HAPPENED[language], happened)
    return Page("reflect", path, _TITLE[language], sections | _sections(_TROUBLED[language], troubled))
