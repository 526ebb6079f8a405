"""Whether learning works, by what it last recorded."""

from collections.abc import Iterator

from jizhu.doctor.findings import Finding, command
from jizhu.learning.status import status
from jizhu.search.survey import Survey
from jizhu.translation import tr


def learning(survey: Survey) -> Iterator[Finding]:
    found = status(survey.workspace)
    if found.failure:
        message = tr(
            "Learning last failed, and {waiting} messages wait unread. {failure}",
            waiting=found.waiting,
            failure=found.failure,
        )
        yield Finding("learning", "warning", message, [], command("learn"))
    elif found.set_aside:
        message = tr(
            "The chat model failed on {set_aside} messages so often that they were set aside.",
            set_aside=found.set_aside,
        )
        yield Finding("learning", "warning", message, [], command("learn"))
    if today := [refused for refused in found.refused if (survey.workspace.now() - refused.at).days < 1]:
        message = tr(
            "The checks refused {count} of the chat model's edits in the last day. {why}",
            count=len(today),
            why=today[0].why,
        )
        yield Finding("learning-refused", "info", message, [], command("status", "--json"))
