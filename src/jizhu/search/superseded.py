"""Whether a passage was replaced or forgotten. Apart from the index, so that `boot` can ask without numpy."""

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


def ending_of(passage: Passage, versions: Versions) -> Event | None:
    """The event that replaced or forgot this passage, if one did."""
    event = versions.ended.get(passage.id)
    return event if event and is_same_note(passage, event.path, event.heading) else None
