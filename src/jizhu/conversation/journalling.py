"""What of a conversation the journal keeps: each side once and in order, and nothing off the record."""

import os
from collections.abc import Sequence
from datetime import datetime
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from jizhu.conversation.quarantine import take_back_last
from jizhu.conversation.transcript import Said, cut
from jizhu.language.messages import is_courtesy, is_small_talk
from jizhu.language.privacy import off_the_record
from jizhu.records import journal, unread
from jizhu.records.erased import keep_off_the_record, without_erased
from jizhu.records.journal import Entry
from jizhu.secrets import keep_masked
from jizhu.text.masking import MASK, mask
from jizhu.text.tokens import count_tokens
from jizhu.workspace import Workspace

_LOOK_BACK_DAYS = 30
"""A conversation can outlast a day, and its next flush then repeats what an older journal holds."""
_PLEASANTRY_TOKENS = 25
"""A longer reply to a greeting has news of its own."""


class Talk(NamedTuple):
    session: str | None
    host: str | None = None
    project: str | None = None

    def entry(self, said: Said, at: datetime) -> Entry:
        key = journal.message_key(self.session, said.id) if said.id else os.urandom(6).hex()
        talk, host = journal.talk_of(self.session), self.host or ""
        return Entry(at, said.text, key, said.is_reply, talk, host, self.project, said.tainted)


def is_answer(text: str, last: Entry | Said | None) -> bool:
    """A bare "yes" or 行 says something only after a reply. Thanks and greetings never do."""
    return bool(last and last.is_reply and not is_courtesy(text))


def withhold(workspace: Workspace, entry: Entry) -> None:
    """A wordless entry takes the message's place, so that its reply is known and left out too."""
    is_idle = is_small_talk(entry.text)  # the message that is meant is still to come
    if not is_idle:
        keep_off_the_record(workspace, entry.text)
    is_ahead = is_idle or off_the_record(entry.text) == "next"
    journal.append(workspace, [replace(entry, text=journal.WITHHELD, off=True, off_next=is_ahead)])


def _telling(said: Sequence[Said]) -> list[int]:
    """Where the owner's messages stand. An "ok" or a "thanks" in between is never the one that is meant."""
    return [n for n, one in enumerate(said) if not one.is_reply and one.text and not is_small_talk(one.text)]


def off_record_places(said: Sequence[Said]) -> set[int]:
    """The messages that are off the record, and the replies to them."""
    asked, meant = _telling(said), set[int]()
    for number, place in enumerate(asked):
        if reach := off_the_record(said[place].text):
            near = asked[max(number - (reach == "last"), 0) : number + 1 + (reach == "next")]
            meant.update(range(near[0], near[-1] + 1))
    places, is_off = set(), False
    for place, one in enumerate(said):
        is_off = is_off if one.is_reply else place in meant
        places |= {place} if is_off else set()
    return places


def on_the_record(workspace: Workspace, said: Sequence[Said], held: Sequence[Entry] = ()) -> list[Said]:
    """Masked, and without what was erased, said off the record or only polite, or the replies to that.

    `held` is what the journal has of the conversation. A message that stands there was said anew, and stays.
    """
    off, kept = off_record_places(said), list[Said]()
    last = next((entry for entry in reversed(held) if entry.is_reply), None)
    standing = [entry.text for entry in held if not entry.is_reply]
    asked = standing[-1] if standing else ""
    for place in sorted(off):
        if not said[place].is_reply and not is_small_talk(said[place].text):
            keep_off_the_record(workspace, mask(said[place].text))
    is_dropped = is_polite = False
    for place, one in enumerate(said):
        text = "" if place in off else mask(one.text)
        if one.is_reply:
            text = without_erased(workspace, text, answers=asked)
        else:
            cut_text = without_erased(workspace, text, by_owner=True)
            asked = text = text if cut_text != text and journal.as_stored(text) in standing else cut_text
            is_dropped = place in off or bool(one.text and not text)
            is_polite = bool(text) and is_small_talk(text) and not is_answer(text, kept[-1] if kept else last)
        is_idle = is_polite and (not one.is_reply or count_tokens(text) <= _PLEASANTRY_TOKENS)
        if text and not is_dropped and not is_idle:
            kept.append(one._replace(text=cut(text) if one.is_reply else text))
            if MASK in text:
                keep_masked(workspace, one.text, stored=kept[-1].text)
    return kept


def _held(workspace: Workspace, session: str | None) -> list[Entry]:
    """The conversation's entries. One that `turn` wrote under no session, or another, may be its own too."""
    talk, nameless = journal.talk_of(session), ("", journal.talk_of(None))
    near, held = set(journal.recent_paths(workspace, 2)), list[Entry]()
    for path in sorted(journal.recent_paths(workspace, _LOOK_BACK_DAYS)):
        if path in near or f"talk:{talk} ".encode() in workspace.read(path).to_bytes():
            held += (
                entry
                for entry in journal.entries_in(workspace, path)
                if entry.talk == talk or (path in near and (entry.talk in nameless or not session))
            )
    return held


def _anchors(said: Sequence[Said], held: Sequence[Entry]) -> dict[int, int]:
    """Where the journal has each of the owner's messages. Of two equal ones, the later is meant."""
    ours = [n for n in reversed(range(len(said))) if not said[n].is_reply]
    theirs = [n for n in reversed(range(len(held))) if not held[n].is_reply]
    texts = [journal.as_stored(said[n].text) for n in ours], [held[n].text for n in theirs]
    runs = SequenceMatcher(None, *texts, autojunk=False).get_matching_blocks()
    return {ours[a + step]: theirs[b + step] for a, b, size in runs for step in range(size)}


def _missing(said: Sequence[Said], held: Sequence[Entry]) -> list[tuple[Said, Entry | None]]:
    """What the journal lacks, each with the entry that it precedes, if there is one.

    What precedes a reply that is there was flushed before: if it is gone, someone deleted it.
    """
    anchors, missing, done = _anchors(said, held), list[tuple[Said, Entry | None]](), 0
    asked = [number for number, entry in enumerate(held) if not entry.is_reply]
    if asked and all(one.is_reply for one in said):  # a reply that comes alone answers the last message
        done = asked[-1] + 1
    for place, one in enumerate(said):
        if place in anchors:
            done = anchors[place] + 1
            continue
        following = min((there for here, there in anchors.items() if here > place), default=len(held))
        among = range(done, following if done or not asked else asked[0]) if one.is_reply else ()
        if found := next((n + 1 for n in among if held[n].is_reply and held[n].says(one.text)), 0):
            missing, done = [], found
        else:
            missing.append((one, held[following] if following < len(held) else None))
    return missing


def _up_to_the_asking(said: Sequence[Said], held: list[Entry], meant: int | None) -> list[Entry]:
    """The entries that precede a "don't remember that", or none if it has been acted on.

    `meant` is the message before it in the transcript, if the transcript reaches back so far.
    """
    anchors = _anchors([one._replace(text=mask(one.text)) for one in said], held)
    told = [n for n, e in enumerate(held) if e.off or not (e.is_reply or is_small_talk(e.text))]
    if meant is None:
        # In a repeated flush, what follows the asking is journalled, and what precedes it is gone.
        following = min((anchors[n] for n in _telling(said) if n in anchors), default=len(held))
        before = [n for n in told if n < following]
        return held if before and not held[before[-1]].off else []
    if meant not in anchors:
        return []
    end = next((n for n in told if n > anchors[meant]), len(held))
    return [] if end < len(held) and held[end].off else held[:end]  # its turn took it, and it was restored


def _take_back(workspace: Workspace, session: str | None, said: Sequence[Said]) -> None:
    """Act on each "don't remember that" whose message an earlier flush journalled."""
    asked, talk = _telling(said), journal.talk_of(session)
    for meant, place in zip([None, *asked], asked, strict=False):
        if off_the_record(said[place].text) == "last" and journal.last_of_talk(workspace, talk):
            held = [entry for entry in _held(workspace, session) if entry.talk == talk]
            take_back_last(workspace, _up_to_the_asking(said, held, meant))


def journal_transcript(
    workspace: Workspace, talk: Talk, said: Sequence[Said]
) -> tuple[list[Said], list[Entry]]:
    """Under the lock. Returns what is on the record, and the new entries, which are listed as unread."""
    _take_back(workspace, talk.session, said)
    held, now = _held(workspace, talk.session), workspace.now()
    if held and held[-1].off and all(one.is_reply for one in said):
        return [], []
    kept = on_the_record(workspace, said, held)
    new = [
        replace(talk.entry(one, before.at), start=before.start) if before else talk.entry(one, now)
        for one, before in _missing(kept, held)
    ]
    unread.add(workspace, (entry for entry in new if not is_small_talk(entry.text)), is_late=True)
    return kept, journal.append(workspace, new)
