"""Secrets in the clear, and the key of the encrypted ones. A finding gives the place, never the value."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from jizhu.doctor.findings import Finding, command, editing
from jizhu.search.survey import Survey
from jizhu.secrets.accounts import exposed_lines, name_key, sealed_in
from jizhu.secrets.keyring import is_open_to_others, key_file
from jizhu.translation import tr, trn
from jizhu.workspace import disk, layout


def plain_secrets(survey: Survey) -> Iterator[Finding]:
    documents = dict(survey.documents)
    if survey.workspace.exists("accounts.md"):
        documents["accounts.md"] = survey.workspace.read("accounts.md")
    found = {path: lines for path in documents if (lines := exposed_lines(path, documents[path]))}
    accounts = [path for path in found if layout.is_accounts_file(f"/{path}")]
    notes = [path for path in found if path not in accounts]
    for paths, said, arguments in ((accounts, tr("an account"), []), (notes, tr("a password or key"), notes)):
        if refs := [f"{path}:{line}" for path in paths for line in found[path]]:
            message = trn(
                "1 line holds {what} in plain text. Any program can read it, and it stops a backup's push "
                "and the file's sync.",
                "{count:,} lines hold {what} in plain text. "
                "Any program can read it, and it stops a backup's push and the file's sync.",
                len(refs),
                what=said,
            )
            yield Finding("secret", "error", message, refs, command("secret", "import", *arguments))


def _sealed_lines(survey: Survey) -> dict[str, list[int]]:
    lines = defaultdict(list)
    for entry in sealed_in(survey.documents[layout.ACCOUNTS]) if layout.ACCOUNTS in survey.documents else ():
        lines[name_key(entry.name)].append(entry.line)
    return lines


def key_and_names(survey: Survey) -> Iterator[Finding]:
    if not (lines := _sealed_lines(survey)):
        return
    key = key_file()
    if is_open_to_others(key):
        message = tr("Other users have access to the key file {key}.", key=key)
        yield Finding("secret", "error", message, [], f"chmod 600 {shlex.quote(str(key))}")
    elif not key.exists():
        message = tr(
            "This machine cannot read the secrets: there is no {key}. Give it another's key file.", key=key
        )
        yield Finding("secret", "info", message, [f"{layout.ACCOUNTS}:1"], command("secret", "add-key", "-"))
    if doubled := [number for numbers in lines.values() if len(numbers) > 1 for number in numbers]:
        message = tr(
            "Some secrets share a name, as after a change on two nodes. Delete or rename one of each."
        )
        refs = [f"{layout.ACCOUNTS}:{number}" for number in doubled]
        yield Finding("secret", "warning", message, refs, editing(layout.ACCOUNTS, doubled[0]))


def close_key_file(survey: Survey) -> Iterator[str]:
    if _sealed_lines(survey) and is_open_to_others(key := key_file()):
        with disk.reporting(key):
            key.chmod(0o600)
        yield tr("Made {key} readable by you alone.", key=key)
