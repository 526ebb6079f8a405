"""What a merge could not decide."""

from typing import Any, Final, Literal, NamedTuple

DELETED: Final = object()
"""Stands for a version that is not there. JSON has its own use for None."""

Step = str | dict[str, Any]
"""One step into JSON: a key, or the field and value that pick an entry out of a list."""

Form = Literal["text", "value", "file"]


class Disagreement(NamedTuple):
    """Both sides changed one thing, differently.

    As "text", both versions stand in the merged file. As a "value" of JSON or a whole "file", `theirs`
    stands there, unless it was deleted.
    """

    form: Form
    theirs: Any
    ours: Any
    at: tuple[Step, ...] = ()


class Merged(NamedTuple):
    data: bytes | None
    """None if the file is deleted."""
    disagreements: tuple[Disagreement, ...] = ()
    beside: bytes | None = None
    """Our version of a file that is not text, to be kept under another name."""
