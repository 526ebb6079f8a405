"""Destroying a note's words: in its file, in its copies and echoes, in the ledgers and in the index."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from jizhu.language.terms import words_of
from jizhu.notes.versions import Forgotten, copies_of, markdown_notes_at, reaches, whole_text
from jizhu.records import ledger
from jizhu.records.statement import read_statement
from jizhu.search.keywords import content_words
from jizhu.search.passage import Passage
from jizhu.search.searcher import Searcher
from jizhu.search.sources import passages_of
from jizhu.text.document import Document
from jizhu.text.jsonlines import json_line
from jizhu.text.normal import bare
from jizhu.workspace import Workspace, layout

_ERASED = "[erased]"
_DISTINCT_WORDS = 3
"""With fewer words and no value among them, a note such as "Done" would be found inside others by chance."""
_VALUE = re.compile(r"(?=.*\d)(?!\d{4}-\d\d-\d\d$|\d\d?:\d\d$|(?:19|20)\d\d$).{4,}")
_PLACES_NAMED = 10


class Erasure(NamedTuple):
    result: Forgotten
    texts: list[str]
    """The words that were destroyed, so that git's history can be asked about them."""


class _Wording:
    """One note's words, and the ways in which another text may give them away."""

    def __init__(self, note: Passage, text: str, copies: Sequence[Passage]) -> None:
        self.note, self.text = note, text
        self._copies = {(copy.path, copy.headings, copy.id) for copy in copies}
        self._bare = bare(text)
        self._terms = {word.term for word in content_words(text) if not word.is_part}
        self._values = {term for term in self._terms if _VALUE.match(term)}
        self._is_distinct = len(self._terms) >= _DISTINCT_WORDS or bool(self._values)
        body = r"\s*".join(map(re.escape, text.rstrip(".。!！").split()))
        self.pattern = re.compile(
            f"(?<![A-Za-z0-9]){body}(?![A-Za-z0-9])" if self._is_distinct else "(?!)", re.I
        )

    def is_copy(self, passage: Passage) -> bool:
        return (passage.path, passage.headings, passage.id) in self._copies

    def is_told_by(self, text: str) -> bool:
        """In any order of words: "heron-731 is my locker" tells "Locker: heron-731"."""
        return self._is_distinct and self._terms <= {word.term for word in words_of(text)}

    def is_hinted_at_by(self, text: str) -> bool:
        shares_value = any(value in text.casefold() for value in self._values)
        return shares_value or (self._is_distinct and self._bare in bare(text))


def _lines_without(wording: _Wording, passage: Passage, lines: list[str]) -> list[str] | None:
    """What takes the passage's place, or None if it stays. A line that we wrote from others goes whole."""
    is_echo = passage.kind == "message" or passage.path == layout.STATE or passage.noise
    if wording.is_copy(passage) or (is_echo and wording.is_told_by(passage.text)):
        return []
    text, count = wording.pattern.subn(_ERASED, "\n".join(lines))
    return text.split("\n") if count else None


def _erase_in(workspace: Workspace, path: str, wording: _Wording, derived: bool) -> bool:
    def change(document: Document) -> bool:
        before, erased_from = document.to_bytes(), len(document.lines) + 1
        for passage in reversed(passages_of(path, document)):
            if passage.end < erased_from and (derived or not passage.noise):
                lines = _lines_without(wording, passage, document.lines[passage.start - 1 : passage.end])
                if lines is not None:
                    document.replace(passage.start, passage.end, lines)
                    erased_from = passage.start
        for block in document.blocks:
            if block.kind in ("heading", "comment") and wording.pattern.search(block.text):
                text = wording.pattern.sub(_ERASED, "\n".join(document.lines[block.start - 1 : block.end]))
                document.replace(block.start, block.end, text.split("\n"))
        return document.to_bytes() != before

    return workspace.edit(path, change)


def _erase_from_files(workspace: Workspace, searcher: Searcher, wording: _Wording, derived: bool) -> set[str]:
    paths = {
        passage.path
        for passage in searcher.corpus().passages()
        if passage.form != "entry"
        and passage.kind != "account"
        and reaches(wording.note, passage.path)
        and _lines_without(wording, passage, [*passage.headings, passage.text]) is not None
    }
    # The note's own file goes last, so that a run that is cut short can be repeated.
    ordered = sorted(paths, key=wording.note.path.__eq__)
    return {path for path in ordered if _erase_in(workspace, path, wording, derived)}


def _erase_events(workspace: Workspace, path: str, wording: _Wording, successor: str | None) -> bool:
    """The note drops out of its chain of versions. What it replaced does not come back to life."""
    note_id = wording.note.id

    def change(document: Document) -> bool:
        before = document.to_bytes()
        for number, event in reversed(list(ledger.read_events(document))):
            kept = replace(
                event,
                text=wording.pattern.sub(_ERASED, event.text),
                why=None if event.by == note_id or wording.is_hinted_at_by(event.why or "") else event.why,
                by=successor if event.by == note_id else event.by,
            )
            if event.id == note_id or kept != event:
                document.replace(number, number, [] if event.id == note_id else [json_line(kept)])
        return document.to_bytes() != before

    return workspace.edit(path, change)


def _erase_note(workspace: Workspace, searcher: Searcher, wording: _Wording) -> set[str]:
    ending = searcher.corpus().versions.ended.get(wording.note.id)
    successor = ending.by if ending else None
    changed = _erase_from_files(workspace, searcher, wording, derived=False)
    ledgers = (path for path in layout.LEDGERS.values() if reaches(wording.note, path))
    return changed | {path for path in ledgers if _erase_events(workspace, path, wording, successor)}


def _what_remains(searcher: Searcher, wordings: Sequence[_Wording]) -> list[str]:
    places = [p.ref for p in searcher.corpus().passages() if any(w.is_hinted_at_by(p.text) for w in wordings)]
    more = f" and {len(places) - _PLACES_NAMED} more" if len(places) > _PLACES_NAMED else ""
    named = ", ".join(places[:_PLACES_NAMED]) + more
    return [f"Other notes share its words or a value, and were left as they are: {named}."] if places else []


def erase(workspace: Workspace, searcher: Searcher, ref: str, rederive: Callable[[], list[str]]) -> Erasure:
    """`rederive` writes digests and entity pages anew: they may quote any part of the note."""
    with workspace.locked():
        wordings = [
            _Wording(note, read_statement(whole_text(workspace, note), in_retain=True).text, copies)
            for note in markdown_notes_at(workspace, searcher, ref)
            for copies in [copies_of(searcher, note)]
        ]
        changed = {path for wording in wordings for path in _erase_note(workspace, searcher, wording)}
        changed.update(rederive())
        for wording in wordings:
            changed |= _erase_from_files(workspace, searcher, wording, derived=True)
    ids = [wording.note.id for wording in wordings]
    asked = (unanswered.question for unanswered in searcher.usage.unanswered())
    searcher.usage.erase(ids, [text for text in asked if any(w.is_hinted_at_by(text) for w in wordings)])
    searcher.scrub()
    result = Forgotten(ids, True, sorted(changed), _what_remains(searcher, wordings))
    return Erasure(result, [wording.text for wording in wordings])
