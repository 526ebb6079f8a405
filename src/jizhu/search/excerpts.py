"""Exact reads: the lines, or the note, that a REF names."""

from jizhu.errors import Ambiguous, Forbidden, NotFound
from jizhu.search.passage import Passage
from jizhu.search.results import Excerpt
from jizhu.search.searcher import Searcher
from jizhu.search.sources import shown_lines
from jizhu.text.limits import MAX_QUERY_BYTES, checked
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout
from jizhu.workspace.audience import Audience
from jizhu.workspace.refs import Place, parse_ref


def _nearness(passage: Passage) -> tuple[bool, ...]:
    """Sorts a note's own place before its echoes."""
    tier = layout.tier_of(passage.path)
    return (
        layout.is_extra(passage.path),
        passage.path in layout.LEDGERS.values(),
        tier in ("journal", "cold"),
        passage.path == layout.STATE,
    )


def _by_id(searcher: Searcher, note_id: str, audience: Audience) -> Passage:
    found = [p for p in searcher.everything().with_id(note_id.strip()) if audience.may_read(p.path)]
    if not found:
        raise NotFound(
            tr(
                'No note has the id "{note_id}". Take an id or a path:line from `jizhu recall`.',
                note_id=note_id,
            )
        )
    return min(found, key=_nearness)


def _lines_at(workspace: Workspace, place: Place, audience: Audience) -> list[str]:
    if not audience.may_read(place.path):
        raise Forbidden(
            tr("{path} is not open to this audience. Only the owner can read it.", path=place.path)
        )
    if not workspace.resolve(place.path).is_file():
        raise NotFound(
            tr("There is no {path}. If it was archived, `jizhu recall` gives its new place.", path=place.path)
        )
    lines = shown_lines(place.path, workspace.read(place.path))
    if place.start and place.start > len(lines):
        raise NotFound(
            tr(
                "{path} has {count} lines, so there is no line {line}.",
                path=place.path,
                count=len(lines),
                line=place.start,
            )
        )
    return lines


def get(workspace: Workspace, searcher: Searcher, ref: str, audience: Audience) -> Excerpt:
    workspace.require()
    place = parse_ref(workspace.root, checked(ref, "REF", MAX_QUERY_BYTES))
    if place is None:
        passage = _by_id(searcher, ref, audience)
        searcher.usage.count_use([passage.id])
        place = Place(passage.path, passage.start, passage.end)
    lines = _lines_at(workspace, place, audience)
    start, end = place.start or 1, min(place.end or len(lines), len(lines))
    return Excerpt(place.path, start, end, "\n".join(lines[start - 1 : end]))


def notes_at(workspace: Workspace, searcher: Searcher, ref: str, audience: Audience) -> list[Passage]:
    """The notes that a REF names: one for an id or a line, perhaps several for a range."""
    place = parse_ref(workspace.root, checked(ref, "REF", MAX_QUERY_BYTES))
    if place is None:
        note = _by_id(searcher, ref, audience)
        workspace.refuse_extra(note.path)
        return [note]
    _lines_at(workspace, place, audience)
    workspace.refuse_extra(place.path)
    passages = searcher.corpus().passages_in(place.path)
    found = {
        p.start: p for p in passages if p.end >= (place.start or 1) and p.start <= (place.end or p.start)
    }
    if not found:
        raise NotFound(
            tr("There is no note at {ref}. Take an id or a path:line from `jizhu recall`.", ref=ref)
        )
    if place.start is None and len(found) > 1:
        raise Ambiguous(
            tr(
                "{ref} holds {count} notes. Name the line, as in {ref}:{line}.",
                ref=ref,
                count=len(found),
                line=min(found),
            )
        )
    return list(found.values())
