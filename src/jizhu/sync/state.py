"""What a share remembers between syncs. It is saved before each step that a crash could cut short."""

from msgspec import Struct, field

from jizhu.workspace.local_state import LocalState

Blobs = dict[str, str | None]
"""By path. None stands for no file."""


class Sent(Struct, frozen=True):
    """A push whose answer we have not heard. It may have arrived, or may yet."""

    commit: str
    parent: str | None
    blobs: Blobs


class Landing(Struct, frozen=True):
    """A file that is about to be replaced or deleted, by a rename from or to `draft`."""

    draft: str
    """Its name, in the file's folder."""
    deletes: bool
    base: str | None
    """Its base once that is done."""


class State(Struct):
    hub: str = ""
    tiers: tuple[str, ...] = ()
    tip: str | None = None
    """The hub's last commit that we know of."""
    bases: dict[str, str] = field(default_factory=dict)
    """For each file, the blob on the hub that it descends from. Against this a deletion shows."""
    vanished: set[str] = field(default_factory=set)
    """Files that wait for the owner to say whether they were meant to go."""
    sent: list[Sent] = field(default_factory=list)
    landing: dict[str, Landing] = field(default_factory=dict)

    def rebase(self, blobs: Blobs) -> None:
        for path, blob in blobs.items():
            if blob:
                self.bases[path] = blob
            else:
                self.bases.pop(path, None)


STATE = LocalState("state.json", State)
