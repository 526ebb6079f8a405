"""The short list in a hot file that says where its moved sections went."""

import re
from collections.abc import Iterable, Iterator, Sequence

from jizhu.language.headings import topic_of
from jizhu.search.marks import read_marks
from jizhu.text.document import Document
from jizhu.text.inert import inert_line
from jizhu.text.tokens import clip, count_tokens
from jizhu.upkeep.derived import END, START
from jizhu.upkeep.hot_sections import Hold, Piece, pieces_of, title_of
from jizhu.upkeep.warm_files import without_dates
from jizhu.workspace.settings import Language

_TITLES = {"en": "Kept elsewhere (read when needed)", "zh": "详情另存（用到再读）"}
_POINTER = re.compile(r"- (?:(.+) → )?((?:bank|memory)/\S+)")
_MORE = re.compile(r" \(\+(\d+)\)$")
_LABEL_TOKENS = 14


def _span(document: Document) -> tuple[int, int] | None:
    """The lines between the markers under our heading."""
    for heading in document.sections(_TITLES.values()):
        inside = [line.strip() for line in document.lines[heading.start : heading.last]]
        if START in inside and END in inside[inside.index(START) :]:
            first = inside.index(START)
            return heading.start + first + 2, heading.start + inside.index(END, first)
    return None


def _labels(piece: Piece) -> Iterator[str]:
    """What it is about, in names and headings: its own words may be replaced or erased later."""
    subjects = [*piece.titles[:2], *read_marks(piece.lines[-1]).about]
    named = [without_dates(subject) for subject in subjects if topic_of(subject)]
    for label in named or [piece.section]:
        yield clip(label.replace("; ", ", ").replace("→", "-"), _LABEL_TOKENS)


def _line(path: str, labels: list[str], more: int) -> str:
    """A file that is named for its section needs no label."""
    stem = path.rpartition("/")[2].removesuffix(".md")
    if not more and all("-".join(re.findall(r"[^\W_]+", label.casefold())) == stem for label in labels):
        return f"- {path}"
    return f"- {inert_line('; '.join(labels))}{f' (+{more})' * bool(more)} → {path}"


class _Pointers:
    def __init__(self, lines: list[str]) -> None:
        self._others = [line for line in lines if not _POINTER.fullmatch(line)]
        self._labels: dict[str, list[str]] = {}
        self._more: dict[str, int] = {}
        for found in filter(None, map(_POINTER.fullmatch, lines)):
            self.add(found[2], _MORE.sub("", found[1] or "").split("; "))
            self._more[found[2]] = int(more[1]) if (more := _MORE.search(found[1] or "")) else 0

    def add(self, path: str, labels: Iterable[str]) -> None:
        self._labels[path] = list(dict.fromkeys(filter(None, [*self._labels.get(path, ()), *labels])))

    def lines(self) -> list[str]:
        return [
            *self._others,
            *(_line(p, labels, self._more.get(p, 0)) for p, labels in self._labels.items()),
        ]

    def shorten(self, budget: int) -> None:
        """First the files of one folder share a line, oldest first. Only then are subjects left out."""
        for path in list(self._labels):
            folder, _, name = path.rpartition("/")
            if folder.endswith("/topics") and name and count_tokens("\n".join(self.lines())) > budget:
                self.add(f"{folder}/", self._labels.pop(path) or [name.removesuffix(".md")])
                self._more[f"{folder}/"] = self._more.get(f"{folder}/", 0) + self._more.pop(path, 0)
        while count_tokens("\n".join(self.lines())) > budget:
            longest = max(self._labels, key=lambda path: len(self._labels[path]))
            if len(self._labels[longest]) <= 2:
                return
            del self._labels[longest][0]
            self._more[longest] = self._more.get(longest, 0) + 1


def add_pointers(
    document: Document, moved: Sequence[tuple[Piece, str]], language: Language, budget: int
) -> None:
    """`moved` pairs each piece with its new file."""
    if not moved:
        return
    span = _span(document)
    pointers = _Pointers(document.exact_lines(*span) if span else [])
    for piece, path in moved:
        pointers.add(path, _labels(piece))
    pointers.shorten(budget)
    lines = pointers.lines()
    if span:
        document.replace(*span, lines)
        return
    section = [f"## {_TITLES[language]}", "", START, *lines, END]
    if (before := _place(document)) is None:
        document.append_section(section[0], section[1:])
    else:
        document.insert(before - 1, [*section, ""])


def _place(document: Document) -> int | None:
    """Below what must be read first, and never last: agents add to the end of the file."""
    title = title_of(document)
    headings = [b for b in document.blocks if b.kind == "heading" and b is not title]
    tops = [heading for heading in headings if heading.level <= headings[0].level]
    loose = [piece.start for piece in pieces_of(document) if piece.hold < Hold.PINNED]
    later = (top.start for top in tops if any(top.start < line <= top.last for line in loose))
    return next(later, None)
