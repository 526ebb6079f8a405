"""A typed `learn` with no endpoint: each conversation goes to the host that it took place in."""

import json

import msgspec

from jizhu.errors import Unavailable
from jizhu.hosts.desk import installed
from jizhu.hosts.openclaw.host_model import HOST
from jizhu.hosts.openclaw.program import Host
from jizhu.learning.batches import unread
from jizhu.learning.learner import Learned
from jizhu.learning.progress import CURSOR
from jizhu.memory import Memory

_GATEWAY_MILLISECONDS = 280_000


def _in_gateway(memory: Memory, imported: bool) -> Learned:
    """The gateway does the work, so that no conversation stands on a command line."""
    asked = json.dumps({"workspace": str(memory.path), "imported": imported})
    step = Host().json(
        "gateway", "call", "jizhu.learn", "--params", asked, "--timeout", str(_GATEWAY_MILLISECONDS)
    )
    if step.get("error"):
        raise Unavailable(step["error"])
    return msgspec.convert(step["result"], Learned)


def learn_through_hosts(memory: Memory, imported: bool) -> Learned:
    workspace = memory.workspace
    chats = installed.chats(workspace.root)
    waiting = {entry.host for entry in unread(workspace, CURSOR.read(workspace), imported=imported)}
    if workspace.settings.models.chat or HOST not in waiting:
        return memory.learn(imported=imported, hosts=chats)
    result = _in_gateway(memory, imported)
    if waiting & chats.keys():
        rest = memory.learn(imported=imported, hosts=chats)
        result = Learned(
            result.applied + rest.applied,
            result.refused + rest.refused,
            rest.waiting,
            result.tokens + rest.tokens,
            result.warnings + rest.warnings,
        )
    return result
