"""Moving secrets that stand in the clear into `accounts.md`, encrypted."""

from collections.abc import Sequence
from functools import partial
from itertools import count, groupby
from pathlib import PurePosixPath

from jizhu.changes import change
from jizhu.changes.scrub import scrub
from jizhu.errors import Conflict, NotFound, Unreadable
from jizhu.secrets import accounts
from jizhu.secrets.accounts import Exposed, name_key, sealed_in, sealed_line
from jizhu.secrets.keyring import Keyring, seal
from jizhu.secrets.store import (
    SecretName,
    Secrets,
    append_sealed,
    key_in_use,
    list_secrets,
    new_key_notice,
    opens,
    plain_files,
    value_of,
)
from jizhu.text.document import Document
from jizhu.text.masking import MASK, mask, secret_lines, secret_spans
from jizhu.text.secret_values import is_mixed
from jizhu.translation import tr
from jizhu.workspace import Workspace
from jizhu.workspace.layout import ACCOUNTS, is_accounts_file
from jizhu.workspace.refs import memory_path


def _is_accounts(path: str) -> bool:
    return is_accounts_file(f"/{path}")


def _exposed(path: str, document: Document) -> list[Exposed]:
    """In an ordinary note, whole lines are kept, so a value is not lost if it was found only in part."""
    if _is_accounts(path):
        return accounts.exposed_in(document)
    runs = groupby(enumerate(secret_lines(document.text)), lambda found: found[1] - found[0])
    return [
        Exposed(
            accounts.name_from(PurePosixPath(path).stem, f"line {numbers[0]}"),
            "\n".join(document.lines[number - 1] for number in numbers),
            numbers,
        )
        for numbers in (tuple(number for _, number in run) for _, run in runs)
    ]


def _new_lines(keyring: Keyring, document: Document, moving: list[Exposed]) -> list[tuple[str, list[str]]]:
    """Each value's name, and its line unless it is stored already."""
    entries = sealed_in(document)
    key, keys = key_in_use(keyring, entries), keyring.keys()
    taken = {name_key(e.name): value_of(keyring, e) if opens(keys, e) else None for e in entries}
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
    def store(document: Document) -> list[str]:
        named = _new_lines(keyring, document, moving)
        append_sealed(document, [line for _, lines in named for line in lines])
        return [name for name, _ in named]

    def remove(document: Document) -> None:
        if _exposed(path, document) != moving:
            raise Conflict(tr("{path} was edited meanwhile. Run the import again.", path=path))
        if _is_accounts(path):
            _swap(document, moving, [[] for _ in moving])
            if accounts.INTRODUCTION not in document.lines:
                document.append([accounts.INTRODUCTION])
            return
        masked = mask(document.text).split("\n")
        for first, last in ((exposed.lines[0], exposed.lines[-1]) for exposed in moving):
            document.replace(first, last, masked[first - 1 : last])

    names = workspace.edit(ACCOUNTS, store)
    workspace.edit(path, remove)
    return names


def _named_files(workspace: Workspace, names: Sequence[str]) -> dict[str, list[Exposed]]:
    paths = [name if name == "accounts.md" else memory_path(workspace.root, name) for name in names]
    if absent := [path for path in paths if not workspace.exists(path)]:
        raise NotFound(tr("There is no {path}. Name the files as `jizhu doctor` lists them.", path=absent[0]))
    return {path: found for path in paths if (found := _exposed(path, workspace.read(path)))}


def _clear_change_record(workspace: Workspace, files: dict[str, list[Exposed]]) -> None:
    """Earlier changes quote the lines that they touched, also where upkeep has moved them since."""
    values: set[str] = set()
    for path, moving in files.items():
        text = workspace.read(path).text
        values.update(text[start:end] for start, end in secret_spans(text))
        values.update(line.strip() for one in moving if _is_accounts(path) for line in one.value.split("\n"))
    # A short value, such as a user's name, would also be found in other notes' words.
    telling = sorted((value for value in values if is_mixed(value, 6)), key=len, reverse=True)

    def clean(path: str, line: str) -> str | None:
        if _is_accounts(path):
            return None if accounts.plaintext_lines(Document(line.encode(errors="replace"))) else line
        for value in [*telling, *(values if path in files else ())]:
            line = line.replace(value, MASK) if value else line
        return mask(line) if path in files else line

    scrub(workspace, clean, tr("A change to a line whose secret was later encrypted"))


def import_secrets(workspace: Workspace, paths: Sequence[str], dry_run: bool) -> Secrets:
    # A record of this change would hold the plain text.
    with change(workspace, listed=False):
        files = _named_files(workspace, paths) if paths else plain_files(workspace)
        if damaged := [path for path in files if workspace.read(path).damaged]:
            raise Unreadable(
                tr("{path} is not all UTF-8. Save it as UTF-8, so that no value is garbled.", path=damaged[0])
            )
        if dry_run or not files:
            return Secrets([SecretName(e.name, path, e.lines[0]) for path in files for e in files[path]], [])
        keyring, names = Keyring(workspace), []
        is_first_key = not keyring.keys()
        _clear_change_record(workspace, files)
        if ACCOUNTS in files:
            names += workspace.edit(ACCOUNTS, partial(_seal_in_place, keyring))
        for path in (path for path in files if path != ACCOUNTS):
            names += _move(workspace, keyring, path, files[path])
        moved = set(map(name_key, names))
        stored = [secret for secret in list_secrets(workspace).secrets if name_key(secret.name) in moved]
    history = tr("Earlier backups and copies still hold the plain text. Change the passwords that matter.")
    return Secrets(stored, [*new_key_notice(keyring, is_first_key), history])
