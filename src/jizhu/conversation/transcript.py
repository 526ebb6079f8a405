"""A transcript as chat APIs and hosts give it, reduced to what the owner typed and the agent replied."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from jizhu.errors import BadInput
from jizhu.language.messages import typed_text
from jizhu.text.normal import bare
from jizhu.text.patterns import regex
from jizhu.translation import tr

REPLY_CHARACTERS = 4000
"""Of a longer reply, the start and the end are kept."""

_SPEAKERS = {"human": "user", "用户": "user", "ai": "assistant", "model": "assistant", "助手": "assistant"}
_TOOLS = {"tool", "toolresult", "function"}
_NOBODY = {"system", "developer", *_TOOLS}
_TEXT_PARTS = (None, "text", "input_text", "output_text")
_CALL_PARTS = ("toolCall", "tool_use", "tool_call", "function_call", "server_tool_use")
_THINKING = r"(?:think|thinking|thought|reasoning|antthinking)"
# Some servers leave out the opening tag, and a reply that was cut off lacks the closing one.
_REASONING = regex(
    rf"<({_THINKING})>.*?(?:</\1>|\Z)|\A(?:(?!<{_THINKING}>).)*?</{_THINKING}>|</?final>", re.DOTALL | re.I
)
_OUTSIDE_TOOL = regex(r"web|fetch|brows|http|url|mcp|mail|(?<!memory_)search", re.IGNORECASE)


class Said(NamedTuple):
    text: str
    is_reply: bool = False
    tainted: bool = False
    id: str | None = None


def without_reasoning(reply: str) -> str:
    return _REASONING.sub("", reply).strip() if "<" in reply else reply.strip()


def reply_text(reply: str) -> str:
    """Empty for a reply that only the host reads, such as NO_REPLY."""
    return typed_text(without_reasoning(reply))


def cut(reply: str) -> str:
    """After masking, or half a secret might get past it."""
    if len(reply) <= REPLY_CHARACTERS:
        return reply
    return f"{reply[: REPLY_CHARACTERS * 3 // 4]} […] {reply[-REPLY_CHARACTERS // 4 :]}"


def _parts(content: str | list[Any]) -> list[Mapping[str, Any]]:
    parts = content if isinstance(content, list) else [content]
    return [part if isinstance(part, Mapping) else {"text": part} for part in parts]


def _text(parts: list[Mapping[str, Any]]) -> str:
    shown = (
        part.get("text") for part in parts if part.get("type") in _TEXT_PARTS and not part.get("thought")
    )
    return "\n".join(text for text in shown if isinstance(text, str)).encode(errors="replace").decode()


def _calls(message: Mapping[str, Any], parts: list[Mapping[str, Any]]) -> list[str]:
    listed = message.get("tool_calls")
    calls = [call for call in listed if isinstance(call, Mapping)] if isinstance(listed, list) else []
    calls += [part for part in parts if part.get("type") in _CALL_PARTS]
    named = (call["function"] if isinstance(call.get("function"), Mapping) else call for call in calls)
    return [str(call.get("name")) for call in named]


def _is_from_outside(message: Mapping[str, Any], tools: list[str]) -> bool:
    """The host's mark decides. Without one, the names of the turn's tools do."""
    marks = message.get("__openclaw")
    if isinstance(marks, Mapping) and (
        marks.get("turnTainted") or marks.get("resultContentSource") == "network"
    ):
        return True
    return bool(message.get("tainted")) or any(map(_OUTSIDE_TOOL.search, tools))


def _role(message: Mapping[str, Any], number: int) -> str:
    role = message.get("role")
    role = _SPEAKERS.get(bare(role), bare(role)) if isinstance(role, str) else None
    is_text = isinstance(message.get("content") or "", str | list)
    if not role or not is_text or (role == "user" and "content" not in message):
        raise BadInput(
            tr(
                'Message {number} is not like {{"role": "user", "content": "text"}}. Correct it.',
                number=number,
            )
        )
    return role


def spoken(messages: Iterable[Mapping[str, Any]]) -> Iterator[Said]:
    """Content is text, or the list of parts that chat APIs use. What precedes a tool call is no reply."""
    roles, tainted = set(), False
    for number, message in enumerate(messages, 1):
        roles.add(role := _role(message, number))
        parts = _parts(message.get("content") or "")
        text, calls = _text(parts), _calls(message, parts)
        known_as = None if message.get("id") is None else str(message["id"])
        if role == "user" and text.strip():
            tainted = False
            yield Said(typed_text(text), id=known_as)
        tool = [str(message.get("toolName") or message.get("name"))] if role in _TOOLS else []
        tainted = tainted or _is_from_outside(message, calls + tool)
        if role == "assistant" and not calls and (reply := reply_text(text)):
            yield Said(reply, True, tainted, known_as)
    if roles.isdisjoint(_SPEAKERS.values()) and (unknown := roles - _NOBODY):
        raise BadInput(
            tr(
                'No message has the role "user" or "assistant". Rename "{unknown}" to one.',
                unknown=min(unknown)[:40],
            )
        )
