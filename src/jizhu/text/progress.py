"""A progress bar on standard error, for work that keeps a person waiting."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def progress_bar(items: Sequence[T], doing: str, unit: str, *, shown: bool) -> Iterable[T]:
    if not shown:
        return items
    from tqdm import tqdm

    return tqdm(items, desc=doing, unit=unit, delay=1, leave=False, mininterval=0.5, disable=None)
