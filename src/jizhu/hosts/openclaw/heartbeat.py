"""What a heartbeat is told beside the standing block: its checklist, and what has newly gone wrong."""

import hashlib
import time
from collections.abc import Collection
from typing import TYPE_CHECKING

from jizhu.conversation.boot import Held
from jizhu.hosts.spaces import Space
from jizhu.hosts.waiting import within
from jizhu.text.inert import one_line, quoted_block
from jizhu.text.tokens import clip
from jizhu.workspace import disk

if TYPE_CHECKING:
    from jizhu.doctor.findings import Finding

_BUDGET = 1500
_ERRORS_AT_ONCE = 5
_TOLD_FILE = "heartbeat-told"
_NOTICE = "jizhu's health check found something new. Tell the owner of an error, with its remedy, once."


def _key(finding: "Finding") -> str:
    """Not the message, whose counts and times change while the fault stays the same."""
    files = sorted({ref.rpartition(":")[0] or ref for ref in finding.refs})
    return hashlib.sha256(ascii((finding.check, files, finding.remedy)).encode()).hexdigest()[:16]


def _news(space: Space, findings: list["Finding"]) -> str:
    """A fault that was mended and comes back is new again."""
    file = space.files.local(_TOLD_FILE)
    told = set(file.read_text("ascii", "replace").split()) if file.exists() else set()
    errors = [f for f in findings if f.severity == "error" and _key(f) not in told][:_ERRORS_AT_ONCE]
    doubts = [f for f in findings if f.check == "possible-conflict" and _key(f) not in told]
    lines = [f"- Error: {clip(one_line(f.message), 120)} Remedy: {one_line(f.remedy)}" for f in errors]
    if doubts:
        lines.append("- Some notes may contradict each other. Judge them yourself with memory_conflicts.")
    now_told = (told & set(map(_key, findings))) | set(map(_key, (*errors, *doubts)))
    if now_told != told:
        with disk.reporting(file):
            disk.replace(file, "\n".join(sorted(now_told)).encode())
    return quoted_block(_NOTICE, "\n".join(lines)) if lines else ""


def briefing(space: Space, skip: Collection[str], held: Held | None, seconds: float) -> str:
    deadline = time.monotonic() + seconds
    work = within(
        seconds,
        "The work state",
        lambda: space.memory.boot(heartbeat=True, skip=skip, budget=_BUDGET, held=held).text,
    )
    health = within(deadline - time.monotonic(), "The health check", space.memory.doctor)
    news = within(1, "The health report", lambda: _news(space, health.findings)) if health else None
    return "\n".join(block for block in (work, news) if block)
