"""Settings of OpenClaw that are the owner's to choose, and that weaken memory or privacy."""

from collections.abc import Callable, Iterator
from typing import Any

from jizhu.translation import later, tr

_NOT_CHANNELS = ("defaults", "modelByChannel")
_SHARED = later(
    "share your conversation, so the model answers them with your history in view. "
    "Separate them with `openclaw config set session.dmScope per-channel-peer`."
)


def _doors(channels: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The settings of each enabled channel, and of each of its accounts."""
    for name, channel in channels.items():
        if name not in _NOT_CHANNELS and isinstance(channel, dict):
            accounts = [channel | account for account in channel.get("accounts", {}).values()]
            yield from ((name, door) for door in accounts or [channel] if door.get("enabled", True))


def _policy(door: dict[str, Any]) -> str:
    return door.get("dmPolicy") or (door.get("dm") or {}).get("policy") or "pairing"


def _admits_others(name: str, door: dict[str, Any], owners: set[str]) -> bool:
    direct, policy = door.get("dm") or {}, _policy(door)
    allowed = [str(sender).lower() for sender in door.get("allowFrom") or direct.get("allowFrom") or ()]
    if policy == "disabled":
        return False
    others = [sender for sender in allowed if not {sender, f"{name}:{sender}"} & owners]
    return policy == "open" or "*" in allowed or len(others) > (0 if owners else 1)


def warnings(section: Callable[[str], dict[str, Any]], *, with_precautions: bool = False) -> list[str]:
    """`section` reads a part of the config. A precaution is about what the config cannot show."""
    if not (doors := list(_doors(section("channels")))):
        return []
    owners = {str(owner).lower() for owner in section("commands").get("ownerAllowFrom", ())} - {"*"}
    session, found = section("session"), []
    if not owners:
        found.append(
            tr(
                "No owner is named, so nothing said on a chat channel is remembered. "
                "Name yourself with `openclaw config set commands.ownerAllowFrom '[\"{channel}:YOUR_ID\"]'`.",
                channel=doors[0][0],
            )
        )
    crowded = sorted({name for name, door in doors if _admits_others(name, door, owners)})
    pairing = sorted({name for name, door in doors if _policy(door) == "pairing"})
    is_shared = session.get("dmScope", "main") == "main"
    if is_shared and crowded:
        found.append(
            tr(
                "Other people's direct messages on {channels} {shared}",
                channels=", ".join(crowded),
                shared=tr(_SHARED),
            )
        )
    elif is_shared and pairing and with_precautions:
        found.append(
            tr(
                "If you pair anyone else on {channels}, their direct messages {shared}",
                channels=", ".join(pairing),
                shared=tr(_SHARED),
            )
        )
    if session.get("groupScope") == "main":
        found.append(
            tr(
                "Groups share your conversation, so the model answers them with your history and MEMORY.md "
                "in view. Separate them with `openclaw config unset session.groupScope`."
            )
        )
    return found
