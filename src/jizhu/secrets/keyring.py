"""The age keys of this machine's user, in a file outside every workspace."""

import base64
import binascii
import os
import shlex
from pathlib import Path

import platformdirs
import pyrage
from pyrage.x25519 import Identity

from jizhu.errors import BadInput, Forbidden, Unreadable
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk


def key_file() -> Path:
    named = os.environ.get("JIZHU_KEY_FILE")
    return (
        Path(named).expanduser() if named else platformdirs.user_config_path("jizhu") / "secrets.key"
    ).resolve()


def is_open_to_others(path: Path) -> bool:
    return path.is_file() and path.stat().st_mode & 0o077 != 0


def parse_keys(text: str, source: str) -> list[Identity]:
    """As `age-keygen` writes them: one a line, with comments."""
    lines = [line.strip() for line in text.lstrip("\ufeff").split("\n")]
    try:
        return [Identity.from_str(line) for line in lines if line and not line.startswith("#")]
    except (pyrage.IdentityError, UnicodeError):
        raise BadInput(
            tr(
                "{source} is not an age key: each line should begin with AGE-SECRET-KEY-1. "
                "Copy the key file again from a machine that can read the secrets.",
                source=source,
            )
        ) from None


def seal(key: Identity, value: str) -> str:
    return base64.b64encode(pyrage.encrypt(value.encode(), [key.to_public()])).decode()


def unseal(keys: list[Identity], ciphertext: str) -> str | None:
    """None if it was made for another key. Raises `ValueError` if it is damaged."""
    try:
        return str(pyrage.decrypt(base64.b64decode(ciphertext), keys).decode())
    except (pyrage.DecryptError, binascii.Error, OSError) as error:
        if "No matching keys" in str(error):
            return None
        raise ValueError("damaged") from None


class Keyring:
    def __init__(
        self, workspace: Workspace, path: Path | None = None, *, may_be_inside: bool = False
    ) -> None:
        self._workspace, self.path = workspace, path or key_file()
        team = workspace.settings.team.folder
        copied = [workspace.root, *([workspace.folder(team)] if team else [])]
        if not may_be_inside and any(map(self.path.is_relative_to, copied)):
            raise Forbidden(
                tr(
                    "The key file {path} lies inside the workspace, and would be copied with the secrets. "
                    "Set JIZHU_KEY_FILE to a path outside it.",
                    path=self.path,
                )
            )

    def _text(self) -> str:
        try:
            if is_open_to_others(self.path):
                raise Forbidden(
                    tr(
                        "Other users have access to the key file. Run `chmod 600 {path}`.",
                        path=shlex.quote(str(self.path)),
                    )
                )
            return self.path.read_text("utf-8-sig", "replace")
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise Unreadable(
                tr(
                    "Cannot read the key file {path}: {reason}. Check its permissions.",
                    path=self.path,
                    reason=error.strerror,
                )
            ) from None

    def keys(self) -> list[Identity]:
        return parse_keys(self._text(), str(self.path))

    def add(self, keys: list[Identity]) -> int:
        """Keep these too, and say how many were new. No key is ever dropped: something may need it."""
        with disk.reporting(self.path):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._workspace.lock(Path(f"{self.path}.lock")).held():
                known = set(map(str, self.keys()))
                new = [key for key in dict.fromkeys(map(str, keys)) if key not in known]
                if new:
                    lines = [*self._text().splitlines(), *new]
                    disk.replace(self.path, "".join(f"{line}\n" for line in lines).encode(), mode=0o600)
        return len(new)

    def first_key(self) -> Identity:
        """Made if there is none. Of two that are made at once, both makers use the one that came first."""
        if not self.keys():
            self.add([Identity.generate()])
        return self.keys()[0]
