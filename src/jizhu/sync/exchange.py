"""One share's sync: fetch, merge into the files, push, and again if another node pushed first.

The network is used only outside the writers' lock.
"""

from collections.abc import Iterator, Mapping
from itertools import islice

from jizhu.changes.apply import record_made
from jizhu.errors import JizhuError, Unreadable
from jizhu.sync import clashes, history, screening
from jizhu.sync.address import FILES
from jizhu.sync.landing import Arrival, conclude, land
from jizhu.sync.merge import Merged, merge_file
from jizhu.sync.mirror import Mirror, Tips, Tree, blob_id
from jizhu.sync.shares import Share, is_syncable
from jizhu.sync.state import STATE, Sent, State
from jizhu.sync.vanishing import vanished
from jizhu.translation import tr
from jizhu.workspace import layout
from jizhu.workspace.plan import Write

Files = dict[str, bytes | None]

_FILES_PER_LOCK = 40


def read_share(share: Share, bases: Mapping[str, str], held: dict[str, str]) -> Files:
    """Every file that is there or once was. One that cannot be read goes to `held`, never as deleted."""
    files: Files = {}
    for path in sorted({*share.look(), *filter(share.owns, bases)}):
        try:
            files[path] = share.read(path)
        except JizhuError as error:
            held[path] = str(error)
    return files


def _in_anothers_place(outgoing: Files, hub: Tree) -> list[str]:
    """git would make room for these by dropping what the hub has there."""
    new = [path for path, data in outgoing.items() if data is not None and path not in hub]
    staying = {path for path in hub if outgoing.get(path, b"") is not None} if new else set()
    folders = {folder for path in staying for folder in _folders(path)}
    return [path for path in new if path in folders or not staying.isdisjoint(_folders(path))]


def _folders(path: str) -> list[str]:
    return [path[:at] for at, character in enumerate(path) if character == "/"]


class Exchange:
    def __init__(self, share: Share, mirror: Mirror, missing: str | None) -> None:
        self._share, self._mirror, self._missing = share, mirror, missing
        self._workspace = share.workspace
        self._state = STATE.load(share.folder)
        self.pulled: set[str] = set()
        self.pushed: set[str] = set()
        self.held: dict[str, str] = {}
        """Why each file was left out."""

    def run(self) -> Tips:
        if self._state.landing:
            self._share.look()
            conclude(self._share, self._state)
        for tips in self._mirror.attempts():
            if self._catch_up(tips.files) and self._round(tips.files):
                break
        return tips

    def _save(self) -> None:
        if self._state != STATE.load(self._share.folder):
            STATE.save(self._share.folder, self._state)

    def _catch_up(self, tip: str | None) -> bool:
        """Make the state true of the hub as it is now. False if we had to mend the hub first."""
        state, mirror = self._state, self._mirror
        if state.tip and (ancestor := mirror.common_ancestor(state.tip, tip)) != state.tip:
            if (ancestor or state.hub == mirror.address) and mirror.holds(state.tip):
                mirror.push(history.rejoined(mirror, state.tip, tip, ancestor, self._workspace.agent), FILES)
                return False
            state = self._state = State()
        for sent in state.sent:
            if mirror.common_ancestor(sent.commit, tip) == sent.commit:
                state.rebase(sent.blobs)
                state.tip = sent.commit
        share = self._share
        if not state.tip or state.tiers != share.tiers:  # new, or it has joined or left a team
            kept = {p: b for p, b in state.bases.items() if share.tier_of(p) or layout.scope_of(p) != "team"}
            state.bases = (history.likely_bases(mirror, tip, read_share(share, {}, {})) if tip else {}) | kept
        state.sent = [sent for sent in state.sent if sent.parent == tip]
        state.hub, state.tiers, state.tip = mirror.address, share.tiers, tip
        self._save()
        return True

    def _hub_tree(self, tip: str | None) -> Tree:
        tree = {}
        for path, blob in self._mirror.entries(tip):
            if self._share.owns(path) and blob:
                tree[path] = blob
            elif self._share.owns(path) or (self._share.tier_of(path) and not is_syncable(path)):
                shown = ascii(path)[1:-1] if not path.isprintable() else path
                self.held[shown] = tr(
                    "{path} on the hub is a link, or has a name that does not sync. "
                    "Remove it in a clone of the hub.",
                    path=shown,
                )
        return tree

    def _round(self, tip: str | None) -> bool:
        self.held = {}
        hub, bases = self._hub_tree(tip), self._state.bases
        files = read_share(self._share, bases, self.held)
        self._guard_vanished(files)
        stale = [p for p in sorted({*hub, *files}) if hub.get(p) != bases.get(p) and p not in self.held]
        batches = iter(stale)
        while batch := list(islice(batches, _FILES_PER_LOCK)):
            self._pull(batch, hub)
        self._save()
        in_step = {p for p in {*hub, *files} if hub.get(p) == bases.get(p) and p not in self.held}
        clashes.drop_settled(self._share, in_step)
        was_interrupted = any(path not in in_step and path not in self.held for path in stale)
        return self._push(tip, hub) and not was_interrupted

    def _guard_vanished(self, files: Files) -> None:
        """Without its base, a file is merged with all that the hub has of it."""
        state = self._state
        found = vanished(self._share, self._mirror, state.bases, files)
        for path in (state.vanished - found) & files.keys() & state.bases.keys():
            if not (files[path] or b"").strip():
                found.add(path)
            elif blob_id(files[path]) != state.bases[path]:  # a later write has begun it again
                del state.bases[path]
        state.vanished = set() if self._missing else found
        for path in found if self._missing == "restore" else ():
            del state.bases[path]
        for path in state.vanished:
            self.held[path] = tr(
                "{path} is suddenly {state}. Get it back with `jizhu sync --missing restore`, or pass that "
                "on with `jizhu sync --missing delete`.",
                path=path,
                state=tr("gone") if files[path] is None else tr("empty, or nearly"),
            )

    def _merged(self, path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> Merged:
        if ours not in (None, base, theirs) and (why := screening.damage(path, ours or b"")):
            raise Unreadable(why)
        if theirs not in (None, ours) and (why := screening.damage(path, theirs or b"")):
            raise Unreadable(tr("On the hub, {why} Do that in a clone of the hub.", why=why))
        return merge_file(path, base, ours, theirs)

    def _pull(self, paths: list[str], hub: Tree) -> None:
        share, bases = self._share, self._state.bases
        blobs = self._mirror.blobs([tree.get(path) for tree in (bases, hub) for path in paths])
        plans: dict[str, tuple[bytes | None, Merged]] = {}

        def plan() -> Iterator[tuple[str, bytes | None, Merged]]:
            for path in (path for path in paths if path not in self.held):
                try:
                    ours = share.read(path)
                    if path not in plans or plans[path][0] != ours:
                        base, theirs = blobs.get(bases.get(path)), blobs.get(hub.get(path))
                        plans[path] = (ours, self._merged(path, base, ours, theirs))
                except JizhuError as error:
                    self.held[path] = str(error)
                else:
                    yield path, *plans[path]

        list(plan())  # so that writers wait only for the files that they changed meanwhile
        with self._workspace.locked():
            arrivals = []
            for path, ours, merged in plan():
                clashes.write_side_files(self._workspace, path, merged)
                if merged.data == ours:
                    self._state.rebase({path: hub.get(path)})
                else:
                    arrivals.append(Arrival(path, share.place(path), ours, merged.data, hub.get(path)))
            landed, refused = land(share, self._state, arrivals)
            writes = [Write(a.path, a.before, a.after) for a in arrivals if a.path in landed]
            record_made(
                self._workspace, tr("Received from the hub: {paths}", paths=", ".join(landed)), "sync", writes
            )
        self.pulled.update(landed)
        self.held |= refused

    def _outgoing(self, hub: Tree) -> Files:
        share, bases = self._share, self._state.bases
        files = read_share(share, bases, self.held)
        self._guard_vanished(files)

        def differs(path: str) -> bool:
            return path not in self.held and blob_id(files[path]) != hub.get(path) == bases.get(path)

        if not (changed := list(filter(differs, files))):
            return {}
        with self._workspace.locked():  # no write of ours is seen half done
            files |= {path: share.read(path) for path in changed}
        outgoing = {path: files[path] for path in filter(differs, changed)}
        on_hub = self._mirror.blobs([hub.get(path) for path in outgoing])
        for path, data in outgoing.items():
            if data and (
                why := screening.damage(path, data)
                or screening.exposure(path, data, on_hub.get(hub.get(path)))
            ):
                self.held[path] = why
        for path in _in_anothers_place(outgoing, hub):
            self.held[path] = tr(
                "{path} clashes with the name of a file or folder on the hub. Rename it.", path=path
            )
        # A clash's record quotes its file, so it waits with it.
        about = clashes.clashing_paths(self._workspace)
        return {
            p: data for p, data in outgoing.items() if p not in self.held and about.get(p) not in self.held
        }

    def _push(self, tip: str | None, hub: Tree) -> bool:
        if not (outgoing := self._outgoing(hub)):
            return True
        state = self._state
        subject = f"Update {next(iter(outgoing))}" if len(outgoing) == 1 else f"Update {len(outgoing)} files"
        blobs = {path: blob_id(data) for path, data in outgoing.items()}
        # While the hub refuses a push, the same one is tried again, so that the list stays short.
        sent = next((sent for sent in state.sent if sent.blobs == blobs), None)
        if sent is None or not self._mirror.holds(sent.commit):
            sent = Sent(self._mirror.commit([tip], outgoing, subject), tip, blobs)
            state.sent.append(sent)
            self._save()
        if not self._mirror.push(sent.commit, FILES):
            return False
        state.rebase(blobs)
        state.tip, state.sent = sent.commit, []
        self._save()
        self.pushed.update(outgoing)
        return True
