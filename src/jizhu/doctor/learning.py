"""Whether learning works, by what it last recorded."""

from collections.abc import Iterator

from jizhu.doctor.findings import Finding, command
from jizhu.learning.status import status
from jizhu.search.survey import Survey


def learning(survey: Survey) -> Iterator[Finding]:
    found = status(survey.workspace)
    if found.failure:
        message = f"Learning last failed, and {found.waiting} messages wait unread. {found.failure}"
        yield Finding("learning", "warning", message, [], command("learn"))
    elif found.set_aside:
        message = f"The chat model failed on {found.set_aside} messages so often that they were set aside."
        yield Finding("learning", "warning", message, [], command("learn"))
    if today := [refused for refused in found.refused if (survey.workspace.now() - refused.at).days < 1]:
        message = f"The checks refused {len(today)} of the chat model's edits in the last day. {today[0].why}"
        yield Finding("learning-refused", "info", message, [], command("status", "--json"))
