"""`slim`: hot memory back within its budget, by moving whole lines to warm files."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from jizhu.records import session_state
from jizhu.search.searcher import Searcher
from jizhu.search.sources import passages_of
from jizhu.search.superseded import ending_of
from jizhu.tasks import task_lines
from jizhu.text.document import Document
from jizhu.text.tokens import count_tokens
from jizhu.translation import tr
from jizhu.upkeep.archive import Archive
from jizhu.upkeep.hot_sections import Hold, Piece, Room, memory_path, pieces_of
from jizhu.upkeep.moving import Move, move_pieces, take_out
from jizhu.upkeep.readings import read_lines
from jizhu.upkeep.results import Action, Upkeep
from jizhu.upkeep.rounds import Round, run_round
from jizhu.upkeep.warm_files import WarmFiles
from jizhu.workspace import Workspace, layout

_HEADROOM = 0.8
"""Detail leaves until this share of the budget is used, so that tomorrow's notes fit too."""
_STATE_SHARE = 0.35
_SPLIT_ABOVE = 0.15
"""A section is split only if moving all of it would free this much of the budget more than is needed."""


class _Plan:
    """What is to leave one hot file."""

    def __init__(self, this: Round, searcher: Searcher, path: str, is_full: bool) -> None:
        workspace = this.workspace
        self.path, document = path, workspace.read(path)
        self._workspace, self._document, self._corpus = workspace, document, searcher.corpus()
        self._is_state = path == session_state.state_path(workspace)
        self._passages = passages_of(path, document)
        self._pieces = pieces_of(document, (self._read_holds(this) if is_full else {}) | self._holds(path))
        self._homes = WarmFiles(workspace, self._corpus)
        since = workspace.today() - timedelta(workspace.settings.retention.log_days)
        days_used = Counter(use.id for use in searcher.usage.uses(since))
        self._uses = {passage.start: days_used[passage.id] for passage in self._passages}
        self.moves = list(self._ended())

    def _read_holds(self, this: Round) -> dict[int, Hold]:
        """A live rule outlasts a blurb, whatever heading it stands under."""
        lines = [] if self._is_state else [p for p in self._passages if p.form in ("item", "paragraph")]
        readings = read_lines(this, [passage.words for passage in lines])
        return {
            passage.start: Hold.RULE if reading.kind == "rule" else Hold.PREFERENCE
            for passage in lines
            if (reading := readings.get(passage.words)) and (reading.stands or reading.kind == "rule")
        }

    def _holds(self, path: str) -> dict[int, Hold]:
        if not self._is_state:
            return dict.fromkeys(task_lines(self._workspace, path), Hold.PINNED)
        in_hand = (b.start for b in self._document.blocks if session_state.section_of(b) in ("task", "next"))
        captured = (line.start for line in session_state.captured_lines(self._document))
        return dict.fromkeys(in_hand, Hold.RULE) | dict.fromkeys(captured, Hold.PINNED)

    def _ended(self) -> Iterator[Move]:
        """A note whose last day is over, or the copy of one that the team has replaced."""
        ended = {p.start: ending_of(p, self._corpus.versions) for p in self._passages if not p.noise}
        for piece in self._pieces if any(ended.values()) else ():
            endings = [ended[line] for line in range(piece.start, piece.end + 1) if line in ended]
            if endings and all(endings):
                yield Move(piece, f"{Archive(self._workspace).folder}/ended-notes.md")

    def result(self) -> Document:
        document = Document(self._document.to_bytes())
        take_out(self._workspace, self.moves, document)
        return document

    def room_beside(self, other: "_Plan", share: float = 1) -> Room:
        room = Room.beside(other.result(), self._workspace, share)
        return room._replace(characters=None) if self._is_state else room

    def _use_of(self, piece: Piece) -> int:
        return sum(self._uses.get(line, 0) for line in range(piece.start, piece.end + 1))

    def _sections(self, up_to: Hold) -> list[list[Piece]]:
        """What may still move, a section at a time, the least missed first."""
        sections: dict[str, list[Piece]] = {}
        taken = dict(self.moves)
        for piece in self._pieces:
            if piece not in taken:
                sections.setdefault(piece.section, []).append(piece)

        def missed(title: str) -> tuple[float, ...]:
            free = [piece for piece in sections[title] if piece.hold <= up_to]
            size = sum(piece.tokens for piece in free)
            is_split = len(free) < len(sections[title])
            is_prose = not any(piece.is_item for piece in free)
            used = sum(map(self._use_of, free)) / size
            return (
                max(p.hold for p in free),
                used,
                not self._homes.is_record(title),
                not is_prose,
                is_split,
                -size,
            )

        titles = [t for t, pieces in sections.items() if any(piece.hold <= up_to for piece in pieces)]
        return [[p for p in sections[title] if p.hold <= up_to] for title in sorted(titles, key=missed)]

    def fit(self, room: Room, up_to: Hold) -> None:
        sections = self._sections(up_to)
        slack = self._workspace.settings.budgets.hot * _SPLIT_ABOVE if up_to == Hold.DETAIL else 0
        while sections and (excess := room.excess(self.result())):
            # Measuring takes a parse of the whole file, so move about enough before measuring again.
            while sections and excess > 0:
                pieces = sections.pop(0)
                home = (
                    self._homes.for_state() if self._is_state else self._homes.for_section(pieces[0].section)
                )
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


def _move_old_captures(this: Round) -> None:
    """What `turn` wrote leaves for the day's log, as it does in a conversation."""
    workspace, path = this.workspace, session_state.state_path(this.workspace)
    room = workspace.settings.budgets.hot - count_tokens(workspace.read(memory_path(workspace)).text)
    if lines := session_state.overflow(workspace, workspace.read(path), room, []):
        with this.step(
            Action(
                "move",
                path,
                layout.daily_log(workspace.today()),
                tr("the oldest lines: {count}", count=len(lines)),
            )
        ):
            session_state.move_to_log(workspace, lines)


def _fit(workspace: Workspace, memory: _Plan, session: _Plan) -> int:
    """Plan the moves, the least missed first, and return by how many tokens they fall short."""
    if memory.room_beside(session).excess(memory.result()):
        left_over = session.room_beside(memory, _HEADROOM).tokens
        its_share = int(workspace.settings.budgets.hot * _STATE_SHARE)
        session.fit(Room(max(left_over, its_share), None), Hold.RULE)
        memory.fit(memory.room_beside(session, _HEADROOM), Hold.DETAIL)
        for hold in (Hold.PREFERENCE, Hold.RULE):
            memory.fit(memory.room_beside(session), hold)
            session.fit(session.room_beside(memory), Hold(hold - 1))
    return memory.room_beside(session).excess(memory.result())


def _slim(searcher: Searcher, this: Round) -> None:
    workspace = this.workspace
    _move_old_captures(this)
    path, state = memory_path(workspace), session_state.state_path(workspace)
    is_full = bool(Room.beside(workspace.read(state), workspace).excess(workspace.read(path)))
    memory, session = (_Plan(this, searcher, hot, is_full) for hot in (path, state))
    if excess := _fit(workspace, memory, session):
        this.warnings.append(
            tr(
                "Hot memory is still {excess} tokens over its budget. What is left is identity, iron rules, "
                "approval rules and tasks, which never move. "
                "Shorten them, or raise the limit under [budgets] in jizhu.toml.",
                excess=excess,
            )
        )
    for plan in (session, memory):
        move_pieces(this, plan.path, plan.moves)


def slim(workspace: Workspace, searcher: Searcher, dry_run: bool) -> Upkeep:
    this = run_round(workspace, "slim", partial(_slim, searcher), dry_run)
    return Upkeep(this.actions, this.warnings)
