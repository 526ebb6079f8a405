"""All that reflection draws on: current notes in their authors' words, and never its own output."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from jizhu.records.statement import read_statement
from jizhu.search.corpus import Corpus
from jizhu.search.entity_pages import EntityPages, entity_key
from jizhu.search.keywords import content_words
from jizhu.search.passage import Passage
from jizhu.search.superseded import ending_of
from jizhu.text.normal import fold, has_han, plain
from jizhu.upkeep.archive import is_log
from jizhu.upkeep.reflect.points import NOTABLE, ROUTINE, Point, log_points, marked_points
from jizhu.workspace import Workspace, layout

_ROUTINE_DAYS = 5


def is_task_record(path: str) -> bool:
    return f"/{layout.DAILY_TASKS.rpartition('/')[2]}/" in path


def is_diary(path: str) -> bool:
    """A day's log that an agent or a person wrote: not the journal, and not the record of tasks."""
    return is_log(path) and layout.tier_of(path) != "journal" and not is_task_record(path)


def current_in(corpus: Corpus, path: str) -> list[Passage]:
    """A line with bytes that are not UTF-8 could only be copied wrongly."""
    own = (p for p in corpus.passages_in(path) if not p.noise and "\ufffd" not in p.text)
    return [passage for passage in own if not ending_of(passage, corpus.versions)]


@lru_cache(maxsize=20_000)
def terms_of(text: str) -> frozenset[str]:
    return frozenset(word.term for word in content_words(text) if not word.is_part)


def likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    ones, others = terms_of(one), terms_of(other)
    return len(ones & others) / max(len(ones | others), 1)


def weightiest(points: Iterable[Point], count: int) -> list[Point]:
    """In their own order, and no two that say the same."""
    chosen: dict[str, tuple[int, Point]] = {}
    for number, point in sorted(enumerate(points), key=lambda entry: -entry[1].weight):
        if len(chosen) == count:
            break
        chosen.setdefault(fold(point.text), (number, point))
    return [point for _, point in sorted(chosen.values())]


def _with_routine_last(by_log: dict[str, list[Point]]) -> dict[str, list[Point]]:
    """Figures that come under one heading day after day are a job's report, and no news."""

    def is_figure(point: Point) -> bool:
        return bool(point.topic) and point.kind == "remark" and any(map(str.isdigit, point.words))

    days = Counter(topic for points in by_log.values() for topic in {p.topic for p in points if is_figure(p)})
    return {
        path: [
            p._replace(weight=ROUTINE) if is_figure(p) and days[p.topic] >= _ROUTINE_DAYS else p
            for p in points
        ]
        for path, points in by_log.items()
    }


class Material:
    def __init__(self, workspace: Workspace, corpus: Corpus) -> None:
        self.workspace, self.corpus = workspace, corpus
        self.today, self.pages = workspace.today(), EntityPages(corpus)
        self.logs = sorted(filter(is_diary, corpus.segments), key=lambda path: (layout.day_of(path), path))
        self.by_log = _with_routine_last({path: log_points(current_in(corpus, path)) for path in self.logs})
        self.language = workspace.language(" ".join(point.words for point in self.points[-50:]))

    def _filed_points(self) -> Iterator[Point]:
        """Lines outside the logs that were filed under a date or a name."""
        for path in self.corpus.paths:
            is_page = path.startswith(f"{layout.ENTITIES}/") or layout.period_of(path)
            if (
                layout.tier_of(path) in ("hot", "warm", "shared", "team")
                and not is_page
                and path.endswith(".md")
            ):
                for passage in current_in(self.corpus, path):
                    is_note = passage.form == "item" and passage.kind != "account"
                    if is_note and (passage.entities or read_statement(passage.text).day):
                        yield from marked_points(passage)

    @cached_property
    def points(self) -> list[Point]:
        """Oldest first. A line that was promoted from a log counts only in that log."""
        logged = [point for points in self.by_log.values() for point in points]
        known = {point.source.id for point in logged}
        filed = {point.source.id: point for point in self._filed_points() if point.source.id not in known}
        return sorted([*logged, *filed.values()], key=lambda point: point.day)

    @cached_property
    def messages(self) -> list[Passage]:
        """All that the owner said."""
        journals = (path for path in self.corpus.paths if layout.tier_of(path) == "journal")
        return [
            passage
            for path in journals
            for passage in current_in(self.corpus, path)
            if passage.kind == "message"
        ]

    @cached_property
    def notable(self) -> list[Point]:
        return [point for point in self.points if point.weight >= NOTABLE]

    @cached_property
    def names(self) -> dict[str, str]:
        """Each name by its key, as first written after `@` or as a page's title."""
        written = [name for point in self.points for name in point.source.entities]
        return {entity_key(name): name for name in reversed([*written, *self.pages.titles.values()])}

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        """Case counts, or @Moss and @Will would be found in every garden and every plan."""
        spellings = []
        for name in sorted(map(plain, self.names.values()), key=len, reverse=True):
            if len(name) >= (2 if has_han(name) else 3):
                spellings.append("[ -]".join(map(re.escape, re.split("[ -]", name))))
        chinese, latin = (
            "|".join(s for s in spellings if has_han(s) == han) or "(?!)" for han in (True, False)
        )
        return re.compile(rf"{chinese}|(?<![A-Za-z0-9])(?:{latin})(?![A-Za-z0-9+#])")

    def named_in(self, text: str) -> list[str]:
        keys = dict.fromkeys(map(entity_key, self._mention.findall(plain(text))))
        return [self.names[key] for key in keys if key in self.names]
