"""Patterns that are compiled on first use. A command uses few, and one with Han in a class takes 3 ms."""

import re
from typing import AnyStr, cast


class _Uncompiled:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, for a constant. Use its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _Uncompiled(pattern, flags))
