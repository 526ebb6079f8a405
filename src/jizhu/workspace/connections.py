"""Which hosts have been connected to this workspace, on this machine."""

from contextlib import suppress

from jizhu.errors import JizhuError
from jizhu.workspace.local_state import LocalState
from jizhu.workspace.root import Workspace

_HOSTS = LocalState("connections.json", list[str], list)


def connected(workspace: Workspace) -> list[str]:
    return _HOSTS.read(workspace)


def connect(workspace: Workspace, host: str) -> None:
    _store(workspace, {*connected(workspace), host})


def disconnect(workspace: Workspace, host: str) -> None:
    _store(workspace, {*connected(workspace)} - {host})


def _store(workspace: Workspace, hosts: set[str]) -> None:
    with suppress(JizhuError):  # only the dashboard's first steps depend on it
        _HOSTS.write(workspace, sorted(hosts))
