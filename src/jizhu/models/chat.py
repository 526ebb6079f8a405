"""A chat model behind an OpenAI-compatible `POST {url}/chat/completions`."""

from typing import Annotated, TypeVar

import msgspec

from jizhu.models.endpoint import Endpoint

T = TypeVar("T")

_JUNK = (msgspec.DecodeError, UnicodeError, RecursionError)


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]


class ChatModel:
    def __init__(self, url: str, model: str, api_key: str | None, timeout: float) -> None:
        self._endpoint = Endpoint(
            url, "/chat/completions", api_key, timeout, kind="chat", command="jizhu reflect"
        )
        self.name = model

    def ask(self, instructions: str, material: str, shape: type[T]) -> T:
        """The model's answer, which must hold one JSON object of this shape. Raises `Unavailable`."""
        # No temperature, token limit or response format: each is refused by some model or server.
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        endpoint = self._endpoint
        response = endpoint.post({"model": self.name, "messages": messages})
        if not response.is_success:
            raise endpoint.refusal(response)
        try:
            message = msgspec.json.decode(response.content, type=_Completion).choices[0].message
        except _JUNK:
            cause = f"sent no chat completion ({endpoint.quote(response.text)})"
            raise endpoint.failure(cause, "Check that the URL is that of an OpenAI-compatible API") from None
        # Models think aloud first, and put their JSON in a fence.
        answer = (message.content or message.refusal or "").rpartition("</think>")[2]
        try:
            return msgspec.json.decode(
                answer[answer.find("{") : answer.rfind("}") + 1], type=shape, strict=False
            )
        except _JUNK:
            cause = f"did not answer with the JSON that was asked for ({endpoint.quote(answer)})"
            raise endpoint.failure(cause, "Try again, or name an abler model in jizhu.toml") from None
