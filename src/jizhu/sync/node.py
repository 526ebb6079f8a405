"""A workspace as a node of a hub: setting it up, and one whole sync."""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec import Struct, field

from jizhu.errors import BadInput, JizhuError
from jizhu.git.remotes import folder_of, is_vacant, keep_credentials, make_repository
from jizhu.git.runner import checked_url
from jizhu.knowledge.entries import NODE_FILE
from jizhu.publishing import claims
from jizhu.sync.address import FILES, required_hub
from jizhu.sync.clashes import list_clashes
from jizhu.sync.exchange import Exchange
from jizhu.sync.mirror import Mirror
from jizhu.sync.shares import Share, shares_of
from jizhu.sync.state import STATE
from jizhu.text.limits import MAX_QUERY_BYTES, checked
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk
from jizhu.workspace.configure import name_agent, set_setting
from jizhu.workspace.local_state import LocalState


class Setup(Struct, frozen=True):
    hub: str
    created: bool
    """Whether the hub was made just now."""


class Held(Struct, frozen=True):
    """A file that was left out, until someone sees to it."""

    path: str
    reason: str


class Synced(Struct, frozen=True):
    pulled: int
    """How many files changed here."""
    pushed: int
    conflicts: list[str]
    """The files that need a person: those with an open clash, and those that were held."""
    held: list[Held]


class Outcome(Struct):
    """Of the last sync."""

    succeeded_at: datetime | None = None
    error: str | None = None
    held: list[Held] = field(default_factory=list)


OUTCOME = LocalState("outcome.json", Outcome)


def _tag_node(workspace: Workspace) -> None:
    """The tag goes into the ids that this node gives out."""
    file = workspace.local(NODE_FILE)
    if not file.exists():
        with disk.reporting(file):
            disk.replace(file, os.urandom(3).hex().encode())


def set_up(workspace: Workspace, url: str, agent: str | None) -> Setup:
    workspace.require()
    url, created = checked_url(checked(url, "URL", MAX_QUERY_BYTES)), False
    if folder := folder_of(url):
        url = str(folder.resolve())
        if created := is_vacant(workspace, Path(url)):
            make_repository(Path(url), FILES)
    share = Share(workspace)
    share.prepare()
    mirror = Mirror(workspace, share.folder, url)
    with mirror.opened():
        mirror.fetch()
        name_agent(workspace, agent)
        claims.join(workspace, mirror)
    set_setting(workspace, "sync.hub", keep_credentials(url))
    _tag_node(workspace)
    return Setup(mirror.address, created)


def leave(workspace: Workspace) -> None:
    """The bases stay, so that a node which comes back knows what was deleted meanwhile."""
    required_hub(workspace)
    set_setting(workspace, "sync.hub", None)
    for share in shares_of(workspace):
        with workspace.lock(share.folder / "sync.lock").held():
            state = STATE.load(share.folder)
            state.hub = ""
            STATE.save(share.folder, state)


def drop_unsent(workspace: Workspace) -> None:
    """After an erasure: destroy the commits that the hub never took. The next sync makes new ones."""
    for share in shares_of(workspace):
        if STATE.load(share.folder).hub or workspace.settings.sync.hub:
            share.prepare()
            mirror = Mirror(workspace, share.folder, "")
            with mirror.opened():
                mirror.drop_unsent(STATE.load(share.folder).tip)


def _exchange(workspace: Workspace, hub: str, missing: str | None) -> list[Exchange]:
    exchanges = []
    for share in shares_of(workspace):
        share.prepare()
        mirror = Mirror(workspace, share.folder, hub)
        with mirror.opened():
            exchanges.append(exchange := Exchange(share, mirror, missing))
            tips = exchange.run()
            if not share.is_team:
                claims.reconcile(workspace, mirror, tips)
            if exchange.pulled or exchange.pushed:
                mirror.pack()
    return exchanges


def sync(workspace: Workspace, missing: str | None = None) -> Synced:
    if missing not in (None, "restore", "delete"):
        raise BadInput(tr('Cannot "{missing}" missing files. Choose restore or delete.', missing=missing))
    hub, folder, now = required_hub(workspace), Share(workspace).folder, workspace.now()
    _tag_node(workspace)
    try:
        exchanges = _exchange(workspace, hub, missing)
    except JizhuError as error:
        last = OUTCOME.load(folder)
        with suppress(JizhuError):
            OUTCOME.save(folder, Outcome(last.succeeded_at, str(error), last.held))
        raise
    held = [Held(path, why) for exchange in exchanges for path, why in sorted(exchange.held.items())]
    OUTCOME.save(folder, Outcome(now.replace(microsecond=0), None, held))
    return Synced(
        pulled=sum(len(exchange.pulled) for exchange in exchanges),
        pushed=sum(len(exchange.pushed) for exchange in exchanges),
        conflicts=sorted({clash.path for clash in list_clashes(workspace)} | {file.path for file in held}),
        held=held,
    )
