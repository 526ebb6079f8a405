"""A file's derived block as it should be, and making it so."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from jizhu.errors import JizhuError
from jizhu.text.document import Document
from jizhu.text.inert import inert_line, one_line
from jizhu.translation import trn
from jizhu.upkeep.archive import is_archived
from jizhu.upkeep.derived import CITED, Sections, find_derived, set_derived
from jizhu.upkeep.exposure import outside_readers
from jizhu.upkeep.reflect.points import Point
from jizhu.upkeep.results import Action
from jizhu.upkeep.rounds import Round
from jizhu.workspace import Workspace


class Page(NamedTuple):
    action: str
    path: str
    title: str
    """The heading of a new file."""
    sections: Sections
    lead: tuple[str, ...] = ()
    """What stands above a new block."""


def cited_line(point: Point, *, named: bool = True) -> str:
    unsaid = [name for name in point.source.entities if named and name not in point.text]
    about = f"{', '.join(unsaid)}: " if unsaid else ""
    sureness = "" if point.confidence is None else f"c={point.confidence:g}; "
    is_dated_by_path = not point.source.day or point.day.isoformat() in point.source.path
    day = "" if is_dated_by_path else f"{point.day}; "
    return f"- {inert_line(about + point.text)} ({sureness}{day}{one_line(point.ref)})"


def fit_for(workspace: Workspace, path: str, points: Iterable[Point]) -> list[Point]:
    """The points that everyone who can read this file may see."""
    readers = outside_readers(workspace, path)
    return [point for point in points if all(reader.may_read(point.source.path) for reader in readers)]


def _with_purged(workspace: Workspace, document: Document, sections: Sections) -> Sections:
    """What was drawn from an archive outlives it: that is what distilling is for."""

    def is_purged(line: str) -> bool:
        cited = CITED.findall(line)[-1:]
        return bool(cited) and is_archived(cited[0]) and not workspace.exists(cited[0])

    found = find_derived(document) if any(map(is_purged, document.lines)) else None
    merged = {heading: list(lines) for heading, lines in sections.items()}
    for heading, lines in found.ours.items() if found else ():
        merged[heading] = list(dict.fromkeys([*filter(is_purged, lines), *merged.get(heading, ())]))
    return merged


def _write(workspace: Workspace, page: Page, document: Document) -> None:
    lead = page.lead if document.text.strip() else (f"# {one_line(page.title)}", "", *page.lead)
    set_derived(
        document, page.sections if page.lead else _with_purged(workspace, document, page.sections), lead
    )


def write_pages(this: Round, pages: Iterable[Page]) -> None:
    workspace = this.workspace
    for page in pages:
        try:
            document = workspace.read(page.path)
            before = document.to_bytes()
            _write(workspace, page, document)
        except JizhuError as error:
            this.warnings.append(str(error))
            continue
        if document.to_bytes() != before:
            found = find_derived(document)
            count = sum(map(len, found.ours.values())) if found else 0
            action = Action(
                page.action,
                page.path if page.lead else None,
                page.path,
                trn("{count} line", "{count} lines", count),
            )
            with this.step(action):
                workspace.edit(page.path, partial(_write, workspace, page))
