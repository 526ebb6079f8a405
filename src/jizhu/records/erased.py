"""What was erased or said off the record, as fingerprints, so that no later copy of it is stored."""

import os
from collections.abc import Iterable
from datetime import date, timedelta

from msgspec import Struct, field
from msgspec.structs import replace

from jizhu.text import fingerprint
from jizhu.text.fingerprint import Fingerprint, Matcher
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState

_FRAGMENT_DAYS = 30
"""A name or a few words turn up in other talk too, so they are cut from replies only for a while."""
_FRAGMENT_CHARACTERS = 2000


class _Store(Struct, frozen=True):
    salt: str = field(default_factory=lambda: os.urandom(16).hex())
    lasting: list[Fingerprint] = []
    passing: dict[date, list[Fingerprint]] = {}
    """By the last day on which they are looked for."""


_STORE = LocalState("erased.json", _Store)


def salt(workspace: Workspace) -> str:
    """Under the lock: the key of this workspace's fingerprints."""
    store = _STORE.read(workspace)
    _STORE.write(workspace, store)
    return store.salt


def add(workspace: Workspace, lasting: Iterable[Fingerprint], passing: Iterable[Fingerprint]) -> None:
    """Under the lock."""
    store, today = _STORE.read(workspace), workspace.today()
    days = {day: prints for day, prints in store.passing.items() if day >= today}
    last = today + timedelta(days=_FRAGMENT_DAYS)
    days[last] = sorted({*days.get(last, ()), *passing})
    _STORE.write(workspace, replace(store, lasting=sorted({*store.lasting, *lasting}), passing=days))


def keep_off_the_record(workspace: Workspace, message: str) -> None:
    """From now on `without_erased` cuts this message, and from a reply also its parts, values and names."""
    with workspace.locked():
        key, opening = salt(workspace), message[:_FRAGMENT_CHARACTERS]
        lasting = fingerprint.fingerprints(key, [message], "clause")
        lasting |= fingerprint.fingerprints(key, fingerprint.clauses_of(opening), "fragment")
        telling = [*fingerprint.values_in(opening), *fingerprint.names_in(opening)]
        passing = fingerprint.fingerprints(key, telling, "fragment") | fingerprint.run_fingerprints(
            key, opening
        )
        add(workspace, lasting, passing)


def _matcher(workspace: Workspace) -> Matcher:
    store, today = _STORE.read(workspace), workspace.today()
    passing = (known for day, prints in store.passing.items() if day >= today for known in prints)
    return Matcher(store.salt, [*store.lasting, *passing])


def without_erased(workspace: Workspace, text: str, *, by_owner: bool = False, answers: str = "") -> str:
    """The text with `[erased]` for what must not be stored again, or "" if it says nothing else.

    Of the owner's own text only whole clauses are cut: the same words within a longer one say something new.
    A reply keeps what is in the message that it `answers`, since the owner has put that on the record.
    """
    matcher = workspace.once(_STORE, lambda: _matcher(workspace))
    kept = matcher.erase(text, anywhere=not by_owner, unless_in=answers)
    return "" if kept != text and fingerprint.says_nothing(kept) else kept
