"""Which notes are compared: the standing rules with each other, and with the facts recorded since."""

import re
from collections import defaultdict
from datetime import date
from typing import NamedTuple

from jizhu.conflicts.differences import name_other_settings
from jizhu.language.dates import date_in
from jizhu.notes.versions import is_standing
from jizhu.records.statement import read_statement
from jizhu.search.passage import Passage
from jizhu.search.superseded import ending_of, is_within, subject_of
from jizhu.search.survey import Survey
from jizhu.text.markdown import table_cells
from jizhu.text.normal import HAN, bare, heading_key
from jizhu.upkeep.warm_files import TOPICS
from jizhu.workspace import layout

_NO_STATEMENT = re.compile(r"^\[.?\]\s|[?？:：]\W*$|^\W*(?:last )?(?:updated|更新|最后更新)", re.IGNORECASE)
_LABEL = re.compile(r"([^:：]{1,30})[:：](?!\d\d|//)")
_NAME = re.compile(f"[a-z0-9]+(?: [a-z0-9]{{1,3}})?|[{HAN}]{{1,3}}")
_FIGURE = re.compile(r"\d[\d.,]*")
_NUMBERED = re.compile(r"\s*\d+[.)]")
_NOT_NOTES = ("task", "account", "chat", "message", "activity", "incident")
_COMPARED_TIERS = ("hot", "identity", "shared", "team", "warm", "daily", "cold")


class Candidates(NamedTuple):
    """The rules come first."""

    passages: list[Passage]
    rows: list[int]
    rules: int


def is_statement(passage: Passage) -> bool:
    return (
        passage.form in ("item", "paragraph", "row")
        and passage.kind not in _NOT_NOTES
        and not passage.noise
        and not _NO_STATEMENT.search(passage.words)
    )


def candidates(survey: Survey) -> Candidates:
    corpus = survey.corpus
    rules: dict[object, tuple[Passage, int]] = {}
    facts: dict[object, tuple[Passage, int]] = {}
    for path, first in zip(corpus.paths, corpus.file_starts.tolist(), strict=True):
        tier = survey.tiers[path]
        if tier not in _COMPARED_TIERS or layout.is_copy(path) or path.endswith((".json", ".jsonl")):
            continue
        passages = corpus.passages_in(path)
        # What `slim` moves out of MEMORY.md holds no less for that.
        standing = path.startswith(f"{TOPICS}/") or any(map(is_standing, passages[:1]))
        is_log = tier in ("daily", "cold")
        for row, passage in enumerate(passages, first):
            if is_log and passage.kind not in ("world", "opinion"):
                continue
            if is_statement(passage) and not ending_of(passage, corpus.versions):
                if standing or (passage.kind == "rule" and not is_log):
                    rules.setdefault((passage.id, passage.headings[-1:]), (passage, row))
                else:
                    facts[passage.id] = (passage, row)
    rule_ids = {passage.id for passage, _ in rules.values()}
    chosen = [*rules.values(), *(fact for note_id, fact in facts.items() if note_id not in rule_ids)]
    return Candidates([passage for passage, _ in chosen], [row for _, row in chosen], len(rules))


def _label(passage: Passage) -> str:
    if passage.form == "row":
        return bare(table_cells(passage.words)[0])
    return bare(found[1]) if (found := _LABEL.match(passage.words)) else ""


def _place(passage: Passage) -> tuple[object, ...]:
    return passage.path, passage.headings, passage.context


def are_written_together(a: Passage, b: Passage) -> bool:
    """Steps of one list, or fields such as "Solo plan: $19" and "Studio plan: $39": one writer saw both."""
    if _place(a) != _place(b) or abs(a.start - b.start) > 3:
        return False
    return all(_NUMBERED.match(p.text) for p in (a, b)) or len({_label(a), _label(b)} - {""}) == 2


def are_filed_apart(a: Passage, b: Passage) -> bool:
    """Each stands under a subject that neither the other's headings nor its words name."""
    ours, theirs = subject_of(a), subject_of(b)
    return not is_within(ours, {*theirs, bare(b.words)}) and not is_within(theirs, {*ours, bare(a.words)})


def have_namesake_sections(a: Passage, b: Passage) -> bool:
    """Sister sections that are each headed by a name, as Shop and Blog are."""
    titles = [p.context or "".join(p.headings[-1:]) for p in (a, b)]
    return a.path == b.path and all(_NAME.fullmatch(heading_key(title)) for title in titles)


def _section_day(passage: Passage) -> date | None:
    return date_in(passage.context) or (None if read_statement(passage.text).day else passage.day)


class Subjects:
    """What the layout of the files says about whom two notes speak of."""

    def __init__(self, passages: list[Passage]) -> None:
        self._passages: dict[tuple[object, ...], list[Passage]] = defaultdict(list)
        for passage in passages:
            self._passages[_place(passage)].append(passage)
        self._labels: dict[tuple[object, ...], set[str]] = {}

    def differ(self, a: Passage, b: Passage) -> bool:
        if a.id == b.id or (a.path, a.start) == (b.path, b.start):
            return True
        if a.entities and b.entities and not set(map(bare, a.entities)) & set(map(bare, b.entities)):
            return True
        if a.project and b.project and bare(a.project) != bare(b.project):
            return True
        if a.form == b.form == "row" and _label(a) != _label(b):
            return True
        if "row" in (a.form, b.form) and not any(
            _label(p) and _label(p) in bare(q.words) for p, q in ((a, b), (b, a))
        ):
            return True  # a row is about its first cell
        if _place(a) == _place(b):
            return False
        days = {_section_day(a), _section_day(b)}
        if len(days - {None}) == 2 and _FIGURE.sub("", a.words) == _FIGURE.sub("", b.words):
            return True  # each day's figure
        above = (" ".join([*p.headings[-2:], p.context]) for p in (a, b))
        return name_other_settings(*above) or self._are_twin_forms(a, b)

    def _are_twin_forms(self, a: Passage, b: Passage) -> bool:
        """Two sections with the same fields, such as one for each server."""
        return bool(_label(a)) and len(self._labels_at(a) & self._labels_at(b)) >= 2

    def _labels_at(self, passage: Passage) -> set[str]:
        place = _place(passage)
        if place not in self._labels:
            self._labels[place] = set(filter(None, map(_label, self._passages[place])))
        return self._labels[place]
