"""What a text costs in a model's context, estimated without loading a vocabulary."""

import math

from jizhu.text.patterns import regex

_PIECE = regex(r"[A-Za-z]{1,7}|\d{1,3}|[!-/:-@\[-`{-~]{1,3}|\n+|[^\x00-\x7f]")


def count_tokens(text: str) -> int:
    """About one token for a Chinese character, a short word, three digits or a run of punctuation."""
    if len(text) > 1 << 20:
        return math.ceil(count_tokens(text[: 1 << 20]) * len(text) / (1 << 20))
    return len(_PIECE.findall(text))


def clip(text: str, budget: int) -> str:
    """The start of the text that fits the budget, with an ellipsis if any was cut."""
    end = 0
    for count, piece in enumerate(_PIECE.finditer(text), 1):
        if count > budget:
            return text[:end].rstrip() + "…"
        end = piece.start()
    return text


def last_tokens(text: str, budget: int) -> str:
    """The end of the text that fits the budget, with an ellipsis if any was cut."""
    return clip(text[: -12 * budget - 1 : -1], budget)[::-1]
