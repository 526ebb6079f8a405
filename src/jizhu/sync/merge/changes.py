"""What one side did to a run of entries: which it edited, which it deleted, and what it added where."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from jizhu.records.statement import read_statement
from jizhu.sync.merge.entries import has_words, heading_level

_ALIKE = 0.6
_COMPARED_CHARACTERS = 300
_MOST_COMPARISONS = 2500

Likeness = Callable[[str, str], float]


def likeness(one: str, other: str) -> float:
    """0 unless one could be an edit of the other. Stamps and signatures do not count."""
    words = [read_statement(entry).text[:_COMPARED_CHARACTERS] for entry in (one, other)]
    ratio = SequenceMatcher(None, words[0], words[1], autojunk=False).ratio()
    same_start = one.partition("\n")[0] == other.partition("\n")[0]
    return max(ratio, _ALIKE) if ratio >= _ALIKE or same_start else 0


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _edits(old: Sequence[str], new: Sequence[str], alike: Likeness) -> list[tuple[int, int]]:
    """Which new entry is a version of which old one, in order: the most alike, else one for one."""
    olds, news = ([i for i, entry in enumerate(side) if has_words(entry)] for side in (old, new))

    def same_kind(i: int, j: int) -> bool:
        return bool(heading_level(old[i])) == bool(heading_level(new[j]))

    pairs: list[tuple[int, int]] = []
    if len(olds) * len(news) <= _MOST_COMPARISONS:
        scored = [(-alike(old[i], new[j]), i, j) for i in olds for j in news if same_kind(i, j)]
        for score, i, j in sorted(scored):
            if score and all((i - k) * (j - m) > 0 for k, m in pairs):
                pairs.append((i, j))
    if not pairs and len(olds) == len(news):
        pairs = [(i, j) for i, j in zip(olds, news, strict=True) if same_kind(i, j)]
    elif not pairs and len(olds) == 1 and news and same_kind(olds[0], news[0]):
        pairs = [(olds[0], news[0])]
    return sorted(pairs)


class Changes:
    def __init__(self, base: Sequence[str], side: Sequence[str], alike: Likeness) -> None:
        self.became: list[str | None] = list(base)
        """For each entry of the base, what it is now. None if it was deleted or moved."""
        self.added: defaultdict[int, list[str]] = defaultdict(list)
        """By the position in the base before which they stand."""
        self.counts = Counter(side)
        self._known = set(base)
        start = _common_start(base, side)
        end = _common_start(base[start:][::-1], side[start:][::-1])
        old, new = base[start : len(base) - end], side[start : len(side) - end]
        for tag, i, i_end, j, j_end in SequenceMatcher(lambda e: not has_words(e), old, new).get_opcodes():
            if tag != "equal":
                self._note(start + i, old[i:i_end], new[j:j_end], alike)
        self._slide_additions_down(base)

    def _note(self, at: int, old: Sequence[str], new: Sequence[str], alike: Likeness) -> None:
        self.became[at : at + len(old)] = [None] * len(old)
        taken = 0
        for i, j in _edits(old, new, alike):
            is_moved = self.counts[old[i]] == 1 or new[j] in self._known
            if old[i] == new[j] or not is_moved:
                self.added[at + i] += new[taken:j]
                self.became[at + i], taken = new[j], j + 1
        self.added[at + len(old)] += new[taken:]

    def _slide_additions_down(self, base: Sequence[str]) -> None:
        """Where entries end alike, a diff may start an addition with the end of the entry above it."""
        for at, entry in enumerate(base):
            run = self.added.get(at)
            if run and run[0] == entry == self.became[at] and not heading_level(entry):
                self.added[at + 1][:0] = [*self.added.pop(at)[1:], entry]
