"""Whether a passage has ended. Apart from the index, so that `boot` can ask without numpy."""

from datetime import UTC, datetime, time

from jizhu.records.ledger import Event, Versions
from jizhu.search.passage import Passage
from jizhu.text.tokens import count_tokens
from jizhu.workspace import layout

_SELF_CONTAINED_TOKENS = 8


def is_same_note(passage: Passage, path: str, heading: str) -> bool:
    """Whether a passage with a note's id is that note. "Port: 80" under another heading is another fact."""
    if passage.entities or count_tokens(passage.words) >= _SELF_CONTAINED_TOKENS:
        return True
    if passage.path in (layout.STATE, *layout.LEDGERS.values()) or passage.kind == "message":
        return True
    if passage.day and ("hot" in map(layout.tier_of, (path, passage.path)) or layout.day_of(path) is None):
        return True
    return passage.headings[-1:] in ((), (heading,))


def has_expired(passage: Passage, versions: Versions) -> bool:
    return bool(passage.until and versions.today and passage.until < versions.today)


def _recorded_ending(passage: Passage, versions: Versions) -> Event | None:
    event = versions.ended.get(passage.id)
    if not event and passage.answers and passage.speaker != "owner":
        event = versions.ended.get(passage.answers.id)  # a reply repeats what it was told
    elif event and not is_same_note(passage, event.path, event.heading):
        return None
    is_said_anew = event and passage.speaker and passage.day and passage.day > event.at.date()
    return None if is_said_anew else event


def ending_of(passage: Passage, versions: Versions) -> Event | None:
    """The event that replaced or forgot this passage, if one did. The end of its last day counts as one."""
    event = _recorded_ending(passage, versions)
    if not event and passage.until and has_expired(passage, versions):
        at = datetime.combine(passage.until, time(12), UTC)
        return Event(
            at, "replaced", passage.id, passage.text, passage.path, why=f"Held until {passage.until}."
        )
    return event
