"""A JSON file edited in place: all but the changed value keeps its bytes, number spellings included."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from jizhu.errors import Unreadable
from jizhu.text.document import Document
from jizhu.text.jsontext import JsonPath, parse_json
from jizhu.text.patterns import regex
from jizhu.translation import tr
from jizhu.workspace import Workspace

T = TypeVar("T")

_GAP = regex(r"[\s,:]*")
_INDENT = regex(r"\n([ \t]+)")
_value_at = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


@lru_cache(maxsize=4)
def _parsed(text: str, path: str) -> Any:
    return parse_json(text, path)


def read_json(workspace: Workspace, path: str) -> Any:
    """None for a missing or empty file. The value is shared between callers, who must not change it."""
    text = workspace.read(path).text
    return _parsed(text, path) if text.strip() else None


def edit_json(workspace: Workspace, path: str, change: Callable[["JsonFile"], T]) -> T:
    def apply(document: Document) -> T:
        if document.damaged:
            raise Unreadable(
                tr("{path} holds bytes that are not UTF-8. Save it as UTF-8 and try again.", path=path)
            )
        file = JsonFile(document.text if document.text.strip() else "{}\n", path)
        result = change(file)
        document.set_text(file.text)
        return result

    return workspace.edit(path, apply)


class JsonFile:
    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.data = _parsed(text, path)
        """The file as it was read. Edits change `text` alone."""
        if found := _INDENT.search(text):
            self._step: str | None = found[1]
        else:
            is_new = not self.data or (isinstance(self.data, dict) and not any(self.data.values()))
            self._step = "  " if is_new else None

    def set(self, at: JsonPath, value: Any) -> None:
        """Replace a value, or add it to its object."""
        opening = self._start(at[:-1])
        member = self._member(opening, at[-1])
        if member is None:
            self._add(opening, at[-1], value)
        else:
            on_one_line = "\n" not in self.text[member.value_start : member.end]
            margin = None if on_one_line else self._margin(member.start)
            self._splice(member.value_start, member.end, self._written(value, margin))

    def append(self, at: JsonPath, value: Any) -> None:
        self._add(self._start(at), None, value)

    def remove(self, at: JsonPath) -> None:
        opening = self._start(at[:-1])
        while (member := self._member(opening, at[-1])) is not None:
            members = self._members(opening)
            place = members.index(member)
            if place:
                self._splice(members[place - 1].end, member.end, "")
            elif len(members) > 1:
                self._splice(member.start, members[1].start, "")
            else:
                self._splice(opening + 1, self._skip(member.end), "")
            if isinstance(at[-1], int):  # only a key can stand twice
                return

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self.text, position)
        return gap.end() if gap else position

    def _members(self, opening: int) -> list[_Member]:
        members: list[_Member] = []
        start = self._skip(opening + 1)
        while self.text[start] not in "]}":
            key, after = _value_at(self.text, start) if self.text[opening] == "{" else (len(members), start)
            value_start = self._skip(after)
            members.append(_Member(key, start, value_start, _value_at(self.text, value_start)[1]))
            start = self._skip(members[-1].end)
        return members

    def _member(self, opening: int, key: str | int) -> _Member | None:
        # Of a repeated key, readers take the last.
        return next((member for member in reversed(self._members(opening)) if member.key == key), None)

    def _start(self, at: JsonPath) -> int:
        position = self._skip(0)
        for key in at:
            member = self._member(position, key)
            assert member is not None
            position = member.value_start
        return position

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _written(self, value: Any, margin: str | None) -> str:
        if margin is not None and self._step is not None:
            return json.dumps(value, ensure_ascii=False, indent=self._step).replace("\n", f"\n{margin}")
        tight = '": ' not in self.text and '":' in self.text
        return json.dumps(value, ensure_ascii=False, separators=(",", ":") if tight else None)

    def _add(self, opening: int, key: str | int | None, value: Any) -> None:
        name = "" if key is None else self._written({key: 0}, None)[1:-2]
        members = self._members(opening)
        if members:
            last = members[-1]
            gap = self.text[members[-2].end if len(members) > 1 else opening + 1 : last.start]
            gap = gap.rpartition(",")[2]
            sibling = self.text[last.value_start : last.end]
            inline = "\n" not in gap or (sibling.startswith("{") and "\n" not in sibling)
            written = self._written(value, None if inline else self._margin(last.start))
            self._splice(last.end, last.end, f",{gap}{name}{written}")
        elif self._step is None:
            self._splice(opening + 1, opening + 1, name + self._written(value, None))
        else:
            outer = self._margin(opening)
            written = self._written(value, outer + self._step)
            self._splice(
                opening + 1, self._skip(opening + 1), f"\n{outer}{self._step}{name}{written}\n{outer}"
            )

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]
