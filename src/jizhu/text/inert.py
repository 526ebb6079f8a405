"""Stored text is data: it cannot forge structure in a file, nor leave its block in a prompt."""

import re

from jizhu.text.patterns import regex

_CONTROL = regex("[\x00-\x08\x0e-\x1b\x7f]")
_BLOCK_START = regex(
    r"""\#{1,6}(?:\s|$) | ``` | ~~~ | [>|] | \[.?\](?!\() | [-*+](?:\s|$) | [-*_=\s]{3,}$
      | [A-Z]\s*+(?:[(（][^)）]*[)）])?\s*+(?:@[^:：]*)?[:：](?![\\/])""",
    re.VERBOSE,
)
_NUMBERED = regex(r"^(\d{1,9})([.)](?:\s|$))")
_BULLET = regex(r"\s*(?:[-*+]|\d{1,9}[.)])\s+")

OPEN_TAG, CLOSE_TAG = "<jizhu-memory>", "</jizhu-memory>"
_TAG = regex(r"[<＜](?=[\s/]*jizhu-memory)", re.IGNORECASE)
_QUOTED = regex(f"{OPEN_TAG}.*?(?:{CLOSE_TAG}|\\Z)", re.DOTALL)


def one_line(text: str) -> str:
    """For text that follows something of ours on its line, such as a time stamp."""
    return " ".join(_CONTROL.sub("", text).split()).replace("<!--", "<\\!--")


def inert_line(text: str) -> str:
    """One line that stays plain text at the start of a line or a list item."""
    line = one_line(text)
    return "\\" + line if _BLOCK_START.match(line) else _NUMBERED.sub(r"\1\\\2", line)


def inert_item(lead: str, text: str) -> list[str]:
    """A list item that starts with `lead`. Further lines are kept, as its body and plain sub-bullets."""
    first, *rest = [line for line in text.splitlines() if line.strip()] or [""]
    lines = [f"- {lead} {one_line(first)}" if lead else f"- {inert_line(first)}"]
    for line in rest:
        bullet = _BULLET.match(line)
        marker = bullet[0] if bullet else line[: len(line) - len(line.lstrip())]
        lines.append(f"  {re.sub(r'[^!-~]', ' ', marker.expandtabs(4))}{inert_line(line[len(marker) :])}")
    return lines


def quoted_block(notice: str, body: str) -> str:
    """Memory for a prompt: `notice` says what it is, and nothing in `body` can close the block."""
    return f"{OPEN_TAG}\n{notice}\n\n{_TAG.sub('&lt;', body).strip()}\n{CLOSE_TAG}"


def without_quoted_blocks(text: str) -> str:
    """A message without the memory that we put into it, so that recalled text is not stored again."""
    return _QUOTED.sub("", text).strip()
