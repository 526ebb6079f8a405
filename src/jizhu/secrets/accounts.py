"""`accounts.md`: readable names, and values that are never shown.

An encrypted secret is one line, `- NAME: age:BASE64`. Whatever else stands under a heading is taken for a
value in the clear, since nothing tells a password from any other word.
"""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from jizhu.text.document import Document
from jizhu.text.inert import one_line
from jizhu.text.markdown import LIST_MARKER, Block, table_cells
from jizhu.text.masking import mask, secret_lines
from jizhu.text.normal import fold
from jizhu.workspace import layout

LONGEST_NAME = 100
INTRODUCTION = "<!-- The values are encrypted with age. Read one with `jizhu secret get NAME`. -->"

# Every age file begins with "age-encryption.org/v1", so a value typed after `age:` by hand does not match.
_SEALED = re.compile(r"\s*[-*+]\s+(\S.{0,200}?)[:：]\s*age:(YWdlLWVuY3J5cHRpb24ub3JnL3Yx[A-Za-z0-9+/=]*)\s*")
_SECRET_WORD = r"pass(?:word|wd|phrase|code)?|pwd|pin|token|secret|key|cookie|密码|口令|密钥|秘钥|令牌|授权码"
_FIELD_WORD = (
    rf"{_SECRET_WORD}|user(?:name)?|login|account|e-?mail|url|host|id|账号|帐号|账户|用户名|邮箱|地址"
)
_LABELLED = re.compile(r"[*_`]*+([^:：=*`]{1,60}?)[*_`]*+\s*+[:：=](?!//)(?:\*\*(?=\s|$))?\s*(.*)")


class Sealed(NamedTuple):
    name: str
    ciphertext: str
    line: int


class Exposed(NamedTuple):
    """A value in the clear, and the name under which it would be stored."""

    name: str
    value: str
    lines: tuple[int, ...]


def name_key(name: str) -> str:
    return " ".join(fold(name).split())


def sealed_line(name: str, ciphertext: str) -> str:
    return f"- {name}: age:{ciphertext}"


def sealed_in(document: Document) -> list[Sealed]:
    matches = ((number, _SEALED.fullmatch(line)) for number, line in enumerate(document.lines, 1))
    return [Sealed(one_line(found[1]), found[2], number) for number, found in matches if found]


def _is_label(text: str) -> bool:
    """Names stay readable, so words among which a value may stand make none."""
    words = fold(text)
    if mask(text) != text or len(words.split()) > 4 or not re.fullmatch(r"\w[\w .-]{0,59}", words):
        return False
    if re.search(rf"(?<![a-z])(?:{_SECRET_WORD})(?![a-z])(?![ _-]?(?:{_FIELD_WORD})$).", words):
        return False
    return not re.search(r"\d", words) or re.search(f"(?:{_FIELD_WORD})$", words) is not None


def name_from(*parts: str) -> str:
    words = " ".join(re.sub(r"[^\w.@/+-]+", " ", part) for part in dict.fromkeys(parts)).split()
    return re.sub(r"^[\W_]+", "", " ".join(words))[: LONGEST_NAME - 5].strip() or "notes"


def _unquoted(value: str) -> str:
    return found[1] if (found := re.fullmatch("`([^`]+)`", value)) else value


def _words(line: str) -> str:
    return LIST_MARKER.sub("", line).strip()


class _PlainReader:
    def __init__(self, document: Document) -> None:
        self._lines, self._blocks = document.lines, document.blocks
        self._sealed = {entry.line for entry in sealed_in(document)}
        headings = [block for block in self._blocks if block.kind == "heading"]
        is_titled = [block.level for block in headings].count(1) == 1 and headings[0].level == 1
        self._title = headings[0].text if is_titled else None
        self._parents = {block.parent.start for block in self._blocks if block.parent}

    def entries(self) -> Iterator[Exposed]:
        loose: dict[str, list[int]] = {}
        for block in self._blocks:
            if block.kind == "heading" and self._is_safe(block.text):
                continue
            about = self._about(block)
            for number in self._numbers(block):
                found = self._row(block, about) if block.kind == "row" else self._field(block, number, about)
                yield from found
                if not found:
                    loose.setdefault(name_from(*about), []).append(number)
        for name, numbers in loose.items():
            lines = [self._lines[number - 1] for number in numbers]
            yield Exposed(
                name, _unquoted(_words(lines[0])) if len(lines) == 1 else "\n".join(lines), (*numbers,)
            )

    @staticmethod
    def _is_safe(heading: str) -> bool:
        return mask(heading) == heading and not re.search(rf"(?:{_SECRET_WORD})\s*[:=]\s*\S", fold(heading))

    def _numbers(self, block: Block) -> list[int]:
        """The lines of a block that hold a value. A table's header and an item that only groups hold none."""
        if (block.kind == "header" and block.start in self._parents) or self._group(block):
            return []
        numbers = [
            number
            for number in range(block.start, block.end + 1)
            if number not in self._sealed and self._lines[number - 1].split() != INTRODUCTION.split()
        ]
        return numbers if block.kind == "code" else [n for n in numbers if _words(self._lines[n - 1])]

    def _group(self, block: Block | None) -> str:
        if block is None or block.kind != "item" or block.start not in self._parents:
            return ""
        label = _words(block.text).strip("*:： ")
        return label if _is_label(label) else ""

    def _about(self, block: Block) -> list[str]:
        titles = [title for title in block.headings if title != self._title and self._is_safe(title)]
        return [*titles[-2:], self._group(block.parent)]

    def _field(self, block: Block, number: int, about: list[str]) -> list[Exposed]:
        found = block.kind in ("item", "paragraph") and _LABELLED.fullmatch(_words(self._lines[number - 1]))
        if not found or not found[2] or not _is_label(found[1]):
            return []
        return [Exposed(name_from(*about, found[1]), _unquoted(found[2]), (number,))]

    def _row(self, block: Block, about: list[str]) -> list[Exposed]:
        columns, cells = table_cells(block.parent.text if block.parent else ""), table_cells(block.text)
        leads_with_secret = re.search(_SECRET_WORD, fold(columns[0])) or mask(cells[0]) != cells[0]
        if leads_with_secret or len(cells) > len(columns):
            return []
        return [
            Exposed(name_from(*about, cells[0], column), _unquoted(cell).replace("\\|", "|"), (block.start,))
            for column, cell in zip(columns[1:], cells[1:], strict=False)
            if cell
        ]


def exposed_in(document: Document) -> list[Exposed]:
    return sorted(_PlainReader(document).entries(), key=lambda entry: entry.lines)


def plaintext_lines(document: Document) -> list[int]:
    """The lines of an accounts file that may hold a value in the clear."""
    return sorted({number for entry in exposed_in(document) for number in entry.lines})


def exposed_lines(path: str, document: Document) -> list[int]:
    """The lines of any memory file that hold a secret in the clear."""
    return plaintext_lines(document) if layout.is_accounts_file(f"/{path}") else secret_lines(document.text)


def account_notices(document: Document) -> dict[int, str]:
    """All that may be shown or indexed of the file, by line: the names of its accounts, and no value."""
    names: dict[int, list[str]] = {}
    for exposed in exposed_in(document):
        names.setdefault(exposed.lines[0], []).append(exposed.name)
    advice = "in plain text (明文), and not shown. Encrypt it with `jizhu secret import`."
    notices = {number: f"{', '.join(found)} is {advice}" for number, found in names.items()}
    for name, _, number in sealed_in(document):
        shown = mask(name)
        getting = f"jizhu secret get {shlex.quote(shown)}"
        notices[number] = f"{shown} is an encrypted secret (已加密). Read it with `{getting}`."
    return dict(sorted(notices.items()))
