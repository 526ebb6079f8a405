"""The workspace at a glance, and a cheap way to tell that it has changed."""

import hashlib
from collections import Counter
from contextlib import suppress
from datetime import date, timedelta
from typing import get_args

import numpy as np
from msgspec import Struct

from jizhu.backup import Outcome, last_outcome
from jizhu.changes import record
from jizhu.errors import JizhuError
from jizhu.search.corpus import Corpus
from jizhu.search.results import IndexStatus
from jizhu.search.searcher import Searcher
from jizhu.sync.health import SyncStatus, sync_status
from jizhu.text.tokens import count_tokens
from jizhu.workspace import Workspace, layout
from jizhu.workspace.connections import connected
from jizhu.workspace.settings import SETTINGS_FILE

_CALENDAR = timedelta(weeks=53)


class Pulse(Struct, frozen=True):
    stamp: str
    """Differs whenever a memory file, a claim, a judgement, the settings or local state have changed."""


class HotFile(Struct, frozen=True):
    path: str
    tokens: int


class TierSize(Struct, frozen=True):
    tier: layout.Tier
    files: int
    passages: int
    bytes: int


class Activity(Struct, frozen=True):
    day: date
    notes: int
    path: str
    """The day's main log."""


class Overview(Struct, frozen=True):
    workspace: str
    today: date
    hot: list[HotFile]
    hot_budget: int
    tiers: list[TierSize]
    activity: list[Activity]
    index: IndexStatus
    backup: Outcome | None
    sync: SyncStatus
    hosts: list[str]
    """Those that were connected on this machine."""
    heard: bool
    """Whether any message has reached the journal."""


def pulse(workspace: Workspace) -> Pulse:
    stamps: dict[str, object] = {"": workspace.today(), **workspace.scan().files}
    root = workspace.root
    reviews = [root / path for path in layout.REVIEWS.values()]
    local = [record.folder(workspace), *(root / layout.LOCAL).glob("*.json")]
    for file in (root / SETTINGS_FILE, *reviews, *local, *(root / layout.PUBLISH_LOCKS).glob("*")):
        with suppress(OSError):
            stamps[str(file)] = file.stat().st_ctime_ns
    return Pulse(hashlib.sha256(ascii(sorted(stamps.items())).encode()).hexdigest()[:16])


def _activity(corpus: Corpus, today: date) -> list[Activity]:
    by_day: dict[date, Counter[str]] = {}
    # Without noise: a heartbeat writes every half hour, whether or not anything happens.
    counts = np.bincount(corpus.file[corpus.real], minlength=len(corpus.paths)).tolist()
    for path, count in zip(corpus.paths, counts, strict=True):
        day = layout.day_of(path)
        if count and day and today - _CALENDAR <= day <= today and not layout.is_copy(path):
            by_day.setdefault(day, Counter())[path] = count
    return [
        Activity(day, files.total(), max(files, key=lambda p: (layout.tier_of(p) != "journal", -len(p))))
        for day, files in sorted(by_day.items())
    ]


def overview(workspace: Workspace, searcher: Searcher) -> Overview:
    corpus, today = searcher.corpus(), workspace.today()
    by_tier: dict[layout.Tier, list[str]] = {tier: [] for tier in get_args(layout.Tier)}
    for path in sorted(corpus.segments):
        by_tier[layout.tier_of(path)].append(path)
    hot = []
    for path in by_tier["hot"]:
        with suppress(JizhuError):  # the index's warnings name it
            hot.append(HotFile(path, count_tokens(workspace.read(path).text)))
    tiers = [
        TierSize(tier, len(found), sum(s.count for s in found), sum(s.stamp[0] for s in found))
        for tier, paths in by_tier.items()
        if (found := [corpus.segments[path] for path in paths])
    ]
    return Overview(
        workspace=str(workspace.root),
        today=today,
        hot=hot,
        hot_budget=workspace.settings.budgets.hot,
        tiers=tiers,
        activity=_activity(corpus, today),
        index=searcher.status(),
        backup=last_outcome(workspace),
        sync=sync_status(workspace),
        hosts=connected(workspace),
        heard=bool(by_tier["journal"]),
    )
