"""The warm file in which a section of MEMORY.md belongs, and its lines' way there and out again."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from jizhu.language.headings import topic_of
from jizhu.search.corpus import Corpus
from jizhu.search.entity_pages import EntityPages, file_stem
from jizhu.text.document import Document
from jizhu.text.markdown import Block
from jizhu.text.normal import bare, heading_key
from jizhu.upkeep.derived import START, find_derived
from jizhu.upkeep.exposure import outside_readers
from jizhu.upkeep.hot_sections import Heading, Piece, pieces_of, title_of
from jizhu.workspace import Workspace
from jizhu.workspace.layout import PROMOTED_TITLES

TOPICS = "bank/topics"

_BY_SUBJECT = {
    "bank/lessons-learned.md": re.compile(
        r"\b(?:lessons?|learnings|gotchas?|pitfalls?|mistakes)\b|教训|踩.{0,2}坑|经验"
    ),
    "bank/decisions.md": re.compile(r"\bdecisions?\b|决定|决策"),
    "bank/incidents.md": re.compile(r"\b(?:incidents?|postmortems?|outages?)\b|故障|事故"),
}
_DATE = re.compile(r"[(（]?(?<!\d)(?:19|20)\d\d\s*[-/.年]\s*\d\d?(?:[-/.月]\d\d?日?|月)?(?!\d)[)）]?")


def without_dates(title: str) -> str:
    return _DATE.sub(" ", title).strip(" -–—:：")


def _is_a_date(title: str) -> bool:
    """A date after a subject says since when the section holds. One in front makes it a diary's entry."""
    found = _DATE.search(title)
    return found is not None and not topic_of(title[: found.start()])


class WarmFiles:
    def __init__(self, workspace: Workspace, corpus: Corpus) -> None:
        self._workspace = workspace
        self._entities = EntityPages(corpus)

    @staticmethod
    def is_record(title: str) -> bool:
        """Whether the section tells of the past, and so is looked up rather than lived by."""
        is_history = title in PROMOTED_TITLES.values() or _is_a_date(title)
        return is_history or any(s.search(heading_key(title)) for s in _BY_SUBJECT.values())

    def for_section(self, title: str) -> str | None:
        """Never a file that a group or a sub-agent can read, such as a project's page."""
        if _is_a_date(title):
            return self._private(f"{TOPICS}/history.md")
        name = without_dates(title)
        known = [path for path, subject in _BY_SUBJECT.items() if subject.search(heading_key(name))]
        known += filter(None, [self._entities.existing(name)] if bare(name) else [])
        return self._private(*known, f"{TOPICS}/{file_stem(heading_key(name))}.md")

    def for_state(self) -> str | None:
        return self._private(f"{TOPICS}/earlier-sessions.md")

    def _private(self, *paths: str) -> str | None:
        choices = (*paths, paths[-1].replace(TOPICS, "memory/topics"))
        return next((path for path in choices if not outside_readers(self._workspace, path)), None)


def _section(document: Document, titles: Sequence[str]) -> Block | None:
    derived = find_derived(document)
    ours = range(derived.start, derived.end) if derived else ()
    found = (b for b in reversed(document.blocks) if b.kind == "heading" and b.start not in ours)
    return next((b for b in found if (*b.headings, b.text)[-len(titles) :] == tuple(titles)), None)


def _is_border(block: Block) -> bool:
    return block.kind == "heading" or block.text.strip() == START


def _own_end(document: Document, heading: Block) -> int:
    inner = (b for b in document.blocks if heading.start < b.start <= heading.last and _is_border(b))
    limit = next((block.start for block in inner), heading.last + 1)
    return max(number for number in range(heading.start, limit) if document.lines[number - 1].strip())


def _joined(pieces: Sequence[Piece]) -> list[str]:
    lines: list[str] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        lines += [*([""] if before and not (before.is_item and piece.is_item) else []), *piece.lines]
    return lines


def _add_under(document: Document, trail: Sequence[Heading], pieces: Sequence[Piece]) -> None:
    titles = [heading.title for heading in trail]
    depth = next((n for n in range(len(trail), 0, -1) if _section(document, titles[:n])), 0)
    section = _section(document, titles[:depth]) if depth else None
    lines = [*(line for heading in trail[depth:] for line in (heading.line, "")), *_joined(pieces)]
    if section is None:
        after = len(document.lines)
    else:
        after = _own_end(document, section) if depth == len(trail) else section.last
    in_list = any(b.kind == "item" and b.last == after for b in document.blocks)
    goes_on = in_list and depth == len(trail) and pieces[0].is_item
    gap = [""] if after and document.lines[after - 1].strip() and not goes_on else []
    document.insert(after, [*gap, *lines])


def add_pieces(document: Document, pieces: Sequence[Piece]) -> None:
    """Under the headings that they stood under, so that they read and rank as before."""
    for _, group in groupby(pieces, key=lambda piece: piece.titles):
        together = list(group)
        _add_under(document, together[0].trail, together)


def remove_pieces(document: Document, pieces: Sequence[Piece]) -> None:
    """Take them out, with each heading that they leave empty."""
    wanted, gone = Counter(piece.key for piece in pieces), set[int]()
    for piece in pieces_of(document):
        if wanted[piece.key]:
            wanted[piece.key] -= 1
            gone.update(range(piece.start, piece.end + 1))
    written = {number for number, line in enumerate(document.lines, 1) if line.strip() not in ("", "---")}
    title = title_of(document)
    for heading in reversed([b for b in document.blocks if b.kind == "heading" and b is not title]):
        under = written.intersection(range(heading.start + 1, heading.last + 1))
        if under and under <= gone:
            end = min((n for n in written if n > heading.last), default=len(document.lines) + 1)
            gone.update(range(heading.start, end))
    _delete(document, gone)


def _delete(document: Document, gone: set[int]) -> None:
    """Also each blank line that would end up after another, or last."""
    last_kept_is_blank, trailing = True, []
    for number, line in enumerate(document.lines, 1):
        if number in gone:
            continue
        if not line.strip() and last_kept_is_blank and number - 1 in gone:
            gone.add(number)
            continue
        last_kept_is_blank = not line.strip()
        trailing = [number] if last_kept_is_blank else []
    gone.update(trailing if len(document.lines) in gone else ())
    for _, run in groupby(enumerate(sorted(gone, reverse=True)), key=sum):
        numbers = [number for _, number in run]
        document.delete(numbers[-1], numbers[0])
