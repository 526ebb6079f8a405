"""Runs every check."""

from collections.abc import Callable, Iterator

from jizhu.errors import JizhuError
from jizhu.recall.searcher import Searcher
from jizhu.upkeep.doctor import ageing, contradictions, files, hot
from jizhu.upkeep.doctor.findings import Finding, Health, editing
from jizhu.upkeep.doctor.survey import Survey
from jizhu.workspace import Workspace, clock
from jizhu.workspace.settings import SETTINGS_FILE

_CHECKS: tuple[Callable[[Survey], Iterator[Finding]], ...] = (
    hot.hot_budget,
    hot.missing_retain,
    ageing.stale_session_state,
    contradictions.contradictions,
    files.unreadable,
    files.merge_markers,
    files.held_lock,
    ageing.stale_standards,
)
_FIXES: tuple[Callable[[Survey], Iterator[str]], ...] = (files.keep_both_sides, files.remove_drafts)
_SEVERITIES = ("error", "warning", "info")


def doctor(workspace: Workspace, searcher: Searcher, *, fix: bool, hurried: bool) -> Health:
    workspace.require()
    try:
        clock.zone_named(workspace.settings.timezone)
    except JizhuError as error:
        message = f"{error} Nothing else can be checked until then."
        return Health(
            False, [Finding("unreadable", "error", message, [SETTINGS_FILE], editing(SETTINGS_FILE))], []
        )
    fixed = [done for mend in (_FIXES if fix else ()) for done in mend(Survey(workspace, searcher))]
    survey = Survey(workspace, searcher, hurried=hurried)
    findings = [finding for check in _CHECKS for finding in check(survey)]
    findings.sort(key=lambda finding: _SEVERITIES.index(finding.severity))
    return Health(all(finding.severity != "error" for finding in findings), findings, fixed)
