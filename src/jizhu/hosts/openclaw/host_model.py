"""An agent's own chat model, which only the plugin can call. The plugin asks for work, and brings answers."""

import logging
import queue
import threading
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from jizhu.errors import JizhuError, TooSlow, Unavailable
from jizhu.memory import Memory
from jizhu.models.chat import Completion
from jizhu.translation import tr

HOST = "openclaw"

_STEP_SECONDS = 20
"""The plugin takes a child that is long in answering for hung."""
_ANSWER_SECONDS = 300

log = logging.getLogger("jizhu")


class Visit(Struct, frozen=True):
    workspace: str
    run: str
    """The same for all visits of one round of learning."""
    urgent: bool = False
    typed: bool = False
    imported: bool = False
    text: str | None = None
    """The model's answer to the last step."""
    error: str | None = None


class Step(Struct, frozen=True, omit_defaults=True):
    """With no field set, the work goes on, and the plugin visits again."""

    system: str | None = None
    prompt: str | None = None
    done: bool = False
    result: Any = None
    error: str | None = None


class Errand:
    """One round of learning in a thread of its own, which stops wherever it needs the model."""

    def __init__(self, memory: Memory, visit: Visit, then: Callable[[], None]) -> None:
        self.run = visit.run
        self._steps, self._answers = queue.SimpleQueue[Step](), queue.SimpleQueue[Visit]()
        threading.Thread(target=self._work, args=(memory, visit, then), daemon=True).start()

    def _chat(self, system: str, prompt: str) -> Completion:
        self._steps.put(Step(system, prompt))
        try:
            answer = self._answers.get(timeout=_ANSWER_SECONDS)
        except queue.Empty:
            raise TooSlow(tr("OpenClaw's model did not answer in time. See the gateway's log.")) from None
        if not answer.text:
            # The gateway gives its own time-out only in words.
            kind = TooSlow if "time" in (answer.error or "").lower() else Unavailable
            raise kind(
                tr(
                    "OpenClaw's model failed: {error}. See the gateway's log.",
                    error=answer.error or tr("no text"),
                )
            )
        return Completion(answer.text)

    def _work(self, memory: Memory, visit: Visit, then: Callable[[], None]) -> None:
        try:
            result = (
                memory.learn(imported=visit.imported, hosts={HOST: self._chat})
                if visit.typed
                else memory.learn_when_due(self._chat, HOST, urgent=visit.urgent)
            )
            if result and result.applied:
                then()
            self._steps.put(Step(done=True, result=result if visit.typed else None))
        except Exception as error:
            if not isinstance(error, JizhuError):
                log.exception("Learning failed.")
            self._steps.put(Step(done=True, error=str(error)))

    def step(self, visit: Visit) -> Step:
        if visit.text is not None or visit.error is not None:
            self._answers.put(visit)
        try:
            return self._steps.get(timeout=_STEP_SECONDS)
        except queue.Empty:
            return Step()


class Errands:
    def __init__(self) -> None:
        self._running: dict[str, Errand] = {}

    def visit(self, memory: Memory, visit: Visit, then: Callable[[], None]) -> Step:
        if visit.run not in self._running:
            if visit.text is not None or visit.error is not None:  # for a child that has died since
                return Step(done=True, error=tr("jizhu's Python process was restarted. Try again."))
            self._running[visit.run] = Errand(memory, visit, then)
        step = self._running[visit.run].step(visit)
        if step.done:
            del self._running[visit.run]
        return step
