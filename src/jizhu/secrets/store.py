"""Storing, reading and removing the encrypted values in `accounts.md`."""

import re
from contextlib import suppress

from msgspec import Struct
from pyrage.x25519 import Identity

from jizhu.changes import change
from jizhu.errors import Ambiguous, BadInput, Forbidden, NotFound, Unreadable
from jizhu.secrets import accounts
from jizhu.secrets.accounts import Exposed, Sealed, name_key, sealed_in, sealed_line
from jizhu.secrets.keyring import Keyring, parse_keys, seal, unseal
from jizhu.secrets.masked_values import PREFIX, Masked, list_masked, masked_value, remove_masked
from jizhu.text.document import Document
from jizhu.text.inert import one_line
from jizhu.text.limits import MAX_QUERY_BYTES, checked
from jizhu.text.masking import mask
from jizhu.translation import tr
from jizhu.workspace import Workspace
from jizhu.workspace.layout import ACCOUNTS, LOCAL, is_accounts_file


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
    masked: list[Masked] = []
    """The values that were masked out of texts on this machine."""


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
            tr(
                "A secret's name begins with a letter or digit, has at most {longest_name} characters and "
                "holds none of = ` < > |. Give the name and the value apart: `jizhu secret set NAME VALUE`.",
                longest_name=accounts.LONGEST_NAME,
            )
        )
    if mask(name) != name:
        raise BadInput(tr("That name looks like a secret, and names stay readable. Give the name first."))
    return name


def _named(entries: list[Sealed], name: str) -> list[Sealed]:
    return [entry for entry in entries if name_key(entry.name) == name_key(name)]


def _is_masked(workspace: Workspace, name: str) -> bool:
    return name.casefold().startswith(PREFIX) and not _named(sealed_in(workspace.read(ACCOUNTS)), name)


def _found(workspace: Workspace, document: Document, name: str) -> list[Sealed]:
    if found := _named(sealed_in(document), name):
        return found
    advice = " ".join([tr("See `jizhu secret list`."), *_offer(workspace)])
    raise NotFound(tr('There is no secret named "{name}". {advice}', name=name, advice=advice))


def opens(keys: list[Identity], entry: Sealed) -> bool | None:
    """None if the line is damaged, which says nothing about the key."""
    with suppress(ValueError):
        return unseal(keys, entry.ciphertext) is not None
    return None


def _locked_out(keyring: Keyring, what: str) -> Forbidden:
    cause = (
        tr("The key in {path} does not open", path=keyring.path)
        if keyring.keys()
        else tr("{path} is missing, or holds no key for", path=keyring.path)
    )
    return Forbidden(
        tr(
            "{cause} {what}. Nothing was changed. Pass the key file of the machine that stored it to `jizhu "
            "secret add-key -`. If that key is lost for good, delete the lines from {accounts}.",
            cause=cause,
            what=what,
            accounts=ACCOUNTS,
        )
    )


def key_in_use(keyring: Keyring, entries: list[Sealed]) -> Identity:
    """The key of the values that are there, so that every node that reads those can read a new one."""
    keys = keyring.keys()
    for entry in entries:
        for key in keys:
            if opens([key], entry):
                return key
    if any(opens(keys or [Identity.generate()], entry) is False for entry in entries):
        raise _locked_out(keyring, tr("what {accounts} holds", accounts=ACCOUNTS))
    return keyring.first_key()


def value_of(keyring: Keyring, entry: Sealed) -> str:
    try:
        value = unseal(keyring.keys() or [Identity.generate()], entry.ciphertext)
    except ValueError:
        raise Unreadable(
            tr(
                "The value at {accounts}:{line} is damaged. Set it again, or see `jizhu restore`.",
                accounts=ACCOUNTS,
                line=entry.line,
            )
        ) from None
    if value is None:
        raise _locked_out(keyring, f'"{entry.name}"')
    return value


def append_sealed(document: Document, lines: list[str]) -> int:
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
        tr("{path} holds accounts in plain text. Encrypt them with `jizhu secret import`.", path=path)
        for path in plain_files(workspace)
    ]


def set_secret(workspace: Workspace, name: str, value: str) -> StoredSecret:
    workspace.require()
    name, keyring = _checked_name(name), Keyring(workspace)
    checked(value, "value")
    is_first_key = not keyring.keys()

    def edit(document: Document) -> tuple[int, bool]:
        entries = sealed_in(document)
        key, old = key_in_use(keyring, entries), _named(entries, name)
        if not old:
            return append_sealed(document, [sealed_line(name, seal(key, value))]), True
        if len(old) > 1 or not opens([key], old[0]) or value_of(keyring, old[0]) != value:
            for entry in reversed(old[1:]):
                document.delete(entry.line, entry.line)
            document.replace(old[0].line, old[0].line, [sealed_line(old[0].name, seal(key, value))])
        return old[0].line, False

    with change(workspace, tr("Stored a secret under the name {name}", name=name)):
        line, created = workspace.edit(ACCOUNTS, edit)
    return StoredSecret(
        name, ACCOUNTS, line, created, [*new_key_notice(keyring, is_first_key), *_offer(workspace)]
    )


def new_key_notice(keyring: Keyring, is_new: bool) -> list[str]:
    return (
        [tr("Made the key {path}. Keep a copy: nothing else opens the secrets.", path=keyring.path)]
        if is_new
        else []
    )


def get_secret(workspace: Workspace, name: str) -> Secret:
    workspace.require()
    if _is_masked(workspace, name := _checked_name(name)):
        return Secret(name, masked_value(workspace, name))
    entries, keyring = _found(workspace, workspace.read(ACCOUNTS), name), Keyring(workspace)
    value, *others = {value_of(keyring, entry) for entry in entries}
    if others:
        lines = " and ".join(str(entry.line) for entry in entries)
        raise Ambiguous(
            tr(
                '{accounts} has different values for "{name}", at lines {lines}. '
                "Set it again, or rename one of the lines to read both.",
                accounts=ACCOUNTS,
                name=entries[0].name,
                lines=lines,
            )
        )
    return Secret(entries[0].name, value)


def list_secrets(workspace: Workspace) -> Secrets:
    workspace.require()
    entries = sealed_in(workspace.read(ACCOUNTS))
    names = [SecretName(mask(e.name), ACCOUNTS, e.line) for e in entries]
    return Secrets(names, _offer(workspace), list_masked(workspace))


def remove_secret(workspace: Workspace, name: str) -> SecretName:
    workspace.require()
    if _is_masked(workspace, name := _checked_name(name)):
        remove_masked(workspace, name)
        return SecretName(name, f"{LOCAL}/masked.json", 1)
    keyring = Keyring(workspace)

    def edit(document: Document) -> SecretName:
        entries = _found(workspace, document, name)
        key_in_use(keyring, sealed_in(document))
        for entry in reversed(entries):
            document.delete(entry.line, entry.line)
        return SecretName(entries[0].name, ACCOUNTS, entries[0].line)

    with change(workspace, tr("Removed the secret named {name}", name=name)):
        return workspace.edit(ACCOUNTS, edit)


def add_key(workspace: Workspace, text: str) -> AddedKeys:
    keyring, entries = Keyring(workspace), sealed_in(workspace.read(ACCOUNTS))
    keys = parse_keys(checked(text, "key", MAX_QUERY_BYTES), tr("What you gave"))
    if not keys:
        raise BadInput(tr("What you gave holds only comments. Give the whole key file."))
    added = keyring.add(keys)
    held = keyring.keys()
    return AddedKeys(added, str(keyring.path), sum(bool(opens(held, entry)) for entry in entries))
