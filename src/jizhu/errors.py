"""What can go wrong. Each message gives the cause and the remedy, worded once for every front end."""


class JizhuError(Exception):
    """A failure that the user can act on. `code` is stable, for programs."""

    code = "failed"


class BadInput(JizhuError):
    code = "bad-input"


class TooLarge(BadInput):
    code = "too-large"


class Ambiguous(BadInput):
    code = "ambiguous"


class NotFound(JizhuError):
    code = "not-found"


class Forbidden(JizhuError):
    """The path is no memory file, or this audience may not read it."""

    code = "forbidden"


class Unreadable(JizhuError):
    code = "unreadable"


class WriteFailed(JizhuError):
    code = "write-failed"


class Conflict(JizhuError):
    """Someone else's change stands in the way."""

    code = "conflict"


class Busy(JizhuError):
    code = "busy"


class Unavailable(JizhuError):
    """A model, a hub or a program that we depend on cannot be had right now."""

    code = "unavailable"


class TooSlow(Unavailable):
    """It took the request, and may have done the work, but gave no answer in time."""
