"""How sync stands, from what is on this machine. Nothing here uses the network."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from msgspec import Struct

from jizhu.sync.address import hub_address
from jizhu.sync.clashes import Clash, list_clashes
from jizhu.sync.exchange import read_share
from jizhu.sync.mirror import blob_id
from jizhu.sync.node import OUTCOME, Held, Outcome
from jizhu.sync.shares import Share, shares_of, team_folder
from jizhu.sync.state import STATE
from jizhu.translation import tr
from jizhu.workspace import Workspace

_OVERDUE = timedelta(days=1)


class SyncStatus(Struct, frozen=True):
    hub: str | None
    team: str | None
    """The team's folder."""
    last_sync: datetime | None
    """The last that succeeded."""
    error: str | None
    """Why the latest failed, if it did."""
    unsent: list[str]
    """The files that have changed here since."""
    held: list[Held]
    clashes: list[Clash]


class Problem(NamedTuple):
    severity: Literal["error", "warning", "info"]
    message: str
    refs: list[str]
    remedy: str
    """A shell command."""
    alternatives: tuple[str, ...] = ()


def _unsent(share: Share) -> list[str]:
    bases = STATE.load(share.folder).bases
    return [path for path, data in read_share(share, bases, {}).items() if blob_id(data) != bases.get(path)]


def sync_status(workspace: Workspace) -> SyncStatus:
    workspace.require()
    hub, team = hub_address(workspace), team_folder(workspace)
    last = OUTCOME.load(Share(workspace).folder) if hub else Outcome()
    return SyncStatus(
        hub=hub,
        team=str(team) if team else None,
        last_sync=last.succeeded_at,
        error=last.error,
        unsent=sorted(path for share in shares_of(workspace) for path in _unsent(share)) if hub else [],
        held=last.held,
        clashes=list_clashes(workspace),
    )


def last_error(workspace: Workspace) -> str | None:
    return OUTCOME.load(Share(workspace).folder).error if hub_address(workspace) else None


def _version(text: str | None) -> str:
    if text is None:
        return "deleted"
    line = " ".join(text.split())
    return f'"{line[:120]}…"' if len(line) > 120 else f'"{line}"'


def _clash_problem(clash: Clash) -> Problem:
    first, *others = (f"jizhu sync settle {clash.id} --keep {keep}" for keep in ("first", "second", "both"))
    return Problem(
        "error",
        tr(
            "{where} in {path} was changed in two places at once. First: {first}. "
            "Second ({agent}): {second}.",
            where=clash.where or tr("An entry"),
            path=clash.path,
            first=_version(clash.first),
            agent=clash.agent,
            second=_version(clash.second),
        ),
        [f"{clash.path}:{clash.line}" if clash.line else clash.path],
        first,
        tuple(others),
    )


def _held_problem(file: Held) -> Problem:
    if "--missing" in file.reason:
        commands = ("jizhu sync --missing restore", ("jizhu sync --missing delete",))
        return Problem("error", tr("Not synced: {reason}", reason=file.reason), [file.path], *commands)
    return Problem(
        "error", tr("Not synced: {reason} Then sync again.", reason=file.reason), [file.path], "jizhu sync"
    )


def sync_problems(workspace: Workspace) -> list[Problem]:
    """Open clashes, files that were held back, and a hub that fails or has not been asked for a day."""
    problems = [_clash_problem(clash) for clash in list_clashes(workspace)]
    if not hub_address(workspace):
        return problems
    last = OUTCOME.load(Share(workspace).folder)
    problems += map(_held_problem, last.held)
    is_overdue = last.succeeded_at is None or workspace.now() - last.succeeded_at > _OVERDUE
    if last.error:
        severity: Literal["error", "warning"] = "error" if is_overdue else "warning"
        problems.append(
            Problem(severity, tr("The last sync failed. {error}", error=last.error), [], "jizhu sync")
        )
    elif is_overdue:
        since = last.succeeded_at
        message = (
            tr("This workspace has not synced since {since:%Y-%m-%d}.", since=since)
            if since
            else tr("This workspace has not synced yet.")
        )
        problems.append(Problem("warning", message, [], "jizhu sync"))
    return problems
