"""What must not reach a remote: secrets in plain text, and words that were erased."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from jizhu.backup.committing import named
from jizhu.backup.repository import Repository
from jizhu.errors import JizhuError
from jizhu.secrets.accounts import exposed_lines
from jizhu.text.document import Document
from jizhu.translation import tr
from jizhu.workspace import disk

_ERASED = "jizhu-erased"
"""In the git directory, so that it lasts as long as they do: the ids of the blobs that hold erased words."""


class SecretInTheWay(JizhuError):
    code = "secret"


def secrets_in(repository: Repository, files: Iterable[tuple[str, str]]) -> dict[tuple[str, str], list[int]]:
    """The lines that hold one, by path and blob."""
    paths: dict[str, set[str]] = {}
    for path, blob in files:
        paths.setdefault(blob, set()).add(path)
    return {
        (path, blob): lines
        for blob, data in repository.texts(paths)
        for path in paths[blob]
        if (lines := exposed_lines(path, Document(data)))
    }


def refuse_secrets(repository: Repository, blobs: Mapping[str, str]) -> None:
    if found := secrets_in(repository, blobs.items()):
        places = named({f"{path}:{line}" for (path, _), lines in found.items() for line in lines})
        raise SecretInTheWay(
            tr(
                "The backup is committed here, but was not pushed: a secret is in plain text at {places}. "
                "Store it with `jizhu secret set`, take it out of the file, and run `jizhu backup` again.",
                places=places,
            )
        )


def erased_blobs(repository: Repository) -> set[str]:
    with suppress(FileNotFoundError):
        return set(repository.own_file(_ERASED).read_text().split())
    return set()


def mark_erased(repository: Repository, blobs: Collection[str]) -> None:
    with repository.workspace.locked(), disk.reporting(file := repository.own_file(_ERASED)):
        disk.replace(file, "\n".join(sorted({*erased_blobs(repository), *blobs})).encode())
