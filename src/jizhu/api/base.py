"""What all of `Memory`'s methods share."""

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import date, datetime
from functools import wraps
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any, Self, TypeVar

from jizhu.errors import BadInput, JizhuError
from jizhu.text.normal import bare
from jizhu.workspace import Workspace, clock, find_workspace

if TYPE_CHECKING:
    from jizhu.search.searcher import Searcher

T = TypeVar("T")
Day = date | str


def _as_one_call(method: Callable[..., T]) -> Callable[..., T]:
    @wraps(method)
    def call(self: "Base", /, *args: Any, **kwargs: Any) -> T:
        with self._workspace.call():
            if self._workspace.has_pending_change() and not self._workspace.plan:
                from jizhu.changes.apply import recover

                with suppress(JizhuError):  # a reader need not be able to write
                    recover(self._workspace)
            return method(self, *args, **kwargs)

    return call


class Base:
    def __init_subclass__(cls) -> None:
        """Each public method reads one snapshot, and first finishes what a killed writer left."""
        for name, method in list(vars(cls).items()):
            if isinstance(method, FunctionType) and not name.startswith("_"):
                setattr(cls, name, _as_one_call(method))

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, background: bool = False, progress: bool = False
    ) -> None:
        """Open the workspace at `path`, or the one that the command line would find.

        `background` is for a long-lived process: no call then waits for the model to download or for a
        backlog to be embedded. `progress` shows such work on standard error.
        """
        self._workspace = Workspace(find_workspace() if path is None else path)
        self._background, self._progress = background, progress
        self._opened: Searcher | None = None
        self._opening = threading.Lock()

    @property
    def path(self) -> Path:
        return self._workspace.root

    @property
    def workspace(self) -> Workspace:
        """For jizhu's own front ends. A second one would not share this one's snapshot or lock."""
        return self._workspace

    @property
    def _searcher(self) -> "Searcher":
        from jizhu.search.searcher import Searcher

        with self._opening:
            if self._opened is None:
                self._opened = Searcher(self._workspace, background=self._background, progress=self._progress)
            return self._opened

    def _read_journal(self, *, fetch: bool = False) -> None:
        """Let the reader catch up. Only `fetch` waits for its model, and says why it cannot be had."""
        from jizhu.conversation.reading import catch_up, reader_at_hand
        from jizhu.models.reader import open_reader
        from jizhu.records import unread

        if fetch and (reader := open_reader(self._workspace, fetch=True, progress=self._progress)):
            reader.loaded()
        if unread.held_back(self._workspace):
            reader, _ = reader_at_hand(self._workspace, background=self._background)
            if reader:
                catch_up(self._workspace, lambda: self._searcher, reader)

    def _day(self, value: Day | None, what: str, today: date | None = None) -> date | None:
        """Words for a week or a month mean its first day for "since", and else its last."""
        if not isinstance(value, str | datetime):
            return value
        try:
            return clock.parse_time(str(value), self._workspace.zone, what).date()
        except BadInput:
            from jizhu.language.periods import find_dates

            periods, rest = find_dates(str(value)[:80], today or self._workspace.today())
            if len(periods) != 1 or bare(rest):
                raise
            return periods[0].first if what == "since" else periods[0].last

    def _as_agent(self) -> AbstractContextManager[None]:
        """The changes of the calls within it are listed as the agent's."""
        return self._workspace.call("agent")

    def close(self) -> None:
        """Release the index. Every write is on disk already."""
        if self._opened:
            self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
