"""The key of a model service. A host that runs as a service has none of the shell's variables."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
import platformdirs

from jizhu.errors import JizhuError
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk
from jizhu.workspace.settings import Endpoint

Keys = dict[str, dict[str, str]]
"""By address and then by variable, so that an edited setting cannot send a key to another service."""


def _folder() -> Path:
    """Not in a workspace, which agents read and which is backed up."""
    return platformdirs.user_config_path("jizhu") / "keys"


def _read(file: Path) -> Keys:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Keys)
    except (OSError, ValueError):
        return {}


def key_for(endpoint: Endpoint) -> str | None:
    """The variable that `key_env` names, else its value when a host was last connected."""
    if not (name := endpoint.key_env):
        return None
    if key := os.environ.get(name):
        return key
    files = sorted(_folder().glob("*.json"), key=lambda file: -file.stat().st_mtime)
    return next(filter(None, (_read(file).get(endpoint.url, {}).get(name) for file in files)), None)


def keep_keys(host: str, workspaces: Iterable[Workspace]) -> tuple[list[str], list[str]]:
    """Keep this shell's keys for these workspaces. Returns what was changed, and warnings."""
    endpoints: list[Endpoint] = []
    for workspace in workspaces:
        with suppress(JizhuError):  # its own commands name broken settings
            endpoints += filter(None, (workspace.settings.models.embeddings, workspace.settings.models.chat))
    file, keys, unset = _folder() / f"{host}.json", Keys(), set[str]()
    for endpoint in endpoints:
        if endpoint.key_env and (key := key_for(endpoint)):
            keys.setdefault(endpoint.url, {})[endpoint.key_env] = key
        elif endpoint.key_env:
            unset.add(endpoint.key_env)
    warnings = [
        tr(
            "jizhu.toml takes a key from {name}, which is not set here. Export it and install again.",
            name=name,
        )
        for name in sorted(unset)
    ]
    if keys == _read(file):
        return [], warnings
    if not keys:
        return drop_keys(host), warnings
    with disk.reporting(file):
        disk.replace(file, msgspec.json.encode(keys), mode=0o600)
    names = ", ".join(sorted({name for named in keys.values() for name in named}))
    return [
        tr("Keep the value of {names} in {file}, which only you can read", names=names, file=file)
    ], warnings


def drop_keys(host: str) -> list[str]:
    if not (file := _folder() / f"{host}.json").exists():
        return []
    with disk.reporting(file):
        file.unlink()
    return [tr("Remove the keys kept in {file}", file=file)]
