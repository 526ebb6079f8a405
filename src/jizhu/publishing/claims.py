"""Publish claims across nodes. The hub's branch holds one file for each, and the push decides."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import msgspec
from msgspec.structs import replace

from jizhu.errors import Busy, Unavailable
from jizhu.publishing import locks, roster
from jizhu.publishing.locks import Claim, Decision
from jizhu.sync.address import CLAIMS, required_hub
from jizhu.sync.mirror import Mirror, Tips, Tree
from jizhu.sync.shares import Share, team_folder
from jizhu.sync.state import STATE
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout


def _hub_for_claims(workspace: Workspace) -> str | None:
    """A member that shares its team's locks must ask the team's hub, though it may have none itself."""
    if workspace.settings.sync.hub:
        return required_hub(workspace)
    team = team_folder(workspace)
    if team and (workspace.root / layout.PUBLISH_LOCKS).resolve().is_relative_to(team):
        return STATE.load(Share(workspace, is_team=True).folder).hub or None
    return None


@contextmanager
def _opened(workspace: Workspace, hub: str) -> Iterator[Mirror]:
    share = Share(workspace)
    share.prepare()
    mirror = Mirror(workspace, share.folder, hub)
    with mirror.opened():
        yield mirror


def _on_hub(mirror: Mirror, files: Tree) -> dict[str, Claim]:
    tree = {p: blob for p, blob in files.items() if re.fullmatch(r"[0-9a-f]{12}\.json", p)}
    blobs, claims = mirror.blobs(tree.values()), {}
    for path, blob in tree.items():
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            claim = msgspec.json.decode(blobs[blob], type=Claim)
            if path == f"{claim.id}.json" and claim.claimed_at.tzinfo:
                claims[claim.id] = claim
    return claims


def _is_news(ours: Claim, theirs: Claim | None) -> bool:
    """Whether the hub should learn this state. Revisions order the states; clocks never do."""
    if theirs is None:
        return True
    if {ours.state, theirs.state} == {"claimed", "published"} and ours.revision in (0, theirs.revision):
        return ours.state == "published"
    if ours.revision == 0:
        return theirs.state == "released" or ours.url not in (None, theirs.url)
    return ours.revision > theirs.revision and (ours.state, theirs.state) != ("claimed", "published")


def _adopt(workspace: Workspace, on_hub: dict[str, Claim]) -> list[Claim]:
    """Bring the lock files up to date, and return what they then say."""

    def outdated(held: Sequence[Claim]) -> list[Claim]:
        ours = {lock.id: replace(lock, path="") for lock in held}
        return [
            claim
            for claim in on_hub.values()
            if (claim.id not in ours and claim.state != "released")
            or (claim.id in ours and ours[claim.id] != claim and not _is_news(ours[claim.id], claim))
        ]

    held = locks.list_claims(workspace)
    if not outdated(held):
        return held
    with workspace.locked():
        for claim in outdated(locks.list_claims(workspace)):
            locks.store(workspace, claim)
        return locks.list_claims(workspace)


def _as_files(news: dict[str, Claim], on_hub: dict[str, Claim]) -> dict[str, bytes]:
    """Gives each its next revision."""
    for claim in news.values():
        last = on_hub[claim.id].revision if claim.id in on_hub else 0
        news[claim.id] = replace(claim, path="", revision=max(last, claim.revision) + 1)
    return {f"{claim.id}.json": locks.lock_json(claim).encode() for claim in news.values()}


def _record(mirror: Mirror, tip: str | None, files: dict[str, bytes], is_needed: bool) -> str | None:
    """The hub's new tip, or None if another node was quicker."""
    commit = mirror.commit([tip], files, "Record publish claims")
    try:
        return commit if mirror.push(commit, CLAIMS) else None
    except Unavailable:
        if is_needed:
            raise
        return tip or ""  # a node that may only read the hub can claim nothing, so need not be known


def reconcile(
    workspace: Workspace,
    mirror: Mirror,
    tips: Tips | None = None,
    change: Callable[[list[Claim], roster.Roster], Claim | None] = lambda *_: None,
    *,
    resume: bool = False,
) -> None:
    """Exchange claims with the hub. `change` sees them all, and may give one more state to record."""
    folder = Share(workspace).folder
    seen, name = roster.SEEN.load(folder), workspace.agent if workspace.settings.sync.hub else None
    if not seen.hub:  # its id must outlast a push whose answer is never heard
        roster.SEEN.save(folder, seen)
    for attempt in mirror.attempts(tips):
        tip, tree = attempt.claims, mirror.tree(attempt.claims)
        on_hub, before = _on_hub(mirror, tree), roster.on_hub(mirror, tree.get(roster.FILE))
        is_lost = roster.has_lost(mirror, tip, before, seen)
        nodes = roster.after_visit(before, seen, name, is_lost)
        nodes = nodes.without_awaited() if resume else nodes
        held = _adopt(workspace, on_hub)
        news = {lock.id: lock for lock in held if _is_news(lock, on_hub.get(lock.id))}
        if changed := change(held, nodes):
            news[changed.id] = changed
        if news or nodes != before:
            files = _as_files(news, on_hub) | {roster.FILE: nodes.encoded()}
            if (tip := _record(mirror, tip, files, bool(news) or is_lost or resume)) is None:
                continue
            if changed:
                locks.store(workspace, news[changed.id])
            _adopt(workspace, news)
        if (now := roster.Seen(seen.node, mirror.address, tip, nodes.nodes)) != seen:
            roster.SEEN.save(folder, now)
        return


def join(workspace: Workspace, mirror: Mirror) -> None:
    """Put this node on the roster at once: only so can it tell later that the hub has lost something."""
    folder = Share(workspace).folder
    if (seen := roster.SEEN.load(folder)).tip:
        return
    for attempt in mirror.attempts():
        before = roster.on_hub(mirror, mirror.tree(attempt.claims).get(roster.FILE))
        nodes = roster.after_visit(before, seen, workspace.agent, is_lost=False)
        if (tip := _record(mirror, attempt.claims, {roster.FILE: nodes.encoded()}, False)) is not None:
            roster.SEEN.save(folder, roster.Seen(seen.node, mirror.address, tip, nodes.nodes))
            return


def resume(workspace: Workspace) -> None:
    with _opened(workspace, _hub_for_claims(workspace) or required_hub(workspace)) as mirror:
        reconcile(workspace, mirror, resume=True)


def claim(workspace: Workspace, channel: str, title: str) -> Decision:
    if not (hub := _hub_for_claims(workspace)):
        return locks.claim(workspace, channel, title)
    wanted = locks.new_claim(workspace, channel, title)
    decision = locks.decide(wanted, locks.list_claims(workspace))

    def ask(held: list[Claim], nodes: roster.Roster) -> Claim | None:
        nonlocal decision
        decision = locks.decide(wanted, held)
        if decision.granted and nodes.awaited:
            decision = Decision(False, wanted.id, "", "unknown", nodes.refusal(), decision.similar)
        return wanted if decision.granted else None

    try:
        with _opened(workspace, hub) as mirror:
            reconcile(workspace, mirror, change=ask)
    except (Unavailable, Busy) as error:
        if decision.granted:
            reason = tr("Only the hub can grant a claim, so do not publish yet. {error}", error=error)
            return Decision(False, wanted.id, "", "unknown", reason, decision.similar)
    return decision


def done(workspace: Workspace, claim_id: str, url: str | None) -> Claim:
    """What was published is recorded here even if the hub is down. The next sync passes it on."""
    if not (hub := _hub_for_claims(workspace)):
        return locks.done(workspace, claim_id, url)
    if all(lock.id != claim_id.strip().lower() for lock in locks.list_claims(workspace)):
        with _opened(workspace, hub) as mirror:
            reconcile(workspace, mirror)
    locks.done(workspace, claim_id, url)
    with suppress(Unavailable, Busy), _opened(workspace, hub) as mirror:
        reconcile(workspace, mirror)
    return locks.find_claim(locks.list_claims(workspace), claim_id)


def release(workspace: Workspace, claim_id: str, force: bool) -> Claim:
    if not (hub := _hub_for_claims(workspace)):
        return locks.release(workspace, claim_id, force)
    released: list[Claim] = []

    def give_up(held: list[Claim], _: roster.Roster) -> Claim:
        released.append(locks.as_released(locks.find_claim(held, claim_id), force))
        return released[-1]

    with _opened(workspace, hub) as mirror:
        reconcile(workspace, mirror, change=give_up)
    return released[-1]
