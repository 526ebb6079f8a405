"""Work that a turn waits for only so long."""

import logging
import threading
from collections.abc import Callable
from typing import TypeVar

from jizhu.errors import JizhuError

T = TypeVar("T")

log = logging.getLogger("jizhu")


def within(seconds: float, doing: str, work: Callable[[], T]) -> T | None:
    """None if it fails or is late. Late work goes on, so that an index is ready for a later turn."""
    results: list[T] = []

    def run() -> None:
        try:
            results.append(work())
        except JizhuError as error:
            log.warning("%s failed. %s", doing, error)
        except Exception:
            log.exception("%s failed.", doing)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(max(seconds, 0))
    if thread.is_alive():
        log.warning("%s was not ready in time; the turn goes on without it.", doing)
    return results[0] if results else None
