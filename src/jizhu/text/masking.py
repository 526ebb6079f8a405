"""Passwords and keys in free text.

A value is masked for its shape, or for the label before it. Randomness alone is no sign: commit hashes,
ids and checksums are what notes are made of.
"""

from functools import lru_cache

from jizhu.text.secret_labels import labelled_secrets
from jizhu.text.secret_shapes import shaped_secrets

MASK = "[redacted]"
_SHORT = 500


def mask(text: str) -> str:
    """The text with each secret's value replaced. Line breaks stay where they are."""
    return _masked_lately(text) if len(text) <= _SHORT else _masked(text)


def _masked(text: str) -> str:
    for find in (shaped_secrets, labelled_secrets):
        pieces, done = [], 0
        # Text that was copied from a page has no-break spaces where it shows spaces.
        for start, end in sorted(find(text.replace("\xa0", " ").replace("\u202f", " "))):
            if start >= done:
                pieces += [text[done:start], MASK]
            done = max(done, end)
        text = "".join([*pieces, text[done:]])
    return text


# A file that has changed is masked again, entry by entry, though nearly all of them are as before.
_masked_lately = lru_cache(maxsize=16_384)(_masked)


def secret_lines(text: str) -> list[int]:
    """The numbers of the lines that hold a secret in plain text."""
    pairs = zip(text.split("\n"), mask(text).split("\n"), strict=True)
    return [number for number, (line, masked) in enumerate(pairs, 1) if line != masked]
