"""`doctor` and `conflict list` as the command line runs them, in a thread, since they may take minutes."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import NamedTuple

from msgspec import Struct

from jizhu.conflicts.pairs import Conflicts, Pair
from jizhu.doctor.findings import Finding, Health
from jizhu.errors import JizhuError
from jizhu.translation import language

_PATIENCE_SECONDS = 2.0
_FRESH_SECONDS = 60.0
"""Some findings come with the time alone."""
_FROM_MODELS = ("conflict", "possible-conflict", "backlog", "model")


class Checked(Struct, frozen=True):
    findings: list[Finding]
    conflicts: list[Pair]
    checking: bool
    """Whether a check is still under way. If so, this is the one before, or what needs no model."""


class _Run(NamedTuple):
    stamp: str
    began: float
    result: Future[Checked]


class Checkup:
    """One check at a time, however many pages ask. The two calls take `wait`."""

    def __init__(self, doctor: Callable[..., Health], conflicts: Callable[..., Conflicts]) -> None:
        self._doctor, self._conflicts = doctor, conflicts
        self._lock = threading.Lock()
        self._run: _Run | None = None
        self._last: Checked | None = None

    def of(self, stamp: str) -> Checked:
        """`stamp` stands for the state of the files."""
        stamp += language()
        run = self._run_for(stamp)
        if wait([run.result], _PATIENCE_SECONDS).done and run.stamp == stamp:
            return run.result.result()
        if self._last is None:
            quick = [finding for finding in self._doctor().findings if finding.check not in _FROM_MODELS]
            self._last = self._last or Checked(quick, [], False)
        return Checked(self._last.findings, self._last.conflicts, True)

    def _run_for(self, stamp: str) -> _Run:
        with self._lock:
            run, now = self._run, time.monotonic()
            if run is None or (
                run.result.done()
                and (run.stamp != stamp or run.result.exception() or now - run.began > _FRESH_SECONDS)
            ):
                run = self._run = _Run(stamp, now, Future())
                threading.Thread(
                    target=copy_context().run, args=(self._check, run.result), daemon=True
                ).start()
            return run

    def _check(self, result: Future[Checked]) -> None:
        try:
            pairs = self._pairs()
            self._last = Checked(self._doctor(wait=True).findings, pairs, False)
        except Exception as error:  # raised again in the request that asks
            result.set_exception(error)
        else:
            result.set_result(self._last)

    def _pairs(self) -> list[Pair]:
        """Each call reads only so many new pairs. Doctor then finds them all read, as the command would."""
        try:
            found, left = self._conflicts(wait=True), None
            while found.unjudged and found.unjudged != left:
                found, left = self._conflicts(wait=True), found.unjudged
        except JizhuError:  # doctor names the cause
            return []
        return found.conflicts
