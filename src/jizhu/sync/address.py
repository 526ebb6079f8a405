"""Where the hub is. Its address is a setting; a password in it is kept outside the workspace."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from jizhu.errors import BadInput, NotFound
from jizhu.git.runner import Git, checked_url, is_folder, without_credentials
from jizhu.workspace import Workspace, disk, layout

FILES = "jizhu-sync/files"
CLAIMS = "jizhu-sync/claims"
"""The hub's two branches. It may have others, which we neither fetch nor touch."""


def hub_address(workspace: Workspace) -> str | None:
    """As it may be shown."""
    hub = workspace.settings.sync.hub
    return without_credentials(hub) if hub else None


def required_hub(workspace: Workspace) -> str:
    workspace.require()
    if not (hub := workspace.settings.sync.hub):
        raise NotFound("No hub is set. Run `jizhu sync setup URL`, with a folder or any git URL.")
    return str(workspace.folder(hub)) if is_folder(hub) else checked_url(hub)


def folder_of(url: str) -> Path | None:
    if url.startswith("file://"):
        return Path(unquote(urlsplit(url).path))
    return Path(url).expanduser() if is_folder(url) else None


def _credentials_file(address: str) -> Path:
    from platformdirs import user_config_path

    return user_config_path("jizhu") / "hubs" / hashlib.sha256(address.encode()).hexdigest()[:16]


def keep_credentials(url: str) -> str:
    """The address without them. `jizhu.toml` is backed up, so it is no place for a password."""
    address = without_credentials(url)
    file = _credentials_file(address)
    with disk.reporting(file):
        if address != url:
            disk.replace(file, url.encode(), mode=0o600)
    return address


def with_credentials(address: str) -> str:
    if "://" in address:
        with suppress(OSError):
            return _credentials_file(address).read_text("utf-8")
    return address


def _is_bare_repository(folder: Path) -> bool:
    found = Git(folder, env={"GIT_DIR": str(folder)}).run("config", "--bool", "core.bare", check=False)
    return found.text == "true"


def make_repository(folder: Path) -> None:
    """An empty, bare one. It appears whole or not at all."""
    with disk.reporting(folder):
        disk.make_folder(folder.parent)
        draft = folder if folder.is_dir() else folder.with_name(f".{folder.name}.{os.urandom(4).hex()}")
        options = ("--bare", "--template=", "--object-format=sha1", f"--initial-branch={FILES}")
        Git(folder.parent).run("init", *options, "--", str(draft))
        Git(draft, env={"GIT_DIR": str(draft)}).run("config", "core.fsync", "committed")
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
            if draft != folder:  # another node was quicker
                shutil.rmtree(draft)


def provide_folder_hub(workspace: Workspace, folder: Path) -> bool:
    """Make a hub in the folder unless it is one. Returns whether it was made."""
    memory = [(workspace.root / name).resolve() for name in (*layout.FOLDERS, layout.LOCAL)]
    if any(folder.is_relative_to(place) for place in memory):
        raise BadInput(f"{folder} is inside this workspace's memory. Put the hub elsewhere.")
    if folder.is_dir() and _is_bare_repository(folder):
        return False
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(
            f"{folder} is neither empty nor a bare git repository, and was left alone. "
            f"Name a new folder for the hub, such as {folder.parent / 'jizhu-hub.git'}."
        )
    make_repository(folder)
    return True
