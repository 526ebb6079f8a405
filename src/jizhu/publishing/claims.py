"""Publish claims across nodes. The hub's branch holds one file for each, and the push decides."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import msgspec
from msgspec.structs import replace

from jizhu.errors import Busy, Unavailable
from jizhu.publishing import locks
from jizhu.publishing.locks import Claim, Decision
from jizhu.sync.address import CLAIMS, required_hub
from jizhu.sync.mirror import Mirror, Tips
from jizhu.sync.shares import Share, team_folder
from jizhu.sync.state import State, load
from jizhu.workspace import Workspace, layout


def _hub_for_claims(workspace: Workspace) -> str | None:
    """A member that shares its team's locks must ask the team's hub, though it may have none itself."""
    if workspace.settings.sync.hub:
        return required_hub(workspace)
    team = team_folder(workspace)
    if team and (workspace.root / layout.PUBLISH_LOCKS).resolve().is_relative_to(team):
        return load(Share(workspace, is_team=True).folder, State).hub or None
    return None


@contextmanager
def _opened(workspace: Workspace, hub: str) -> Iterator[Mirror]:
    share = Share(workspace)
    share.prepare()
    mirror = Mirror(workspace, share.folder, hub)
    with mirror.opened():
        yield mirror


def _on_hub(mirror: Mirror, tip: str | None) -> dict[str, Claim]:
    tree = {p: blob for p, blob in mirror.tree(tip).items() if re.fullmatch(r"[0-9a-f]{12}\.json", p)}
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


def reconcile(
    workspace: Workspace,
    mirror: Mirror,
    tips: Tips | None = None,
    change: Callable[[list[Claim]], Claim | None] = lambda _: None,
) -> None:
    """Exchange claims with the hub. `change` sees them all, and may give one more state to record."""
    for attempt in mirror.attempts(tips):
        on_hub = _on_hub(mirror, attempt.claims)
        held = _adopt(workspace, on_hub)
        news = {lock.id: lock for lock in held if _is_news(lock, on_hub.get(lock.id))}
        if changed := change(held):
            news[changed.id] = changed
        if not news:
            return
        for claim in news.values():
            last = on_hub[claim.id].revision if claim.id in on_hub else 0
            news[claim.id] = replace(claim, path="", revision=max(last, claim.revision) + 1)
        files = {f"{claim.id}.json": locks.lock_json(claim).encode() for claim in news.values()}
        if mirror.push(mirror.commit([attempt.claims], files, "Record publish claims"), CLAIMS):
            if changed:
                locks.store(workspace, news[changed.id])
            _adopt(workspace, news)
            return


def claim(workspace: Workspace, channel: str, title: str) -> Decision:
    if not (hub := _hub_for_claims(workspace)):
        return locks.claim(workspace, channel, title)
    wanted = locks.new_claim(workspace, channel, title)
    decision = locks.decide(wanted, locks.list_claims(workspace))

    def ask(held: list[Claim]) -> Claim | None:
        nonlocal decision
        decision = locks.decide(wanted, held)
        return wanted if decision.granted else None

    try:
        with _opened(workspace, hub) as mirror:
            reconcile(workspace, mirror, change=ask)
    except (Unavailable, Busy) as error:
        if decision.granted:
            reason = f"Only the hub can grant a claim, so do not publish yet. {error}"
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

    def give_up(held: list[Claim]) -> Claim:
        released.append(locks.as_released(locks.find_claim(held, claim_id), force))
        return released[-1]

    with _opened(workspace, hub) as mirror:
        reconcile(workspace, mirror, change=give_up)
    return released[-1]
