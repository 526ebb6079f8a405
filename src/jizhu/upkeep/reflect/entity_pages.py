"""A page for each name that notes are filed under."""

from collections.abc import Iterator

from jizhu.search.entity_pages import entity_key, file_stem
from jizhu.upkeep.reflect.material import Material
from jizhu.upkeep.reflect.pages import Page, cited_line, fit_for
from jizhu.upkeep.reflect.points import NOTABLE, Point
from jizhu.workspace import layout

_HEADINGS = {
    "world": {"en": "## Facts from the notes", "zh": "## 记下的事实"},
    "opinion": {"en": "## Opinions", "zh": "## 看法"},
    "activity": {"en": "## Recent activity", "zh": "## 最近做的事"},
    "mention": {"en": "## Recent mentions", "zh": "## 最近提到"},
}
_MOST = {"world": 100, "opinion": 30, "activity": 10, "mention": 10}
_FEW = 4
"""A name with fewer notable mentions has slighter ones shown too."""


def _path(material: Material, name: str) -> str:
    spelling = material.names[entity_key(name)]
    return material.pages.existing(name) or f"{layout.ENTITIES}/{file_stem(spelling)}.md"


def _sections(material: Material, path: str, parts: dict[str, list[Point]]) -> dict[str, list[str]]:
    said = {passage.id for passage in material.corpus.passages_in(path) if not passage.noise}
    sections = {}
    for part, titles in _HEADINGS.items():
        points = fit_for(material.workspace, path, parts.get(part, ()))
        latest = {point.source.id: point for point in points if point.source.id not in said}
        notable = [point for point in latest.values() if point.weight >= NOTABLE]
        topics = {point.topic for point in notable}
        slight = [p for p in latest.values() if p.weight < NOTABLE and p.words not in topics]
        chosen = [*notable, *slight[::-1][: max(_FEW - len(notable), 0)]]
        shown = sorted(chosen, key=lambda point: (point.day, point.source.start))[-_MOST[part] :]
        sections[titles[material.language]] = [cited_line(p, named=part == "mention") for p in shown]
    return sections


def entity_pages(material: Material) -> Iterator[Page]:
    paths = {key: _path(material, name) for key, name in material.names.items()}
    titles = {path: material.names[key] for key, path in paths.items()}
    pages: dict[str, dict[str, list[Point]]] = {path: {} for path in material.pages.titles}
    for point in material.points:
        filed = {paths[entity_key(name)] for name in point.source.entities if point.weight >= NOTABLE}
        for path in filed:
            part = point.kind if point.kind in _HEADINGS else "world"
            pages.setdefault(path, {}).setdefault(part, []).append(point)
        named = material.named_in(point.text if point.weight >= NOTABLE else point.words)
        for path in {paths[entity_key(name)] for name in named} - filed:
            pages.setdefault(path, {}).setdefault("mention", []).append(point.without_topic([titles[path]]))
    for path, parts in sorted(pages.items()):
        if path in material.pages.titles or any(p.weight >= NOTABLE for part in parts.values() for p in part):
            yield Page("entity", path, titles.get(path, ""), _sections(material, path, parts))
