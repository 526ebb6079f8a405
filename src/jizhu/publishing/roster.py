"""The nodes of a hub, kept beside its claims.

A hub that was wiped or rolled back has forgotten what was published. The first node to notice writes down
whom to wait for, and no claim is granted until each of them has put back what it knows.
"""

import os
from contextlib import suppress

import msgspec
from msgspec import Struct, field

from jizhu.sync.mirror import Mirror
from jizhu.translation import tr
from jizhu.workspace.local_state import LocalState

FILE = "nodes.json"
_ANY_BUT = "not "
"""Before a node's id. It knew of no other, but one may have joined and published since it last asked."""


class Roster(Struct, frozen=True):
    nodes: dict[str, str] = field(default_factory=dict)
    """The name of each, by id."""
    awaited: list[str] = field(default_factory=list)

    def encoded(self) -> bytes:
        return msgspec.json.encode(self, order="sorted")

    def refusal(self) -> str:
        names = ", ".join(sorted(self.nodes.get(node, tr("any other node")) for node in self.awaited))
        return tr(
            "The hub has lost its record of what was published, so do not publish yet. "
            "Run `jizhu sync` on: {names}. If there is no such node any more, run `jizhu publish resume`.",
            names=names,
        )

    def without_awaited(self) -> "Roster":
        return Roster({node: name for node, name in self.nodes.items() if node not in self.awaited})


class Seen(Struct, frozen=True):
    """The hub's claims as this node last knew them."""

    node: str = field(default_factory=lambda: os.urandom(4).hex())
    hub: str = ""
    tip: str | None = None
    nodes: dict[str, str] = field(default_factory=dict)


SEEN = LocalState("claims.json", Seen)


def on_hub(mirror: Mirror, blob: str | None) -> Roster:
    with suppress(KeyError, ValueError, RecursionError):
        return msgspec.json.decode(mirror.blobs([blob])[blob], type=Roster)
    return Roster()


def has_lost(mirror: Mirror, tip: str | None, roster: Roster, seen: Seen) -> bool:
    if not seen.tip or mirror.common_ancestor(seen.tip, tip) == seen.tip:
        return False
    if seen.hub == mirror.address or seen.node in roster.awaited:
        return True
    # At a new address, an empty hub takes the old one's place. One that is in use is another team's.
    return not roster.nodes and bool(seen.nodes.keys() - {seen.node})


def after_visit(roster: Roster, seen: Seen, name: str | None, is_lost: bool) -> Roster:
    """The roster once this node has put back what it knows. With no `name`, it is not one that syncs."""
    me, awaited = seen.node, set(roster.awaited)
    nodes = (seen.nodes if is_lost else {}) | roster.nodes | ({me: name} if name else {})
    if is_lost:
        anyone = {node for node in awaited if node.startswith(_ANY_BUT) and node != _ANY_BUT + me}
        if anyone or me in awaited:  # another node noticed this loss first
            awaited = (awaited - anyone) | (nodes.keys() - roster.nodes.keys())
        else:
            awaited |= nodes.keys() - {me} or {_ANY_BUT + me}
    return Roster(nodes, sorted(awaited - {me}))
