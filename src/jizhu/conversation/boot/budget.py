"""Which entries get the room."""

from collections.abc import Sequence
from functools import lru_cache

from jizhu.conversation.boot.parts import Entry, Line, Part
from jizhu.text.tokens import count_tokens

_LEAST_SHARE = 120
"""A small budget goes to the first few parts, not in crumbs to all."""

_cost = lru_cache(maxsize=8192)(count_tokens)


class _Choice:
    def __init__(self, part: Part) -> None:
        self.part = part
        self.taken: set[Entry] = set()
        self._shown: set[Line] = set()

    def take(self, room: int, largest: int) -> int:
        """Take entries in order until one does not fit, and return their cost.

        One that costs more than `largest` is passed over, so that a pasted dump does not end the part.
        """
        spent = 0
        for entry in self.part.entries:
            if entry in self.taken:
                continue
            lines = {*entry.above, (entry.line, entry.text)} - self._shown
            cost = sum(_cost(text) + 1 for _, text in lines)
            cost += 0 if self.taken else count_tokens(self.part.label) + 1
            if spent + cost <= room:
                self.taken.add(entry)
                self._shown |= lines
                spent += cost
            elif cost <= largest:
                break
        return spent


def fit(parts: Sequence[Part], budget: int) -> list[Part]:
    """Each part with what got room. All get their share first, so that a huge file cannot starve the rest."""
    choices = [_Choice(part) for part in parts]
    by_rank, left = sorted(choices, key=lambda choice: choice.part.rank), budget
    for choice in by_rank:
        share = int(budget * choice.part.share)
        left -= choice.take(min(left, max(share, _LEAST_SHARE) if share else 0), budget // 8)
    for choice in by_rank:
        left -= choice.take(left, budget // 8)
    return [choice.part.only(choice.taken.__contains__) for choice in choices]
