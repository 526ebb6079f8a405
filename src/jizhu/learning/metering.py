"""The daily cap on tokens."""

from jizhu.errors import TooSlow, Unavailable
from jizhu.learning.progress import account
from jizhu.models.chat import BadAnswer, Chat, Completion
from jizhu.text.tokens import count_tokens
from jizhu.translation import tr
from jizhu.workspace import Workspace

_ANSWER_TOKENS = 500


class CapReached(Unavailable):
    pass


class Metered:
    """A call is booked before it is made, so that one which hangs or is killed still counts."""

    def __init__(self, workspace: Workspace, chat: Chat) -> None:
        self._workspace, self._chat = workspace, chat
        self.tokens = 0

    def _book(self, tokens: int, cap: int | None = None) -> None:
        with account(self._workspace) as held:
            if cap is not None and held.spent + tokens > cap:
                raise CapReached(
                    tr(
                        "The day's {cap:,} tokens for the chat model are spent. The rest waits for "
                        "tomorrow, or for a higher `daily_tokens` under [learning] in jizhu.toml.",
                        cap=cap,
                    )
                )
            held.spent = max(held.spent + tokens, 0)
        self.tokens += tokens

    def __call__(self, instructions: str, prompt: str) -> Completion:
        sent = count_tokens(instructions) + count_tokens(prompt)
        self._book(booked := sent + _ANSWER_TOKENS, self._workspace.settings.learning.daily_tokens)
        try:
            completion = self._chat(instructions, prompt)
        except Unavailable as error:
            # A service that is down or refuses costs nothing, but one that was too slow has done the work.
            if not isinstance(error, BadAnswer | TooSlow):
                self._book(-booked)
            raise
        self._book((completion.tokens or sent + count_tokens(completion.text)) - booked)
        return completion
