"""Within a change: destroying a note's words in the files and the ledgers, and nothing but them."""

import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from jizhu.notes.look_alikes import Line
from jizhu.notes.versions import copies_of, last_line, reaches, whole_text
from jizhu.records import erased, ledger
from jizhu.records.sources import entry_of, read_sources, words_of
from jizhu.records.statement import normal_form, read_statement, without_comments
from jizhu.search.passage import Passage
from jizhu.search.searcher import Searcher
from jizhu.search.sources import passages_of
from jizhu.search.superseded import former_setting, has_other_subject, is_of_the_owner, setting_of
from jizhu.text import fingerprint
from jizhu.text.document import Document
from jizhu.text.fingerprint import ERASED, Matcher, fingerprints
from jizhu.text.jsonlines import json_line
from jizhu.text.markdown import LIST_MARKER, Block
from jizhu.text.masking import mask
from jizhu.text.normal import bare, has_han
from jizhu.workspace import Workspace, layout

_REPLY = re.compile(r"- \[\d\d:\d\d\] ↳|assistant\s*:", re.IGNORECASE)
_ENTRY = re.compile(r"- \[\d\d:\d\d\] (?:↳ )?")
_KEY = re.compile(r" <!-- (?:msg|reply):.*? -->")
_FIELD = re.compile(r'("\s*:\s*)("(?:[^"\\]|\\.)*+")')
_COMMENT = re.compile(r"(?<=<!--).{1,500}?(?=-->)")


def _is_reply(block: Block) -> bool:
    return _is_reply(block.parent) if block.parent else _REPLY.match(block.text) is not None


def _stub(path: str, block: Block | None, text: str) -> list[str]:
    """A journal entry keeps its key, so as not to be written again. An item stays above its children."""
    entry = _ENTRY.match(text) if layout.tier_of(path) == "journal" else None
    key = "".join(_KEY.findall(text)) if layout.tier_of(path) == "journal" else ""
    if not key and not (block and block.kind == "item" and block.last > block.end):
        return []
    lead = entry or LIST_MARKER.match(text)
    return [f"{lead[0] if lead else '  '}{ERASED}{key}"]


def _without_values(line: str, text: str) -> str:
    """A line of a JSON file, with `[erased]` for each field's value that is a part of the text."""

    def cleaned(field: re.Match[str]) -> str:
        with suppress(ValueError):
            if (value := bare(msgspec.json.decode(field[2], type=str))) and value in bare(text):
                return f'{field[1]}"{ERASED}"'
        return field[0]

    return _FIELD.sub(cleaned, line)


class Erasure:
    """Of one note. First `from_notes`, then, once derived pages are written anew, `from_echoes`."""

    def __init__(self, workspace: Workspace, searcher: Searcher, note: Passage) -> None:
        self._workspace, self._searcher, self.note = workspace, searcher, note
        self.text = read_statement(whole_text(workspace, note), in_retain=True).text
        self.removed: list[Line] = []
        self._raw: set[str] = set()
        self._endings = searcher.corpus().versions.endings.get(note.id, ())
        self.snippet_files = {event.path for event in self._endings if event.path.endswith("snippets.json")}
        """Where it stood, if it was a snippet."""
        self._source = read_sources(workspace).get(note.id)
        self._quoted = words_of(workspace, self._source) if self._source else None
        copies = copies_of(searcher, note)
        self._details = {(p.path, p.id) for c in copies for p in self._details_of(c)}
        self._setting, self._salt = setting_of(note), erased.salt(workspace)
        self._copies = {(p.path, p.headings, p.context) for p in copies}
        # "Done" would be found in other notes by chance.
        self._is_distinct = bool(
            is_of_the_owner(self.text)
            or fingerprint.values_in(self.text)
            or fingerprint.is_telling(self.text)
        )
        wordings = {self.text, normal_form(self.text)} if self._is_distinct else set()
        is_general = not self._setting.subject or is_of_the_owner(self.text)
        self._prints = fingerprints(self._salt, wordings, "clause" if is_general else "sentence")
        self._matcher = Matcher(self._salt, self._prints)

    def _details_of(self, note: Passage) -> list[Passage]:
        last = note.end if note.form == "entry" else last_line(self._workspace.read(note.path), note)
        return [p for p in self._searcher.corpus().passages_in(note.path) if note.end < p.start <= last]

    def left(self) -> list[Line]:
        """Afterwards: the details below it, and the message that it was learned from, in whatever words."""
        corpus = self._searcher.corpus()
        found = [p for path, name in sorted(self._details) for p in corpus.with_id(name) if p.path == path]
        entry = entry_of(self._workspace, self._source) if self._source else None
        if entry and self._quoted and self._quoted in entry.text:
            found += (p for p in corpus.passages_in(entry.path) if entry.start <= p.start <= entry.end)
        return [Line(passage.ref, passage.shown) for passage in found]

    def _cut(self, text: str, *, anywhere: bool = True) -> str:
        text = _COMMENT.sub(lambda inner: self._matcher.erase(inner[0], anywhere=anywhere), text)
        return self._matcher.erase(text, anywhere=anywhere)

    def _is_copy(self, passage: Passage) -> bool:
        return (
            passage.id == self.note.id and (passage.path, passage.headings, passage.context) in self._copies
        )

    def _is_spared(self, passage: Passage) -> bool:
        """It has the words, but says them of something else."""
        if passage.entities and self.note.entities and not set(passage.entities) & set(self.note.entities):
            return True
        return passage.id == self.note.id or has_other_subject(passage, self._setting)

    def _edits(self, path: str, document: Document, echoes: bool) -> Iterator[tuple[int, int, list[str]]]:
        passages = {passage.start: passage for passage in passages_of(path, document)}
        for block in document.blocks:
            own = [passages[line] for line in range(block.start, block.end + 1) if line in passages]
            is_echo = _is_reply(block) or (block.kind != "comment" and any(passage.noise for passage in own))
            if is_echo != echoes:
                continue
            # A paragraph may hold several notes, and a heading none.
            parts: list[tuple[int, int, Passage | None]] = [(p.start, p.end, p) for p in own]
            for start, end, passage in parts or [(block.start, block.end, None)]:
                text = "\n".join(document.lines[start - 1 : end])
                if passage and self._is_copy(passage):
                    yield start, end, _stub(path, block, text)
                elif echoes or not (passage and self._is_spared(passage)):
                    left = self._cut(text, anywhere=echoes)
                    if (
                        left != text
                        and block.kind in ("item", "paragraph")
                        and fingerprint.says_nothing(left)
                    ):
                        yield start, end, _stub(path, block, text)
                    elif left != text:
                        yield start, end, left.split("\n")

    def _from_file(self, path: str, echoes: bool) -> None:
        def edit(document: Document) -> None:
            edits, lines = list(self._edits(path, document, echoes)), document.lines
            for start, end, left in reversed(edits):
                document.replace(start, end, left)
            for start, end, _ in edits:
                self._raw.update(line for line in lines[start - 1 : end] if line.strip(" `~"))
                self.removed.append(
                    Line(f"{path}:{start}", mask(without_comments("\n".join(lines[start - 1 : end]))))
                )

        self._workspace.edit(path, edit)

    def _from_files(self, *, echoes: bool) -> None:
        corpus = self._searcher.corpus()
        holders = {passage.path for passage in corpus.with_id(self.note.id)}
        for path in corpus.paths:
            if (
                path.endswith((".json", ".jsonl"))
                or layout.is_accounts_file(path)
                or not reaches(self.note, path)
            ):
                continue
            text = self._workspace.read(path).text
            if path in holders or self._cut(text) != text:
                self._from_file(path, echoes)

    def _event(self, event: ledger.Event, successor: str | None) -> ledger.Event | None:
        """The note drops out of its chain of versions. What it replaced does not come back to life."""
        if self.note.id in (event.id, event.by) and has_other_subject(self.note, former_setting(event)):
            return event
        if event.id == self.note.id:
            # An entry's number is never used again, and other nodes must still learn that it went.
            is_entry = event.path.endswith(".json") and event.path not in self.snippet_files
            return replace(event, text="", why=None) if is_entry else None
        is_replaced = event.by == self.note.id
        why = None if is_replaced or not event.why else self._cut(event.why)
        text = self._cut(event.text, anywhere=False)
        return replace(event, text=text, why=why, by=successor if is_replaced else event.by)

    def _from_records(self) -> None:
        endings = self._searcher.corpus().versions.endings.get(self.note.id, ())
        successor = next((e.by for e in endings if not has_other_subject(self.note, former_setting(e))), None)

        def from_ledger(document: Document) -> None:
            for number, event in reversed(list(ledger.read_events(document))):
                if (kept := self._event(event, successor)) != event:
                    self._raw.add(document.lines[number - 1])
                    document.replace(number, number, [json_line(kept)] if kept else [])

        def from_reviews(document: Document) -> None:
            for number, line in enumerate(list(document.lines), 1):
                if (kept := self.cleaned_json(line)) != line:
                    document.replace(number, number, [kept])

        for paths, edit in ((layout.LEDGERS, from_ledger), (layout.REVIEWS, from_reviews)):
            for path in paths.values():
                if reaches(self.note, path):
                    self._workspace.edit(path, edit)

    def from_notes(self) -> None:
        self._from_files(echoes=False)

    def from_echoes(self) -> None:
        """Replies and derived text repeat a note loosely, so its parts go too, if no other note has them."""
        clauses = fingerprint.clauses_of(self.text)
        parts = {*fingerprint.values_in(self.text), *(clauses if len(clauses) > 1 else ())}
        for passage in self._searcher.corpus().passages() if parts else ():
            if not (passage.noise or passage.path.endswith(".jsonl") or _REPLY.match(passage.text)):
                parts -= {part for part in parts if bare(part) in bare(passage.words)}
        fragments = fingerprints(self._salt, parts, "fragment")
        self._matcher = Matcher(self._salt, self._prints | fragments)
        self._from_files(echoes=True)
        self._from_records()
        if not self.removed:  # it had ended, so only the ledger held it
            self.removed.append(Line(self.note.ref, self.note.shown))
        erased.add(self._workspace, self._prints, fragments)

    def cleaned(self, prose: str) -> str:
        """For text of our own making, such as a change's summary."""
        return ERASED if bare(prose) == bare(self.text) else self._cut(prose)

    def _cleaned_value(self, value: object) -> object:
        if isinstance(value, dict):
            return {self._cleaned_value(key): self._cleaned_value(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(self._cleaned_value, value))
        return self.cleaned(value) if isinstance(value, str) and (" " in value or has_han(value)) else value

    def cleaned_json(self, text: str) -> str:
        """Ids, paths and addresses hold no space, and stay."""
        try:
            value = msgspec.json.decode(text)
        except ValueError:
            return text
        cleaned = self._cleaned_value(value)
        return text if cleaned == value else json_line(cleaned)

    def past_line(self, path: str, line: str) -> str | None:
        """What the change record may keep of a line that once stood in this file."""
        if not path:
            return self.cleaned(line)
        if line in self._raw:
            kept = None
        elif path.endswith(".jsonl"):
            kept = None if f'"{self.note.id}"' in line else self.cleaned_json(line)
        elif path.endswith(".json") and (entries := [e.text for e in self._endings if e.path == path]):
            kept = _without_values(line, "\n".join(entries))
        elif read_statement(line, in_retain=True).id == self.note.id or (
            (kept := self._cut(line)) != line and fingerprint.says_nothing(kept)
        ):
            kept = None
        return line if kept == line or line in self._workspace.read(path).lines else kept
