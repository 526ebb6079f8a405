"""The publish gate: a claim before each call of a publishing tool, settled by the call's result."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct

from jizhu.errors import BadInput, JizhuError
from jizhu.memory import Memory
from jizhu.text.tokens import clip
from jizhu.workspace import Workspace
from jizhu.workspace.settings import PublishTool

_TITLES = ("title", "标题", "headline", "subject")
_BODIES = ("text", "content", "message", "body", "caption", "status", "markdown", "command")
_CHANNELS = ("channel", "platform")
_TITLE_TOKENS = 200
_UNSURE = re.compile(
    r"time[d -]*out|abort|cancel|interrupt|killed|hang up|connection (?:reset|closed|lost)|ECONNRESET|EPIPE"
    r"|fetch failed|\b50[0234]\b|超时",
    re.IGNORECASE,
)
_URL = re.compile(r"https?://[^\s\"'<>\\)）。，]{1,500}")


class Call(Struct, frozen=True, kw_only=True, rename="camel"):
    workspace: str
    tool: str
    arguments: dict[str, Any]
    channel: str | None = None
    chat: str | None = None
    """Where this turn's own reply goes."""
    held: list[str] = []
    """Claims that the agent took by hand in this conversation, and has not used."""


class Verdict(Struct, frozen=True):
    claim: str | None = None
    refusal: str | None = None


class Outcome(Struct, frozen=True, kw_only=True):
    workspace: str
    claim: str
    error: str | None = None
    status: str | None = None
    """What the result's details say, as `exec` reports a command that is still running."""
    text: str = ""


def _rules(workspace: Workspace) -> list[PublishTool]:
    named = workspace.settings.openclaw.publish_tools
    return [PublishTool(rule) if isinstance(rule, str) else rule for rule in named]


def publishing_tools(workspace: Workspace) -> list[str]:
    return [rule.tool for rule in _rules(workspace)]


def _strings(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Every text in the arguments with its dotted name, the outer ones first."""
    if isinstance(value, dict):
        for key, inner in sorted(value.items(), key=lambda item: isinstance(item[1], dict | list)):
            yield from _strings(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner, name)
    elif value is not None and str(value).strip():
        yield name, str(value)


def _argument(call: Call, names: Collection[str | None]) -> str | None:
    texts = list(_strings(call.arguments))
    found = (text for name in names for path, text in texts if name and f".{path}".endswith(f".{name}"))
    return next(found, None)


def _is_chat_reply(call: Call) -> bool:
    if call.tool != "message":
        return False
    if call.arguments.get("action", "send") not in ("send", "broadcast"):
        return True  # a reaction, an edit or a read
    target = _argument(call, ("target", "to", "targets"))
    same_channel = call.arguments.get("channel") in (None, "", call.channel)
    return same_channel and (target is None or f":{target}".endswith(f":{call.chat}"))


def _match(rule: PublishTool, call: Call) -> dict[str, str] | None:
    """What the rule's pattern captured, or None if the rule is not about this call."""
    if rule.tool != call.tool:
        return None
    try:
        found = re.search(rule.matching or "", "\n".join(text for _, text in _strings(call.arguments)))
    except re.error as error:
        raise BadInput(f"jizhu.toml: `matching` for {rule.tool} is no regular expression: {error}.") from None
    return found.groupdict() if found else None


def _claim(workspace: Workspace, memory: Memory, call: Call) -> Verdict:
    matches = ((rule, _match(rule, call)) for rule in _rules(workspace))
    rule, captured = next(((rule, found) for rule, found in matches if found is not None), (None, {}))
    if rule is None or _is_chat_reply(call):
        return Verdict()
    everything = " ".join(text for _, text in sorted(_strings(call.arguments)))
    title = captured.get("title") or _argument(call, (rule.title_argument, *_TITLES, *_BODIES)) or everything
    channel = captured.get("channel") or _argument(call, [rule.channel_argument]) or rule.channel
    channel = channel or _argument(call, ("target", "to") if call.tool == "message" else _CHANNELS)
    decision = memory.publish_claim(channel or call.tool, clip(title, _TITLE_TOKENS)[:2000])
    if decision.granted or (decision.state == "claimed" and decision.id in call.held):
        return Verdict(claim=decision.id)
    return Verdict(refusal=f"jizhu blocked a repeat. {decision.reason} Tell the owner; do not reword it.")


def admit(workspace: Workspace, memory: Memory, call: Call) -> Verdict:
    try:
        return _claim(workspace, memory, call)
    except JizhuError as error:
        return Verdict(refusal=f"jizhu could not check that this is unpublished, so it was not sent. {error}")


def settle(memory: Memory, outcome: Outcome) -> None:
    """After a time-out the post may well be out, so that claim stays until someone has looked."""
    if outcome.status in ("running", "approval-pending", "timeout"):
        return
    if outcome.error is None:
        url = _URL.search(outcome.text)
        memory.publish_done(outcome.claim, url=url[0].rstrip(".,") if url else None)
    elif not _UNSURE.search(f"{outcome.error}\n{outcome.text}"):
        memory.publish_release(outcome.claim)
