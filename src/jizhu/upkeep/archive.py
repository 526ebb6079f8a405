"""Which logs are old, where each goes, and which archives may be destroyed."""

import os
import re
from collections.abc import Collection, Iterable
from datetime import date, timedelta
from itertools import count

from jizhu.text.normal import fold
from jizhu.workspace import Workspace, layout

PERMANENT = re.compile(
    r"(?<![a-z])(?:standards?|decisions?|adrs?|incidents?|post-?mortems?|runbooks?)(?![a-z])|规范|标准|决定|决策|故障|事故"
)
_ARCHIVE = re.compile(r"memory/archive[sd]?/", re.IGNORECASE)
_MONTH_FOLDER = re.compile(r"\d{4}-\d\d")


def is_archived(path: str) -> bool:
    return _ARCHIVE.match(path) is not None


def is_log(path: str) -> bool:
    """A record of one day, archived or not. A week's or a month's file is somebody's summary."""
    if not layout.day_of(path) or layout.is_copy(path) or f"/{layout.WEEKLY.partition('/')[2]}/" in path:
        return False
    return is_archived(path) or layout.tier_of(path) in ("daily", "journal")


def _is_older(path: str, today: date, days: int) -> bool:
    return (layout.day_of(path) or today) < today - timedelta(days)


def _is_our_own(workspace: Workspace, path: str) -> bool:
    """What lies behind a link belongs to another folder's owner."""
    return workspace.resolve(path) == workspace.resolve("memory") / path.removeprefix("memory/")


def old_logs(workspace: Workspace, paths: Iterable[str]) -> list[str]:
    today, days = workspace.today(), workspace.settings.retention.log_days
    logs = (path for path in paths if is_log(path) and not is_archived(path) and _is_older(path, today, days))
    return sorted(
        path
        for path in logs
        if not PERMANENT.search(fold(path.rpartition("/")[0])) and _is_our_own(workspace, path)
    )


def expired_archives(workspace: Workspace, paths: Iterable[str]) -> list[str]:
    today, days = workspace.today(), workspace.settings.retention.purge_days
    logs = (path for path in paths if is_log(path) and is_archived(path) and _is_older(path, today, days))
    return sorted(path for path in logs if not PERMANENT.search(fold(path)) and _is_our_own(workspace, path))


class Archive:
    """The workspace's own archive folder, flat or by month as its owner keeps it."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.root
        existing = [name for name in ("memory/archives", "memory/archive") if (self._root / name).is_dir()]
        self.folder = existing[0] if existing else "memory/archives"
        self._by_month = self.folder == "memory/archives" or any(
            _MONTH_FOLDER.fullmatch(entry.name) for entry in (self._root / self.folder).iterdir()
        )

    def places(self, logs: Iterable[str]) -> dict[str, str]:
        """A name that is free for each log."""
        places: dict[str, str] = {}
        given: set[str] = set()
        for path in logs:
            places[path] = self._free(self._place(path), given)
            given.add(places[path].casefold())
        return places

    def _place(self, path: str) -> str:
        inner = path.removeprefix("memory/")
        if not self._by_month:
            return f"{self.folder}/{inner}"
        month = f"{layout.day_of(path):%Y-%m}"
        return f"{self.folder}/{month}/{inner.removeprefix(f'{month}/')}"

    def _free(self, place: str, given: Collection[str]) -> str:
        stem, _, suffix = place.rpartition(".")
        names = (place if number == 1 else f"{stem}-{number}.{suffix}" for number in count(1))
        return next(n for n in names if n.casefold() not in given and not os.path.lexists(self._root / n))
