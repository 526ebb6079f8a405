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

        With `[models.chat]` and `[learning] enabled`, it learns first. If the model then fails, nothing more
        is changed. `extract_only` and a dry run send it nothing.
        """
        from jizhu.upkeep.reflect.reflection import reflect
        from jizhu.upkeep.reflect.with_model import learn_and_reflect

        if not dry_run:
            self._read_journal()
        if dry_run or extract_only:
            return reflect(self._workspace, self._searcher, dry_run, None, hurried=self._background)
        return learn_and_reflect(self._workspace, self._searcher, hurried=self._background)
