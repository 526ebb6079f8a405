"""Pieces of a hot file on their way to warm files, neither lost nor doubled if the move is cut short."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from jizhu.text.document import Document
from jizhu.upkeep.hot_outline import Piece, pieces_of
from jizhu.upkeep.marks import read_marks, write_marks
from jizhu.upkeep.pointer_list import add_signposts
from jizhu.upkeep.results import Action
from jizhu.upkeep.steps import Step
from jizhu.upkeep.warm_files import add_pieces, not_yet_in, remove_pieces
from jizhu.workspace import Workspace, layout

_SIGNPOST_SHARE = 0.12


class Move(NamedTuple):
    piece: Piece
    to: str


class Mover:
    """A line is in its new file before it leaves the old. A mark lets the next run finish a move."""

    def __init__(self, workspace: Workspace, path: str) -> None:
        self._workspace, self._path = workspace, path
        self._marks = f"moving-{path.lower().removesuffix('.md')}"
        self._language = workspace.language()
        self._signpost_budget = int(workspace.settings.budgets.hot * _SIGNPOST_SHARE)

    def take_out(self, document: Document, moves: Sequence[Move]) -> list[Piece]:
        """Returns the pieces that were no longer there."""
        missing = remove_pieces(document, [move.piece for move in moves])
        moved = [move for move in moves if move.piece not in missing and layout.tier_of(move.to) != "cold"]
        posts = [(move.piece.section, move.to) for move in moved]
        add_signposts(document, posts, self._language, self._signpost_budget)
        return missing

    def unfinished(self, pieces: Sequence[Piece]) -> list[Move]:
        marks = read_marks(self._workspace, self._marks)
        return [Move(piece, marks[piece.key]) for piece in pieces if piece.key in marks]

    def steps(self, moves: Sequence[Move]) -> Iterator[Step]:
        groups: dict[tuple[str, str], list[Piece]] = {}
        for move in sorted(moves):
            groups.setdefault((move.piece.section, move.to), []).append(move.piece)
        if moves:
            actions = [self._action(to, pieces) for (_, to), pieces in groups.items()]
            yield Step(actions, partial(self._move, sorted(moves)))

    def _action(self, to: str, pieces: Sequence[Piece]) -> Action:
        start, end, title = pieces[0].start, pieces[-1].end, pieces[0].section
        lines, tokens = sum(len(piece.lines) for piece in pieces), sum(piece.tokens for piece in pieces)
        where = f"line {start}" if start == end else f"{lines} of lines {start}-{end}"
        detail = f"{title}: " * bool(title) + f"{where}, {tokens} tokens"
        return Action("retire" if layout.tier_of(to) == "cold" else "move", self._path, to, detail)

    def _move(self, planned: Sequence[Move]) -> None:
        workspace = self._workspace
        present = {piece.key for piece in pieces_of(workspace.read(self._path))}
        moves = [move for move in planned if move.piece.key in present]
        begun = read_marks(workspace, self._marks)
        write_marks(workspace, self._marks, {move.piece.key: move.to for move in moves})
        by_file: dict[str, list[Piece]] = {}
        for move in moves:
            by_file.setdefault(move.to, []).append(move.piece)

        def add(pieces: list[Piece], document: Document) -> None:
            absent = not_yet_in(document, [piece for piece in pieces if piece.key in begun])
            add_pieces(document, [piece for piece in pieces if piece.key not in begun or piece in absent])

        for path, pieces in by_file.items():
            workspace.edit(path, partial(add, pieces))
        edited = workspace.edit(self._path, lambda document: self.take_out(document, moves))
        # What somebody changed in these moments stays hot in its new words, and our copy is taken back.
        for path, pieces in by_file.items():
            if stale := [piece for piece in pieces if piece in edited]:
                workspace.edit(path, partial(remove_pieces, pieces=stale))
        self.finish()

    def finish(self) -> None:
        write_marks(self._workspace, self._marks, {})
