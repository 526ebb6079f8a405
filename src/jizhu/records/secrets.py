"""Storing, reading and removing the encrypted values in `accounts.md`."""

import re
from contextlib import suppress
from functools import partial
from itertools import count

from msgspec import Struct
from pyrage.x25519 import Identity

from jizhu.errors import Ambiguous, BadInput, Conflict, Forbidden, NotFound, Unreadable
from jizhu.records import accounts
from jizhu.records.accounts import Exposed, Sealed, name_key, sealed_in, sealed_line
from jizhu.records.keyring import Keyring, parse_keys, seal, unseal
from jizhu.text.document import Document
from jizhu.text.inert import one_line
from jizhu.text.limits import MAX_QUERY_BYTES, checked
from jizhu.text.masking import mask
from jizhu.workspace import Workspace
from jizhu.workspace.layout import ACCOUNTS, is_accounts_file


class SecretName(Struct, frozen=True):
    name: str
    path: str
    line: int


class Secret(Struct, frozen=True):
    name: str
    value: str

    def __repr__(self) -> str:
        return f"Secret(name={self.name!r})"


class StoredSecret(SecretName, frozen=True):
    created: bool
    warnings: list[str]


class Secrets(Struct, frozen=True):
    secrets: list[SecretName]
    warnings: list[str]


class AddedKeys(Struct, frozen=True):
    added: int
    key_file: str
    readable: int
    """How many of the workspace's secrets this machine can now read."""


def _checked_name(name: str) -> str:
    """No message repeats a refused name: it may be the value, typed in the wrong place."""
    name = one_line(checked(name, "name", MAX_QUERY_BYTES))
    if len(name) > accounts.LONGEST_NAME or not name[0].isalnum() or re.search("[=`<>|]", name):
        raise BadInput(
            f"A secret's name begins with a letter or digit, has at most {accounts.LONGEST_NAME} characters "
            "and holds none of = ` < > |. Give the name and the value apart: `jizhu secret set NAME VALUE`."
        )
    if mask(name) != name:
        raise BadInput("That name looks like a secret, and names stay readable. Give the name first.")
    return name


def _named(entries: list[Sealed], name: str) -> list[Sealed]:
    return [entry for entry in entries if name_key(entry.name) == name_key(name)]


def _found(workspace: Workspace, document: Document, name: str) -> list[Sealed]:
    if found := _named(sealed_in(document), name):
        return found
    advice = " ".join(["See `jizhu secret list`.", *_offer(workspace)])
    raise NotFound(f'There is no secret named "{name}". {advice}')


def _opens(keys: list[Identity], entry: Sealed) -> bool | None:
    """None if the line is damaged, which says nothing about the key."""
    with suppress(ValueError):
        return unseal(keys, entry.ciphertext) is not None
    return None


def _locked_out(keyring: Keyring, what: str) -> Forbidden:
    cause = (
        f"The key in {keyring.path} does not open"
        if keyring.keys()
        else f"{keyring.path} is missing, or holds no key for"
    )
    return Forbidden(
        f"{cause} {what}. Nothing was changed. Pass the key file of the machine that stored it to "
        f"`jizhu secret add-key -`. If that key is lost for good, delete the lines from {ACCOUNTS}."
    )


def _key_in_use(keyring: Keyring, entries: list[Sealed]) -> Identity:
    """The key of the values that are there, so that every node that reads those can read a new one."""
    keys = keyring.keys()
    for entry in entries:
        for key in keys:
            if _opens([key], entry):
                return key
    if any(_opens(keys or [Identity.generate()], entry) is False for entry in entries):
        raise _locked_out(keyring, f"what {ACCOUNTS} holds")
    return keyring.first_key()


def _value(keyring: Keyring, entry: Sealed) -> str:
    try:
        value = unseal(keyring.keys() or [Identity.generate()], entry.ciphertext)
    except ValueError:
        raise Unreadable(
            f"The value at {ACCOUNTS}:{entry.line} is damaged. Set it again, or see `jizhu restore`."
        ) from None
    if value is None:
        raise _locked_out(keyring, f'"{entry.name}"')
    return value


def _append(document: Document, lines: list[str]) -> int:
    if not document.lines:
        document.append(["# Accounts", "", accounts.INTRODUCTION, ""])
    return document.append(lines)


def plain_files(workspace: Workspace) -> dict[str, list[Exposed]]:
    """The accounts files that hold values in the clear."""
    found = {}
    for path in ["accounts.md", *sorted(filter(is_accounts_file, workspace.scan().files))]:
        with suppress(Unreadable, Forbidden, BadInput):
            found[path] = accounts.exposed_in(workspace.read(path))
    return {path: entries for path, entries in found.items() if entries}


def _offer(workspace: Workspace) -> list[str]:
    return [
        f"{path} holds accounts in plain text. Encrypt them with `jizhu secret import`."
        for path in plain_files(workspace)
    ]


def set_secret(workspace: Workspace, name: str, value: str) -> StoredSecret:
    workspace.require()
    name, keyring = _checked_name(name), Keyring(workspace)
    checked(value, "value")
    is_first_key = not keyring.keys()

    def change(document: Document) -> tuple[int, bool]:
        entries = sealed_in(document)
        key, old = _key_in_use(keyring, entries), _named(entries, name)
        if not old:
            return _append(document, [sealed_line(name, seal(key, value))]), True
        if len(old) > 1 or not _opens([key], old[0]) or _value(keyring, old[0]) != value:
            for entry in reversed(old[1:]):
                document.delete(entry.line, entry.line)
            document.replace(old[0].line, old[0].line, [sealed_line(old[0].name, seal(key, value))])
        return old[0].line, False

    line, created = workspace.edit(ACCOUNTS, change)
    return StoredSecret(name, ACCOUNTS, line, created, [*_new_key(keyring, is_first_key), *_offer(workspace)])


def _new_key(keyring: Keyring, is_new: bool) -> list[str]:
    return [f"Made the key {keyring.path}. Keep a copy: nothing else opens the secrets."] if is_new else []


def get_secret(workspace: Workspace, name: str) -> Secret:
    workspace.require()
    entries, keyring = _found(workspace, workspace.read(ACCOUNTS), _checked_name(name)), Keyring(workspace)
    value, *others = {_value(keyring, entry) for entry in entries}
    if others:
        lines = " and ".join(str(entry.line) for entry in entries)
        raise Ambiguous(
            f'{ACCOUNTS} has different values for "{entries[0].name}", at lines {lines}. '
            "Set it again, or rename one of the lines to read both."
        )
    return Secret(entries[0].name, value)


def list_secrets(workspace: Workspace) -> Secrets:
    workspace.require()
    entries = sealed_in(workspace.read(ACCOUNTS))
    return Secrets([SecretName(mask(e.name), ACCOUNTS, e.line) for e in entries], _offer(workspace))


def remove_secret(workspace: Workspace, name: str) -> SecretName:
    workspace.require()
    name, keyring = _checked_name(name), Keyring(workspace)

    def change(document: Document) -> SecretName:
        entries = _found(workspace, document, name)
        _key_in_use(keyring, sealed_in(document))
        for entry in reversed(entries):
            document.delete(entry.line, entry.line)
        return SecretName(entries[0].name, ACCOUNTS, entries[0].line)

    return workspace.edit(ACCOUNTS, change)


def add_key(workspace: Workspace, text: str) -> AddedKeys:
    keyring, entries = Keyring(workspace), sealed_in(workspace.read(ACCOUNTS))
    keys = parse_keys(checked(text, "key", MAX_QUERY_BYTES), "What you gave")
    if not keys:
        raise BadInput("What you gave holds only comments. Give the whole key file.")
    added = keyring.add(keys)
    held = keyring.keys()
    return AddedKeys(added, str(keyring.path), sum(bool(_opens(held, entry)) for entry in entries))


def _new_lines(keyring: Keyring, document: Document, moving: list[Exposed]) -> list[tuple[str, list[str]]]:
    """Each value's name, and its line unless an interrupted run has stored it already."""
    entries = sealed_in(document)
    key, keys = _key_in_use(keyring, entries), keyring.keys()
    taken = {name_key(e.name): _value(keyring, e) if _opens(keys, e) else None for e in entries}
    named = []
    for exposed in moving:
        names = (exposed.name if n == 1 else f"{exposed.name} {n}" for n in count(1))
        name = next(name for name in names if taken.get(name_key(name), exposed.value) == exposed.value)
        named.append((name, [] if name_key(name) in taken else [sealed_line(name, seal(key, exposed.value))]))
        taken[name_key(name)] = exposed.value
    return named


def _swap(document: Document, moving: list[Exposed], new_lines: list[list[str]]) -> None:
    """Put each value's new lines where it stood. A table that is left with no rows goes too."""
    swaps: dict[int, list[str]] = {number: [] for exposed in moving for number in exposed.lines}
    for exposed, lines in zip(moving, new_lines, strict=True):
        swaps[exposed.lines[0]] += lines
    for block in document.blocks:
        if block.kind == "header":
            swaps = {block.start: [], block.start + 1: []} | swaps
        elif block.kind == "item" and block.start not in swaps and block.last in swaps:
            # An item that only grouped others is part of their names now.
            swaps |= {} if sealed_in(Document(block.text.encode())) else {block.start: []}
    for number in sorted(swaps, reverse=True):
        document.replace(number, number, swaps[number])


def _seal_in_place(keyring: Keyring, document: Document) -> list[str]:
    moving = accounts.exposed_in(document)
    named = _new_lines(keyring, document, moving)
    _swap(document, moving, [lines for _, lines in named])
    return [name for name, _ in named]


def _move(workspace: Workspace, keyring: Keyring, path: str, moving: list[Exposed]) -> list[str]:
    """Stored first and removed second, so that a kill in between loses nothing."""

    def store(document: Document) -> list[str]:
        named = _new_lines(keyring, document, moving)
        _append(document, [line for _, lines in named for line in lines])
        return [name for name, _ in named]

    def remove(document: Document) -> None:
        if accounts.exposed_in(document) != moving:
            raise Conflict(f"{path} was edited meanwhile. Run `jizhu secret import` again.")
        _swap(document, moving, [[] for _ in moving])
        document.append([accounts.INTRODUCTION])

    names = workspace.edit(ACCOUNTS, store)
    workspace.edit(path, remove)
    return names


def import_secrets(workspace: Workspace, dry_run: bool) -> Secrets:
    with workspace.locked():
        files = plain_files(workspace)
        if damaged := [path for path in files if workspace.read(path).damaged]:
            raise Unreadable(f"{damaged[0]} is not all UTF-8. Save it as UTF-8, so that no value is garbled.")
        if dry_run or not files:
            return Secrets([SecretName(e.name, path, e.lines[0]) for path in files for e in files[path]], [])
        keyring, names = Keyring(workspace), []
        is_first_key = not keyring.keys()
        if ACCOUNTS in files:
            names += workspace.edit(ACCOUNTS, partial(_seal_in_place, keyring))
        for path in (path for path in files if path != ACCOUNTS):
            names += _move(workspace, keyring, path, files[path])
        moved = set(map(name_key, names))
        stored = [secret for secret in list_secrets(workspace).secrets if name_key(secret.name) in moved]
    history = "Earlier backups and copies still hold the plain text. Change the passwords that matter."
    return Secrets(stored, [*_new_key(keyring, is_first_key), history])
