"""The one step of upkeep that destroys: removing expired archives that a backup holds."""

from collections.abc import Sequence
from contextlib import suppress

from jizhu.backup import held
from jizhu.changes.scrub import scrub
from jizhu.errors import Conflict
from jizhu.translation import tr
from jizhu.upkeep.archive import expired_archives
from jizhu.upkeep.results import Action
from jizhu.upkeep.rounds import Round, back_up_first
from jizhu.workspace import Workspace

_AT_ONCE = 50
_MOST_NAMED = 5


def _remove(workspace: Workspace, paths: Sequence[str]) -> None:
    if changed := set(paths) - held(workspace, paths):
        raise Conflict(
            tr(
                "{changed} has changed since the backup, so nothing beside it was purged. Try again.",
                changed=min(changed),
            )
        )
    scrub(workspace, lambda _, line: line, tr("Changed files that were purged since"), without=paths)
    for path in paths:
        workspace.remove(path)
        with suppress(OSError):  # only a month's folder that is left empty goes
            if path.count("/") > 2:
                (workspace.root / path).parent.rmdir()


def purge_archives(this: Round, dry_run: bool) -> None:
    """After the round, and outside its change: it cannot be undone."""
    workspace = this.workspace
    archived = (action.to for action in this.actions if action.action == "archive" and action.to)
    expired = expired_archives(workspace, {*workspace.scan().files, *archived})
    if expired and not dry_run:
        has_backup, warnings = back_up_first(workspace, "tidy")
        this.warnings += [warning for warning in warnings if warning not in this.warnings]
        safe = held(workspace, expired) if has_backup else set()
        if kept := [path for path in expired if path not in safe]:
            named = ", ".join(kept[:_MOST_NAMED]) + ", …" * (len(kept) > _MOST_NAMED)
            this.warnings.append(
                tr("Not purged, as no backup holds them: {named}. `jizhu backup` says why.", named=named)
            )
        expired = [path for path in expired if path in safe]
    this.actions += [Action("purge", path, None) for path in expired]
    for start in () if dry_run else range(0, len(expired), _AT_ONCE):
        with workspace.locked():
            _remove(workspace, expired[start : start + _AT_ONCE])
