"""The project that a host's working folder belongs to. The folder is only read."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from jizhu.errors import JizhuError
from jizhu.text.normal import bare
from jizhu.workspace import Workspace, layout
from jizhu.workspace.local_state import LocalState

_NAME_CHARACTERS = 60
_ORIGIN = re.compile(r'^\[remote "origin"\][^[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
_WORKTREE = re.compile(r"gitdir: (.*)/\.git/worktrees/")
_COMMON_FOLDERS = ("Desktop", "Documents", "Downloads", "桌面", "文档", "下载")


class _Claim(Struct, frozen=True):
    folder: str
    origin: str
    """A hash of the repository's address, which may hold a password. Empty if it has none."""


_CLAIMS = LocalState("project-folders.json", dict[str, _Claim], dict)


def _text(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            return file.read_text(errors="replace")
    return ""


def _root(folder: Path, home: Path) -> Path:
    """The top of the repository. A linked worktree belongs to the one that it was made from."""
    for place in (folder, *folder.parents):
        if place == home:  # dotfiles are kept in a repository there
            break
        if (place / ".git").exists():
            linked = _WORKTREE.match(_text(place / ".git"))
            return (place / linked[1]).resolve() if linked else place
    return folder


def _origin(root: Path) -> str:
    if not (found := _ORIGIN.search(_text(root / ".git" / "config"))):
        return ""
    # Its last two parts are the same over SSH and HTTPS.
    parts = re.split("[/:]", found[1].lower().rstrip("/").removesuffix(".git"))[-2:]
    return hashlib.sha256("/".join(parts).encode()).hexdigest()[:12]


def _name(words: str) -> str:
    name = re.sub(r"[\W_]+", "-", words.encode(errors="ignore").decode())[-_NAME_CHARACTERS:].strip("-")
    is_fit = bare(name) not in ("", "index", "readme") and layout.is_searched_folder(name)
    return name if is_fit else f"{name}-project".lstrip("-")


def _is_same(claim: _Claim, held: _Claim) -> bool:
    if claim.folder == held.folder or not Path(held.folder).exists():  # it was moved, or cloned anew
        return (
            claim.folder == held.folder or not (claim.origin and held.origin) or claim.origin == held.origin
        )
    return claim.origin == held.origin != "" or not Path(claim.folder).exists()


def project_in(workspace: Workspace, folder: str | None, home: Path, *, dry_run: bool = False) -> str | None:
    """The folder's name. Of two different projects with one name, the later has its parent's name too."""
    if not folder or "\0" in folder or not Path(folder).is_absolute():
        return None
    try:
        home = home.resolve()
        root = _root(Path(folder).resolve(), home)
    except OSError:
        return None
    common = (home, *home.parents, *(home / name for name in _COMMON_FOLDERS), Path("/tmp").resolve())
    if root in common or root.is_relative_to(workspace.root):
        return None
    claim, claims = _Claim(str(root).encode(errors="ignore").decode(), _origin(root)), _CLAIMS.read(workspace)
    names = [_name("-".join(root.parts[-depth:])) for depth in range(1, len(root.parts) + 1)]
    own = [name for name in names if (held := claims.get(bare(name))) and held.folder == claim.folder]
    free = (name for name in names if not (held := claims.get(bare(name))) or _is_same(claim, held))
    name = own[0] if own else next(free, names[-1])
    held = claims.get(bare(name))
    if not dry_run and (held is None or (held != claim and not Path(held.folder).exists())):
        with suppress(JizhuError), workspace.locked():
            _CLAIMS.write(workspace, _CLAIMS.read(workspace) | {bare(name): claim})
    return name
