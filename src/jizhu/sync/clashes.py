"""Clashes: one file each in `sync-clashes/`, so that every node sees them and any node can settle them."""

import hashlib
import posixpath
import re
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct

from jizhu.changes import change
from jizhu.errors import BadInput, Conflict, JizhuError, NotFound
from jizhu.sync.merge import DELETED, Disagreement, Merged
from jizhu.sync.merge.files import lines_of, value_of, with_value
from jizhu.sync.merge.outcome import Form, Step
from jizhu.sync.merge.values import canonical, json_bytes
from jizhu.sync.screening import CLASHES
from jizhu.sync.shares import NODES, PRIVATE_CLASHES, Share, is_syncable
from jizhu.text.document import Document
from jizhu.text.masking import mask
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout

_FOLDERS = {"team": f"{layout.TEAM}/{CLASHES}", "nodes": f"{NODES}/{CLASHES}", "private": PRIVATE_CLASHES}


class Clash(Struct, frozen=True):
    id: str
    path: str
    line: int | None
    where: str
    """The entry and field, in a JSON file."""
    first: str | None
    """The version that reached the hub, or the team, first. None if that was a deletion."""
    second: str | None
    agent: str
    """On whose node the second was found."""


class _Record(Struct, frozen=True):
    path: str
    form: Form
    agent: str
    at: tuple[Step, ...] = ()
    first: Any = DELETED
    second: Any = DELETED


def _record_path(path: str, clash_id: str) -> str:
    return f"{_FOLDERS[layout.scope_of(path)]}/{clash_id}.json"


def _short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]


def side_files(path: str, merged: Merged, agent: str) -> dict[str, bytes]:
    """The files to write before the merged one, so that no version is ever in none."""
    files, disagreements = {}, list(merged.disagreements)
    if merged.beside is not None:
        stem, suffix = posixpath.splitext(path)
        files[copy := f"{stem}.clash-{_short_hash(merged.beside)}{suffix}"] = merged.beside
        disagreements.append(Disagreement("file", path, copy))
    for found in disagreements if f"/{CLASHES}/" not in path else ():
        versions = {"first": found.theirs, "second": found.ours}
        about = {"path": path, "form": found.form, "at": found.at}
        about |= {name: version for name, version in versions.items() if version is not DELETED}
        files[_record_path(path, _short_hash(json_bytes(about)))] = json_bytes({**about, "agent": agent})
    return files


def write_side_files(workspace: Workspace, path: str, merged: Merged) -> None:
    for name, data in side_files(path, merged, workspace.agent).items():
        if not workspace.exists(name):
            workspace.edit(name, partial(Document.set_bytes, data=data))


def _records(workspace: Workspace) -> dict[str, _Record]:
    """By id. A record comes from the hub, so it may name only a file that syncs and is of its own scope."""
    records = {}
    for folder in _FOLDERS.values():
        for file in sorted((workspace.root / folder).glob("*.json")):
            path = f"{folder}/{file.name}"
            with suppress(JizhuError, msgspec.ValidationError):
                record = msgspec.convert(value_of(path, workspace.read(path).to_bytes()), _Record)
                is_open = layout.scope_of(record.path) != "private" or Share(workspace).includes(record.path)
                if is_open and is_syncable(record.path) and _record_path(record.path, file.stem) == path:
                    records[file.stem] = record
    return records


def _span(document: Document, version: Any) -> tuple[int, int] | None:
    lines, wanted = lines_of(document.to_bytes()), str(version).split("\n")
    starts = (n for n, line in enumerate(lines) if line == wanted[0] and lines[n : n + len(wanted)] == wanted)
    return next(((start + 1, start + len(wanted)) for start in starts), None)


def _shown(record: _Record, version: Any) -> str | None:
    if version is DELETED:
        return None
    text = version if isinstance(version, str) else json_bytes(version, like="").decode().strip()
    if layout.is_accounts_file(record.path) and record.form == "text":
        return (
            re.sub(r"(?s)[:：|\n].*", ": (not shown)", text) if text.startswith("- ") else tr("(not shown)")
        )
    return mask(text.encode(errors="replace").decode())


def _standing(workspace: Workspace, clash_id: str, record: _Record) -> Clash | None:
    """None if someone has settled it by editing the file."""
    line = None
    if record.form == "text":
        document = workspace.read(record.path)
        spans = [_span(document, v) for v in (record.first, record.second) if v is not DELETED]
        if not spans or None in spans:
            return None
        line = min(span[0] for span in spans if span)
    elif not workspace.exists(record.path):
        return None
    steps = (step if isinstance(step, str) else " ".join(map(str, step.values())) for step in record.at)
    where = mask(" > ".join(steps).encode(errors="replace").decode())
    first, second = _shown(record, record.first), _shown(record, record.second)
    return Clash(clash_id, record.path, line, where, first, second, record.agent)


def list_clashes(workspace: Workspace) -> list[Clash]:
    found = []
    for clash_id, record in _records(workspace).items():
        with suppress(JizhuError):
            found.append(_standing(workspace, clash_id, record))
    return sorted(filter(None, found), key=lambda clash: (clash.path, clash.line or 0))


def clashing_paths(workspace: Workspace) -> dict[str, str]:
    """The file that each record is about, by the record's own path."""
    return {_record_path(record.path, name): record.path for name, record in _records(workspace).items()}


def drop_settled(share: Share, in_step: set[str]) -> None:
    """Remove the records of clashes that were settled by hand, in files that have all the hub's changes."""
    workspace = share.workspace
    for clash_id, record in _records(workspace).items():
        if record.path in in_step:
            with suppress(JizhuError), workspace.locked():
                if not _standing(workspace, clash_id, record):
                    workspace.remove(_record_path(record.path, clash_id))


def _position(holder: Any, step: Step) -> str | int | None:
    if isinstance(step, str):
        return step if isinstance(holder, dict) else None
    entries = enumerate(holder if isinstance(holder, list) else ())
    return next((n for n, e in entries if isinstance(e, dict) and step.items() <= e.items()), None)


def _with_version(holder: Any, at: tuple[Step, ...], version: Any) -> Any:
    if not at:
        return version
    position: Any = _position(holder, at[0])
    if position is None or (at[1:] and isinstance(holder, dict) and position not in holder):
        if version is DELETED:
            return holder
        raise Conflict(
            tr("The entry has been removed since. Add it again, or settle the clash with --keep both.")
        )
    if at[1:]:
        holder[position] = _with_version(holder[position], at[1:], version)
    elif version is not DELETED:
        holder[position] = version
    elif isinstance(holder, list) or position in holder:
        del holder[position]
    return holder


def _keep_version(workspace: Workspace, record: _Record, kept: Any, dropped: Any) -> None:
    def drop_lines(document: Document) -> None:
        if dropped is not DELETED and (span := _span(document, dropped)):
            document.delete(*span)

    def set_value(document: Document) -> None:
        data = document.to_bytes()
        value = _with_version(value_of(record.path, data), record.at, kept)
        if canonical(value) != canonical(value_of(record.path, data)):
            document.set_bytes(b"" if value is DELETED else with_value(data, value))

    if record.form != "file":
        workspace.edit(record.path, drop_lines if record.form == "text" else set_value)
    elif kept is DELETED:
        workspace.remove(record.path)
    elif dropped is not DELETED:
        stem, suffix = map(re.escape, posixpath.splitext(record.path))
        copy = str(record.second)
        if re.fullmatch(rf"{stem}\.clash-\w+{suffix}", copy) and workspace.exists(copy):
            if kept == copy:
                data = workspace.read(copy).to_bytes()
                workspace.edit(record.path, lambda document: document.set_bytes(data))
            workspace.remove(copy)


def settle(workspace: Workspace, clash_id: str, keep: str) -> Clash:
    if keep not in ("first", "second", "both"):
        raise BadInput(tr('Cannot keep "{keep}". Choose first, second or both.', keep=keep))
    with change(workspace, tr("Settled the sync clash {clash_id}", clash_id=clash_id)):
        record = _records(workspace).get(clash_id := clash_id.strip())
        clash = _standing(workspace, clash_id, record) if record else None
        if record is None or clash is None:
            raise NotFound(
                tr(
                    "No open clash has the id {clash_id!r}. `jizhu sync status` lists them.",
                    clash_id=clash_id,
                )
            )
        if keep != "both":
            versions = (record.first, record.second)
            _keep_version(workspace, record, *(versions if keep == "first" else versions[::-1]))
        workspace.remove(_record_path(record.path, clash_id))
    return clash
