"""Whether the backup and the sync work, by what they last recorded. Neither git nor the network is asked."""

from collections.abc import Iterator
from datetime import timedelta

from jizhu.backup import last_outcome
from jizhu.doctor.findings import Finding, Severity, command
from jizhu.search.survey import Survey
from jizhu.sync.health import sync_problems
from jizhu.translation import tr

_OVERDUE = timedelta(days=2)


def _backup_problems(survey: Survey) -> Iterator[tuple[Severity, str]]:
    outcome = last_outcome(survey.workspace)
    if outcome is None:
        if survey.corpus.size:
            yield "info", tr("No backup has been made here yet.")
        return
    if outcome.error:
        yield "error", tr("The last backup failed. {error}", error=outcome.error)
    elif (age := survey.now - outcome.at) > _OVERDUE:
        yield (
            "warning",
            tr("The last backup is {days} days old. See that it is still scheduled.", days=age.days),
        )
    if outcome.push_error:
        yield (
            "error",
            tr(
                "The last push failed, so the newest backups are on this machine alone. {push_error}",
                push_error=outcome.push_error,
            ),
        )
    yield from (("warning", warning) for warning in outcome.warnings)


def backup(survey: Survey) -> Iterator[Finding]:
    for severity, message in _backup_problems(survey):
        yield Finding("backup", severity, message, [], command("backup"))
    if (outcome := last_outcome(survey.workspace)) and outcome.stopped:
        # The remedy that can do no harm comes first: resuming sends memory away.
        leave, resume = command("backup", "leave"), outcome.stopped.split("`")[1]
        yield Finding("backup", "error", outcome.stopped, [], leave, [resume])


def sync(survey: Survey) -> Iterator[Finding]:
    for found in sync_problems(survey.workspace):
        yield Finding(
            "sync", found.severity, found.message, found.refs, found.remedy, list(found.alternatives)
        )
