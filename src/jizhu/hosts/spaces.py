"""The workspaces that one long-lived process serves."""

import logging
import threading
from pathlib import Path

from jizhu.errors import JizhuError
from jizhu.memory import Memory
from jizhu.workspace import disk

BACKUP_DELAY_SECONDS = 60.0

log = logging.getLogger("jizhu")


class Space:
    def __init__(self, root: Path) -> None:
        self.memory = Memory(root, background=True)
        self.files = self.memory.workspace
        self._backup: threading.Timer | None = None
        self._lock = threading.Lock()

    def back_up_soon(self) -> None:
        """After an important write. One backup takes in all that is written while it waits."""
        with self._lock:
            if self._backup is None and self.files.settings.openclaw.upkeep:
                self._backup = threading.Timer(BACKUP_DELAY_SECONDS, self._back_up)
                self._backup.daemon = True
                self._backup.start()

    def _back_up(self) -> None:
        with self._lock:
            self._backup = None
        try:
            self.memory.backup()
        except JizhuError as error:  # doctor reports it too, and so the heartbeat does
            log.warning("%s was not backed up. %s", self.memory.path, error)

    def warm(self, message: str = "What was decided?") -> None:
        """Read the index, load the model and encode the message, so that its turn need not wait for them."""
        try:
            self.memory.turn(message, write=False, standing=False, dry_run=True)
        except JizhuError as error:
            log.warning("%s: %s", self.memory.path, error)


class Spaces:
    def __init__(self) -> None:
        self._open: dict[Path, Space] = {}

    def __getitem__(self, folder: str) -> Space:
        root = Path(folder).expanduser().resolve()
        # A new agent's first message reaches us before OpenClaw has made its folder.
        with disk.reporting(root):
            disk.make_folder(root)
        return self._open.get(root) or self._open.setdefault(root, Space(root))
