"""`forget --erase` across all that keeps copies: what is derived is made anew, and history is owned up to."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from jizhu.backup import commits_holding
from jizhu.errors import JizhuError
from jizhu.notes.erase import Erasure, erase
from jizhu.notes.versions import Forgotten
from jizhu.search.searcher import Searcher
from jizhu.upkeep.reflect.reflection import refresh_derived
from jizhu.workspace import Workspace, layout

_COMMITS_NAMED = 5


def _still_in_history(workspace: Workspace, erasure: Erasure) -> Iterator[str]:
    try:
        versions = [version for text in erasure.texts for version in commits_holding(workspace, text)]
    except JizhuError as error:
        yield f"Git history may still hold it, and could not be searched. {error}"
        return
    if commits := list(dict.fromkeys(version.commit[:10] for version in versions)):
        yield (
            f"Git history still holds it, in {', '.join(sorted({version.path for version in versions}))}: "
            f"{len(commits)} commit(s), the latest being {', '.join(commits[:_COMMITS_NAMED])}. So does any "
            "remote that they were pushed to. To remove it there, rewrite history with git filter-repo."
        )


def erase_everywhere(workspace: Workspace, searcher: Searcher, ref: str) -> Forgotten:
    erasure = erase(workspace, searcher, ref, partial(refresh_derived, workspace, searcher))
    warnings = [*erasure.result.warnings, *_still_in_history(workspace, erasure)]
    was_shared = any(layout.scope_of(path) != "private" for path in erasure.result.changed)
    if workspace.settings.sync.hub and (was_shared or workspace.settings.sync.include):
        warnings.append(
            "If it was synced, other nodes drop it at their next sync, "
            "but the git history of the hub and of each node's .jizhu/ still holds it."
        )
    return replace(erasure.result, warnings=warnings)
