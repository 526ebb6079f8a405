"""The time in the owner's zone."""

import os
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from jizhu.errors import BadInput
from jizhu.translation import tr
from jizhu.workspace.openclaw_config import user_timezone


def zone_named(name: str | None) -> tzinfo | None:
    """None stands for the machine's zone."""
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadInput(
            tr(
                'jizhu.toml: unknown time zone "{name}". Use a name such as "Asia/Shanghai" or "UTC".',
                name=name,
            )
        ) from None


def owners_zone(setting: str | None, root: Path) -> tzinfo | None:
    """The one in the settings, else OpenClaw's for a workspace of its agents, else the machine's."""
    if setting:
        return zone_named(setting)
    try:
        return zone_named(user_timezone(root))
    except BadInput:  # OpenClaw too falls back on the machine's
        return None


def parse_time(text: str, zone: tzinfo | None, what: str) -> datetime:
    """An ISO 8601 date or time, in `zone`. One that names no zone is taken to be in it."""
    try:
        moment = datetime.fromisoformat(text.strip())
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(zone)
    except (ValueError, OverflowError):
        raise BadInput(
            tr(
                '{what} "{text}" is not a date or time. Write it as 2026-03-04 or 2026-03-04T18:30.',
                what=what,
                text=text,
            )
        ) from None


def now(zone: tzinfo | None) -> datetime:
    if fixed := os.environ.get("JIZHU_NOW"):
        return parse_time(fixed, zone, "JIZHU_NOW")
    return datetime.now(UTC).astimezone(zone)
