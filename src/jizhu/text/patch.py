"""The lines by which two versions of a file differ, in a form that still applies after other lines change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from io import BytesIO
from zlib import crc32

from msgspec import Struct

from jizhu.text.markdown import shared_start

_CONTEXT = 4
_MOST_COMPARISONS = 25_000_000
"""Beyond this the diff would take seconds, and all between the first and last change is one hunk."""


class LinesChanged(Exception):
    """The lines that a patch was to replace are no longer there."""

    def __init__(self, line: int) -> None:
        self.line = line


class Side(Struct, frozen=True, array_like=True):
    """A hunk as it stands in one version. Its neighbours are kept as checksums, never as words."""

    start: int
    lines: list[bytes]
    above: list[int]
    below: list[int]
    copies: int
    """How often these very lines occur in that version."""


class Hunk(Struct, frozen=True, array_like=True):
    old: Side
    new: Side


def _key(line: bytes) -> int:
    """Blind to line ends, and to the comma that a JSON value gains when another follows. 0 if blank."""
    return crc32(line.removeprefix(b"\xef\xbb\xbf").rstrip(b", \t\r\n"))


class _Version:
    def __init__(self, data: bytes) -> None:
        self.lines = BytesIO(data).readlines()
        self._keys = list(map(_key, self.lines))
        self._places: dict[int, list[int]] = defaultdict(list)
        for place, key in enumerate(self._keys):
            self._places[key].append(place)

    def starts_of(self, lines: Sequence[bytes]) -> list[int]:
        keys = list(map(_key, lines))
        if not keys:
            return []
        rarest = min(range(len(keys)), key=lambda n: len(self._places[keys[n]]))
        starts = (place - rarest for place in self._places[keys[rarest]] if place >= rarest)
        return [start for start in starts if self._keys[start : start + len(keys)] == keys]

    def _above(self, start: int) -> list[int]:
        return self._keys[max(start - _CONTEXT, 0) : start][::-1]

    def _below(self, end: int) -> list[int]:
        return self._keys[end : end + _CONTEXT]

    def side(self, start: int, end: int) -> Side:
        lines = self.lines[start:end]
        return Side(start, lines, self._above(start), self._below(end), len(self.starts_of(lines)))

    def _fit(self, side: Side, start: int) -> tuple[float, float]:
        """How well the neighbours above and below match. Near ones count most, and blank ones little."""

        def alike(then: list[int], now: list[int]) -> float:
            pairs = enumerate(zip(then, now, strict=False))
            return sum((1 if a else 0.1) / 2**n for n, (a, b) in pairs if a == b) if then else not now

        return alike(side.above, self._above(start)), alike(side.below, self._below(start + len(side.lines)))

    def _gaps_near(self, side: Side) -> list[int]:
        after = (place + 1 + n for n, key in enumerate(side.above) if key for place in self._places[key])
        before = (place - n for n, key in enumerate(side.below) if key for place in self._places[key])
        return [min(max(gap, 0), len(self.lines)) for gap in (side.start, *after, *before)]

    def find(self, side: Side) -> int:
        if not side.lines and not side.below:
            return len(self.lines)
        starts = self.starts_of(side.lines) if side.lines else self._gaps_near(side)
        if len(starts) < side.copies and any(map(_key, side.lines)):
            # One of several equal lines is gone. If it was ours, its twin must not go in its place.
            starts = [start for start in starts if min(self._fit(side, start)) >= 0.5]
        if not starts:
            raise LinesChanged(side.start + 1)
        return max(starts, key=lambda start: (sum(self._fit(side, start)), -abs(start - side.start)))

    def has_grown_under(self, side: Side, end: int) -> bool:
        """Whether text was added just below these lines since."""
        following = next((key for key in self._keys[end:] if key), 0)
        return bool(following) and following not in side.below


def _differences(old: list[bytes], new: list[bytes]) -> Iterator[tuple[int, int, int, int]]:
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    a, b = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(a) * len(b) > _MOST_COMPARISONS:
        yield head, head + len(a), head, head + len(b)
        return
    for kind, start, end, new_start, new_end in SequenceMatcher(None, a, b).get_opcodes():
        if kind != "equal":
            yield head + start, head + end, head + new_start, head + new_end


def make_patch(before: bytes, after: bytes) -> list[Hunk]:
    old, new = _Version(before), _Version(after)
    return [Hunk(old.side(a, b), new.side(c, d)) for a, b, c, d in _differences(old.lines, new.lines)]


def reversed_patch(patch: Sequence[Hunk]) -> list[Hunk]:
    return [Hunk(hunk.new, hunk.old) for hunk in patch]


def apply_exactly(patch: Sequence[Hunk], data: bytes) -> bytes:
    """For the very version that the patch was made from."""
    lines = BytesIO(data).readlines()
    for hunk in reversed(patch):
        lines[hunk.old.start : hunk.old.start + len(hunk.old.lines)] = hunk.new.lines
    return b"".join(lines)


def is_applied(patch: Sequence[Hunk], data: bytes) -> bool:
    """Whether the lines that it adds are all there."""
    version, added = _Version(data), [hunk.new for hunk in patch if hunk.new.lines]
    return bool(added) and all(len(version.starts_of(side.lines)) >= side.copies for side in added)


def _with_commas(lines: list[bytes]) -> list[bytes]:
    """Indented JSON, with a comma after just those values that another follows."""
    mended, following = [], b"}"
    for line in reversed(lines):
        value = line.rstrip(b", \t\r\n")
        needs_comma = value and not value.endswith((b"[", b"{", b":")) and following[:1] not in b"]}"
        mended.append(value + b"," * bool(needs_comma) + line[len(line.rstrip(b"\r\n")) :])
        following = value.lstrip() or following
    return mended[::-1]


def _ending_like(data: bytes, lines: list[bytes]) -> list[bytes]:
    """With the file's line ends, if those are all alike: an editor may have converted them since."""
    ends, windows = data.count(b"\n"), data.count(b"\r\n")
    if not ends or windows not in (0, ends):
        return lines
    end = b"\r\n" if windows else b"\n"
    return [line[:-1].removesuffix(b"\r") + end if line.endswith(b"\n") else line for line in lines]


def rebase(patch: Sequence[Hunk], data: bytes, *, is_json: bool = False) -> bytes:
    """Apply the patch to a later version, keeping all else that has changed. Raises `LinesChanged`."""
    version = _Version(data)
    lines, done = list[bytes](), 0
    for start, hunk in sorted(((version.find(hunk.old), hunk) for hunk in patch), key=lambda found: found[0]):
        if start < done:
            raise LinesChanged(start + 1)
        lines += version.lines[done:start] + _ending_like(data, hunk.new.lines)
        done = start + len(hunk.old.lines)
        headings = [line.startswith(b"#") for line in hunk.old.lines]
        if any(headings) and not any(line.startswith(b"#") for line in hunk.new.lines):
            # What was added under a heading since must not slip under the one before it.
            lines += _frame(hunk.old.lines, headings) if version.has_grown_under(hunk.old, done) else []
    lines += version.lines[done:]
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    lines[:-1] = (line if line.endswith(b"\n") else line + newline for line in lines[:-1])
    return b"".join(_with_commas(lines) if is_json else lines)


def _frame(lines: list[bytes], headings: list[bool]) -> list[bytes]:
    return [line for line, is_heading in zip(lines, headings, strict=True) if is_heading or not line.strip()]
