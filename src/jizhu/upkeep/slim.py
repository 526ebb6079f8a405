"""`slim`: hot memory back within its budget, by moving whole lines to warm files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from jizhu.recall.searcher import Searcher
from jizhu.recall.sources import passages_of
from jizhu.recall.standing import ending_of
from jizhu.text.document import Document
from jizhu.text.tokens import count_tokens
from jizhu.upkeep.archive import Archive
from jizhu.upkeep.hot_outline import Hold, Piece, pieces_of
from jizhu.upkeep.marks import read_marks, write_marks
from jizhu.upkeep.results import Action, Upkeep
from jizhu.upkeep.signposts import add_signposts
from jizhu.upkeep.steps import Round, Step, upkeep_round
from jizhu.upkeep.warm_files import WarmFiles, add_pieces, not_yet_in, remove_pieces
from jizhu.workspace import Workspace, layout

_UNDER_WAY = "slim-under-way"
_HEADROOM = 0.85
_SIGNPOST_SHARE = 0.12
_SPLIT_ABOVE = 0.15
"""A section is split only if moving all of it would free this much of the budget more than is needed."""


class Room(NamedTuple):
    """What MEMORY.md may take up."""

    tokens: int
    characters: int

    def excess(self, document: Document) -> int:
        """In tokens."""
        tokens, characters = count_tokens(document.text), len(document.text)
        by_length = -(-(characters - self.characters) * tokens // max(characters, 1))
        return max(tokens - self.tokens, by_length, int(characters > self.characters), 0)


def memory_room(workspace: Workspace, share: float = 1) -> Room:
    """Under a `share` below 1, what is left is the state file's room to grow during the day."""
    budgets = workspace.settings.budgets
    state = count_tokens(workspace.read(layout.STATE).text)
    return Room(int(budgets.hot * share) - state, int(budgets.memory_characters * share))


class Move(NamedTuple):
    piece: Piece
    to: str


def _section_of(piece: Piece) -> str:
    return piece.titles[0] if piece.titles else ""


class Mover:
    """A line is in its new file before it leaves the old. A mark lets the next run finish a move."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._language = workspace.language()
        self._signpost_budget = int(workspace.settings.budgets.hot * _SIGNPOST_SHARE)

    def take_out(self, document: Document, moves: Sequence[Move]) -> list[Piece]:
        missing = remove_pieces(document, [move.piece for move in moves])
        moved = [move for move in moves if move.piece not in missing and layout.tier_of(move.to) != "cold"]
        posts = [(_section_of(move.piece), move.to) for move in moved]
        add_signposts(document, posts, self._language, self._signpost_budget)
        return missing

    def unfinished(self, pieces: Sequence[Piece]) -> list[Move]:
        marks = read_marks(self._workspace, _UNDER_WAY)
        return [Move(piece, marks[piece.key]) for piece in pieces if piece.key in marks]

    def steps(self, moves: Sequence[Move]) -> Iterator[Step]:
        groups: dict[tuple[str, str], list[Piece]] = {}
        for move in sorted(moves):
            groups.setdefault((_section_of(move.piece), move.to), []).append(move.piece)
        actions = [_action(title, to, pieces) for (title, to), pieces in groups.items()]
        if moves:
            yield Step(actions, partial(self._move, sorted(moves)))

    def _move(self, planned: Sequence[Move]) -> None:
        workspace = self._workspace
        present = Counter(piece.key for piece in pieces_of(workspace.read(layout.MEMORY)))
        moves = [move for move in planned if present[move.piece.key]]
        begun = read_marks(workspace, _UNDER_WAY)
        write_marks(workspace, _UNDER_WAY, {move.piece.key: move.to for move in moves})
        by_file: dict[str, list[Piece]] = {}
        for move in moves:
            by_file.setdefault(move.to, []).append(move.piece)

        def add(pieces: list[Piece], document: Document) -> None:
            absent = not_yet_in(document, [piece for piece in pieces if piece.key in begun])
            add_pieces(document, [piece for piece in pieces if piece.key not in begun or piece in absent])

        for path, pieces in by_file.items():
            workspace.edit(path, partial(add, pieces))
        edited = workspace.edit(layout.MEMORY, lambda document: self.take_out(document, moves))
        # What somebody changed in these moments stays hot in its new words, and our copy is taken back.
        for path, pieces in by_file.items():
            if stale := [piece for piece in pieces if piece in edited]:
                workspace.edit(path, partial(remove_pieces, pieces=stale))
        self.finish()

    def finish(self) -> None:
        write_marks(self._workspace, _UNDER_WAY, {})


def _action(title: str, to: str, pieces: Sequence[Piece]) -> Action:
    source = f"{layout.MEMORY}:{pieces[0].start}" + f"-{pieces[-1].end}" * (pieces[-1].end > pieces[0].start)
    lines = sum(len(piece.lines) for piece in pieces)
    detail = f"{title}: " * bool(title) + f"{lines} line{'s' * (lines > 1)}, {sum(p.tokens for p in pieces)} tokens"
    return Action("retire" if layout.tier_of(to) == "cold" else "move", source, to, detail)


class _Planner:
    def __init__(self, workspace: Workspace, searcher: Searcher, mover: Mover) -> None:
        self._workspace, self._mover = workspace, mover
        self._corpus, self._document = searcher.corpus(), workspace.read(layout.MEMORY)
        self._passages = passages_of(layout.MEMORY, self._document)
        self._pieces = pieces_of(self._document, _task_lines(workspace))
        self._homes = WarmFiles(workspace, self._corpus.segments)
        since = workspace.today() - timedelta(workspace.settings.retention.log_days)
        days_used = Counter(use.id for use in searcher.usage.uses(since))
        self._uses = {passage.start: days_used[passage.id] for passage in self._passages}
        self.moves = mover.unfinished(self._pieces)
        self.moves += [move for move in self._ended() if move.piece not in dict(self.moves)]

    def _ended(self) -> Iterator[Move]:
        """A note that was replaced or forgotten, and has come back by a merge or by hand."""
        ended = {p.start: ending_of(p, self._corpus.versions) for p in self._passages if not p.noise}
        for piece in self._pieces if any(ended.values()) else ():
            endings = [ended[line] for line in range(piece.start, piece.end + 1) if line in ended]
            if endings and all(endings):
                yield Move(piece, f"{Archive(self._workspace).folder}/ended-notes.md")

    def result(self) -> Document:
        document = Document(self._document.to_bytes())
        self._mover.take_out(document, sorted(self.moves))
        return document

    def _use_of(self, piece: Piece) -> int:
        return sum(self._uses.get(line, 0) for line in range(piece.start, piece.end + 1))

    def _sections(self, up_to: Hold) -> list[list[Piece]]:
        """What may still move, a section at a time, the least missed first."""
        sections: dict[str, list[Piece]] = {}
        taken = dict(self.moves)
        for piece in self._pieces:
            if piece not in taken:
                sections.setdefault(_section_of(piece), []).append(piece)

        def missed(title: str) -> tuple[float, ...]:
            free = [piece for piece in sections[title] if piece.hold <= up_to]
            size = sum(piece.tokens for piece in free)
            is_split = len(free) < len(sections[title])
            return sum(map(self._use_of, free)) / size, not self._homes.is_record(title), is_split, -size

        titles = [t for t, pieces in sections.items() if any(piece.hold <= up_to for piece in pieces)]
        return [[p for p in sections[title] if p.hold <= up_to] for title in sorted(titles, key=missed)]

    def fit(self, room: Room, up_to: Hold) -> None:
        sections = self._sections(up_to)
        slack = self._workspace.settings.budgets.hot * _SPLIT_ABOVE
        while sections and (excess := room.excess(self.result())):
            # Measuring takes a parse of the whole file, so move about enough before measuring again.
            while sections and excess > 0:
                pieces = sections.pop(0)
                home = self._homes.for_section(_section_of(pieces[0]))
                if home and sum(piece.tokens for piece in pieces) > excess + slack:
                    pieces, rest = self._least_used(pieces, excess)
                    sections[:0] = [rest] if rest else []
                self.moves += [Move(piece, home) for piece in pieces if home]
                excess -= sum(piece.tokens for piece in pieces if home)

    def _least_used(self, pieces: list[Piece], tokens: int) -> tuple[list[Piece], list[Piece]]:
        """Among equals the upper line goes first, since notes are added at the bottom."""
        ordered = sorted(pieces, key=lambda piece: (piece.hold, self._use_of(piece), piece.start))
        count = 0
        while tokens > 0:
            tokens, count = tokens - ordered[count].tokens, count + 1
        return ordered[:count], ordered[count:]


def _task_lines(workspace: Workspace) -> list[int]:
    return []  # TASKS


def _slim_state(workspace: Workspace, this: Round) -> None:
    pass  # STATE


def slim(workspace: Workspace, searcher: Searcher, dry_run: bool) -> Upkeep:
    with upkeep_round(workspace, dry_run) as this:
        _slim_state(workspace, this)
        mover, room = Mover(workspace), memory_room(workspace)
        planner = _Planner(workspace, searcher, mover)
        if room.excess(planner.result()):
            planner.fit(memory_room(workspace, _HEADROOM), Hold.DETAIL)
            planner.fit(room, Hold.PREFERENCE)
            planner.fit(room, Hold.RULE)
        if excess := room.excess(planner.result()):
            this.warnings.append(
                f"Hot memory is still {excess} tokens over its budget. What is left is identity, iron rules, "
                "approval rules and open tasks, which never move. Shorten them, or raise `hot` under "
                "[budgets] in jizhu.toml."
            )
        this.take(mover.steps(planner.moves))
        if not dry_run and not this.failures:
            mover.finish()
    return Upkeep(this.actions, this.warnings)
