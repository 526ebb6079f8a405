"""Telling an accident from a deletion: most of a tier is gone, or nearly all of a file."""

from collections.abc import Mapping

from jizhu.sync.merge.files import is_json, is_markdown, is_text, lines_of
from jizhu.sync.mirror import Mirror, blob_id
from jizhu.sync.screening import CLASHES
from jizhu.sync.shares import Share
from jizhu.workspace import layout

Files = Mapping[str, bytes | None]
"""None stands for a file that is not there."""

_FEWEST = 3
_SIZEABLE_BYTES = 4096


def _is_blank(data: bytes | None) -> bool:
    return not (data or b"").strip()


def _lost_with_their_tier(share: Share, known: list[str], gone: list[str]) -> set[str]:
    suspect: set[str] = set()
    for tier in (*share.tiers, None):
        size = sum(share.tier_of(path) == tier for path in known)
        lost = [path for path in gone if share.tier_of(path) == tier]
        is_most = len(lost) == size or (len(lost) >= _FEWEST and 2 * len(lost) > size)
        # Deleting the only note in a folder is not an accident.
        is_lone_note = len(lost) == 1 and is_markdown(lost[0]) and share.place(lost[0]).parent.is_dir()
        suspect |= set(lost) if is_most and not is_lone_note else set()
    return suspect


def _is_emptied(path: str, before: bytes, changed: Files) -> bool:
    """Blank, or so short that it was probably lost and begun again by the next write."""
    now = changed[path] or b""
    if _is_blank(now):
        return is_json(path) or len(lines_of(before)) >= _FEWEST
    scope = layout.scope_of(path)
    is_on_record = not _is_blank(changed.get(layout.LEDGERS[scope]))  # as by `forget` or `kb rm`
    has_shrunk = len(before) >= max(_SIZEABLE_BYTES, 10 * len(now)) and is_text(before)
    return has_shrunk and scope != "private" and not is_on_record


def vanished(share: Share, mirror: Mirror, bases: Mapping[str, str], files: Files) -> set[str]:
    changed = {path: data for path, data in files.items() if blob_id(data) != bases.get(path)}
    renamed = {blob_id(data) for path, data in changed.items() if path not in bases}
    known = [path for path in bases if path in files and f"/{CLASHES}/" not in path]
    touched = [path for path in known if path in changed and bases[path] not in renamed]
    if not touched:
        return set()
    present = [path for path in touched if files[path] is not None]
    before = mirror.blobs([bases[path] for path in present])
    emptied = {path for path in present if _is_emptied(path, before.get(bases[path], b""), changed)}
    return emptied | _lost_with_their_tier(share, known, [p for p in touched if _is_blank(files[p])])
