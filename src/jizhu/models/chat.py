"""A chat model: any function from instructions and a prompt to text. An endpoint is one, a host another."""

from collections.abc import Callable
from typing import Annotated, NamedTuple, TypeVar

import msgspec

from jizhu.errors import Unavailable
from jizhu.models.keys import key_for
from jizhu.text.inert import one_line
from jizhu.text.jsontext import without_half_characters
from jizhu.text.masking import mask
from jizhu.text.tokens import count_tokens
from jizhu.translation import tr
from jizhu.workspace import Workspace
from jizhu.workspace.settings import ChatEndpoint

T = TypeVar("T")

_JUNK = (msgspec.DecodeError, UnicodeError, RecursionError)
_LONGEST_PAUSE = 60
"""Nobody waits for this work, so a busy server's Retry-After is honoured."""
_LEAST_SHARE_READ = 0.5
"""Tokenisers differ, but not by this much."""


class Completion(NamedTuple):
    text: str
    tokens: int | None = None
    """Of the prompt and the answer, if the service says."""


Chat = Callable[[str, str], Completion]
"""Raises `Unavailable`."""


class BadAnswer(Unavailable):
    """The model ran, and so was paid for, but what it said cannot be used."""


def ask(chat: Chat, instructions: str, material: str, shape: type[T]) -> T:
    """The model's answer, which must hold one JSON object of this shape."""
    # Models think aloud first, and put their JSON in a fence.
    answer = chat(instructions, material).text.rpartition("</think>")[2].encode(errors="replace").decode()
    found = answer[answer.find("{") : answer.rfind("}") + 1]
    try:
        return msgspec.json.decode(without_half_characters(found.encode()), type=shape, strict=False)
    except _JUNK:
        start = one_line(mask(answer[:1000]))[:80] or "nothing"
        raise BadAnswer(
            tr(
                "The chat model did not answer with the JSON that was asked for ({start}). "
                "Try again, or name an abler model in jizhu.toml.",
                start=start,
            )
        ) from None


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    total_tokens: int | None = None


class _Response(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


class EndpointChat:
    """An OpenAI-compatible `POST {url}/chat/completions`."""

    def __init__(self, settings: ChatEndpoint, key: str | None, command: str) -> None:
        from jizhu.models.endpoint import Endpoint

        self._settings = settings
        self._endpoint = Endpoint(
            settings.url, "/chat/completions", key, settings.timeout_seconds, kind="chat", command=command
        )

    def __call__(self, instructions: str, prompt: str) -> Completion:
        # No temperature, token limit or response format: each is refused by some model or server.
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}]
        endpoint, body = self._endpoint, {"model": self._settings.model, "messages": messages}
        response = endpoint.post(self._settings.parameters | body, patience=_LONGEST_PAUSE)
        if not response.is_success:
            raise endpoint.refusal(response)
        try:
            answer = msgspec.json.decode(without_half_characters(response.content), type=_Response)
        except _JUNK:
            cause = tr("sent no chat completion ({text})", text=endpoint.quote(response.text))
            raise endpoint.failure(
                cause, tr("Check that the URL is that of an OpenAI-compatible API")
            ) from None
        choice, usage = answer.choices[0], answer.usage or _Usage()
        if choice.finish_reason in ("length", "content_filter"):
            remedy = tr("Raise `max_tokens` in [models.chat.parameters], or the server's context length")
            raise BadAnswer(
                str(
                    endpoint.failure(
                        tr("cut its answer short ({finish_reason})", finish_reason=choice.finish_reason),
                        remedy,
                    )
                )
            )
        # Ollama drops the start of a request that is longer than its context, and does not say so.
        sent = count_tokens(instructions + prompt)
        if usage.prompt_tokens in (2048, 4096) and usage.prompt_tokens < sent / _LEAST_SHARE_READ:
            cause = tr("read only {prompt_tokens:,} tokens of the request", prompt_tokens=usage.prompt_tokens)
            remedy = tr("Give it a context of 16,000 tokens or more (OLLAMA_CONTEXT_LENGTH, for Ollama)")
            raise BadAnswer(str(endpoint.failure(cause, remedy)))
        text = choice.message.content or choice.message.refusal or ""
        return Completion(text if "{" in text else endpoint.without_key(text), usage.total_tokens)


def endpoint_chat(workspace: Workspace, command: str) -> Chat | None:
    """That of `[models.chat]`. `command` is what its errors tell the owner to run again."""
    settings = workspace.settings.models.chat
    return EndpointChat(settings, key_for(settings), command) if settings else None
