"""Knowledge-base entries that this node has not used for long.

The file is shared between nodes and use is counted on each, so an entry is cold here, not everywhere.
"""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import TYPE_CHECKING

from jizhu.text.normal import fold
from jizhu.upkeep.archive import PERMANENT
from jizhu.upkeep.results import Action
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState

if TYPE_CHECKING:
    from jizhu.search.passage import Passage
    from jizhu.search.usage import Usage

_COLD = LocalState("cold-knowledge.json", dict[str, str])
_FIRST_SEEN = LocalState("seen-knowledge.json", dict[str, str])


def cold_ids(workspace: Workspace, usage: "Usage") -> frozenset[str]:
    """An entry is warm again the moment that it is used, without waiting for the next `tidy`."""
    cold = _COLD.read(workspace)
    days = workspace.settings.retention.knowledge_days
    used = usage.last_wanted(workspace.today() - timedelta(days)) if cold else {}
    return frozenset(cold.keys() - used.keys())


def _is_permanent(entry: "Passage") -> bool:
    return any(PERMANENT.search(fold(label)) for label in entry.tags)


class Cooling:
    def __init__(self, workspace: Workspace, usage: "Usage", passages: Iterable["Passage"]) -> None:
        self._workspace, self._usage = workspace, usage
        self._entries = {p.id: p for p in passages if p.kind == "knowledge"}
        seen = _FIRST_SEEN.read(workspace)
        # An old entry that another node sends us today has had no chance to be used here.
        start = (workspace.today() if seen else usage.counting_since()).isoformat()
        self._seen = {entry_id: seen.get(entry_id, start) for entry_id in self._entries} | {"": "counting"}

    def cold_days(self) -> dict[str, date]:
        """The day on which each entry goes cold, unless it is used first."""
        used, counted = self._usage.last_wanted(), self._usage.counting_since().isoformat()
        wait = timedelta(self._workspace.settings.retention.knowledge_days + 1)
        latest = {
            entry_id: max(counted, used.get(entry_id, ""), self._seen[entry_id], str(entry.day or ""))
            for entry_id, entry in self._entries.items()
            if not _is_permanent(entry)
        }
        return {key: min(date.fromisoformat(day), date.max - wait) + wait for key, day in latest.items()}

    def cool(self) -> list[Action]:
        today, before = self._workspace.today(), _COLD.read(self._workspace)
        cold = {
            entry_id: before.get(entry_id, today.isoformat())
            for entry_id, day in self.cold_days().items()
            if day <= today
        }
        _COLD.write(self._workspace, cold)
        _FIRST_SEEN.write(self._workspace, self._seen)
        return [
            Action("cool" if entry_id in cold else "warm", entry_id, None, entry.text.split("\n")[0][:60])
            for entry_id, entry in self._entries.items()
            if (entry_id in cold) != (entry_id in before)
        ]
