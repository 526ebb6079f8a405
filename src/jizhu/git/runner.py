"""The one way that we run git: unattended, time-limited, and deaf to the caller's repository and hooks."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jizhu.errors import BadInput, Unavailable
from jizhu.translation import tr

LOCAL_SECONDS = 120.0
EMAIL = "jizhu@localhost"
"""On every commit that we make, and so the sign of one."""

# How to reach a server and where the user's own settings are. Any other GIT_ variable is about some
# repository of the caller's, as when we are started from one of its hooks.
_INHERITED = re.compile(
    r"GIT_(?:SSH|SSL_|PROXY_|HTTP_|EXEC_PATH|ALLOW_PROTOCOL|CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY|VALUE))"
)
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_EDITOR": "true",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.autocrlf=false",
    "core.safecrlf=false",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.fsync=committed",
    "color.ui=false",
    "commit.gpgSign=false",
    "push.gpgSign=false",
    "push.followTags=false",
    "log.showSignature=false",
    "log.diffMerges=separate",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
)
_USER_INFO = re.compile(r"(?P<scheme>\b[a-z][a-z0-9+.-]{0,20}://)(?P<user>[^\s]*)@", re.IGNORECASE)
_QUERY = re.compile(r"(\bhttps?://[^\s?]*)\?[^\s'\"]*", re.IGNORECASE)


class GitFailed(Unavailable):
    """git ran, and said no. The message is its own, without credentials."""


class GitTimedOut(GitFailed):
    pass


class Output(NamedTuple):
    status: int
    data: bytes
    complaint: str
    """Standard error as one line, without credentials."""

    @property
    def text(self) -> str:
        return self.data.decode(errors="surrogateescape").strip()


def without_credentials(text: str) -> str:
    """A URL, or a message that quotes some, fit to be shown. Over HTTP a user name may be a token too."""

    def public_part(url: re.Match[str]) -> str:
        is_ssh = "ssh" in url["scheme"].lower()
        return f"{url['scheme']}{url['user'].partition(':')[0]}@" if is_ssh else url["scheme"]

    return _QUERY.sub(r"\1", _USER_INFO.sub(public_part, text))


def is_folder(url: str) -> bool:
    """Whether git reads this as a path: it does unless a colon comes before the first slash."""
    return ":" not in url.partition("/")[0]


def checked_url(url: str) -> str:
    """The URL, if git can take it for nothing else. Pass it after `--` all the same."""
    url = url.strip()
    is_spaced = " " in url and _USER_INFO.match(url.replace(" ", ""))
    if not url or is_spaced or not url.isprintable() or re.match(r"-|[\w+.-]+::|[\w+]+://-", url):
        raise BadInput(
            tr(
                "That is not a git URL. Give a folder, user@host:path, ssh://user@host/path or "
                "https://host/path."
            )
        )
    return url


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """End git and whatever it started. Asked first, it removes its lock files."""
    for request in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, request)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)


class Git:
    """Runs git in `folder`. `env` is added to every run: name GIT_DIR or GIT_INDEX_FILE there."""

    def __init__(self, folder: Path, *, author: str = "jizhu", env: Mapping[str, str] | None = None) -> None:
        self._folder = folder
        self.author = " ".join(re.findall(r"\w[\w.-]*", author)) or "jizhu"
        identity = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", self.author), ("EMAIL", EMAIL))
        }
        self._env = {**_UNATTENDED, **identity, **(env or {})}

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        check: bool = True,
        timeout: float = LOCAL_SECONDS,
        env: Mapping[str, str] | None = None,
    ) -> Output:
        """Raises `GitTimedOut` after `timeout` seconds and, with `check`, `GitFailed` if git fails."""
        with self._start(arguments, env or {}) as process:
            try:
                data, errors = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                _stop(process)
                raise GitTimedOut(
                    tr(
                        "git {arguments} got no answer in {timeout:g} s",
                        arguments=arguments[0],
                        timeout=timeout,
                    )
                ) from None
            except BaseException:
                _stop(process)
                raise
        lines = without_credentials(errors.decode(errors="replace")).splitlines()
        said = " ".join(word for line in lines if not line.startswith("hint:") for word in line.split())
        output = Output(process.returncode, data, "".join(filter(str.isprintable, said))[:600].rstrip("."))
        if check and output.status:
            raise GitFailed(
                tr(
                    "git {arguments} failed: {complaint}",
                    arguments=arguments[0],
                    complaint=output.complaint or f"status {output.status}",
                )
            )
        return output

    def remote(
        self,
        *command: str,
        url: str,
        refs: tuple[str, ...] = (),
        timeout: float,
        check: bool = True,
        env: Mapping[str, str] | None = None,
    ) -> Output:
        """`git COMMAND -- URL REFS`, for fetch, push and ls-remote. The URL may be a remote's name."""
        env = dict(env or {})
        if not url.startswith(("/", "http://", "https://", "file://")) and not self._has_own_ssh(env):
            env["GIT_SSH_COMMAND"] = "ssh -o BatchMode=yes"
        return self.run(*command, "--", checked_url(url), *refs, timeout=timeout, check=check, env=env)

    def _has_own_ssh(self, env: Mapping[str, str]) -> bool:
        """The user's ssh command is left alone. It cannot prompt either, as it has no terminal."""
        named = os.environ.get("GIT_SSH_COMMAND") or os.environ.get("GIT_SSH")
        return bool(named or self.run("config", "core.sshCommand", check=False, env=env).text)

    def _start(self, arguments: tuple[str, ...], env: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or _INHERITED.match(k)}
        settings = [part for setting in _SETTINGS for part in ("-c", setting)]
        try:
            return subprocess.Popen(
                ["git", "-C", str(self._folder), *settings, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**inherited, **self._env, **env},
                start_new_session=True,
            )
        except FileNotFoundError:
            raise Unavailable(
                tr(
                    "git is not installed, or not on the PATH. Install it (`xcode-select --install` on a "
                    "Mac, `apt install git` on Debian) and try again."
                )
            ) from None
