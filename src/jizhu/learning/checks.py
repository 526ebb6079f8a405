"""A model proposes, and this disposes: each edit is held to the words that it cites."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import replace

from jizhu.errors import Unavailable
from jizhu.language.grounding import unsupported
from jizhu.language.messages import prose_lines
from jizhu.learning.edits import KINDS, Checked, Edit, Refusal, Target
from jizhu.learning.prompt import NOTE_TOKENS, Prompt
from jizhu.models.reader import open_reader
from jizhu.records.journal import Entry
from jizhu.records.sources import entry_of
from jizhu.search.keywords import content_words
from jizhu.search.passage import Passage
from jizhu.search.superseded import is_standing
from jizhu.text.masking import MASK, mask
from jizhu.text.normal import bare, fold, has_han
from jizhu.text.tokens import count_tokens
from jizhu.translation import tr
from jizhu.workspace import layout

MOST_ENDINGS = 5
"""Of notes that one batch ends with no successor. An answer with more has none of them applied."""
_MOST_REPLACEMENTS = 15
_MOST_ENDINGS_A_MESSAGE = 3
_LEAST_SHARED = 0.2
_PASTED = 0.8
_COPIED_CHARACTERS = 16
_FURTHEST_DAYS = 3660
_WHOLE_TEAM = re.compile(
    r"\b(?:all|every\w*|team|agents|each|others)\b|所有|大家|全[体部员]|各[位个]|团队|每[个位]|其[他它]|你们"
)
_APPROVAL = re.compile(r"approv|confirm|permission|ask (?:me )?first|审批|批准|确认|同意|点头|先问")
_NOBODY = re.compile(r"(?:the )?(?:owner|user|assistant|me)|我|主人|用户|助手")


class Refused(Exception):
    pass


def holds(text: str, words: str) -> bool:
    """Whatever the spacing, case or punctuation. A figure counts only as a whole."""
    if re.fullmatch(r"\W*[\d.,:]+", words.strip()):
        return re.search(rf"(?<!\d){re.escape(fold(words.strip()))}(?!\d)", fold(text)) is not None
    return bool(bare(words)) and bare(words) in bare(text)


def _quotes(text: str, quote: str) -> bool:
    parts = [bare(part) for part in re.split(r"…|\.{3}", quote) if bare(part)]
    is_telling = len("".join(parts)) >= min(2 if has_han(quote) else 3, len(bare(text)))
    return bool(parts) and is_telling and all(part in bare(text) for part in parts)


def is_guarded(note: Passage) -> bool:
    """A rule, a shared standard, or a line on identity or approval: only the owner's own words change it."""
    is_identity = layout.tier_of(note.path) == "identity" or layout.scope_of(note.path) != "private"
    return is_identity or note.kind in ("rule", "opinion") or bool(_APPROVAL.search(fold(note.words)))


def read_edit(proposed: Any) -> Edit:
    given = (
        {k: v for k, v in proposed.items() if v not in (None, "")} if isinstance(proposed, dict) else proposed
    )
    try:
        return msgspec.convert(given, Edit, strict=False)
    except msgspec.ValidationError as error:
        raise Refused(tr("It is malformed: {error}.", error=error)) from None


def check_wording(text: str, sources: str, background: str = "") -> None:
    """A name may also come from the `background`, which says who "my daughter" is. A figure may not."""
    if not bare(text) or count_tokens(text) > NOTE_TOKENS:
        raise Refused(tr("Its text is empty, or too long for a note."))
    if MASK in text or mask(text) != text:
        raise Refused(tr("It is about a password or key."))
    if invented := unsupported(text, sources, background):
        raise Refused(tr("Nobody said: {invented}.", invented=", ".join(invented[:5])))
    own, said = {word.term for word in content_words(text)}, fold(f"{sources}\n{background}")
    is_translated = has_han(text) != has_han(sources)
    if not is_translated and sum(term[:4] in said for term in own) < _LEAST_SHARED * len(own):
        raise Refused(tr("Its words are not those of the conversation."))


class Checker:
    def __init__(self, prompt: Prompt) -> None:
        self._prompt, self._workspace = prompt, prompt.workspace

    def _source(self, edit: Edit) -> Entry:
        """Models miscount, so the quotation decides and the id only says where to look first."""
        messages = self._prompt.messages
        named = [messages[edit.message]] if edit.message in messages else []
        found = (entry for entry in (*named, *messages.values()) if _quotes(entry.text, edit.quote))
        if entry := next(found, None):
            return entry
        raise Refused(tr("Its quotation is not in the conversation."))

    def _is_owners(self, entry: Entry, quote: str) -> bool:
        """Typed by the owner, and not pasted or forwarded."""
        as_typed = re.sub(r"(?m)^(\s*)\\", r"\1", entry.text)  # the journal escapes quotations and fences
        if entry.is_reply or not _quotes("\n".join(prose_lines(as_typed)), quote):
            return False
        with suppress(Unavailable):
            if reader := open_reader(self._workspace):
                return reader.read(entry.text).chance("quoted") < _PASTED
        return True

    def _said(self, source: Entry, note: Passage | None = None, *, tainted: bool) -> str:
        """The conversation, and the note that is replaced with what it replaced."""
        batch = self._prompt.batch
        entries = (entry for entry in (*batch.earlier, *batch.entries) if entry.talk == source.talk)
        said = [entry.text for entry in entries if tainted or not entry.tainted]
        known = [note.words, *self._prompt.earlier_words(note)] if note else []
        dates = f"{source.at:%Y-%m-%d} {source.at.year - 1} {source.at.year + 1}"  # "last August" has a year
        return "\n".join([*said, dates, *known])

    @cached_property
    def _background(self) -> str:
        notes = (note.words for note in self._prompt.notes.values() if note.speaker != "outside")
        return "\n".join(
            [*notes, *(task.title for task in self._prompt.tasks.values()), self._prompt.project or ""]
        )

    def _said_at(self, note: Passage) -> datetime | date | None:
        replacing = (event.at for event in self._prompt.corpus.versions.events if event.by == note.id)
        source = self._prompt.sources.get(note.id)
        return source.at if source else max(replacing, default=note.day)

    def _is_newer(self, note: Passage, source: Entry) -> bool:
        """An undated note may be of any age, so only live talk may overrule it."""
        said = self._said_at(note)
        if said is None:
            return source.imported
        return said > source.at if isinstance(said, datetime) else said > source.at.date()

    def _note(self, edit: Edit, source: Entry, is_owners: bool) -> Passage:
        if (note := self._prompt.notes.get(edit.id)) is None:
            raise Refused(tr("No note has the id {id!r}.", id=edit.id[:20]))
        is_agents_report = source.is_reply and not source.tainted and edit.op == "replace"
        if not is_owners and (is_guarded(note) or not is_agents_report):
            raise Refused(tr("Only the owner's own words can change that note."))
        if self._is_newer(note, source):
            raise Refused(tr("The note is newer than the words that it quotes."))
        if edit.op == "replace" and is_standing(note) and count_tokens(note.words) > NOTE_TOKENS:
            raise Refused(tr("The note is too long to be rewritten safely."))
        return note

    def _outdated(
        self, edit: Edit, source: Entry, note: Passage | None, is_owners: bool
    ) -> Iterator[Passage]:
        """Only what spells out the old value, or what the ended note was learned from."""
        prompt = self._prompt
        if note and (origin := prompt.sources.get(note.id)) and (entry := entry_of(self._workspace, origin)):
            words = entry.text[slice(*origin.span)]
            yield from (
                p for p in prompt.passages_of(entry) if holds(p.words, words) or holds(words, p.words)
            )
        for name in edit.outdated if is_owners or (source.is_reply and not source.tainted) else ():
            named = [n for n in [prompt.notes.get(name)] if n and not self._is_newer(n, source)]
            if (entry := prompt.messages.get(name)) and (entry.at, entry.start) < (source.at, source.start):
                named = [*prompt.passages_of(entry), *prompt.pinned_for(entry)]
            # A standing line may say more than the old value, so it ends only by an edit of its own.
            passing = (p for p in named if not is_standing(p) or prompt.is_pinned(p))
            yield from (p for p in passing if any(holds(p.words, old) for old in edit.old_values))

    def _worded(self, edit: Edit, source: Entry, note: Passage | None, is_owners: bool) -> Edit:
        """As far as its speaker may go."""
        kind = edit.kind if edit.kind in KINDS else "fact"
        if not is_owners and kind in ("rule", "preference", "decision"):
            raise Refused(tr("Only the owner's own words make a {kind}.", kind=kind))
        check_wording(edit.text, self._said(source, note, tainted=kind != "rule"), self._background)
        is_clean = not unsupported(edit.text, self._said(source, note, tainted=False), self._background)
        settings = self._workspace.settings
        is_for_all = (
            is_owners and is_clean and holds(source.text, edit.team) and _WHOLE_TEAM.search(fold(edit.team))
        )
        text, is_named = edit.text, holds(f"{edit.text} {source.text} {self._background}", edit.about)
        if source.tainted or (not is_owners and not source.is_reply):
            text += "（来自外部，未核实）" if has_han(text) else " (from an outside source, unchecked)"
        return replace(
            edit,
            text=text,
            kind=kind,
            about=edit.about if is_named and not _NOBODY.fullmatch(fold(edit.about)) else "",
            stands=edit.stands and is_owners and is_clean and not source.imported,
            team=edit.team if is_for_all and (settings.team.folder or settings.sync.hub) else "",
        )

    def _task(self, edit: Edit, source: Entry, is_owners: bool) -> tuple[Edit, str | None]:
        if source.tainted or source.imported or (edit.id and not is_owners and not source.is_reply):
            raise Refused(
                tr("Only the owner's word or the agent's own report, in live talk, changes a task.")
            )
        task = self._prompt.tasks.get(edit.id)
        # Only a title that was copied from this very message may be reworded.
        if task and not holds(source.text, task.title[:_COPIED_CHARACTERS]):
            edit = replace(edit, text="")
        if edit.id and not (task and (edit.status or edit.due or edit.text)):
            raise Refused(tr("No task has the id {id!r}, or nothing about it is to change.", id=edit.id[:20]))
        if edit.text or not task:
            check_wording(edit.text, self._said(source, tainted=False), self._background)
        return edit, task.id if task else None

    def _unpinned(self, edit: Edit) -> Checked:
        prompt = self._prompt
        pinned = prompt.pinned_for(prompt.messages[edit.id]) if edit.id in prompt.messages else []
        pinned += [note for note in [prompt.notes.get(edit.id)] if note and prompt.is_pinned(note)]
        if not pinned:
            raise Refused(tr("Only a line that jizhu itself put in hot memory can be unpinned."))
        return Checked(edit, self._workspace.now(), pinned=list(map(Target.of, pinned)))

    def check(self, edit: Edit) -> Checked:
        if edit.op == "unpin":
            return self._unpinned(edit)
        source = self._source(edit)
        is_owners, note, task = self._is_owners(source, edit.quote), None, None
        if any(day and abs((day - source.at.date()).days) > _FURTHEST_DAYS for day in (edit.due, edit.until)):
            raise Refused(tr("Its date is over ten years from the day on which it was said."))
        if edit.op == "task":
            edit, task = self._task(edit, source, is_owners)
        elif edit.op != "add":
            note = self._note(edit, source, is_owners)
        if edit.op in ("add", "replace"):
            edit = self._worded(edit, source, note, is_owners)
        start = source.text.find(edit.quote)
        outdated = self._outdated(edit, source, note, is_owners)
        return Checked(
            edit,
            source.at,
            source.key,
            (start, start + len(edit.quote)) if start >= 0 else (0, 400),
            None if edit.everywhere else source.project,
            Target.of(note) if note else None,
            task,
            list(map(Target.of, outdated)),
            list(map(Target.of, self._prompt.pinned_for(source))),
        )


def refusal(proposed: Any, why: str, at: datetime) -> Refusal:
    """Bounded and masked: it is whatever the model wrote."""
    fields = proposed.items() if isinstance(proposed, dict) else [("text", proposed)]
    shown = ("op", "id", "text", "quote", "kind", "status")
    return Refusal({name: mask(str(value)[:300]) for name, value in fields if name in shown}, why, at)


def check_all(prompt: Prompt, proposals: Sequence[Any]) -> tuple[list[Checked], list[Refusal]]:
    """In the order in which things were said."""
    checker, now, passed, refused = Checker(prompt), prompt.workspace.now(), list[Checked](), []
    for proposed in proposals:
        try:
            passed.append(checker.check(read_edit(proposed)))
        except Refused as why:
            refused.append(refusal(proposed, str(why), now))
    ops = Counter(str(proposed.get("op")) for proposed in proposals if isinstance(proposed, dict))
    by_message = Counter(checked.key for checked in passed if checked.edit.op in ("end", "forget"))

    def is_sweeping(checked: Checked) -> bool:
        if checked.edit.op == "replace":
            return ops["replace"] > _MOST_REPLACEMENTS
        is_many = (
            ops["end"] + ops["forget"] > MOST_ENDINGS or by_message[checked.key] > _MOST_ENDINGS_A_MESSAGE
        )
        return checked.edit.op in ("end", "forget") and is_many

    too_many = tr("One conversation may end only a few notes. Use `jizhu forget` for these.")
    refused += (refusal(msgspec.to_builtins(c.edit), too_many, now) for c in passed if is_sweeping(c))
    return in_order([checked for checked in passed if not is_sweeping(checked)], now), refused


def in_order(passed: Sequence[Checked], now: datetime) -> list[Checked]:
    """Unpinning is one change of its own, or undoing a note would put its message back in hot memory."""
    edits = sorted((checked for checked in passed if checked.edit.op != "unpin"), key=lambda c: c.said_at)
    changing = {checked.note for checked in edits}
    pinned = list(dict.fromkeys(line for c in passed for line in c.pinned if line not in changing))
    unpinning = [Checked(Edit("unpin"), now, pinned=pinned)] if pinned else []
    return unpinning + [replace(checked, pinned=[]) for checked in edits]
