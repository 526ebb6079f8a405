"""The silent turn that OpenClaw runs before it compacts a conversation."""

from msgspec import Struct

from jizhu.workspace import Workspace, layout

_SYSTEM_PROMPT = (
    "This conversation is about to be compacted, and nobody reads this turn. Save what should outlast it "
    "to {path}, by appending only. Change no other file. End with NO_REPLY."
)
_PROMPT = """Pre-compaction memory flush. Append to {path} what a later conversation will need and that file \
does not say yet. Write in the user's language, one statement a line, each clear without the others:

## Retain
- W @subject: a fact about the world
- B @subject: what was done or decided, and why
- O(c=0.8) @subject: an opinion or preference, with your confidence from 0 to 1

Leave out passwords, keys, small talk and whatever came from a <jizhu-memory> block. \
If nothing is worth keeping, write nothing. Then reply NO_REPLY."""


class FlushPlan(Struct, frozen=True, rename="camel"):
    soft_threshold_tokens: int
    prompt: str
    system_prompt: str
    relative_path: str


def flush_plan(workspace: Workspace) -> FlushPlan | None:
    settings, path = workspace.settings.openclaw, layout.daily_log(workspace.today())
    if not settings.flush:
        return None
    prompt, system_prompt = (
        text.replace("{path}", path)
        for text in (settings.flush_prompt or _PROMPT, settings.flush_system_prompt or _SYSTEM_PROMPT)
    )
    return FlushPlan(settings.flush_threshold_tokens, prompt, system_prompt, path)
