"""Who may read which file."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from jizhu.text.normal import bare
from jizhu.workspace import layout

Role = Literal["owner", "subagent", "group"]


def matches(path: str, patterns: Sequence[str]) -> bool:
    """Whether a pattern from the settings names this file or a folder that holds it."""
    cleaned = (pattern.removeprefix("./").rstrip("/") for pattern in patterns)
    return any(fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*") for pattern in cleaned)


def _is_owners_alone(path: str) -> bool:
    tier = layout.tier_of(path)
    if tier in ("hot", "daily", "journal", "derived") or (tier == "cold" and layout.period_of(path)):
        return True
    copied_from = path.rpartition("/")[2].lower() if tier == "cold" else path.lower()
    private = {name.lower() for name in ("USER.md", layout.MEMORY, layout.STATE, layout.LEDGERS["private"])}
    return copied_from in private or layout.is_accounts_file(path) or path.startswith(f"{layout.EXTRA}/")


class Audience(NamedTuple):
    role: Role = "owner"
    project: str | None = None
    public: tuple[str, ...] = ()

    def may_read(self, path: str) -> bool:
        if self.role == "owner":
            return True
        if _is_owners_alone(path):
            return False
        if matches(path, self.public):
            return True
        if self.role == "group":
            return False
        project = layout.project_of(path)
        its_project = bool(project and self.project and bare(project) == bare(self.project))
        return its_project or layout.scope_of(path) != "private"


def audience_named(name: str, project: str | None, public: tuple[str, ...]) -> Audience:
    """A caller that we do not know is treated as a group."""
    role: Role = "owner" if name == "owner" else "subagent" if name == "subagent" else "group"
    return Audience(role, project if role == "subagent" else None, public)
