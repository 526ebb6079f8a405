"""Passwords and keys in free text."""

import re

MASK = "[redacted]"

_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:sk|pk|rk)[-_][A-Za-z0-9_-]{20,} | gh[pousr]_[A-Za-z0-9]{30,}
      | AKIA[A-Z0-9]{16} | xox[abprs]-[A-Za-z0-9-]{10,}""",
    re.VERBOSE,
)
_LABELLED = re.compile(r"(?i)((?:password|passwd|api[ _-]?key|密码|密碼|口令)\s*[:：=]\s*)([!-~]{4,})")


def mask(text: str) -> str:
    """The text with each secret's value replaced. Line breaks stay where they are."""
    return _LABELLED.sub(rf"\1{MASK}", _TOKEN.sub(MASK, text))


def secret_lines(text: str) -> list[int]:
    """The numbers of the lines that hold a secret in plain text."""
    pairs = zip(text.split("\n"), mask(text).split("\n"), strict=True)
    return [number for number, (line, masked) in enumerate(pairs, 1) if line != masked]
