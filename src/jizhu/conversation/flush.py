"""Saving a transcript's summary to the day's log, each point once."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Any

from msgspec import Struct

from jizhu.changes import change
from jizhu.conversation.journalling import Talk, journal_transcript
from jizhu.conversation.reading import reader_at_hand, screen
from jizhu.conversation.summary import Point, Topic, summarise
from jizhu.conversation.transcript import spoken
from jizhu.records import journal, ledger, session_state
from jizhu.records.daily_log import append_entry
from jizhu.records.statement import read_statement
from jizhu.text.inert import inert_line
from jizhu.text.limits import checked
from jizhu.translation import tr
from jizhu.workspace import Workspace, layout
from jizhu.workspace.audience import Audience

_TITLE = ("Conversation summary", "对话小结")
_TOPICS: dict[Topic, tuple[str, ...]] = {
    "solved": ("Problems solved", "解决的问题"),
    "did": ("Work done", "做完的事"),
    **{kind: session_state.TITLES[kind] for kind in session_state.KINDS},
}
_LOOK_BACK_DAYS = 30
"""A conversation can outlast a day, and its next flush then repeats what an older log holds."""


class Flushed(Struct, frozen=True):
    written: int
    """How many points were new."""
    path: str | None = None
    line: int | None = None
    journalled: int = 0
    """How many messages and replies were new to the journal."""


def _id(text: str) -> str:
    return read_statement(f"- {inert_line(text)}").id


def _known_ids(workspace: Workspace) -> set[str]:
    """What recent logs say, and what has been replaced or forgotten and must not come back."""
    known, today = set(ledger.read_versions(workspace).ended), workspace.today()
    for back in range(_LOOK_BACK_DAYS):
        log = workspace.read(layout.daily_log(today - timedelta(days=back)))
        if not back or any(title in log.text for title in _TITLE):
            known.update(read_statement(line, in_retain=True).id for line in log.lines)
    return known


def _new_points(points: list[Point], known: set[str]) -> list[Point]:
    """A point that was made twice stands where it was made last, as the later word."""
    problems = {_id(point.text) for point in points if point.details}
    latest = {
        (_id(p.text), p.details): p for p in reversed(points) if p.details or _id(p.text) not in problems
    }
    new = []
    for point in reversed(latest.values()):
        details = tuple(text for text in point.details if _id(text) not in known)
        if _id(point.text) in known:
            new += [Point(point.topic, text) for text in details]
        elif details or not point.details:
            new.append(point._replace(details=details))
        known.update(map(_id, (point.text, *details)))
    return new


def _lines(points: list[Point], chinese: bool, project: str | None) -> Iterator[str]:
    mark = session_state.project_mark(project)
    for topic, titles in _TOPICS.items():
        if under := [point for point in points if point.topic == topic]:
            yield f"### {titles[chinese]}"
        for point in under:
            yield f"- {inert_line(point.text)}{mark}" + (
                f" <!-- {topic} -->" if topic in session_state.LASTING else ""
            )
            yield from (f"  - {inert_line(text)}{mark}" for text in point.details)


def flush(
    workspace: Workspace, messages: Iterable[Mapping[str, Any]], talk: Talk, audience: Audience
) -> Flushed:
    workspace.require()
    if audience.role != "owner" or not (said := list(spoken(messages))):
        return Flushed(0)
    with workspace.locked():
        said, new = journal_transcript(workspace, talk, said)
    journalled, (reader, _) = len(new), reader_at_hand(workspace)
    if reader:
        screen(workspace, [entry for entry in new if not entry.is_reply], reader)
    # Text from outside is in the journal, marked as such, and nowhere else.
    summary = summarise((one for one in said if not one.tainted), reader)
    result = Flushed(0, journalled=journalled)
    if not summary.points and not summary.progress:
        return result
    with change(workspace, tr("Saved what a conversation came to"), by="agent"):
        if points := _new_points(summary.points, _known_ids(workspace)):
            chinese = workspace.language(" ".join(point.text for point in points)) == "zh"
            lines = checked("\n".join(_lines(points, chinese, talk.project)), "summary").split("\n")
            entry = append_entry(workspace, lines, _TITLE[chinese])
            result = Flushed(len(points), entry.path, entry.line - 1, journalled)
        if summary.progress:
            session_state.set_progress(
                workspace, journal.talk_of(talk.session), summary.progress, talk.project
            )
    return result
