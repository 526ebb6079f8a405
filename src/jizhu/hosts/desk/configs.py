"""A host's config file, edited so that all that is not ours keeps its bytes."""

import json
import re
import tomllib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from jizhu.errors import Conflict, Unreadable
from jizhu.records.json_file import JsonFile
from jizhu.text.document import Document
from jizhu.translation import tr
from jizhu.workspace import disk

NAME = "jizhu"
_OUR_TABLES = re.compile(
    r"""\n?^\[mcp_servers\.jizhu[.\]].*
        (?:(?:\n[ \t]*(?:\#.*)?$)*\n[ \t]*[^\[\#\s].*)*  # its keys, but no comment on what follows
        (?:\n|\Z)""",
    re.MULTILINE | re.VERBOSE,
)


def is_our_hook(command: str) -> bool:
    return re.search(r"\bjizhu'? (?:-w .* )?hook (?:claude-code|codex)\b", command) is not None


class Config:
    """Edits wait for `save`. Any of them raises `Unreadable` if the file is damaged."""

    _servers: str

    def __init__(self, path: Path) -> None:
        self.path = path
        self.before = self._bytes()
        self._document = Document(self.before or b"")
        self.text = self._first_text = self._document.text
        if self._document.damaged or "\0" in self.text:
            raise self._damaged(tr("it is not UTF-8 text"))

    def _bytes(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._damaged(error.strerror) from None

    def _damaged(self, cause: object) -> Unreadable:
        return Unreadable(
            tr(
                "Cannot use {path}: {cause}. Mend it; until then it is left as it is.",
                path=self.path,
                cause=cause,
            )
        )

    def _parsed(self) -> Any:
        raise NotImplementedError

    def get(self, *keys: str, shape: type = dict) -> Any:
        """None if it is not set."""
        value = self._parsed()
        for depth in range(len(keys) + 1):
            wanted: object = shape if depth == len(keys) else dict
            if type(value) != wanted:  # noqa: E721 (true is no number here)
                raise self._damaged(
                    tr("{keys} is of the wrong type", keys=".".join(keys[:depth]) or tr("its top level"))
                )
            if depth < len(keys):
                if keys[depth] not in value:
                    return None
                value = value[keys[depth]]
        return value

    @property
    def server(self) -> dict[str, Any] | None:
        found: dict[str, Any] | None = self.get(self._servers, NAME)
        return found

    def set_server(self, server: dict[str, Any] | None) -> None:
        raise NotImplementedError

    def empty_parts(self) -> list[str]:
        """Those that we may fill, so that `prune` can tell them from the ones that we made."""
        return [] if self.before is None else [""]

    def prune(self, kept: Collection[str]) -> None:
        """Remove what was there only to hold our entries."""

    @property
    def is_changed(self) -> bool:
        return self.text != self._first_text

    def save(self, *, keep_empty: bool = True) -> None:
        if not self.is_changed:
            return
        self._document.set_text(self.text)
        after = self._document.to_bytes() if keep_empty or self._parsed() else None
        if after is None and self.path.is_symlink():
            after = b""
        with disk.reporting(self.path):
            # A link into a folder of dotfiles stays a link.
            target, before = self.path.resolve(), self.before
            if not disk.store(target, before, after, lambda: self._bytes() == before):
                raise Conflict(tr("Another program changed {path} just now. Try again.", path=self.path))


class JsonConfig(Config):
    _servers = "mcpServers"

    def _file(self) -> JsonFile:
        return JsonFile(self.text if self.text.strip() else "{}\n", str(self.path))

    def _parsed(self) -> Any:
        return self._file().data

    def _edit(self, change: Callable[[JsonFile], None]) -> None:
        change(file := self._file())
        self.text = file.text

    def set_server(self, server: dict[str, Any] | None) -> None:
        if server == self.server:
            return
        if server is None:
            self._edit(lambda file: file.remove((self._servers, NAME)))
        elif self.get(self._servers) is None:
            self._edit(lambda file: file.set((self._servers,), {NAME: server}))
        else:
            self._edit(lambda file: file.set((self._servers, NAME), server))

    def set_hook(self, event: str, hook: dict[str, Any] | None) -> None:
        """Ours is changed where it stands, or added last: Codex trusts a hook by its place."""
        groups = self.get("hooks", event, shape=list) or []
        places = [
            (number, place)
            for number, group in enumerate(groups)
            if isinstance(group, dict) and isinstance(group.get("hooks"), list)
            for place, handler in enumerate(group["hooks"])
            if isinstance(handler, dict) and is_our_hook(str(handler.get("command")))
        ]
        if not places and not hook:
            return
        file = self._file()
        for number, place in reversed(places[1:] if hook else places):
            is_alone = len(groups[number]["hooks"]) == 1
            file.remove(("hooks", event, number) if is_alone else ("hooks", event, number, "hooks", place))
        if hook and places:
            number, place = places[0]
            if groups[number]["hooks"][place].get("command") != hook["command"]:
                file.set(("hooks", event, number, "hooks", place, "command"), hook["command"])
        elif hook and self.get("hooks") is None:
            file.set(("hooks",), {event: [{"hooks": [hook]}]})
        elif hook and event not in self.get("hooks"):
            file.set(("hooks", event), [{"hooks": [hook]}])
        elif hook:
            file.append(("hooks", event), {"hooks": [hook]})
        self.text = file.text

    def _empty(self) -> list[str]:
        data = self.get()
        parts = {f"hooks.{event}": groups for event, groups in (self.get("hooks") or {}).items()}
        parts |= {key: data[key] for key in ("hooks", self._servers) if key in data}
        return [name for name, value in parts.items() if not value]

    def empty_parts(self) -> list[str]:
        return super().empty_parts() + self._empty()

    def prune(self, kept: Collection[str]) -> None:
        while self.is_changed and (made := [name for name in self._empty() if name not in kept]):
            self._edit(lambda file: file.remove(tuple(made[0].split(".", 1))))


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


class TomlConfig(Config):
    """Our table is added and cut as text, as a TOML library would move the blank lines around it."""

    _servers = "mcp_servers"

    def _parsed(self) -> Any:
        try:
            return tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            raise self._damaged(error) from None

    def _others(self) -> object:
        data = self.get()
        return {name: server for name, server in data.pop(self._servers, {}).items() if name != NAME}, data

    def set_server(self, server: dict[str, Any] | None) -> None:
        if server == self.server:
            return
        others, self.text = self._others(), _OUR_TABLES.sub("", self.text)
        if server:
            keys = "".join(f"{key} = {_toml(value)}\n" for key, value in server.items())
            self.text += f"\n[{self._servers}.{NAME}]\n{keys}"
        try:
            is_right = (self._others(), self.server) == (others, server)
        except Unreadable:
            is_right = False
        if not is_right:
            raise self._damaged(tr("each MCP server must be a table of its own, as in [mcp_servers.NAME]"))
