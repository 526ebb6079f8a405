"""The owner's judgements, one JSON object a line. They hold ids and paths, never a note's words."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from jizhu.errors import JizhuError
from jizhu.text.jsonlines import json_line, records_in, skipped_lines
from jizhu.text.limits import storable
from jizhu.workspace import Workspace, layout

Action = Literal["dismissed", "confirmed", "reviewed"]


class Review(Struct, frozen=True, omit_defaults=True):
    at: Annotated[datetime, Meta(tz=True)]
    action: Action
    of: tuple[str, ...]
    """The ids of two notes, sorted, or the path of one file."""
    why: str | None = None
    agent: str | None = None


def _reviews_in(workspace: Workspace, path: str) -> Iterator[Review]:
    with suppress(JizhuError):  # an unreadable file is a finding of its own
        yield from (review for _, review in records_in(workspace.read(path), Review))


def review_problems(workspace: Workspace) -> dict[str, str]:
    """By path, why a judgement that was written down does not count."""
    problems = {}
    for path in layout.REVIEWS.values():
        try:
            problems[path] = skipped_lines(path, workspace.read(path), Review)
        except JizhuError as error:
            problems[path] = str(error)
    return {path: problem for path, problem in problems.items() if problem}


def read_reviews(workspace: Workspace) -> dict[tuple[str, ...], Review]:
    """The latest word on each pair and file."""
    found = [review for path in layout.REVIEWS.values() for review in _reviews_in(workspace, path)]
    return {review.of: review for review in sorted(found, key=lambda review: review.at)}


def record(
    workspace: Workspace, scope: layout.Scope, action: Action, of: tuple[str, ...], why: str | None = None
) -> None:
    reason = storable(why, "reason") if why else None
    agent = None if scope == "private" else workspace.agent
    review = Review(workspace.now().replace(microsecond=0), action, of, reason, agent)
    workspace.edit(layout.REVIEWS[scope], lambda document: document.append([json_line(review)]))
