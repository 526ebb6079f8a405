"""Whether a passage has ended. Apart from the index, so that `boot` can ask without numpy."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from jizhu.errors import JizhuError
from jizhu.language.headings import topic_of
from jizhu.records.ledger import Event, Versions
from jizhu.records.session_state import section_named
from jizhu.search.passage import Passage
from jizhu.search.sources import passages_of
from jizhu.text.document import Document
from jizhu.text.normal import bare
from jizhu.text.patterns import regex
from jizhu.text.tokens import count_tokens
from jizhu.workspace import Workspace, layout

_SELF_CONTAINED_TOKENS = 8
_OF_THE_OWNER = regex(r"(?i)\b(?:i|my|the (?:owner|user))\b|我(?!们)|主人")


class Setting(NamedTuple):
    """Where a note stands, as far as that bears on what it means."""

    path: str
    heading: str
    subject: frozenset[str]


def _topics(titles: Iterable[str], words: str) -> frozenset[str]:
    topics, said = (topic_of(title) for title in titles if title and not section_named(title)), bare(words)
    return frozenset(topic for topic in topics if topic not in said)


def subject_of(passage: Passage) -> frozenset[str]:
    """What the headings and the label above a passage say that it is about, beyond its own words."""
    if passage.speaker:
        return frozenset()
    is_label = passage.form == "item" and count_tokens(passage.context) < _SELF_CONTAINED_TOKENS
    return _topics([*passage.headings, passage.context * is_label, passage.project or ""], passage.words)


def setting_of(passage: Passage) -> Setting:
    return Setting(passage.path, passage.headings[-1] if passage.headings else "", subject_of(passage))


def former_setting(event: Event) -> Setting:
    return Setting(event.path, event.heading, _topics(event.subject or [event.heading], event.text))


def is_within(narrow: Collection[str], wide: Collection[str]) -> bool:
    return all(any(topic in other for other in wide) for topic in narrow)


def is_of_the_owner(words: str) -> bool:
    return _OF_THE_OWNER.search(words) is not None


def has_other_subject(passage: Passage, setting: Setting) -> bool:
    """The same words under Staging and under Production are two facts."""
    subject = subject_of(passage)
    if is_within(subject, setting.subject) or is_within(setting.subject, subject):
        return False
    return passage.path == setting.path or not is_of_the_owner(passage.words)


def is_same_note(passage: Passage, setting: Setting) -> bool:
    """Whether a passage with the id of the note in this setting is that note."""
    if has_other_subject(passage, setting):
        return False
    if passage.entities or count_tokens(passage.words) >= _SELF_CONTAINED_TOKENS:
        return True
    if passage.path in (layout.STATE, *layout.LEDGERS.values()) or passage.speaker:
        return True
    paths = (setting.path, passage.path)
    if passage.day and ("hot" in map(layout.tier_of, paths) or layout.day_of(setting.path) is None):
        return True
    return passage.headings[-1:] in ((), (setting.heading,)) or (
        is_of_the_owner(passage.words) and passage.path != setting.path
    )


def _is_standing_file(path: str) -> bool:
    tier, project = layout.tier_of(path), layout.project_of(path)
    if project:
        return path.removeprefix(f"{layout.PROJECTS}/{project}") in (".md", "/README.md")
    if path.startswith(f"{layout.TEAM}/history/") or not path.lower().endswith((".md", ".markdown")):
        return False
    return tier == "hot" or (tier in ("identity", "shared", "team") and not layout.period_of(path))


def is_standing(passage: Passage) -> bool:
    """Whether agents take it as true just because it is there. Such a line must leave when it ends."""
    return _is_standing_file(passage.path)


def _was_put_back(passage: Passage, event: Event) -> bool:
    """Ending a note takes it out of its scope's standing files. If it is there, someone wrote it since."""
    if not event.path:  # a ledger line written by hand took nothing out
        return False
    is_captured = passage.path == layout.STATE and passage.day is not None
    return (
        is_standing(passage)
        and not is_captured
        and layout.scope_of(passage.path) == layout.scope_of(event.path)
    )


def has_expired(passage: Passage, versions: Versions) -> bool:
    return bool(passage.until and versions.today and passage.until < versions.today)


def recorded_ending(passage: Passage, versions: Versions) -> Event | None:
    if endings := versions.endings.get(passage.id):
        events = [event for event in endings if is_same_note(passage, former_setting(event))]
        is_back = not versions.is_past and any(_was_put_back(passage, event) for event in events)
        event = events[-1] if events and not is_back else None
    elif passage.answers and passage.speaker != "owner":
        event = versions.ended.get(passage.answers.id)  # a reply repeats what it was told
    else:
        return None
    is_said_anew = event and passage.speaker and passage.day and passage.day > event.at.date()
    return None if is_said_anew else event


def ending_of(passage: Passage, versions: Versions) -> Event | None:
    """The event that replaced or forgot this passage, if one did. The end of its last day counts as one."""
    event = recorded_ending(passage, versions)
    if not event and passage.until and has_expired(passage, versions):
        at = datetime.combine(passage.until, time(12), UTC)
        return Event(
            at, "replaced", passage.id, passage.text, passage.path, why=f"Held until {passage.until}."
        )
    return event


def watched_files(versions: Versions) -> set[str]:
    """Those in which `with_hand_edits` looks."""
    paths = {layout.MEMORY, *(event.path for event in versions.events)} if versions.events else set()
    return {path for path in paths if path != layout.STATE and _is_standing_file(path)}


@lru_cache(maxsize=32)
def _passages(path: str, data: bytes) -> list[Passage]:
    return passages_of(path, Document(data))


def _hand_edits(workspace: Workspace, versions: Versions, path: str) -> Iterator[Event]:
    passages = _passages(path, workspace.read(path).to_bytes())
    for passage in passages:
        for event in versions.endings.get(passage.id, ()):
            setting = former_setting(event)
            if not _was_put_back(passage, event) or not is_same_note(passage, setting):
                continue
            saved = datetime.fromtimestamp(int(workspace.resolve(path).stat().st_mtime), UTC)
            latest = max(past.at for past in versions.family(passage.id))
            at = max(min(saved, workspace.now().replace(microsecond=0)), latest + timedelta(seconds=1))
            rival = versions.current_of(passage.id)
            if (
                rival
                and path == event.path
                and not any(p.id == rival and is_same_note(p, setting) for p in passages)
            ):
                yield Event(
                    at, "replaced", rival, "", path, event.heading, by=passage.id, subject=event.subject
                )
            else:
                yield Event(at, "restored", passage.id, path=path)
            break


def with_hand_edits(workspace: Workspace, versions: Versions) -> Versions:
    """An ended note that was written back by hand holds again, and what had taken its place does not."""
    edits: list[Event] = []
    for path in sorted(watched_files(versions)) if versions.ended else ():
        with suppress(JizhuError, OSError):  # whoever reads the file names its problem
            edits += _hand_edits(workspace, versions, path)
    return Versions(versions.events, versions.today, edits) if edits else versions
