"""Carrying on when the hub has lost history, or this node has lost its state."""

from collections import Counter
from collections.abc import Mapping

from jizhu.errors import JizhuError
from jizhu.sync.clashes import side_files
from jizhu.sync.merge import Merged, merge_file
from jizhu.sync.merge.files import is_text, lines_of
from jizhu.sync.mirror import Mirror, blob_id
from jizhu.sync.shares import is_syncable

_VERSIONS_COMPARED = 50


def rejoined(mirror: Mirror, known: str, tip: str | None, ancestor: str | None, agent: str) -> str:
    """A commit with all that the hub has now and all that it had when we last saw it.

    Pushed to a hub that was wiped or rolled back, it gives every node its history again, so that none
    takes what the hub forgot for a deletion.
    """
    if tip is None or tip == ancestor:
        return known
    trees = [mirror.tree(commit) for commit in (ancestor, known, tip)]
    paths = [p for p in {*trees[0], *trees[1]} if trees[0].get(p) != trees[1].get(p) and is_syncable(p)]
    blobs = mirror.blobs([tree.get(path) for tree in trees for path in paths])
    changes: dict[str, bytes | None] = {}
    for path in paths:
        base, ours, theirs = (blobs.get(tree.get(path)) for tree in trees)
        try:
            merged = merge_file(path, base, ours, theirs)
        except JizhuError:
            merged = Merged(ours, beside=theirs)
        changes |= {**side_files(path, merged, agent), path: merged.data}
    return mirror.commit([tip, known], changes, "Bring back what the hub had lost")


def _line_counts(data: bytes) -> Counter[str]:
    return Counter(line.strip().rstrip(",") for line in lines_of(data))


def likely_bases(mirror: Mirror, tip: str, files: Mapping[str, bytes | None]) -> dict[str, str]:
    """For files of unknown descent, the fullest version on the hub that each one wholly contains.

    What the hub has deleted since then is not brought back, and as the file lacks nothing of that version,
    nothing is deleted on a guess.
    """
    bases = {}
    for path, versions in mirror.versions(tip).items():
        if (data := files.get(path)) is None:
            continue
        if (same := blob_id(data)) in versions:
            bases[path] = str(same)
        elif is_text(data):
            ours, recent = _line_counts(data), mirror.blobs(versions[:_VERSIONS_COMPARED])
            contained = [blob for blob in versions if blob in recent and _line_counts(recent[blob]) <= ours]
            if contained:
                bases[path] = max(contained, key=lambda blob: recent[blob].count(b"\n"))
    return bases
