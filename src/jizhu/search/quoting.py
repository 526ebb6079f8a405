"""Hits as text for a person or a model: neighbours joined, each group under its source and date."""

from collections.abc import Sequence

from jizhu.search.results import Hit


def _label(first: Hit, last: Hit) -> str:
    span = f"-{last.end_line}" if last.end_line > first.start_line else ""
    notes = [
        first.date and str(first.date) not in first.path and str(first.date),
        first.status == "superseded" and f"SUPERSEDED on {first.until}",
        first.kind == "chat" and "quoted from a past chat",
        first.scope == "shared" and "shared",
    ]
    said = ", ".join(note for note in notes if isinstance(note, str))
    trail = [title for title in first.heading.split(" > ") if not title.startswith(str(first.date))]
    return (
        f"{first.path}:{first.start_line}{span}"
        + (f" ({said})" if said else "")
        + f"  {' > '.join(trail[-2:])}".rstrip()
    )


def _adjoin(one: Hit, other: Hit) -> bool:
    alike = (one.path, one.heading, one.status, one.date) == (
        other.path,
        other.heading,
        other.status,
        other.date,
    )
    return alike and 1 in (other.start_line - one.end_line, one.start_line - other.end_line)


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
            lines += [f"  {line}" for line in hit.text.splitlines()]
            if hit.explain:
                parts = ", ".join(f"{name} {value:+.2f}" for name, value in hit.explain.items() if value)
                lines.append(f"    [{hit.id}] score {hit.score:.2f}: {parts}")
    return "\n".join(lines)
