"""Retain lines for the logs that have none."""

import re
from collections.abc import Iterator
from contextlib import suppress

from jizhu.errors import JizhuError
from jizhu.records.statement import Statement, is_retain_heading
from jizhu.search.corpus import Corpus
from jizhu.upkeep.archive import is_archived
from jizhu.upkeep.derived import find_derived
from jizhu.upkeep.reflect.material import Material, current_in, is_diary, weightiest
from jizhu.upkeep.reflect.pages import Page
from jizhu.upkeep.reflect.points import NOTABLE, Point, log_points
from jizhu.workspace import Workspace, layout

_MOST_LINES = 6
_LEAD = ("## Retain",)
_SOURCES = re.compile(r" <!-- from ([0-9a-f ]+) -->$")


def logs_without_retain(workspace: Workspace, corpus: Corpus) -> list[str]:
    """The logs that `reflect` would draft for: of a day that is over, and with something to say."""
    today, logs = workspace.today(), []
    for path in corpus.paths:
        if not is_diary(path) or is_archived(path) or (layout.day_of(path) or today) >= today:
            continue
        if any(is_retain_heading(title) for p in corpus.passages_in(path) for title in p.headings):
            continue
        with suppress(JizhuError):  # the index names a file that cannot be read
            passages = current_in(corpus, path)
            # The first lines mostly settle it, and `doctor` asks this of every log.
            if (log_points(passages[:3]) or log_points(passages)) and not find_derived(workspace.read(path)):
                logs.append(path)
    return logs


def _line(material: Material, point: Point) -> str:
    subjects = material.named_in(point.topic) or material.named_in(point.words[:12])
    is_event = point.kind == "problem" or point.weight < NOTABLE
    letter = {"opinion": "O", "activity": "B"}.get(point.kind, "B" if is_event else "W")
    about = point.source.entities or tuple(subjects[:1])
    statement = Statement(point.without_topic(about).text, about, letter, point.confidence)
    return f"{statement.retain_line()} <!-- from {' '.join(source.id for source in point.sources)} -->"


def new_drafts(material: Material) -> Iterator[Page]:
    for path in logs_without_retain(material.workspace, material.corpus):
        points = material.by_log[path]
        chosen = weightiest((p for p in points if p.weight >= NOTABLE), _MOST_LINES) or weightiest(points, 2)
        yield Page("retain", path, "", {"": [_line(material, point) for point in chosen]}, _LEAD)


def revised_drafts(material: Material) -> Iterator[Page]:
    """A draft is written once. Later it only loses the lines whose source was changed or has ended."""
    for path in material.logs:
        drafted = [p.text for p in material.corpus.passages_in(path) if p.noise and _SOURCES.search(p.text)]
        current = {passage.id for passage in current_in(material.corpus, path)} if drafted else set()
        stale = {text for text in drafted for ids in _SOURCES.findall(text) if not current >= {*ids.split()}}
        if stale and (found := find_derived(material.workspace.read(path))):
            yield Page("retain", path, "", {"": [n for n in found.ours.get("", ()) if n not in stale]}, _LEAD)
