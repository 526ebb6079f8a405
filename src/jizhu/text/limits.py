"""The stated limits on input, and the one gate that text passes on its way to a file."""

from jizhu.errors import BadInput, TooLarge
from jizhu.text.masking import mask
from jizhu.translation import later, tr

MAX_FILE_BYTES = 16 << 20
MAX_FILE_LINES = 300_000
MAX_WRITE_BYTES = 1 << 20
MAX_QUERY_BYTES = 16 << 10
MAX_JSON_DEPTH = 100
MAX_JSON_VALUES = 500_000

# What callers give as `what`. One that is not here, such as a field's name, is shown as it is.
_NAMES = (
    later("text"),
    later("query"),
    later("name"),
    later("value"),
    later("key"),
    later("folder"),
    later("title"),
    later("content"),
    later("message"),
    later("summary"),
    later("task's id or words"),
)


def checked(text: str, what: str, limit: int = MAX_WRITE_BYTES) -> str:
    """The text, stripped, if it is not empty, not too long and real Unicode. `what` names it in errors."""
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise BadInput(
            tr("The {what} is not valid UTF-8. Convert it to UTF-8 and try again.", what=tr(what))
        ) from None
    if size > limit:
        stated = f"{limit >> 20} MB" if limit >= 1 << 20 else f"{limit >> 10} KB"
        raise TooLarge(
            tr(
                "The {what} is over the limit of {stated}. Shorten it, or send it in parts.",
                what=tr(what),
                stated=stated,
            )
        )
    if not (text := text.lstrip("\ufeff").strip()):
        raise BadInput(tr("The {what} is empty. Give some text.", what=tr(what)))
    return text


def storable(text: str, what: str = "text") -> str:
    """Checked, and with secrets masked. Every write of a caller's text starts here."""
    return mask(checked(text, what))
