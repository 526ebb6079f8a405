"""A write that is refused if its subject is no longer as the caller last read it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from jizhu.errors import BadInput, Conflict
from jizhu.memory import Memory
from jizhu.translation import tr

Was = Annotated[
    dict[str, Any] | None,
    Meta(description="Fields as you last read them. If one has changed since, nothing is written."),
]


def check(was: Was, now: Struct | None, name: str) -> None:
    """Of a subject that does not exist, every field is null."""
    fields = msgspec.to_builtins(now) or dict.fromkeys(was or ())
    for field, value in (was or {}).items():
        if field not in fields:
            raise BadInput(
                tr(
                    "`was` has no field `{field}`. It takes: {fields}.",
                    field=field[:80],
                    fields=", ".join(fields),
                )
            )
        if fields[field] != value:
            if now is None:
                raise Conflict(tr('"{name}" was removed meanwhile, and nothing was saved.', name=name[:80]))
            raise Conflict(
                tr('"{name}" was changed meanwhile, and nothing was saved. Read it again.', name=name[:80])
            )


@contextmanager
def unchanged(memory: Memory, was: Was, read: Callable[[], Struct | None], name: str) -> Iterator[None]:
    """No other writer comes between the check and the block's end."""
    with memory.workspace.locked():
        if was:
            check(was, read(), name)
        yield
