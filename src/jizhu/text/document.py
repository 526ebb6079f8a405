"""A text file as numbered lines, edited so that every other byte stays as it was."""

import re
from collections.abc import Collection, Iterable, Sequence, Set
from contextlib import suppress
from functools import cached_property
from io import BytesIO

from jizhu.errors import TooLarge, Unreadable
from jizhu.text.limits import MAX_FILE_LINES
from jizhu.text.markdown import Block, parse_blocks, shared_start
from jizhu.text.normal import heading_key
from jizhu.text.patterns import regex
from jizhu.translation import tr

_BOM = b"\xef\xbb\xbf"
_FIRST_LINE_ENDS_IN_CR = regex(rb"[^\r\n]*+\r++[^\n]")
# A pasted progress bar holds carriage returns too, but no heading or list item follows them.
_CR_BETWEEN_BLOCKS = regex(rb"\r(?:#{1,6}|[-*+]|\d+\.) ")


def _is_double_byte(data: bytes) -> bool:
    """GBK, Big5 and the like, of which nothing would read right. A few damaged bytes leave the rest whole."""
    with suppress(UnicodeDecodeError):
        data.decode()
        return False
    text = data.decode(errors="surrogateescape")
    # Two such bytes often pass for UTF-8 by chance, but three, as a Chinese character has, seldom do.
    pairs = len(re.findall("[\udc80-\udcff][^\0-\x7f]", text))
    return pairs > len(re.findall("[\u0800-\ud7ff\ue000-\uffff]", text))


def check_form(path: str, data: bytes) -> None:
    """Refuse a file whose lines we would misread, or could not hold in memory once parsed."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Unreadable(tr("{path} is saved as UTF-16, and was skipped. Save it as UTF-8.", path=path))
    if not path.lower().endswith((".md", ".markdown", ".jsonl")):
        return
    if _is_double_byte(data):
        raise Unreadable(
            tr(
                "{path} is not UTF-8, and is neither read nor written to. "
                "Save it as UTF-8: if it is GBK, `iconv -f GB18030 -t UTF-8` converts it.",
                path=path,
            )
        )
    if data.count(b"\n") > MAX_FILE_LINES:
        raise TooLarge(
            tr(
                "{path} is over the limit of {max_file_lines:,} lines, and was skipped. Split it up.",
                path=path,
                max_file_lines=MAX_FILE_LINES,
            )
        )
    if _FIRST_LINE_ENDS_IN_CR.match(data):
        raise Unreadable(
            tr("{path} ends its lines with CR alone, and was skipped. Save it with LF or CRLF.", path=path)
        )


def _refuse_joined(lines: Sequence[bytes], numbers: Iterable[int]) -> None:
    """What is one line to us may be several notes to its author, and only one of them is meant."""
    for number in numbers:
        if number <= len(lines) and _CR_BETWEEN_BLOCKS.search(lines[number - 1]):
            raise Unreadable(
                tr("Line {number} holds lines that end in CR alone. Save it with LF or CRLF.", number=number)
            )


class Document:
    """Lines count `\\n` from 1. The byte order mark, line ends and invalid bytes survive an edit."""

    def __init__(self, data: bytes = b"") -> None:
        self.set_bytes(data)

    def set_bytes(self, data: bytes) -> None:
        self._bom = _BOM if data.startswith(_BOM) else b""
        self._body = data.removeprefix(_BOM)
        is_crlf = b"\r" in data and 2 * data.count(b"\r\n") > data.count(b"\n")
        self._newline = b"\r\n" if is_crlf else b"\n"
        for derived in ("lines", "blocks"):
            self.__dict__.pop(derived, None)

    def set_text(self, text: str) -> None:
        """Replace all of it, in the file's own style of line ends. Lines around the change keep theirs."""
        old = BytesIO(self._body).readlines()
        was = [line.replace(b"\r\n", b"\n") for line in old]
        new = BytesIO(self._encode(text.replace("\r\n", "\n"))).readlines()
        above = shared_start(was, new)
        below = shared_start(was[above:][::-1], new[above:][::-1])
        changed = b"".join(new[above : len(new) - below]).replace(b"\n", self._newline)
        self.set_bytes(b"".join([self._bom, *old[:above], changed, *old[len(old) - below :]]))

    def to_bytes(self) -> bytes:
        return self._bom + self._body

    @property
    def text(self) -> str:
        text = self._body.decode(errors="replace")
        return text.replace("\r\n", "\n") if b"\r" in self._body else text

    @property
    def line_count(self) -> int:
        return self._body.count(b"\n") + (self._body[-1:] not in b"\n")

    @property
    def damaged(self) -> bool:
        """Whether it holds bytes that are not UTF-8. They read as U+FFFD."""
        return self._body.decode(errors="replace").encode() != self._body

    def flaw(self, path: str) -> str | None:
        """A warning, if part of the file does not read as its author meant."""
        if self.damaged:
            return tr(
                "{path} holds bytes that are not UTF-8; the rest was read. Save it as UTF-8.", path=path
            )
        if found := _CR_BETWEEN_BLOCKS.search(self._body):
            line = self._body.count(b"\n", 0, found.start()) + 1
            return tr(
                "{path} has lines that end in CR alone at line {line}. Save it with LF or CRLF.",
                path=path,
                line=line,
            )
        return None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self._body else []

    @cached_property
    def blocks(self) -> list[Block]:
        return parse_blocks(self.lines)

    def exact_lines(self, start: int, end: int) -> list[str]:
        """Lines to be moved elsewhere: written to another document, they give the same bytes."""
        lines = self._body.split(b"\n")[start - 1 : end]
        return [line.removesuffix(b"\r").decode(errors="surrogateescape") for line in lines]

    def replace(self, start: int, end: int, lines: Sequence[str]) -> None:
        kept = BytesIO(self._body).readlines()
        is_unended = bool(kept) and not self._body.endswith(b"\n")
        if any("\ufffd" in line for line in lines) and Document(b"".join(kept[start - 1 : end])).damaged:
            raise Unreadable(
                tr("Line {line} is not valid UTF-8. Save the file as UTF-8 and try again.", line=start)
            )
        _refuse_joined(kept, range(start, end + 1))
        if lines and len(kept) - (end - start + 1) + len(lines) > MAX_FILE_LINES:
            raise TooLarge(
                tr(
                    "The file would pass the limit of {max_file_lines:,} lines. Split it up.",
                    max_file_lines=MAX_FILE_LINES,
                )
            )
        new = [self._encode(line) + self._newline for line in lines]
        if is_unended and new and start > len(kept):
            kept[-1] += self._newline
        elif is_unended and new and end == len(kept):
            new[-1] = new[-1].removesuffix(self._newline)
        self.set_bytes(self._bom + b"".join([*kept[: start - 1], *new, *kept[end:]]))

    def delete(self, start: int, end: int) -> None:
        self.replace(start, end, [])

    def delete_lines(self, numbers: Set[int]) -> None:
        """In one pass, however many they are."""
        lines = BytesIO(self._body).readlines()
        _refuse_joined(lines, numbers)
        self.set_bytes(self._bom + b"".join(line for n, line in enumerate(lines, 1) if n not in numbers))

    def insert(self, after: int, lines: Sequence[str]) -> int:
        """Add lines below line `after`, and return the number of the first."""
        if after >= len(self.lines):
            return self.append(lines)
        self.replace(after + 1, after, lines)
        return after + 1

    def append(self, lines: Sequence[str]) -> int:
        """Add lines at the end, outside any fence that was left open, and return the number of the first."""
        has_fence = any(sign in self._body and 3 * sign in self._body for sign in (b"`", b"~"))
        closing = [self.blocks[-1].open_fence] if has_fence and self.blocks[-1].open_fence else []
        count = self.line_count
        self.replace(count + 1, count, [*closing, *lines])
        return count + len(closing) + 1

    def append_section(self, heading: str, lines: Sequence[str]) -> int:
        """Add `heading` (with its `#`s) and lines at the end, and return the number of the first line."""
        gap = [""] if self.lines and self.lines[-1].strip() else []
        return self.append([*gap, heading, *lines]) + len(gap) + 1

    def sections(self, aliases: Collection[str]) -> list[Block]:
        """The headings that read as one of `aliases`, whatever their emoji, case or numbering."""
        keys = {heading_key(alias) for alias in aliases}
        return [b for b in self.blocks if b.kind == "heading" and heading_key(b.text) in keys]

    def add_to_section(self, title: str, lines: Sequence[str], aliases: Collection[str] = ()) -> int:
        """Add lines to the end of a section's own text, making the section if there is none."""
        found = self.sections([title, *aliases])
        if not found:
            return self.append_section(f"## {title}", lines)
        last = found[-1]
        for block in self.blocks[self.blocks.index(last) + 1 :]:
            if block.kind == "heading":
                break
            last = block
        gap = [""] if last.kind in ("header", "row") or last.quoted else []
        after = last.last if last.kind == "header" else last.end
        return self.insert(after, [*gap, *lines]) + len(gap)

    @staticmethod
    def _encode(text: str) -> bytes:
        return text.encode(errors="surrogateescape")
