"""Passwords and keys in free text.

A value is masked for its shape, or for a label near it. Randomness alone is no sign: commit hashes,
ids and checksums are what notes are made of.
"""

from collections.abc import Iterable
from functools import lru_cache

from jizhu.text.secret_labels import labelled_secrets
from jizhu.text.secret_shapes import shaped_secrets
from jizhu.text.secret_values import HIDDEN, Span

MASK = "[redacted]"
_SHORT = 500
_ROUNDS = 4


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def replaced(text: str, spans: list[Span], mark: str | None = MASK) -> str:
    """With no `mark`, each span is hidden and keeps its length."""
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], mark or HIDDEN * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are, in order. None of them crosses a line's end."""
    # Text that was copied from a page has no-break spaces where it shows spaces.
    seen = text.replace("\xa0", " ").replace("\u202f", " ")
    spans = _merged(shaped_secrets(seen))
    seen = seen.replace(MASK, HIDDEN * len(MASK))
    # Again until nothing is new, so that masked text reads as holding no secret.
    for _ in range(_ROUNDS):
        more = _merged([*spans, *labelled_secrets(replaced(seen, spans, None))])
        if more == spans:
            break
        spans = more
    return spans


def mask(text: str) -> str:
    """The text with each secret's value replaced. Line breaks stay where they are."""
    return _masked_lately(text) if len(text) <= _SHORT else _masked(text)


def _masked(text: str) -> str:
    return replaced(text, secret_spans(text))


# A file that has changed is masked again, entry by entry, though nearly all of them are as before.
_masked_lately = lru_cache(maxsize=16_384)(_masked)


def secret_lines(text: str) -> list[int]:
    """The numbers of the lines that hold a secret in plain text."""
    pairs = zip(text.split("\n"), mask(text).split("\n"), strict=True)
    return [number for number, (line, masked) in enumerate(pairs, 1) if line != masked]
