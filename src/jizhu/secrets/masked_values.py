"""What was masked on its way to a file: encrypted, and on this machine only.

Masking is a guess, and a wrong guess must not destroy the owner's text. These values have a key of their own,
which is never handed to another machine.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from jizhu.errors import Forbidden, JizhuError, NotFound, Unreadable
from jizhu.text.limits import MAX_WRITE_BYTES
from jizhu.text.masking import MASK, mask, replaced, secret_spans
from jizhu.text.normal import bare
from jizhu.translation import tr
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState

if TYPE_CHECKING:
    from jizhu.secrets.keyring import Keyring

PREFIX = "masked-"
_KEY = "masked.key"
_AROUND = 60
_MOST_VALUES = 50
"""Of one text. With more, such as a pasted export, the text is kept whole."""
_MOST_BYTES = 8 << 20
_SENTENCE_END = re.compile(r"[。！？；\n]|[.!?;] ")


class Masked(Struct, frozen=True):
    name: str
    at: datetime
    text: str
    """The sentence that it stood in, as it was stored."""


class _Kept(Masked, frozen=True):
    ciphertext: str


_KEPT = LocalState("masked.json", list[_Kept])


def _keyrings(workspace: Workspace) -> Iterator[Keyring]:
    """Where the user's own folder cannot hold a key, as in some containers, `.jizhu/` does."""
    from jizhu.secrets.keyring import Keyring, key_file

    with suppress(Forbidden):
        yield Keyring(workspace, key_file().with_name(_KEY))
    yield Keyring(workspace, workspace.local(_KEY), may_be_inside=True)


def _sentence(shown: str, at: int) -> str:
    before, after = shown[max(at - _AROUND, 0) : at], shown[at : at + len(MASK) + _AROUND]
    own = _SENTENCE_END.split(before)[-1] + _SENTENCE_END.split(after)[0]
    # A value on a line of its own is known by the line above.
    above = before.rstrip("-*` \r\n").rpartition("\n")[2] if bare(own) == bare(MASK) else ""
    return " ".join(f"{above} {own}".split())


def _values(text: str, lead: str) -> list[tuple[str, str]]:
    """Each value after its sentence. The lines of one key are one value."""
    whole = lead + text
    spans = [span for span in secret_spans(whole) if span[1] > len(lead)]
    joined = spans[:1]
    for start, end in spans[1:]:
        if re.fullmatch(r"(?:[\s>]|\\[nr])*", whole[joined[-1][1] : start]):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    shown, values, shift = replaced(whole, joined), [], 0
    for start, end in joined[: _MOST_VALUES + 1]:
        values.append((_sentence(shown, start + shift), whole[start:end]))
        shift += len(MASK) - (end - start)
    return values if len(values) <= _MOST_VALUES else [(values[0][0], text)]


def keep_masked(workspace: Workspace, *texts: str | None, under: str = "", stored: str | None = None) -> None:
    """Keep the secrets of texts that are about to be stored masked. `under` is the title that they go by.

    If only a part is `stored`, the secrets of the rest are not kept.
    Inside a change this waits for it, so a dry run keeps nothing. The same text again adds nothing.
    """
    lead = f"{under}: " if under else ""
    fit = (text.encode(errors="replace").decode() for text in texts if text and len(text) <= MAX_WRITE_BYTES)
    values = [one for text in fit for one in (lead and _values(text, lead)) or _values(text, "")]
    if values and stored is not None:
        values = [one for one in values if bare(one[0]) in bare(stored)]
    if not values:
        return
    import hmac

    from jizhu.secrets.keyring import seal

    *usual, fallback = _keyrings(workspace)
    key = None
    with suppress(JizhuError):
        key = usual[0].first_key() if usual else None
    key = key or fallback.first_key()
    with workspace.locked():
        kept, now = {one.name: one for one in _read(workspace)}, workspace.now().replace(microsecond=0)
        for sentence, value in values:
            # Keyed, so that a name is no help in guessing a short value.
            digest = hmac.digest(str(key).encode(), f"{bare(sentence)}\0{value}".encode(), "sha256")
            if (name := PREFIX + digest[:4].hex()) not in kept:
                kept[name] = _Kept(name, now, sentence, seal(key, value))
        newest, size = [], 0
        for one in reversed(kept.values()):
            if (size := size + len(one.ciphertext) + len(one.text.encode())) <= _MOST_BYTES:
                newest.append(one)
        _KEPT.write(workspace, newest[::-1])


def masked(workspace: Workspace, text: str) -> str:
    """The text to store. What is taken out of it is kept."""
    if (shown := mask(text)) != text:
        keep_masked(workspace, text)
    return shown


def _read(workspace: Workspace) -> list[_Kept]:
    """Erasing cuts its words from every local file, so a sentence that has lost its mask was erased."""
    return [one for one in _KEPT.read(workspace) if MASK in one.text]


def forget_masked(workspace: Workspace, erased: Iterable[str]) -> None:
    """Destroy the values that were masked in these stored texts."""
    with workspace.locked():
        kept, gone = _read(workspace), set[str]()
        sentences = {bare(one.text) for one in kept}
        for line in (bare(line) for text in erased for line in text.split("\n") if MASK in line):
            within = {sentence for sentence in sentences if sentence in line}
            # "Password: …" is within "NAS password: …", but is another note's.
            gone |= {one for one in within if not any(one != other and one in other for other in within)}
            if not within:
                gone |= {
                    sentence for sentence in sentences if sentence.endswith(line) or _is_part(line, sentence)
                }
        _KEPT.write(workspace, [one for one in kept if bare(one.text) not in gone])


def _is_part(line: str, sentence: str) -> bool:
    return line != bare(MASK) and line in sentence


def list_masked(workspace: Workspace) -> list[Masked]:
    """Newest first."""
    return [Masked(one.name, one.at, one.text) for one in reversed(_read(workspace))]


def _named(workspace: Workspace, name: str) -> _Kept:
    if found := next((one for one in _read(workspace) if one.name == name.casefold()), None):
        return found
    raise NotFound(tr("This machine keeps no value named {name}. See `jizhu secret list`.", name=name))


def masked_value(workspace: Workspace, name: str) -> str:
    from jizhu.secrets.keyring import key_file, unseal

    found = _named(workspace, name)
    for keyring in _keyrings(workspace):
        with suppress(ValueError, Unreadable):
            if (keys := keyring.keys()) and (value := unseal(keys, found.ciphertext)) is not None:
                return value
    raise Forbidden(
        tr(
            "No key in {key} opens {name}. Put back the file that was there.",
            key=key_file().with_name(_KEY),
            name=name,
        )
    )


def remove_masked(workspace: Workspace, name: str) -> None:
    with workspace.locked():
        found = _named(workspace, name)
        _KEPT.write(workspace, [one for one in _read(workspace) if one != found])
