"""The owner's judgements, one JSON object a line. They hold ids and paths, never a note's words."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from jizhu.errors import JizhuError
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
        for line in workspace.read(path).lines:
            with suppress(msgspec.DecodeError, RecursionError):
                yield msgspec.json.decode(line, type=Review)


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
    line = msgspec.json.format(msgspec.json.encode(review), indent=0).decode()
    workspace.edit(layout.REVIEWS[scope], lambda document: document.append([line]))
