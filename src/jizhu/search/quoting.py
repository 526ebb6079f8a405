"""Hits as text for a person or a model: neighbours joined, each group under its source and date."""

from collections.abc import Sequence
from operator import attrgetter

from jizhu.language.relative_dates import with_dates
from jizhu.search.results import Hit

_source = attrgetter("path", "heading", "status", "date", "until", "speaker", "project")
SPEAKERS = {
    "owner": "the owner",
    "agent": "the agent",
    "outside": "the agent, from outside sources, unchecked",
}


def _label(first: Hit, last: Hit) -> str:
    span = f"-{last.end_line}" if last.end_line > first.start_line else ""
    notes = [
        first.date and str(first.date) not in first.path and str(first.date),
        first.status == "superseded" and f"SUPERSEDED on {first.until}",
        first.status == "current" and first.until and f"holds until {first.until}",
        first.speaker and first.speaker != "owner" and f"said by {SPEAKERS[first.speaker]}",
        first.kind == "chat" and not first.speaker and "quoted from a past chat",
        first.project and first.project not in first.path and f"project {first.project}",
        first.scope == "shared" and "shared",
    ]
    said = ", ".join(note for note in notes if isinstance(note, str))
    trail = [title for title in first.heading.split(" > ") if not title.startswith(str(first.date))]
    return (
        f"{first.path}:{first.start_line}{span}"
        + (f" ({said})" if said else "")
        + f"  {' > '.join(trail[-2:])}".rstrip()
    )


def dated_text(hit: Hit) -> str:
    """With the day that its "tomorrow" meant."""
    is_prose = hit.kind != "snippet" and "```" not in hit.text
    return with_dates(hit.text, hit.date) if hit.date and is_prose else hit.text


def _adjoin(one: Hit, other: Hit) -> bool:
    return _source(one) == _source(other) and 1 in (
        other.start_line - one.end_line,
        one.start_line - other.end_line,
    )


def quote_hits(hits: Sequence[Hit]) -> str:
    groups: list[list[Hit]] = []
    for hit in hits:
        group = next((g for g in groups if any(_adjoin(member, hit) for member in g)), None)
        if group is None:
            groups.append([hit])
        else:
            group.append(hit)
    lines = []
    for group in groups:
        group.sort(key=lambda hit: hit.start_line)
        lines.append(_label(group[0], group[-1]))
        for hit in group:
            if hit.answers:
                lines.append(f"  (in answer to {SPEAKERS[hit.answers.speaker]}: {hit.answers.text})")
            lines += [f"  {line}" for line in dated_text(hit).splitlines()]
            if hit.explain:
                parts = ", ".join(f"{name} {value:+.2f}" for name, value in hit.explain.items() if value)
                lines.append(f"    [{hit.id}] score {hit.score:.2f}: {parts}")
    return "\n".join(lines)
