"""The right kind of merge for a file."""

from contextlib import suppress
from typing import Any

from jizhu.errors import JizhuError
from jizhu.sync.merge.entries import has_words, heading_level
from jizhu.sync.merge.outcome import DELETED, Disagreement, Merged
from jizhu.sync.merge.text import Style, merge_lines, merge_records
from jizhu.sync.merge.values import canonical, json_bytes, merge_values
from jizhu.text.document import Document
from jizhu.text.jsontext import parse_json
from jizhu.workspace import layout


def is_text(data: bytes) -> bool:
    return b"\0" not in data and not data.startswith(b"%PDF")


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def is_json(path: str) -> bool:
    return path.lower().endswith(".json")


def _text_of(data: bytes | None) -> str:
    """Whatever its line ends. Bytes that are not UTF-8 survive being written back."""
    return (data or b"").decode("utf-8-sig", errors="surrogateescape").replace("\r\n", "\n")


def lines_of(data: bytes | None) -> list[str]:
    return text.removesuffix("\n").split("\n") if (text := _text_of(data)) else []


def value_of(path: str, data: bytes | None) -> Any:
    text = _text_of(data)
    return parse_json(text, path) if text.strip() else DELETED


def rewritten(data: bytes, text: str) -> bytes:
    """The text, with the byte order mark and line ends that `data` has."""
    document = Document(data)
    document.set_text(text)
    return document.to_bytes()


def with_value(data: bytes, value: Any) -> bytes:
    return rewritten(data, json_bytes(value, like=Document(data).text).decode())


def _style(path: str) -> Style:
    if layout.is_accounts_file(path):
        return "accounts"
    if not is_markdown(path):
        return "plain"
    return "log" if layout.period_of(path) or "/history/" in path else "markdown"


def _merge_json(path: str, base: bytes | None, ours: bytes, theirs: bytes) -> Merged:
    old = DELETED
    with suppress(JizhuError):
        old = value_of(path, base)
    mine, other = value_of(path, ours), value_of(path, theirs)
    value, disagreements = merge_values(old, mine, other)
    # Written anew only if it is new, so that a file keeps its own layout.
    written = {canonical(mine): ours, canonical(other): theirs}.get(canonical(value))
    return Merged(with_value(ours, value) if written is None else written, tuple(disagreements))


def _merge_text(path: str, base: bytes | None, ours: bytes, theirs: bytes) -> Merged:
    old, mine, other = lines_of(base), lines_of(ours), lines_of(theirs)
    if path.lower().endswith(".jsonl"):
        lines, disagreements = merge_records(old, mine, other), list[Disagreement]()
    else:
        lines, disagreements = merge_lines(old, mine, other, _style(path))
    data = theirs if lines == other else rewritten(ours, "".join(f"{line}\n" for line in lines))
    return Merged(data, tuple(disagreements))


def _deleted_and_changed(path: str, base: bytes, ours: bytes | None, theirs: bytes | None) -> Merged:
    """A log that was archived keeps only what is new in it. Any other file stays whole."""
    changed = ours or theirs or b""
    if is_markdown(path) and layout.period_of(path):
        rest = _merge_text(path, base, changed, b"").data
        is_left = any(has_words(line) and not heading_level(line) for line in lines_of(rest))
        return Merged(rest if is_left else None)
    kept = [DELETED if side is None else path for side in (theirs, ours)]
    return Merged(changed, (Disagreement("file", kept[0], kept[1]),))


def merge_file(path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> Merged:
    """None stands for no file. Raises `Unreadable` if JSON that both sides changed is broken."""
    if ours in (base, theirs):
        return Merged(theirs)
    if theirs == base:
        return Merged(ours)
    if ours is None or theirs is None:
        return _deleted_and_changed(path, base or b"", ours, theirs)
    if not (is_text(ours) and is_text(theirs)):
        return Merged(theirs, beside=ours)
    return (_merge_json if is_json(path) else _merge_text)(path, base, ours, theirs)
