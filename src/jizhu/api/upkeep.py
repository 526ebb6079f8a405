"""Expiry, slimming and distilling."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jizhu.api.base import Base

if TYPE_CHECKING:
    from jizhu.upkeep.results import Reflection, Upkeep


class UpkeepApi(Base):
    def tidy(self, *, dry_run: bool = False, purge: bool = False) -> Upkeep:
        """Archive old logs, clear finished tasks and cool unused knowledge.

        With `purge`, also remove the expired archives that a backup holds.
        """
        from jizhu.upkeep.tidy import tidy

        return tidy(self._workspace, self._searcher, dry_run, purge)

    def slim(self, *, dry_run: bool = False) -> Upkeep:
        """Bring hot memory within its budget, by moving whole lines to warm files."""
        from jizhu.upkeep.slim import slim

        return slim(self._workspace, self._searcher, dry_run)

    def reflect(self, *, dry_run: bool = False, extract_only: bool = False) -> Reflection:
        """Distil the logs into Retain lines, entity pages, digests, reflections and MEMORY.md.

        If a chat model is set and fails, nothing is changed. `extract_only` does without it.
        """
        from jizhu.upkeep.reflect.reflection import reflect

        return reflect(self._workspace, self._searcher, dry_run, extract_only, hurried=self._background)
