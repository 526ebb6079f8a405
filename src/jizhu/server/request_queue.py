"""Requests take turns. Python threads that compute side by side only slow each other down."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

_AT_ONCE = 2
"""While one waits for the model or the disk, the other computes."""
_TURN_SECONDS = 0.25
_THREADS = 16
"""For reads, and as many for writes, so that writers who wait for the lock cannot shut the readers out."""


class Turns:
    """First come, first served. A call that outlasts its turn goes on, but no longer holds up the next."""

    def __init__(self) -> None:
        self._turn = asyncio.Semaphore(_AT_ONCE)
        self._readers, self._writers = ThreadPoolExecutor(_THREADS), ThreadPoolExecutor(_THREADS)

    async def run(self, call: Callable[[], T], *, writes: bool) -> T:
        async with self._turn:
            threads = self._writers if writes else self._readers
            running = asyncio.get_running_loop().run_in_executor(threads, copy_context().run, call)
            await asyncio.wait([running], timeout=_TURN_SECONDS)
        return await running
