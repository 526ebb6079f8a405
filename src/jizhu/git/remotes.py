"""Repositories that we push to: one in a folder, which we can make, and the password of one elsewhere."""

import hashlib
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from jizhu.errors import BadInput
from jizhu.git.runner import Git, is_folder, without_credentials
from jizhu.translation import tr
from jizhu.workspace import Workspace, disk, layout


def folder_of(url: str) -> Path | None:
    if url.startswith("file://"):
        return Path(unquote(urlsplit(url).path))
    return Path(url).expanduser() if is_folder(url) else None


def _credentials_file(address: str) -> Path:
    from platformdirs import user_config_path

    return user_config_path("jizhu") / "hubs" / hashlib.sha256(address.encode()).hexdigest()[:16]


def keep_credentials(url: str) -> str:
    """The address without them. `jizhu.toml` gets copied and committed, so it is no place for a password."""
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


def close_objects(objects: Path) -> None:
    """git leaves what it stores readable by all. A repository that all may write to is shared on purpose."""
    with suppress(OSError):
        if not objects.stat().st_mode & stat.S_IWOTH:
            disk.close_to_others(objects)


def make_repository(folder: Path, branch: str) -> None:
    """An empty, bare one. It appears whole or not at all."""
    with disk.reporting(folder):
        disk.make_folder(folder.parent)
        draft = folder if folder.is_dir() else folder.with_name(f".{folder.name}.{os.urandom(4).hex()}")
        options = ("--bare", "--template=", "--object-format=sha1", f"--initial-branch={branch}")
        Git(folder.parent).run("init", *options, "--", str(draft))
        Git(draft, env={"GIT_DIR": str(draft)}).run("config", "core.fsync", "committed")
        close_objects(draft / "objects")
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
            if draft != folder:  # another node was quicker
                shutil.rmtree(draft)


def is_vacant(workspace: Workspace, folder: Path) -> bool:
    """Whether a repository has yet to be made in the folder. Refuses one that cannot serve as a remote."""
    memory = [(workspace.root / name).resolve() for name in (*layout.FOLDERS, layout.LOCAL)]
    if any(folder.is_relative_to(place) for place in memory):
        raise BadInput(
            tr("{folder} is inside this workspace's memory. Name a folder elsewhere.", folder=folder)
        )
    if folder.is_dir() and _is_bare_repository(folder):
        return False
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(
            tr(
                "{folder} is neither empty nor a bare git repository, and was left alone. "
                "Name a new folder, such as {example}.",
                folder=folder,
                example=folder.parent / "memory.git",
            )
        )
    return True
