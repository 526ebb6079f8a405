"""The tools that a model may call, defined once for OpenClaw and for MCP."""

from typing import Any

from jizhu.errors import BadInput
from jizhu.memory import Memory
from jizhu.tools.notes import Boot, Conflicts, Forget, Get, Remember, Search, Undo
from jizhu.tools.tool import Caller, Tool
from jizhu.tools.work import Knowledge, Publish, Tasks

TOOLS: dict[str, type[Tool]] = {
    tool.name: tool
    for tool in (Search, Get, Remember, Forget, Undo, Boot, Tasks, Knowledge, Publish, Conflicts)
}

__all__ = ["TOOLS", "Caller", "call"]


def call(memory: Memory, caller: Caller, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The result as plain JSON values. Raises `JizhuError`, worded so that a model can mend its call."""
    if name not in TOOLS:
        raise BadInput(f'There is no tool "{name}". Use one of: {", ".join(TOOLS)}.')
    with memory._as_agent():
        return TOOLS[name].call(memory, caller, arguments)
