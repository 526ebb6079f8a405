"""What is not passed on: damaged files and secrets."""

import json
import re
from contextlib import suppress

from jizhu.errors import JizhuError
from jizhu.records.json_fields import masked_by_name
from jizhu.secrets.accounts import exposed_lines
from jizhu.sync.merge.files import is_json, is_markdown, is_text, lines_of, value_of
from jizhu.text.document import Document
from jizhu.text.limits import MAX_FILE_BYTES
from jizhu.text.masking import secret_lines
from jizhu.translation import tr
from jizhu.workspace import layout

CLASHES = "sync-clashes"

_MARKER = re.compile(r"(?:<{7}|>{7})(?: |$)")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


def _marker_line(path: str, data: bytes) -> int | None:
    """A runbook may show such markers in a fenced block."""
    if b"<<<<<<<" not in data and b">>>>>>>" not in data:
        return None
    document = Document(data)
    fenced = (
        [b for b in document.blocks if b.kind == "code" and not b.open_fence] if is_markdown(path) else []
    )
    marked = (number for number, line in enumerate(document.lines, 1) if _MARKER.match(line))
    return next((n for n in marked if not any(block.start < n < block.end for block in fenced)), None)


def damage(path: str, data: bytes) -> str | None:
    """Why this cannot be merged or passed on, and what to do."""
    if len(data) > MAX_FILE_BYTES:
        return tr("{path} is over the limit of 16 MB. Split it up.", path=path)
    if not is_text(data):
        is_memory = is_markdown(path) or is_json(path)
        return tr("{path} is not UTF-8 text. Save it as UTF-8.", path=path) if is_memory else None
    if line := _marker_line(path, data):
        return tr(
            "{path} has a conflict marker at line {line}. Keep the right lines and remove the markers.",
            path=path,
            line=line,
        )
    if is_json(path):
        try:
            value_of(path, data)
        except JizhuError as error:
            return str(error)
    return None


def _unescaped(line: str) -> str:
    def plain(string: re.Match[str]) -> str:
        with suppress(ValueError):
            return '"' + " ".join(json.loads(string[0]).split()) + '"'
        return string[0]

    return _JSON_STRING.sub(plain, line) if "\\" in line else line


def exposure(path: str, data: bytes, on_hub: bytes | None) -> str | None:
    """Why this would put a secret on the hub, and what to do."""
    if not is_text(data):
        return None
    known, lines = set(lines_of(on_hub)), lines_of(data)
    new = [number for number, line in enumerate(lines, 1) if line not in known]
    if path.lower().endswith((".json", ".jsonl")):
        found = [new[n - 1] for n in secret_lines("\n".join(_unescaped(lines[n - 1]) for n in new))]
        # A snippet's key, such as "db password", may stand on another line than its value.
        by_name = masked_by_name("\n".join(lines)).split("\n")
        found += [n for n, pair in enumerate(zip(lines, by_name, strict=False), 1) if pair[0] != pair[1]]
    else:
        found = exposed_lines(path, Document(data))
    remedy = tr("Move it to `jizhu secret set`, or reword the line")
    if path == layout.ACCOUNTS:
        remedy = tr("Encrypt it with `jizhu secret import`")
    if line := min(set(found) & set(new), default=None):
        return tr(
            "{path} has a secret in plain text at line {line}. {remedy}.", path=path, line=line, remedy=remedy
        )
    return None
