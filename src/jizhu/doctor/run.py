"""Runs every check."""

from collections.abc import Callable, Iterator
from functools import partial

from jizhu.changes import change
from jizhu.doctor import (
    ageing,
    backups,
    contradictions,
    files,
    hot_memory,
    learning,
    links,
    outdated,
    publishing,
    secrets,
)
from jizhu.doctor.findings import Finding, Health, command, editing
from jizhu.errors import JizhuError
from jizhu.search.searcher import Searcher
from jizhu.search.survey import Survey
from jizhu.translation import tr
from jizhu.workspace import Workspace, clock
from jizhu.workspace.settings import SETTINGS_FILE

_CHECKS: tuple[Callable[[Survey], Iterator[Finding]], ...] = (
    hot_memory.hot_budget,
    hot_memory.missing_retain,
    ageing.stale_session_state,
    contradictions.contradictions,
    outdated.outdated_notes,
    publishing.duplicate_publish,
    publishing.open_claims,
    ageing.stale_tasks,
    links.broken_pointers,
    secrets.plain_secrets,
    secrets.key_and_names,
    files.unreadable,
    files.merge_markers,
    files.held_lock,
    learning.learning,
    backups.backup,
    backups.sync,
    ageing.stale_standards,
)
_FIXES: tuple[Callable[[Survey], Iterator[str]], ...] = (
    files.keep_both_sides,
    files.remove_drafts,
    links.follow_moves,
    secrets.close_key_file,
)
_SEVERITIES = ("error", "warning", "info")


def doctor(workspace: Workspace, searcher: Searcher, *, fix: bool, hurried: bool, progress: bool) -> Health:
    workspace.require()
    try:
        clock.zone_named(workspace.settings.timezone)
    except JizhuError as error:
        message = tr("{error} Nothing else can be checked until then.", error=error)
        return Health(
            False, [Finding("unreadable", "error", message, [SETTINGS_FILE], editing(SETTINGS_FILE))], []
        )
    fixed: list[str] = []
    findings: list[Finding] = []
    failures: dict[str, Finding] = {}
    look = partial(Survey, workspace, searcher, hurried=hurried, thorough=fix, progress=progress)
    if fix:
        searcher.corpus()  # a first, long read of the files should not keep other writers waiting
        with change(workspace, by="upkeep") as draft:
            for mend in _FIXES:
                try:
                    with change(workspace):
                        fixed += list(mend(look()))
                except JizhuError as error:
                    failures[str(error)] = Finding(
                        "fix", "warning", str(error), [], command("doctor", "--fix")
                    )
            draft.summary = " ".join(fixed)
    survey = look()
    for check in _CHECKS:
        try:
            findings.extend(check(survey))
        except JizhuError as error:  # one check that cannot run hides no other
            failures[str(error)] = Finding("unreadable", "error", str(error), [], command("doctor"))
    findings += failures.values()
    findings.sort(key=lambda finding: _SEVERITIES.index(finding.severity))
    return Health(all(finding.severity != "error" for finding in findings), findings, fixed)
