"""After an erasure the same REF names the next note. A repeated command must not destroy that one."""

from datetime import datetime, timedelta

from msgspec import Struct

from jizhu.search.passage import Passage
from jizhu.search.searcher import Searcher
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState
from jizhu.workspace.refs import parse_ref

_KEPT = timedelta(days=7)
_NEAR_LINES = 10


class _Receipt(Struct, frozen=True):
    at: datetime
    spared: list[str]
    """The notes that the REF may come to name."""


_RECEIPTS = LocalState("erased-refs.json", dict[str, _Receipt])


def _key(workspace: Workspace, ref: str) -> str:
    place = parse_ref(workspace.root, ref)
    return f"{place.path}:{place.start}-{place.end}" if place else ref.strip()


def _name(passage: Passage) -> str:
    return f"{passage.path}#{passage.id}"


def _receipts(workspace: Workspace) -> dict[str, _Receipt]:
    return {key: r for key, r in _RECEIPTS.read(workspace).items() if workspace.now() - r.at < _KEPT}


def note_erased(workspace: Workspace, searcher: Searcher, ref: str) -> None:
    """Within the change, once the note is gone."""
    corpus = searcher.corpus()
    if place := parse_ref(workspace.root, ref):
        first, last = (place.start or 0) - _NEAR_LINES, (place.end or 0) + _NEAR_LINES
        spared = [p for p in corpus.passages_in(place.path) if p.end >= first and p.start <= last]
    else:
        spared = corpus.with_id(ref.strip())
    receipt = _Receipt(workspace.now(), list(map(_name, spared)))
    _RECEIPTS.write(workspace, _receipts(workspace) | {_key(workspace, ref): receipt})


def is_retry(workspace: Workspace, ref: str, notes: list[Passage]) -> bool:
    """`notes` are those that REF names now."""
    receipt = _receipts(workspace).get(_key(workspace, ref))
    return receipt is not None and all(_name(note) in receipt.spared for note in notes)
