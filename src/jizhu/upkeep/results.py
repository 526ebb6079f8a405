"""What a round of upkeep did, or would do."""

from msgspec import Struct, field


class Action(Struct, frozen=True):
    action: str
    source: str | None = field(name="from")
    to: str | None
    detail: str = ""


class Upkeep(Struct, frozen=True):
    actions: list[Action]
    warnings: list[str]


class Reflection(Upkeep, frozen=True):
    digest: str | None
    """The digest of the latest week that is over."""
    open_pairs: int
    """Possible conflicts that nobody has judged yet."""
