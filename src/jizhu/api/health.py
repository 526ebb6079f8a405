"""Health checks, and the judgements that they ask for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jizhu.api.base import Base

if TYPE_CHECKING:
    from jizhu.conflicts.pairs import Conflicts
    from jizhu.conflicts.settling import Settled
    from jizhu.doctor.ageing import Reviewed
    from jizhu.doctor.findings import Health


class HealthApi(Base):
    def doctor(self, *, fix: bool = False, wait: bool = False) -> Health:
        """Check the workspace. With `fix`, first mend what needs no judgement and loses nothing.

        With `wait`, a long-lived process waits for the models too, and so finds what the command finds.
        """
        from jizhu.doctor.run import doctor

        hurried = self._background and not wait
        return doctor(self._workspace, self._searcher, fix=fix, hurried=hurried, progress=self._progress)

    def conflict_list(self, *, wait: bool = False) -> Conflicts:
        """The pairs of notes that contradict each other, or may, and that nobody has settled."""
        from jizhu.conflicts.pairs import open_conflicts
        from jizhu.search.survey import Survey

        hurried = self._background and not wait
        return open_conflicts(
            Survey(self._workspace, self._searcher, hurried=hurried, progress=self._progress)
        )

    def conflict_keep(self, keep: str, over: str, *, why: str | None = None) -> Settled:
        """Settle a pair: the note at REF `over` is recorded as replaced by the note at REF `keep`."""
        from jizhu.conflicts import settling

        return settling.keep(self._workspace, self._searcher, keep, over, why)

    def conflict_dismiss(self, a: str, b: str, *, why: str | None = None) -> Settled:
        """Both notes hold. The pair is not raised again unless one of them is reworded."""
        from jizhu.conflicts import settling

        return settling.dismiss(self._workspace, self._searcher, a, b, why)

    def conflict_confirm(self, a: str, b: str, *, why: str | None = None) -> Settled:
        """The two notes do contradict. The pair is an error until the owner keeps one."""
        from jizhu.conflicts import settling

        return settling.confirm(self._workspace, self._searcher, a, b, why)

    def review(self, *paths: str) -> Reviewed:
        """Record that you have read these files, which `doctor` named, and that they may stay as they are."""
        from jizhu.doctor.ageing import review

        return review(self._workspace, paths)
