"""The open pairs as findings."""

import re
from collections.abc import Iterator

from jizhu.conflicts.pairs import Pair, Side, open_conflicts
from jizhu.doctor.findings import Finding, command, editing
from jizhu.search.survey import Survey
from jizhu.text.tokens import clip
from jizhu.translation import tr
from jizhu.workspace import layout
from jizhu.workspace.settings import SETTINGS_FILE

_FORBIDDING = re.compile(r"必须|不[要得许准能]|禁止|\b(?:never|must|always|not|no)\b|n't", re.IGNORECASE)


def _is_shared(side: Side) -> bool:
    return layout.scope_of(side.path) != "private"


def _standing(side: Side) -> tuple[bool, int, bool]:
    """Which side to suggest: the team's, else the newer, else the stricter, which is the safer mistake."""
    return _is_shared(side), side.date.toordinal() if side.date else 0, bool(_FORBIDDING.search(side.text))


def _finding(pair: Pair) -> Finding:
    likelier, other = sorted((pair.a, pair.b), key=_standing, reverse=True)
    keeping = [command("conflict", "keep", likelier.id, other.id)]
    if _is_shared(other) == _is_shared(likelier):
        keeping.append(command("conflict", "keep", other.id, likelier.id))
    dismissal = command("conflict", "dismiss", pair.a.id, pair.b.id)
    first, second = (f'"{clip(side.text, 60)}" ({side.id})' for side in (pair.a, pair.b))
    message = f"{first} {'contradicts' if pair.sure else 'may contradict'} {second}. {pair.reason}"
    refs = [f"{side.path}:{side.line}" for side in (pair.a, pair.b)]
    if pair.sure:
        return Finding("conflict", "error", message, refs, keeping[0], [*keeping[1:], dismissal])
    return Finding(
        "possible-conflict",
        "warning",
        tr("{message} Dismiss it only if both hold.", message=message),
        refs,
        dismissal,
        keeping,
    )


def contradictions(survey: Survey) -> Iterator[Finding]:
    found = open_conflicts(survey)
    yield from map(_finding, found.conflicts)
    if found.unjudged:
        message = tr(
            "{unjudged:,} pairs of similar rules have been compared by their wording only, so far.",
            unjudged=found.unjudged,
        )
        yield Finding("backlog", "info", message, [], command("conflict", "list"))
    if found.degraded and (survey.settings.models.encoder != "none" or survey.settings.models.embeddings):
        yield Finding(
            "model", "info", found.degraded, [], command("conflict", "list"), [editing(SETTINGS_FILE)]
        )
