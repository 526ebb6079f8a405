"""Which chat model `reflect` has, under the same daily cap as learning."""

from contextlib import suppress

from msgspec.structs import replace

from jizhu.errors import Unavailable
from jizhu.learning.metering import Metered
from jizhu.learning.progress import account
from jizhu.learning.schedule import learn_when_due, must_wait, unattended_chats
from jizhu.models.chat import Chat, endpoint_chat
from jizhu.search.searcher import Searcher
from jizhu.upkeep.reflect.reflection import reflect
from jizhu.upkeep.results import Action, Reflection
from jizhu.workspace import Workspace


def learn_and_reflect(workspace: Workspace, searcher: Searcher, *, hurried: bool) -> Reflection:
    """With `[models.chat]`, if it is set."""
    workspace.require()
    learned = learn_when_due(workspace, lambda: searcher, None, "", urgent=True)
    chat = endpoint_chat(workspace, "jizhu reflect")
    result = reflect(workspace, searcher, False, chat and Metered(workspace, chat), hurried=hurried)
    if learned is None:
        return result
    actions = [Action("learn", None, change.paths[0], change.summary) for change in learned.applied]
    return replace(result, actions=actions + result.actions, warnings=learned.warnings + result.warnings)


def reflect_once_a_day(workspace: Workspace, searcher: Searcher, chat: Chat | None, host: str) -> None:
    """The nightly job cannot reach a host's model, so it serves digests and conflicts after learning."""
    if chat is None or host not in unattended_chats(workspace, chat, host) or must_wait(workspace):
        return
    with account(workspace) as held:
        is_due, held.reflected_on = held.reflected_on != workspace.today(), workspace.today()
    if is_due and not workspace.settings.models.chat:
        with suppress(Unavailable):  # it changes nothing, and tomorrow is soon enough
            reflect(workspace, searcher, False, Metered(workspace, chat), hurried=True)
