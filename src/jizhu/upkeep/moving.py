"""Moving pieces of a hot file to warm files, word for word, and leaving pointers to them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from jizhu.text.document import Document
from jizhu.translation import tr
from jizhu.upkeep.hot_sections import Piece
from jizhu.upkeep.pointer_list import add_pointers
from jizhu.upkeep.results import Action
from jizhu.upkeep.rounds import Round
from jizhu.upkeep.warm_files import add_pieces, remove_pieces
from jizhu.workspace import Workspace, layout

_POINTER_SHARE = 0.12


class Move(NamedTuple):
    piece: Piece
    to: str


def take_out(workspace: Workspace, moves: Sequence[Move], document: Document) -> None:
    if moves:
        remove_pieces(document, [move.piece for move in moves])
        warm = [move for move in sorted(moves) if layout.tier_of(move.to) != "cold"]
        add_pointers(
            document, warm, workspace.language(), int(workspace.settings.budgets.hot * _POINTER_SHARE)
        )


def _actions(path: str, moves: Sequence[Move]) -> Iterator[Action]:
    groups: dict[tuple[str, str], list[Piece]] = {}
    for move in moves:
        groups.setdefault((move.piece.section, move.to), []).append(move.piece)
    for (title, to), pieces in groups.items():
        start, end = pieces[0].start, pieces[-1].end
        lines, tokens = sum(len(piece.lines) for piece in pieces), sum(piece.tokens for piece in pieces)
        where = (
            tr("line {line}", line=start)
            if start == end
            else tr("{lines} of lines {start}-{end}", lines=lines, start=start, end=end)
        )
        detail = f"{title}: " * bool(title) + tr("{where}, {tokens} tokens", where=where, tokens=tokens)
        yield Action("retire" if layout.tier_of(to) == "cold" else "move", path, to, detail)


def move_pieces(this: Round, path: str, moves: Sequence[Move]) -> None:
    if not (moves := sorted(moves)):
        return
    with this.step(*_actions(path, moves)):
        for to in dict.fromkeys(move.to for move in moves):
            this.workspace.edit(to, partial(add_pieces, pieces=[m.piece for m in moves if m.to == to]))
        this.workspace.edit(path, partial(take_out, this.workspace, moves))
