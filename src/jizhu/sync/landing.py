"""Putting merged files in place, so that after a crash we still know which ones were.

A file's content cannot tell: someone may have deleted an entry that had just arrived, and merging again
would bring it back. So each change is one rename, and whether its draft exists says whether it happened.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jizhu.errors import JizhuError, WriteFailed
from jizhu.sync.shares import Share, read_file
from jizhu.sync.state import STATE, Landing, State
from jizhu.translation import tr
from jizhu.workspace import disk


class Arrival(NamedTuple):
    path: str
    file: Path
    before: bytes | None
    after: bytes | None
    base: str | None


def _draft(arrival: Arrival) -> Path:
    name = hashlib.sha256(arrival.path.encode()).hexdigest()[:16]
    return arrival.file.with_name(f".jizhu-sync-{name}.{'old' if arrival.after is None else 'new'}")


def _prepare(arrival: Arrival) -> Landing:
    draft = _draft(arrival)
    if arrival.before is not None and not os.access(arrival.file, os.W_OK):
        raise WriteFailed(
            tr("{path} is read-only, so the hub's version was not taken. Allow writing.", path=arrival.path)
        )
    with disk.reporting(arrival.path):
        draft.unlink(missing_ok=True)
        disk.remove_drafts(draft.parent)
        if arrival.after is not None:
            disk.replace(draft, arrival.after)
            if arrival.before is not None:
                shutil.copymode(arrival.file, draft)
                with suppress(PermissionError):
                    os.chown(draft, arrival.file.stat().st_uid, arrival.file.stat().st_gid)
    return Landing(draft.name, arrival.after is None, arrival.base)


def conclude(share: Share, state: State) -> list[str]:
    """Record which of the announced renames happened, and return their paths."""
    landings, state.landing = state.landing, {}
    drafts = {}
    for path, landing in landings.items():
        with suppress(JizhuError):
            drafts[path] = share.place(path).with_name(landing.draft)
    done = [
        p for p, draft in drafts.items() if draft.parent.is_dir() and draft.exists() == landings[p].deletes
    ]
    state.rebase({path: landings[path].base for path in done})
    if landings:
        STATE.save(share.folder, state)
    for draft in drafts.values():
        draft.unlink(missing_ok=True)
    return done


def land(share: Share, state: State, arrivals: Iterable[Arrival]) -> tuple[list[str], dict[str, str]]:
    """Under the writers' lock. Returns the paths that changed, and why others could not be written.

    A file that an editor saved meanwhile is in neither.
    """
    ready, refused = [], {}
    for arrival in arrivals:
        try:
            state.landing[arrival.path] = _prepare(arrival)
            ready.append(arrival)
        except WriteFailed as error:
            refused[arrival.path] = str(error)
    if ready:
        STATE.save(share.folder, state)
    for arrival in ready:
        if read_file(arrival.file, arrival.path) == arrival.before:
            source, target = _draft(arrival), arrival.file
            with disk.reporting(arrival.path):
                target.replace(source) if arrival.after is None else source.replace(target)
                disk.sync_folder(target.parent)
    return conclude(share, state), refused
