"""One workspace: its settings, its clock, and locked reads and writes of its files."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from jizhu.errors import Conflict, Forbidden, NotFound, TooLarge, Unreadable
from jizhu.text.document import Document, check_form
from jizhu.text.limits import MAX_FILE_BYTES
from jizhu.text.normal import is_chinese
from jizhu.workspace import clock, disk, layout
from jizhu.workspace.audience import Audience, audience_named
from jizhu.workspace.scan import Listing, Scanner, link_refusal
from jizhu.workspace.settings import SETTINGS_FILE, Language, Settings, parse_settings

if TYPE_CHECKING:
    from jizhu.workspace.lock import Lock

T = TypeVar("T")

_EDIT_ATTEMPTS = 8


def _is_workspace(folder: Path) -> bool:
    if folder.name in layout.FOLDERS and _is_workspace(folder.parent):
        return False
    marks = (SETTINGS_FILE, layout.LOCAL, layout.MEMORY, layout.STATE, "SOUL.md")
    return any((folder / mark).exists() for mark in marks) or any(folder.glob("memory/????-??-??*.md"))


def find_workspace() -> Path:
    """`JIZHU_WORKSPACE`, else the nearest workspace at or above this folder, else OpenClaw's own."""
    if named := os.environ.get("JIZHU_WORKSPACE"):
        return Path(named).expanduser()
    here = Path.cwd()
    default = Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw", "workspace").expanduser()
    return next((folder for folder in (here, *here.parents) if _is_workspace(folder)), default)


class Workspace:
    """Paths are relative to the root and use `/`."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).expanduser().resolve()
        self._scanner = Scanner(self.root)
        self._settings_file = self.root / SETTINGS_FILE
        self._settings = (b"", Settings())
        self._locks: dict[Path, Lock] = {}

    @property
    def settings(self) -> Settings:
        """Read afresh, so that a long-lived process follows an edit."""
        data = self._read(self._settings_file, SETTINGS_FILE) or b""
        if data != self._settings[0]:
            self._settings = (data, parse_settings(data))
        return self._settings[1]

    @property
    def zone(self) -> tzinfo | None:
        return clock.zone_named(self.settings.timezone)

    def now(self) -> datetime:
        return clock.now(self.zone)

    def today(self) -> date:
        return self.now().date()

    @property
    def agent(self) -> str:
        return self.settings.agent or self.root.name

    def language(self, sample: str = "") -> Language:
        """For headings that we write: the setting, else the owner's own files' language, else `sample`'s."""
        if chosen := self.settings.language:
            return chosen
        for path in (layout.MEMORY, "SOUL.md", "USER.md"):
            try:
                if (text := self.read(path).text[:2000]).strip():
                    return "zh" if is_chinese(text) else "en"
            except (Unreadable, TooLarge, Forbidden):
                continue
        return "zh" if is_chinese(sample) else "en"

    def audience(self, name: str = "owner", project: str | None = None) -> Audience:
        return audience_named(name, project, self.settings.public)

    def folder(self, setting: str) -> Path:
        """A folder named in the settings: `~` is expanded, and a relative one starts at the root."""
        return (self.root / Path(setting).expanduser()).resolve()

    def require(self) -> None:
        if not self.root.is_dir():
            raise NotFound(
                f"There is no workspace at {self.root}. Name yours with -w DIR or JIZHU_WORKSPACE, "
                "or make one with `jizhu init`."
            )

    def local(self, name: str) -> Path:
        """A path in `.jizhu/`, which is made on first use and hides itself from git."""
        ignore = self.root / layout.LOCAL / ".gitignore"
        if not ignore.exists():
            self.require()
            with disk.reporting(ignore.parent):
                disk.replace(ignore, b"*\n")
        return ignore.with_name(name)

    def scan(self) -> Listing:
        self.require()
        return self._scanner.scan(self._trusted())

    def resolve(self, path: str) -> Path:
        """Where the file really is. Refuses a path that leaves the workspace or crosses a skipped link."""
        parts = path.split("/")
        if "\0" in path or {"", ".", ".."} & set(parts):
            raise Forbidden(f"{path!r} is not a path inside the workspace.")
        steps = ("/".join(parts[:count]) for count in range(1, len(parts) + 1))
        links = [step for step in steps if os.path.islink(f"{self.root}/{step}")]  # noqa: PTH114
        for link in links:
            if why := link_refusal(self.root, link, self._trusted()):
                raise Forbidden(why)
        return Path(os.path.realpath(self.root / path)) if links else self.root / path

    def exists(self, path: str) -> bool:
        return (self.root / path).exists()

    def locate(self, *candidates: str) -> str:
        """The first of these files that exists, else the first."""
        return next((path for path in candidates if self.exists(path)), candidates[0])

    def read(self, path: str) -> Document:
        """A file that does not exist reads as empty."""
        return Document(self._read(self.resolve(path), path) or b"")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out, the whole team's if there is one. Never wait on a network in here."""
        paths = [self.local("write.lock")]
        if team := self.settings.team.folder:
            paths.append(self.folder(team) / ".team.lock")
        with ExitStack() as stack:
            for path in paths:
                stack.enter_context(self.lock(path).held())
            yield

    def lock(self, path: Path) -> "Lock":
        from jizhu.workspace.lock import Lock

        return self._locks.get(path) or self._locks.setdefault(path, Lock(path))

    def edit(self, path: str, change: Callable[[Document], T]) -> T:
        """Apply `change` to the file and make that durable. It runs again if an outside edit came between."""
        with self.locked():
            target = self.resolve(path)
            for _ in range(_EDIT_ATTEMPTS):
                before = self._read(target, path)
                document = Document(before or b"")
                result = change(document)
                if self._store(target, path, before, document.to_bytes()):
                    return result
        raise Conflict(f"Another program keeps changing {path}. Nothing was saved; try again.")

    def create(self, path: str, text: str) -> bool:
        """Write a new file. False if there is one already."""
        with self.locked():
            taken = os.path.lexists(self.root / path)
            return not taken and self._store(self.resolve(path), path, None, text.encode())

    def move(self, path: str, destination: str) -> None:
        with self.locked(), disk.reporting(destination):
            source, target = self.resolve(path), self.resolve(destination)
            if os.path.lexists(target):
                raise Conflict(f"Cannot move {path}: {destination} exists. Rename one of them.")
            disk.make_folder(target.parent)
            source.rename(target)
            disk.sync_folder(target.parent)
            disk.sync_folder(source.parent)

    def remove(self, path: str) -> None:
        with self.locked(), disk.reporting(path):
            target = self.resolve(path)
            if target.exists():
                target.unlink()
                disk.sync_folder(target.parent)

    def _trusted(self) -> list[Path]:
        settings = self.settings
        return [self.folder(name) for name in (*settings.follow_links, settings.team.folder) if name]

    def _store(self, target: Path, path: str, before: bytes | None, after: bytes) -> bool:
        if after == (before or b""):
            return True
        if len(after) > MAX_FILE_BYTES:
            raise TooLarge(f"{path} would pass the limit of 16 MB. Move part of it to another file.")

        def unchanged() -> bool:
            return self._read(target, path) == before

        with disk.reporting(path):
            # The kernel may cut a long write short when the writer is killed: append only short ones.
            if before and after.startswith(before) and len(after) - len(before) <= 4096:
                if not unchanged():
                    return False
                disk.append(target, after[len(before) :])
                return True
            return disk.replace(target, after, only_if=unchanged)

    @staticmethod
    def _read(target: Path, path: str) -> bytes | None:
        try:
            # Not blocking, so that a named pipe in a file's place cannot hang us.
            with os.fdopen(os.open(target, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                    raise TooLarge(f"{path} is over the limit of 16 MB, and was skipped. Split it up.")
                data = file.read() or b""
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Unreadable(
                f"Cannot read {path}: {error.strerror}. Check its name and permissions."
            ) from None
        check_form(path, data)
        return data
