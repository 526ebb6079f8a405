"""`learn`: batches go to the model, and the cursor moves on after each answer that could be used."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Struct

from jizhu.changes import change
from jizhu.changes.history import Change
from jizhu.errors import Unavailable
from jizhu.learning import first_pass
from jizhu.learning.applying import QUEUE, apply_all
from jizhu.learning.batches import Batch, batches, tokens_of, unread, with_substance
from jizhu.learning.checks import check_all
from jizhu.learning.edits import Answer, Checked, Refusal
from jizhu.learning.metering import CapReached, Metered
from jizhu.learning.progress import ACCOUNT, CURSOR, account, day_of
from jizhu.learning.prompt import Prompt, instructions
from jizhu.models.chat import BadAnswer, Chat, ask
from jizhu.records import journal
from jizhu.records.journal import Entry
from jizhu.search.searcher import Searcher
from jizhu.text.tokens import count_tokens
from jizhu.translation import tr
from jizhu.workspace import Workspace

_MOST_EDITS = 80
_REFUSALS_KEPT = 50
_FAILURES_A_RUN = 2


class Learned(Struct):
    applied: list[Change] = []
    refused: list[Refusal] = []
    waiting: int = 0
    """Messages and replies that are still unread."""
    tokens: int = 0
    """What this run spent or, in a dry run, would spend."""
    warnings: list[str] = []


Chats = Mapping[str | None, Chat]
"""The model for each host's conversations. That under None takes all."""


class Learner:
    def __init__(
        self, workspace: Workspace, searcher: Searcher, chats: Chats, *, imported: bool = False
    ) -> None:
        self._workspace, self._searcher, self._imported = workspace, searcher, imported
        self._chats = {host: Metered(workspace, chat) for host, chat in chats.items()}
        self.result, self.failures = Learned(), list[Unavailable]()
        self._failed_before = ACCOUNT.read(workspace).failures

    def _chat_for(self, entry: Entry) -> Metered | None:
        return self._chats.get(None) or self._chats.get(entry.host)

    def _unread(self) -> list[Entry]:
        return unread(self._workspace, CURSOR.read(self._workspace), imported=self._imported)

    def _ask(self, chat: Chat, system: str, prompt: str) -> list[Any]:
        edits = ask(chat, system, prompt, Answer).edits
        if len(edits) > _MOST_EDITS:
            raise BadAnswer(
                tr(
                    "The chat model proposed {count:,} edits at once, so none was made. "
                    "Name an abler model in jizhu.toml.",
                    count=len(edits),
                )
            )
        return edits

    def _apply(self, refused: list[Refusal]) -> None:
        applied, late = apply_all(self._workspace, self._searcher, QUEUE.read(self._workspace))
        self.result.applied += applied
        self.result.refused += refused + late
        if refused or late:
            with account(self._workspace) as held:
                held.refused = [*held.refused, *msgspec.to_builtins(refused + late)][-_REFUSALS_KEPT:]

    def _accept(self, read: Sequence[Entry], passed: list[Checked], refused: list[Refusal]) -> None:
        workspace = self._workspace
        with change(workspace, listed=False), account(workspace) as held:
            cursor = CURSOR.read(workspace)
            for entry in read:
                cursor.read.setdefault(day_of(entry), set()).add(entry.key)
                cursor.strikes.pop(entry.key, None)
            CURSOR.write(workspace, cursor)
            # What was erased or taken off the record while the model read it must not come back as a note.
            still_there = {entry.key for entry in read if entry.text == _text_now(workspace, entry)}
            QUEUE.write(workspace, [c for c in passed if not c.key or c.key in still_there])
            held.failures, held.learned_at, self._failed_before = 0, workspace.now(), 0
            held.failure = held.failure if self.failures else None
        self._apply(refused)

    def _fail(self, entries: Sequence[Entry], error: Unavailable) -> None:
        self.failures.append(error)
        with account(self._workspace) as held:
            # In an outage every batch fails, and none is to blame.
            if isinstance(error, BadAnswer) or not held.failures:
                cursor = CURSOR.read(self._workspace)
                cursor.strikes |= {entry.key: cursor.strikes.get(entry.key, 0) + 1 for entry in entries}
                CURSOR.write(self._workspace, cursor)
            held.failure, held.failed_at, held.failures = str(error), self._workspace.now(), held.failures + 1

    def _read(self, batch: Batch, chat: Chat) -> None:
        prompt = Prompt(self._workspace, self._searcher, batch)
        self._accept(batch.entries, *check_all(prompt, self._ask(chat, instructions(), prompt.text)))

    def _first_pass(self, chat: Chat) -> None:
        workspace = self._workspace
        began = min(CURSOR.read(workspace).read, default=workspace.today())
        for review in list(first_pass.reviews(workspace, self._searcher, began)):
            self._accept((), *review.check_all(self._ask(chat, first_pass.INSTRUCTIONS, review.text)))

    @contextmanager
    def _attempt(self, entries: Sequence[Entry]) -> Iterator[None]:
        try:
            yield
        except CapReached:
            raise
        except Unavailable as error:
            self._fail(entries, error)

    def _work(self, entries: list[Entry]) -> None:
        workspace = self._workspace
        for batch in batches(workspace, CURSOR.read(workspace), entries):
            chat = self._chat_for(batch.entries[0])
            if self.failures and ACCOUNT.read(workspace).failures >= _FAILURES_A_RUN + self._failed_before:
                break
            if chat:
                with self._attempt(batch.entries):
                    self._read(batch, chat)
        if self._chats and not (
            self.failures or self._imported or CURSOR.read(workspace).has_made_first_pass
        ):
            with self._attempt(()):
                self._first_pass(next(iter(self._chats.values())))
            if not self.failures or isinstance(self.failures[0], BadAnswer):  # it is not paid for twice
                cursor = CURSOR.read(workspace)
                cursor.has_made_first_pass = True
                CURSOR.write(workspace, cursor)

    def run(self, choose: Callable[[list[Entry]], list[Entry]] = list, wait: float = 600) -> Learned:
        """One learner at a time. The next finds the first one's batches read."""
        workspace = self._workspace
        with workspace.lock(workspace.local("learn.lock")).held(wait):
            workspace.refresh()
            self._apply([])
            try:
                self._work(choose([entry for entry in self._unread() if self._chat_for(entry)]))
            except CapReached as error:
                self.result.warnings.append(str(error))
        self.result.waiting = len(with_substance(workspace, self._unread()))
        self.result.tokens = sum(chat.tokens for chat in self._chats.values())
        return self.result

    def estimate(self) -> Learned:
        """Nothing is sent. The notes that go with each batch are taken at their usual size."""
        workspace, entries = self._workspace, self._unread()
        beside = count_tokens(instructions()) + workspace.settings.budgets.hot + 2000
        tokens = sum(
            tokens_of(b.entries) + beside for b in batches(workspace, CURSOR.read(workspace), entries)
        )
        return Learned(waiting=len(with_substance(workspace, entries)), tokens=tokens)


def _text_now(workspace: Workspace, entry: Entry) -> str | None:
    return next((now.text for now in journal.entries_in(workspace, entry.path) if now.key == entry.key), None)
