"""What `install` recorded. It lies in the host's folder, so that no workspace can name a program to run."""

from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from jizhu.hosts.desk.claude_code import ClaudeCode
from jizhu.hosts.desk.codex import Codex
from jizhu.hosts.desk.host import Host
from jizhu.hosts.transcripts import JUNK
from jizhu.models.chat import Chat

HOSTS: dict[str, type[Host]] = {host.name: host for host in (ClaudeCode, Codex)}


class Installed(Struct, frozen=True):
    workspace: str
    program: str | None
    """The only one that learning may run."""
    empty: dict[str, list[str]]
    """By config file, the parts that were there, but empty, before we came."""


def record_of(host: Host) -> Path:
    return host.folder / "jizhu" / "installed.json"


def installed(host: Host) -> Installed | None:
    try:
        return msgspec.json.decode(record_of(host).read_bytes(), type=Installed)
    except (OSError, *JUNK):
        return None


def borrowed_chat(host: Host, workspace: Path, provider: str | None, model: str | None = None) -> Chat | None:
    """The host's model, if it was installed for this workspace."""
    record = installed(host)
    if not record or not record.program or Path(record.workspace) != workspace:
        return None
    return partial(host.complete, record.program, provider, model)


def chats(workspace: Path) -> dict[str, Chat]:
    """The installed hosts' models as this shell would reach them, by the journal's label for each."""
    found = {}
    for host in (kind() for kind in HOSTS.values()):
        if chat := borrowed_chat(host, workspace, provider := host.provider()):
            found[host.label(provider)] = chat
    return found
