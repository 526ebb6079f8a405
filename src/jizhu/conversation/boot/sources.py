"""A memory file as boot may show it: no secret, no noise, nothing ended and nothing of another project."""

from collections.abc import Collection
from datetime import date
from functools import cached_property, lru_cache

from jizhu.conversation.boot.parts import Entry, entries_of
from jizhu.errors import Forbidden, JizhuError, TooLarge, Unreadable
from jizhu.language.dates import date_in
from jizhu.language.relative_dates import with_dates
from jizhu.records import ledger
from jizhu.records.session_state import is_placeholder
from jizhu.records.statement import read_statement
from jizhu.search.marks import read_marks
from jizhu.search.passage import Passage
from jizhu.search.sources import passages_of, shown_lines
from jizhu.search.superseded import ending_of, with_hand_edits
from jizhu.text.document import Document
from jizhu.text.normal import bare
from jizhu.workspace import Workspace, layout
from jizhu.workspace.audience import Audience

DECISIONS = ("bank/decisions.md", f"{layout.TEAM}/history/decisions-log.md")
_GROW_AT_THE_END = (layout.STATE, *DECISIONS)
_READ_BYTES = 100_000
"""Of a longer file only this much is parsed: it is several times any budget's worth."""
_FILES_KEPT = 160


class _Parsed:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.document = path, Document(data)
        self.shown = shown_lines(path, self.document)

    @cached_property
    def passages(self) -> list[Passage]:
        return passages_of(self.path, self.document)


# A host boots on every turn, and few files change between two.
_parsed = lru_cache(maxsize=_FILES_KEPT)(_Parsed)


@lru_cache(maxsize=_FILES_KEPT)
def _entries(file: _Parsed, hidden: frozenset[int], today: date) -> list[Entry]:
    def complete(entry: Entry) -> Entry:
        statement = read_statement(entry.text, in_retain=True)
        titled = (date_in(title.lstrip("# ")) for _, title in reversed(entry.above))
        said = statement.day or layout.day_of(file.path) or next(filter(None, titled), today)
        is_prose = "```" not in entry.text and "~~~" not in entry.text
        text = with_dates(entry.text, said) if said < today and is_prose else entry.text
        return entry._replace(
            text=text, id=statement.id, is_passing=" <!-- session:" in file.shown[entry.line - 1]
        )

    return list(map(complete, entries_of(file.shown, file.document.blocks, hidden)))


@lru_cache(maxsize=4)
def _versions(today: date, *ledgers: bytes) -> ledger.Versions:
    return ledger.Versions((e for data in ledgers for _, e in ledger.read_events(Document(data))), today)


def _within_reach(data: bytes, reach: int, from_the_end: bool) -> bytes:
    """Whole lines, under their own numbers."""
    if len(data) <= reach:
        return data
    if not from_the_end:
        return data[:reach].rpartition(b"\n")[0]
    tail = data[-reach:].partition(b"\n")[2]
    return b"\n" * data.count(b"\n", 0, len(data) - len(tail)) + tail


class Reader:
    def __init__(
        self, workspace: Workspace, audience: Audience, skip: Collection[str], project: str | None
    ) -> None:
        self.workspace, self.audience, self.today = workspace, audience, workspace.today()
        self._skip = {path.lower() for path in skip}
        self.problems: dict[str, str] = {}
        """The files that could not be read, and why."""
        self.cut: set[str] = set()
        """The files that were too long to be read to the end."""
        listing = workspace.scan()
        self.files = {path: listing.files[path] for path in sorted(listing.files) if audience.may_read(path)}
        self.skipped = {path: why for path, why in listing.skipped.items() if audience.may_read(path)}
        ledgers = (self.document(path) for path in layout.LEDGERS.values() if path in listing.files)
        self._versions = with_hand_edits(
            workspace, _versions(self.today, *(document.to_bytes() for document in ledgers))
        )
        self.project_pages: list[str] = []
        self._project_names: set[str] = set()
        self._doubts: list[str] = []
        if project:
            self._find(project)

    def _find(self, project: str) -> None:
        from jizhu.knowledge.projects import find_project, names_of

        self._project_names = {bare(project)}
        try:
            found = find_project(self.workspace, project)
        except JizhuError as error:
            self._doubts = [str(error)] if self.audience.role == "owner" else []
        else:
            self.project_pages = [path for path in found.files if path in self.files and path.endswith(".md")]
            self._project_names |= names_of(found)

    @property
    def warnings(self) -> list[str]:
        return [*self.problems.values(), *self._doubts]

    def is_for_others(self, project: str | None) -> bool:
        """Whether the reader works in one project, and this is another."""
        return bool(project and self._project_names and bare(project) not in self._project_names)

    def wanted(self, path: str) -> bool:
        return path.lower() not in self._skip

    def named(self, name: str) -> list[str]:
        """The file of this name, in any case."""
        if name in self.skipped:
            self.problems[name] = self.skipped[name]
        wanted = name.lower()
        return [path for path in self.files if len(path) == len(wanted) and path.lower() == wanted]

    def document(self, path: str) -> Document:
        try:
            return self.workspace.read(path)
        except (Unreadable, TooLarge, Forbidden) as error:
            if self.audience.may_read(path):
                self.problems[path] = str(error)
            return Document()

    def _is_hidden(self, passage: Passage) -> bool:
        if passage.noise and layout.tier_of(passage.path) in ("daily", "cold") and passage.form != "heading":
            return True
        return ending_of(passage, self._versions) is not None

    def entries(self, path: str, without: Collection[int] = (), reach: int | None = None) -> list[Entry]:
        """With `reach`, only so many bytes are wanted, and the rest does not count as left out."""
        if not self.wanted(path):
            return []
        data, is_log = self.document(path).to_bytes(), layout.tier_of(path) in ("daily", "journal", "cold")
        if len(data) > _READ_BYTES and not reach:
            self.cut.add(path)
        file = _parsed(path, _within_reach(data, reach or _READ_BYTES, is_log or path in _GROW_AT_THE_END))
        hidden = {*without, *(block.start for block in file.document.blocks if is_placeholder(block))}
        out = (block for block in file.document.blocks if self.is_for_others(read_marks(block.text).project))
        hidden.update(line for block in out for line in range(block.start, block.last + 1))
        if is_log or self._versions.ended or b"until:" in data:
            ended = (passage for passage in file.passages if self._is_hidden(passage))
            hidden.update(line for passage in ended for line in range(passage.start, passage.end + 1))
        return list(_entries(file, frozenset(hidden), self.today))
