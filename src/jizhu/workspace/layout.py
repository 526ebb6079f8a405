"""What a path says about a file: whether it is memory, its tier, who shares it and its date."""

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

from jizhu.language.dates import Period
from jizhu.text.patterns import regex
from jizhu.translation import tr

MEMORY = "MEMORY.md"
STATE = "SESSION-STATE.md"
BOARD = "active-tasks.md"
IDENTITY = ("SOUL.md", "IDENTITY.md", "USER.md", "AGENTS.md", "TOOLS.md", "HEARTBEAT.md")
MUST_READ = "memory/shared/must-read.md"
KNOWLEDGE_BASE = "memory/shared/knowledge-base.json"
SNIPPETS = "memory/shared/snippets.json"
ACCOUNTS = "memory/shared/accounts.md"
PROJECTS = "memory/projects"
PROJECT_INDEX = "memory/projects/index.md"
JOURNAL = "memory/journal"
DAILY_TASKS = "memory/daily-tasks"
WEEKLY = "memory/weekly"
REFLECTIONS = "memory/reflections.md"
ENTITIES = "bank/entities"
TEAM = "shared-knowledge"
STANDARDS = "shared-knowledge/standards"
EXTRA = "extra"
PUBLISH_LOCKS = ".publish-locks"
SOURCES = "memory/sources.jsonl"
PROMOTED_TITLES = {"en": "From the logs", "zh": "从日志提炼"}
"""The section of MEMORY.md that `reflect` fills."""
LOCAL = ".jizhu"
PENDING_CHANGE = "pending-change"

JSON_STORES = ("knowledge-base.json", "snippets.json")
FOLDERS = ("memory", "bank", TEAM)

Scope = Literal["private", "nodes", "team"]
Tier = Literal["identity", "hot", "tasks", "daily", "journal", "warm", "shared", "team", "cold", "derived"]

LEDGERS: dict[Scope, str] = {
    "private": "memory/versions.jsonl",
    "nodes": "memory/shared/versions.jsonl",
    "team": "shared-knowledge/history/versions.jsonl",
}
REVIEWS: dict[Scope, str] = {scope: path.replace("versions", "reviews") for scope, path in LEDGERS.items()}
SIDE_RECORDS = (*REVIEWS.values(), SOURCES)
"""Backed up, but not searched."""

_ROOT_TIERS: dict[str, Tier] = {name.lower(): "identity" for name in IDENTITY}
_ROOT_TIERS |= {MEMORY.lower(): "hot", STATE.lower(): "hot", BOARD: "tasks", "dreams.md": "derived"}
_CODE_FOLDERS = {"node_modules", "venv", "site-packages", "__pycache__"}
_COPY = regex(r"/(?:_?backups?|bak|snapshots?|备份)(?:[-_. ]?\d[^/]*)?/|\.bak\b|/memory\.md$", re.I)
_PATHS_KEPT = 16_384
_DAY = regex(r"(?<!\d)((?:19|20)\d\d)(?:[-_./年](\d\d?)[-_./月](\d\d?)(?!\d)|(\d\d)(\d\d)(?:\d{4,6})?(?!\d))")
_WEEK = regex(r"(?<!\d)((?:19|20)\d\d)-?W(\d\d?)(?!\d)", re.I)
_MONTH = regex(r"(?<!\d)((?:19|20)\d\d)[-年](\d\d)(?![-_.]?\d)")


def is_searched_folder(name: str) -> bool:
    return not name.startswith(".") and name not in _CODE_FOLDERS


def is_memory_file(path: str) -> bool:
    *folders, name = path.split("/")
    if not folders:
        return name.lower() in _ROOT_TIERS
    if (
        folders[0] not in FOLDERS
        or name.startswith(".")
        or not all(f and is_searched_folder(f) for f in folders)
    ):
        return False
    if name in JSON_STORES:
        return True
    return name.lower().endswith((".md", ".markdown")) or path in LEDGERS.values()


def is_extra(path: str) -> bool:
    """Whether it stands for a file that `extra_paths` names."""
    if not path.startswith(f"{EXTRA}/") or not path.lower().endswith((".md", ".markdown")):
        return False
    return not any(part.startswith(".") for part in path.split("/"))


def misnamed(path: str) -> str | None:
    """Why a file is not read that all but has the name of a store, if it is one."""
    name = path.rpartition("/")[2]
    if name in JSON_STORES or name.lower() not in JSON_STORES or "/" not in path:
        return None
    return tr(
        "{path} is not read, for the capitals in its name. Rename it to {name}.", path=path, name=name.lower()
    )


def is_accounts_file(path: str) -> bool:
    return path.lower().endswith("/accounts.md")


def is_copy(path: str) -> bool:
    """A backup of some other file."""
    return _COPY.search(path) is not None


def holds_copies(path: str) -> bool:
    """Whether all that we write there quotes the owner's messages or another file."""
    return path in (STATE, LEDGERS["private"]) or path.startswith((f"{JOURNAL}/", f"{DAILY_TASKS}/"))


def scope_of(path: str) -> Scope:
    if path.startswith(f"{TEAM}/"):
        return "team"
    return "nodes" if path.startswith("memory/shared/") else "private"


@lru_cache(maxsize=_PATHS_KEPT)
def tier_of(path: str) -> Tier:
    if "/" not in path:
        return _ROOT_TIERS.get(path.lower(), "warm")
    if is_extra(path):
        return "warm"
    if (scope := scope_of(path)) != "private":
        return "team" if scope == "team" else "shared"
    if f"/{JOURNAL.rpartition('/')[2]}/" in path and period_of(path):
        return "journal"
    if path.startswith("memory/dreaming/"):
        return "derived"
    if re.search(r"/archive[sd]?/", path, re.I) or is_copy(path):
        return "cold"
    if path.lower() == f"memory/{BOARD}":
        return "tasks"
    return "daily" if path.startswith("memory/") and not project_of(path) and period_of(path) else "warm"


def project_of(path: str) -> str | None:
    """The project whose page or folder this is."""
    if not path.startswith(f"{PROJECTS}/") or path.lower() == PROJECT_INDEX:
        return None
    return path.split("/")[2].removesuffix(".md")


@lru_cache(maxsize=_PATHS_KEPT)
def period_of(path: str) -> Period | None:
    """The day, week or month that a file's name gives, or the day that its folders give."""
    name = path.rpartition("/")[2]
    try:
        if found := _DAY.search(name) or (None if is_copy(path) else _DAY.search(path)):
            day = date(*(int(part) for part in found.groups() if part))
            return Period(day, day)
        if found := _WEEK.search(name):
            monday = date.fromisocalendar(int(found[1]), int(found[2]), 1)
            return Period(monday, monday + timedelta(days=6))
        if found := _MONTH.search(name):
            return Period.month(int(found[1]), int(found[2]))
    except ValueError:  # digits that only look like a date
        pass
    return None


def day_of(path: str) -> date | None:
    period = period_of(path)
    return period.first if period and period.first == period.last else None


def daily_log(day: date, slug: str | None = None) -> str:
    return f"memory/{day}-{slug}.md" if slug else f"memory/{day}.md"
