"""Notes that have earned a place in MEMORY.md.

A promoted line has its source's words, and so its id: replacing or forgetting either ends both.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from jizhu.learning.progress import has_judged
from jizhu.records import session_state
from jizhu.records.statement import Statement, marks_in, read_statement
from jizhu.search.entity_pages import entity_key
from jizhu.search.marks import read_marks
from jizhu.search.passage import Passage
from jizhu.search.usage import Usage
from jizhu.text.document import Document
from jizhu.text.inert import inert_line, one_line
from jizhu.text.masking import MASK
from jizhu.text.tokens import count_tokens
from jizhu.upkeep.hot_sections import Hold, Piece, Room, memory_path, pieces_of
from jizhu.upkeep.moving import Move, move_pieces, take_out
from jizhu.upkeep.readings import read_lines
from jizhu.upkeep.reflect.material import Material, current_in, likeness
from jizhu.upkeep.reflect.points import MARKED, Point
from jizhu.upkeep.results import Action
from jizhu.upkeep.rounds import Round
from jizhu.upkeep.warm_files import WarmFiles
from jizhu.workspace import layout
from jizhu.workspace.layout import PROMOTED_TITLES
from jizhu.workspace.local_state import LocalState

if TYPE_CHECKING:
    from jizhu.models.reader import Reading

_PROMOTED = LocalState("promoted.json", dict[str, str])
_SURE = 0.85
_OFTEN = 3
_LONGEST = 80
_SAME_SUBJECT = 0.5
_SECTION_SHARE, _FILE_SHARE = 0.15, 0.85


def _line(point: Point) -> str:
    source = point.source
    statement = Statement(
        source.words, read_statement(source.text, in_retain=True).entities, "O", point.confidence
    )
    if point.confidence is not None:
        words = statement.retain_line().removeprefix("- ")
    else:
        words = (one_line if statement.entities else inert_line)(statement.with_entities())
    return f"- [{point.day}] {words}{marks_in(source.text)}"


def _may_be_hot(point: Point) -> bool:
    """What we did is history, however often we did it. A project's note has its own page."""
    note = point.source
    is_fit = count_tokens(note.shown) <= _LONGEST and MASK not in note.words and "](" not in note.words
    is_note = point.kind not in ("activity", "problem") and len(point.sources) == 1
    return is_fit and is_note and not note.project and not read_marks(note.text).tainted


def _reason(point: Point, reading: "Reading | None", days_written: int, days_recalled: int) -> str | None:
    """Why it should be hot, if it should. Without a reader, only what somebody marked to be kept can be."""
    is_marked, stands = point.weight == MARKED, bool(reading and reading.stands)
    if (reading and reading.quoted) or not (is_marked or stands):
        return None
    if days_written >= (2 if is_marked else _OFTEN):
        return f"written on {days_written} days"
    if days_recalled >= _OFTEN:
        return f"recalled on {days_recalled} days"
    if point.confidence is not None:
        return "held firmly" if point.confidence >= _SURE else None
    was_asked = "<!-- remember -->" in point.source.text and (reading is None or reading.lasting)
    return "meant to last" if is_marked and (stands or was_asked) else None


def _same_subject(one: Passage | Statement, words: str, other: Passage) -> bool:
    if likeness(words, other.words) < _SAME_SUBJECT:
        return False
    names = [set(map(entity_key, note.entities)) for note in (one, other)]
    return not all(names) or names[0] == names[1]


class Promotion:
    def __init__(self, material: Material, usage: Usage) -> None:
        self._material, self._workspace = material, material.workspace
        self._path = memory_path(self._workspace)
        self._document = self._workspace.read(self._path)
        self._state = self._workspace.read(session_state.state_path(self._workspace))
        self._recent = material.today - timedelta(self._workspace.settings.retention.log_days)
        self._recalled = Counter(use.id for use in usage.uses(self._recent))
        self._home = WarmFiles(self._workspace, material.corpus).for_section(
            PROMOTED_TITLES[material.language]
        )
        pieces = pieces_of(self._document)
        ours = (piece for piece in pieces if piece.section in PROMOTED_TITLES.values() and piece.is_item)
        # A line there without a date is the owner's.
        self._ours = {piece: note for piece in ours if (note := read_statement("\n".join(piece.lines))).day}

    def _is_outdated(self, note: Passage | Statement, words: str, day: date) -> bool:
        """Something much like it was said later. Which of them holds is not for us to say."""
        later = takewhile(lambda point: point.day >= day, reversed(self._material.notable))
        last = next((point.source for point in later if _same_subject(note, words, point.source)), None)
        return last is not None and last.id != note.id

    def _was_learned_from(self, note: Passage) -> bool:
        """A chat model has kept what it should of that message, and the owner may have undone that."""
        said_at = session_state.heard_at(note.text, None)
        return said_at is not None and has_judged(self._workspace, said_at)

    def _candidates(self, this: Round) -> Iterator[tuple[Point, str]]:
        """Newest first. None was hot before, or the owner's deleting it and `slim` would be undone."""
        material, days = self._material, dict[str, set[date]]()
        logged = sorted((p for points in material.by_log.values() for p in points), key=lambda p: p.day)
        for note in (*(point.source for point in logged), *material.messages):
            days.setdefault(note.id, set()).add(note.day or date.min)
        done = set(_PROMOTED.read(self._workspace))
        hot = [
            p for path in material.corpus.paths if "/" not in path for p in current_in(material.corpus, path)
        ]
        hot = [p for p in hot if not p.day or p.path != self._path]
        # An agent's log may repeat a web page. A line that nobody marked counts if the owner said it too.
        said = {message.id for message in material.messages}
        eligible = [
            point
            for point in reversed(logged)
            if (point.weight == MARKED or point.source.id in said)
            and point.source.id not in done
            and _may_be_hot(point)
        ]
        readings = read_lines(this, [point.words for point in eligible])
        for point in eligible:
            note, reading = point.source, readings.get(point.words)
            why = _reason(point, reading, len(days[note.id]), self._recalled[note.id])
            if note.id in done or not why or (readings and not reading):
                continue
            done.add(note.id)
            if (
                not self._was_learned_from(note)
                and point.day <= material.today
                and read_statement(_line(point)).id == note.id
                and not any(
                    layout.tier_of(p.path) in ("hot", "warm") for p in material.corpus.with_id(note.id)
                )
                and not any(_same_subject(note, note.words, other) for other in hot)
                and not self._is_outdated(note, note.words, point.day)
            ):
                yield point, why

    def _add(self, document: Document, lines: list[str]) -> None:
        if lines and not document.lines:
            document.append([f"# {layout.MEMORY}"])
        if lines:
            document.add_to_section(PROMOTED_TITLES[self._material.language], lines, PROMOTED_TITLES.values())

    def _fits(self, document: Document) -> bool:
        budget = self._workspace.settings.budgets.hot
        room = Room.beside(self._state, self._workspace)
        ours = (
            p for p in pieces_of(document) if p.section in PROMOTED_TITLES.values() and p.hold < Hold.PINNED
        )
        is_short = sum(piece.tokens for piece in ours) <= budget * _SECTION_SHARE
        return is_short and not room._replace(tokens=min(room.tokens, int(budget * _FILE_SHARE))).excess(
            document
        )

    def _room_for(self, lines: list[str], day: date, moves: list[Move]) -> list[Move] | None:
        """The moves with which these lines fit: an old line of ours that nobody uses gives way."""
        spare: list[Piece] = [
            piece
            for piece, note in sorted(self._ours.items(), key=lambda entry: entry[1].day or day)
            if (note.day or day) < min(day, self._recent) and not self._recalled[note.id]
            if piece.hold < Hold.PINNED and piece not in dict(moves)
        ]
        while True:
            document = Document(self._document.to_bytes())
            take_out(self._workspace, moves, document)
            self._add(document, lines)
            if self._fits(document):
                return moves
            if not spare or not self._home:
                return None
            moves = [*moves, Move(spare.pop(0), self._home)]

    def promote(self, this: Round) -> None:
        moves, chosen = list[Move](), list[tuple[Point, str]]()
        for piece, note in self._ours.items():
            if (
                self._home
                and piece not in dict(moves)
                and self._is_outdated(note, note.text, note.day or date.min)
            ):
                moves.append(Move(piece, self._home))
        for point, why in self._candidates(this):
            lines = [_line(earlier) for earlier, _ in chosen] + [_line(point)]
            if (needed := self._room_for(lines, point.day, moves)) is None:
                break
            moves, chosen = needed, [(point, why), *chosen]
        actions = [Action("promote", p.source.path, self._path, f"{why}: {p.words}") for p, why in chosen]
        move_pieces(this, self._path, moves)
        with this.step(*actions):
            self._workspace.edit(self._path, partial(self._add, lines=[_line(point) for point, _ in chosen]))
        pieces = (
            p for p in pieces_of(self._workspace.read(self._path)) if p.section in PROMOTED_TITLES.values()
        )
        today = self._material.today.isoformat()
        present = {read_statement("\n".join(piece.lines)).id: today for piece in pieces}
        _PROMOTED.write(self._workspace, present | _PROMOTED.read(self._workspace))
