"""One workspace: its settings, its clock, and locked reads and writes of its files."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from datetime import date, datetime, tzinfo
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from jizhu.errors import Conflict, Forbidden, JizhuError, NotFound, TooLarge, Unreadable
from jizhu.text.document import Document, check_form
from jizhu.text.limits import MAX_FILE_BYTES
from jizhu.text.normal import is_chinese, is_chinese_page
from jizhu.translation import speaking, tr
from jizhu.workspace import clock, disk, extra_paths, layout
from jizhu.workspace.audience import Audience, audience_named
from jizhu.workspace.plan import Plan
from jizhu.workspace.scan import Listing, Scanner, link_refusal
from jizhu.workspace.settings import SETTINGS_FILE, Language, Settings, parse_settings
from jizhu.workspace.snapshot import Actor, Snapshot

if TYPE_CHECKING:
    from jizhu.workspace.lock import Lock

T = TypeVar("T")

_EDIT_ATTEMPTS = 8


def _is_workspace(folder: Path) -> bool:
    if folder.name in layout.FOLDERS and _is_workspace(folder.parent):
        return False
    marks = (SETTINGS_FILE, layout.LOCAL, layout.MEMORY, layout.STATE, "SOUL.md")
    return any((folder / mark).exists() for mark in marks) or any(folder.glob("memory/????-??-??*.md"))


def find_workspace(marks: Sequence[str] = ()) -> Path:
    """`JIZHU_WORKSPACE`, else the nearest workspace at or above this folder, else OpenClaw's own.

    With `marks`, only a folder that holds one of them counts.
    """
    if named := os.environ.get("JIZHU_WORKSPACE"):
        return Path(named).expanduser()
    here = Path.cwd()
    default = Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw", "workspace").expanduser()
    found = (folder for folder in (here, *here.parents) if _is_workspace(folder))
    return next((f for f in found if not marks or any((f / mark).exists() for mark in marks)), default)


class _Thread(threading.local):
    snapshot: Snapshot | None = None
    holds_lock = False
    moment: datetime | None = None


class Workspace:
    """Paths are relative to the root and use `/`."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).expanduser().resolve()
        self._scanner = Scanner(self.root)
        self._settings_file = self.root / SETTINGS_FILE
        self._settings = (b"", Settings())
        self._locks: dict[Path, Lock] = {}
        self._thread = _Thread()
        self._is_local_closed = False

    @contextmanager
    def _with(self, snapshot: Snapshot) -> Iterator[None]:
        outer, self._thread.snapshot = self._thread.snapshot, snapshot
        try:
            with speaking(self.message_language):
                yield
        finally:
            self._thread.snapshot = outer

    def call(self, by: Actor = "owner") -> AbstractContextManager[None]:
        """Within it, settings and files are read once. A call inside another shares its snapshot."""
        return nullcontext() if self._thread.snapshot else self._with(Snapshot(by))

    def on_disk(self) -> AbstractContextManager[None]:
        """Within it, reads see the disk as it is now: nothing that was read before, or is only planned."""
        return self._with(Snapshot(self.actor, self.settings, keeps=False))

    def once(self, key: object, read: Callable[[], T]) -> T:
        """What `read` gives, kept for the rest of the call or until `refresh`."""
        snapshot = self._thread.snapshot
        if snapshot is None or not snapshot.keeps:
            return read()
        if key not in snapshot.read:
            snapshot.read[key] = read()
        return cast(T, snapshot.read[key])

    def refresh(self) -> None:
        """For after a long wait: what is read next comes from the disk."""
        if self._thread.snapshot:
            self._thread.snapshot.read.clear()

    @property
    def actor(self) -> Actor:
        return self._thread.snapshot.by if self._thread.snapshot else "owner"

    @property
    def made(self) -> list[str]:
        """The ids of the changes that this call has made."""
        return self._thread.snapshot.made if self._thread.snapshot else []

    @property
    def plan(self) -> Plan | None:
        """That of the change which this thread is making."""
        return self._thread.snapshot.plan if self._thread.snapshot else None

    @contextmanager
    def planning(self, *, keep: bool) -> Iterator[Plan]:
        """For `changes.change` alone. With `keep`, the outer plan takes over this one's steps."""
        snapshot = self._thread.snapshot
        assert snapshot
        outer = snapshot.plan
        snapshot.plan = plan = Plan(outer)
        try:
            yield plan
            if outer and keep:
                outer.take_over(plan)
        finally:
            snapshot.plan = outer

    def has_pending_change(self) -> bool:
        return os.path.lexists(f"{self.root}/{layout.LOCAL}/{layout.PENDING_CHANGE}")

    @property
    def settings(self) -> Settings:
        """Read afresh for each call, so that a long-lived process follows an edit."""
        snapshot = self._thread.snapshot
        if snapshot and snapshot.settings:
            return snapshot.settings
        data = self._read(self._settings_file, SETTINGS_FILE) or b""
        if data != self._settings[0]:
            self._settings = (data, parse_settings(data))
        if snapshot:
            snapshot.settings = self._settings[1]
        return self._settings[1]

    @property
    def zone(self) -> tzinfo | None:
        return self.once(clock.owners_zone, lambda: clock.owners_zone(self.settings.timezone, self.root))

    def now(self) -> datetime:
        return self._thread.moment or clock.now(self.zone)

    @contextmanager
    def as_of(self, moment: datetime) -> Iterator[None]:
        """Within it, what this thread writes is dated so."""
        outer, self._thread.moment = self._thread.moment, moment.astimezone(self.zone)
        try:
            yield
        finally:
            self._thread.moment = outer

    def today(self) -> date:
        return self.now().date()

    @property
    def agent(self) -> str:
        return self.settings.agent or self.root.name

    def language(self, sample: str = "") -> Language:
        """For headings that we write: the setting, else the owner's own files' language, else `sample`'s."""
        return self.settings.language or self._language_of_files(sample)

    def message_language(self) -> Language:
        """As `language`, but it never fails: the message may be that the settings cannot be read."""
        for ask in (self.language, self._language_of_files):
            with suppress(JizhuError):
                return self.once(Workspace.message_language, ask)
        return "en"

    def _language_of_files(self, sample: str = "") -> Language:
        for path in (layout.MEMORY, "SOUL.md", "USER.md"):
            try:
                if (text := self.read(path).text[:2000]).strip():
                    return "zh" if is_chinese_page(text) else "en"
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
                tr(
                    "There is no workspace at {root}. Name yours with -w DIR or JIZHU_WORKSPACE, or make "
                    "one with `jizhu init`.",
                    root=self.root,
                )
            )

    def local(self, name: str) -> Path:
        """A path in `.jizhu/`, which is made on first use, and hides itself from git and from other users."""
        ignore = self.root / layout.LOCAL / ".gitignore"
        if not ignore.exists():
            self.require()
            with disk.reporting(ignore.parent):
                disk.replace(ignore, b"*\n")
        if not self._is_local_closed:
            self._is_local_closed = True
            disk.close_to_others(ignore.parent)
        return ignore.with_name(name)

    def scan(self) -> Listing:
        self.require()
        listing = self.once(self._scanner, lambda: self._scanner.scan(self._trusted()))
        if not self.plan:
            return listing
        planned = {path: data for path, data in self.plan.files.items() if layout.is_memory_file(path)}
        files = {path: stamp for path, stamp in listing.files.items() if path not in planned}
        files |= {path: (len(data), 0, 0) for path, data in planned.items() if data is not None}
        return listing._replace(files=files)

    def scan_extra(self) -> Listing:
        return extra_paths.scan(self.root, self.settings.extra_paths)

    def refuse_extra(self, path: str) -> None:
        if layout.is_extra(path):
            raise Forbidden(
                tr(
                    "jizhu only reads what `extra_paths` names. Edit {path} yourself.",
                    path=self.resolve(path),
                )
            )

    def resolve(self, path: str) -> Path:
        """Where the file really is. Refuses a path that leaves the workspace or crosses a skipped link."""
        parts = path.split("/")
        if "\0" in path or {"", ".", ".."} & set(parts):
            raise Forbidden(tr("{path!r} is not a path inside the workspace.", path=path))
        if layout.is_extra(path):
            if file := extra_paths.locate(self.root, self.settings.extra_paths, path):
                return file
            raise Forbidden(
                tr("{path} is not among the files that `extra_paths` in jizhu.toml names.", path=path)
            )
        steps = ("/".join(parts[:count]) for count in range(1, len(parts) + 1))
        links = [step for step in steps if os.path.islink(f"{self.root}/{step}")]  # noqa: PTH114
        for link in links:
            if why := link_refusal(self.root, link, self._trusted()):
                raise Forbidden(why)
        return Path(os.path.realpath(self.root / path)) if links else self.root / path

    def exists(self, path: str) -> bool:
        if self.plan and path in self.plan.files:
            return self.plan.files[path] is not None
        return (self.root / path).exists()

    def locate(self, *candidates: str) -> str:
        """The first of these files that exists, whatever the case of its name, else the first."""
        exact = (path for path in candidates if self.exists(path))
        return next(chain(exact, chain.from_iterable(map(self.respellings, candidates))), candidates[0])

    def respellings(self, path: str) -> list[str]:
        """The files beside this one whose names differ from its name only in case."""
        folder, slash, name = path.rpartition("/")

        def listed() -> list[str]:
            try:
                return os.listdir(self.root / folder)  # noqa: PTH208
            except (OSError, ValueError):
                return []

        others = (one for one in self.once(("names", folder), listed) if one != name)
        return sorted(folder + slash + one for one in others if one.lower() == name.lower())

    def read(self, path: str) -> Document:
        """A file that does not exist reads as empty."""
        if self.plan and path in self.plan.files:
            return Document(self.plan.files[path] or b"")
        return Document(self.once(path, lambda: self.content(path)) or b"")

    def content(self, path: str) -> bytes | None:
        """The file as it is now, or as planned. None if there is none."""
        if self.plan and path in self.plan.files:
            return self.plan.files[path]
        return self._read(self.resolve(path), path)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out, the whole team's if there is one. Never wait on a network in here."""
        if self._thread.holds_lock or self.plan:  # a dry run only plans, and needs no lock
            yield
            return
        paths = [self.local("write.lock")]
        if team := self.settings.team.folder:
            paths.append(self.folder(team) / ".team.lock")
        with ExitStack() as stack:
            for path in paths:
                stack.enter_context(self.lock(path).held())
            self._thread.holds_lock = True
            self.refresh()
            try:
                yield
            finally:
                self._thread.holds_lock = False
                self.refresh()

    def lock(self, path: Path) -> "Lock":
        from jizhu.workspace.lock import Lock

        return self._locks.get(path) or self._locks.setdefault(path, Lock(path))

    def edit(self, path: str, change: Callable[[Document], T]) -> T:
        """Apply `change` to the file, or plan to. It runs again if an outside edit came between."""
        with self.locked():
            for _ in range(_EDIT_ATTEMPTS):
                before = self.content(path)
                document = Document(before or b"")
                result, after = change(document), document.to_bytes()
                if after == (before or b"") or self.store(path, before, after):
                    return result
        raise Conflict(tr("Another program keeps changing {path}. Nothing was saved; try again.", path=path))

    def create(self, path: str, text: str) -> bool:
        """Write a new file. False if there is one already."""
        with self.locked():
            taken = self.exists(path) or (self.root / path).is_symlink()
            return not taken and self.store(path, None, text.encode())

    def move(self, path: str, destination: str) -> None:
        with self.locked(), disk.reporting(destination):
            source, target = self.resolve(path), self.resolve(destination)
            if self.exists(destination) or target.is_symlink():
                raise Conflict(
                    tr(
                        "Cannot move {path}: {destination} exists. Rename one of them.",
                        path=path,
                        destination=destination,
                    )
                )
            if self.plan:
                for folder in (source.parent, target.parent):
                    disk.check_writable(folder)
                self.plan.move(path, destination, self.content(path))
                return
            self.refresh()
            disk.make_folder(target.parent)
            if any(disk.is_closed(self.root / above) for above in Path(path).parents[:-1]):
                disk.close_to_others(source)  # its folder hid it, and the new one may not
            source.rename(target)
            disk.sync_folder(target.parent)
            disk.sync_folder(source.parent)

    def remove(self, path: str) -> None:
        with self.locked():
            while not self.store(path, self.content(path), None):
                pass

    def _trusted(self) -> list[Path]:
        settings = self.settings
        return [self.folder(name) for name in (*settings.follow_links, settings.team.folder) if name]

    def store(self, path: str, before: bytes | None, after: bytes | None, *, is_copy: bool = False) -> bool:
        """Under the lock, write or plan new content. False if the file no longer holds `before`.

        A private file that takes a copy of other files' words is closed to other users first.
        """
        if after == before:
            return True
        self.refuse_extra(path)
        if after and len(after) > MAX_FILE_BYTES:
            raise TooLarge(
                tr("{path} would pass the limit of 16 MB. Move part of it to another file.", path=path)
            )
        target = self.resolve(path)

        def unchanged() -> bool:
            return self.content(path) == before

        with disk.reporting(path):
            if self.plan:
                disk.check_writable(target)
                if is_current := unchanged():
                    self.plan.write(path, before, after)
                return is_current
            self.refresh()
            if path == SETTINGS_FILE and self._thread.snapshot:
                self._thread.snapshot.settings = None
            if layout.scope_of(path) == "private" and (is_copy or layout.holds_copies(path)):
                disk.close_to_others(target)
            return disk.store(target, before, after, unchanged)

    @staticmethod
    def _read(target: Path, path: str) -> bytes | None:
        try:
            # Not blocking, so that a named pipe in a file's place cannot hang us.
            with os.fdopen(os.open(target, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                    raise TooLarge(
                        tr("{path} is over the limit of 16 MB, and was skipped. Split it up.", path=path)
                    )
                data = file.read() or b""
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Unreadable(
                tr(
                    "Cannot read {path}: {reason}. Check its name and permissions.",
                    path=path,
                    reason=error.strerror,
                )
            ) from None
        check_form(path, data)
        return data
