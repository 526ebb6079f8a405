"""Knowledge-base entries that this node has not used for long.

The file is shared between nodes and use is counted on each, so an entry is cold here, not everywhere.
"""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import TYPE_CHECKING

from jizhu.text.normal import fold
from jizhu.upkeep.archive import PERMANENT
from jizhu.upkeep.marks import read_marks, write_marks
from jizhu.upkeep.results import Action
from jizhu.upkeep.steps import Step
from jizhu.workspace import Workspace

if TYPE_CHECKING:
    from jizhu.search.passage import Passage
    from jizhu.search.usage import Usage

_COLD = "cold-knowledge"
_FIRST_SEEN = "seen-knowledge"


def _last_uses(usage: "Usage", since: date) -> dict[str, str]:
    return {use.id: use.day.isoformat() for use in usage.uses(since)}


def cold_ids(workspace: Workspace, usage: "Usage") -> frozenset[str]:
    """An entry is warm again the moment that it is used, without waiting for the next `tidy`."""
    cold = read_marks(workspace, _COLD)
    days = workspace.settings.retention.knowledge_days
    used = _last_uses(usage, workspace.today() - timedelta(days)) if cold else {}
    return frozenset(cold.keys() - used.keys())


def _is_permanent(entry: "Passage") -> bool:
    return any(PERMANENT.search(fold(label)) for label in entry.tags)


class Cooling:
    def __init__(self, workspace: Workspace, usage: "Usage", passages: Iterable["Passage"]) -> None:
        self._workspace, self._usage = workspace, usage
        self._entries = {p.id: p for p in passages if p.kind == "knowledge"}
        seen = read_marks(workspace, _FIRST_SEEN)
        # An old entry that another node sends us today has had no chance to be used here.
        start = (workspace.today() if seen else usage.counting_since()).isoformat()
        self._seen = {entry_id: seen.get(entry_id, start) for entry_id in self._entries} | {"": "counting"}

    def note_new_entries(self) -> None:
        write_marks(self._workspace, _FIRST_SEEN, self._seen)

    def cold_days(self) -> dict[str, date]:
        """The day on which each entry goes cold, unless it is used first."""
        used, counted = _last_uses(self._usage, date.min), self._usage.counting_since().isoformat()
        wait = timedelta(self._workspace.settings.retention.knowledge_days + 1)
        latest = {
            entry_id: max(counted, used.get(entry_id, ""), self._seen[entry_id], str(entry.day or ""))
            for entry_id, entry in self._entries.items()
            if not _is_permanent(entry)
        }
        return {key: min(date.fromisoformat(day), date.max - wait) + wait for key, day in latest.items()}

    def steps(self) -> list[Step]:
        today, before = self._workspace.today(), read_marks(self._workspace, _COLD)
        cold = {
            entry_id: before.get(entry_id, today.isoformat())
            for entry_id, day in self.cold_days().items()
            if day <= today
        }
        actions = [
            Action("cool" if entry_id in cold else "warm", entry_id, None, entry.text.split("\n")[0][:60])
            for entry_id, entry in self._entries.items()
            if (entry_id in cold) != (entry_id in before)
        ]
        return [Step(actions, lambda: write_marks(self._workspace, _COLD, cold))] if actions else []
