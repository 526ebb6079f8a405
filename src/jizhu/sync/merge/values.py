"""A three-way merge of JSON of any shape: lists by entry, and entries by field."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

from jizhu.sync.merge.outcome import DELETED, Disagreement, Step
from jizhu.sync.merge.text import merge_lines

_NAMES = ("id", "key", "name", "title")
_CREATED = ("created", "createdAt", "created_at")
_BOOKKEEPING = {"agent", "added", "updated", "updatedat", "lastupdated", "modified", "lastmodified"}
_INDENT = re.compile(r"\n([ \t]+)")

At = tuple[Step, ...]


def canonical(value: Any) -> str:
    """Equal for equal JSON. Python's own `==` takes true for 1."""
    return "" if value is DELETED else json.dumps(value, sort_keys=True)


def json_bytes(value: Any, like: str = "\n  ") -> bytes:
    """Indented as the text `like` is, with Chinese unescaped."""
    indent = found[1] if (found := _INDENT.search(like)) else None
    return (json.dumps(value, ensure_ascii=False, indent=indent) + "\n").encode(errors="backslashreplace")


def _field_of(entry: Any) -> str | None:
    """The field that tells this entry from the others of its list."""
    fields = entry if isinstance(entry, dict) else {}
    return next((name for name in _NAMES if isinstance(fields.get(name), str | int)), None)


def _created(entry: Any) -> str:
    return canonical(next((entry[name] for name in _CREATED if name in entry), DELETED))


def _by_identity(entries: list[Any]) -> dict[Hashable, Any]:
    """An id that was given out again, to an entry made at another time, names another entry."""
    seen = Counter[Hashable]()
    found: dict[Hashable, Any] = {}
    for entry in entries:
        field = _field_of(entry)
        identity = (
            (field, entry[field], _created(entry) if field == "id" else "") if field else canonical(entry)
        )
        seen[identity] += 1
        found[identity, seen[identity]] = entry
    return found


def _are_two_entries(ours: Any, theirs: Any) -> bool:
    """Whether two new things under one id or title only share it by chance. A `key` is meant to be shared."""
    if _field_of(ours) not in ("id", "title") or _field_of(ours) != _field_of(theirs):
        return False
    is_one = _created(ours) == _created(theirs) != "" and ours.get("title") == theirs.get("title")
    return not is_one and canonical(ours) != canonical(theirs)


def _other_id(taken: object, entry: Any) -> str:
    """The same on any node and at any attempt, so that the entry is never added twice."""
    return f"{taken}-{hashlib.sha256(canonical(entry).encode()).hexdigest()[:6]}"


def _order(base: Mapping[Any, Any], ours: Mapping[Any, Any], theirs: Mapping[Any, Any]) -> list[Any]:
    """Their order, with each of ours before the entry that followed it. Ours, if only we reordered."""
    if [k for k in theirs if k in base] == [k for k in base if k in theirs]:
        kept = [k for k in ours if k in base]
        if kept != [k for k in base if k in ours]:
            ours, theirs = theirs, ours
    before: defaultdict[Any, list[Any]] = defaultdict(list)
    waiting: list[Any] = []
    for key in ours:
        if key not in theirs:
            waiting.append(key)
        elif waiting:
            before[key], waiting = waiting, []
    return [*(key for theirs_key in theirs for key in (*before[theirs_key], theirs_key)), *waiting]


class _Merge:
    def __init__(self) -> None:
        self.disagreements: list[Disagreement] = []

    def value(self, base: Any, ours: Any, theirs: Any, at: At) -> Any:
        if isinstance(ours, list) and isinstance(theirs, list):
            return self._list(base if isinstance(base, list) else [], ours, theirs, at)
        if repr(ours) == repr(theirs):  # as nearly all entries are, and this is the quick way to tell
            return theirs
        old, mine, other = canonical(base), canonical(ours), canonical(theirs)
        if mine in (old, other):
            return theirs
        if other == old:
            return ours
        if isinstance(ours, dict) and isinstance(theirs, dict):
            return self._object(base if isinstance(base, dict) else {}, ours, theirs, at)
        if all(isinstance(text, str) and "\n" in text for text in (base, ours, theirs)):
            lines, disagreements = merge_lines(base.split("\n"), ours.split("\n"), theirs.split("\n"))
            if not disagreements:
                return "\n".join(lines)
        if not at or str(at[-1]).lower().replace("_", "") not in _BOOKKEEPING:
            self.disagreements.append(Disagreement("value", theirs, ours, at))
        return ours if theirs is DELETED else theirs

    def _object(self, base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any], at: At) -> Any:
        ours = dict(ours)
        for key in (ours.keys() & theirs.keys()) - base.keys():
            entry = ours[key]
            is_its_id = re.fullmatch(r"kb-\d+", key) or (_field_of(entry) == "id" and entry["id"] == key)
            if is_its_id and _are_two_entries(entry, theirs[key]):
                new_key = _other_id(key, ours.pop(key))
                ours[new_key] = {**entry, "id": new_key} if "id" in entry else entry
        merged = {
            key: self.value(
                base.get(key, DELETED), ours.get(key, DELETED), theirs.get(key, DELETED), (*at, key)
            )
            for key in _order(base, ours, theirs)
        }
        return {key: value for key, value in merged.items() if value is not DELETED}

    def _list(self, base: list[Any], ours: list[Any], theirs: list[Any], at: At) -> list[Any]:
        old, mine, other = _by_identity(base), _by_identity(ours), _by_identity(theirs)
        merged: list[Any] = []
        only_ours: list[int] = []
        for key in _order(old, mine, other):
            before, our_entry, their_entry = (side.get(key, DELETED) for side in (old, mine, other))
            if before is DELETED and _are_two_entries(our_entry, their_entry):
                merged.append(their_entry)
                their_entry = DELETED
            known = our_entry if their_entry is DELETED else their_entry
            step = {field: known[field]} if (field := _field_of(known)) else {}
            entry = self.value(before, our_entry, their_entry, (*at, step))
            if entry is not DELETED:
                only_ours += [len(merged)] if their_entry is DELETED and field == "id" else []
                merged.append(entry)
        return _with_own_ids(merged, only_ours)


def _with_own_ids(entries: list[Any], only_ours: list[int]) -> list[Any]:
    """Ours gives way where an id is taken, as the other nodes may have cited theirs already."""
    ours = set(only_ours)
    taken = {e["id"] for at, e in enumerate(entries) if at not in ours and _field_of(e) == "id"}
    for at in only_ours:
        if entries[at]["id"] in taken:
            new_id = _other_id(entries[at]["id"], entries[at])
            entries[at] = DELETED if new_id in taken else {**entries[at], "id": new_id}
    return [entry for entry in entries if entry is not DELETED]


def merge_values(base: Any, ours: Any, theirs: Any) -> tuple[Any, list[Disagreement]]:
    merge = _Merge()
    return merge.value(base, ours, theirs, ()), merge.disagreements
