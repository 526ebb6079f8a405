"""`tidy`: old logs to the archive, finished tasks off the board, unused knowledge cold."""

from collections.abc import Iterator, Mapping
from functools import partial

from jizhu.errors import JizhuError
from jizhu.records import ledger
from jizhu.search.corpus import Corpus
from jizhu.search.searcher import Searcher
from jizhu.search.sources import passages_of
from jizhu.search.superseded import ending_of
from jizhu.tasks import sweep_finished
from jizhu.text.document import Document
from jizhu.upkeep.archive import Archive, old_logs
from jizhu.upkeep.cold import Cooling
from jizhu.upkeep.links import Repointer
from jizhu.upkeep.purge import purge_archives
from jizhu.upkeep.results import Action, Upkeep
from jizhu.upkeep.steps import Step, upkeep_round
from jizhu.workspace import Workspace, layout


class _LogMover:
    """Pointers change first. A run that is cut short then finds the same logs, and gives the same names."""

    def __init__(self, workspace: Workspace, corpus: Corpus, moves: Mapping[str, str]) -> None:
        self._workspace, self._corpus, self._moves = workspace, corpus, moves
        self._repointer = Repointer(workspace.root, moves)
        self._successors = {event.by for event in corpus.versions.events}
        self._unchanged: dict[str, str] = {}
        """The text of each file whose pointers are still to be changed."""

    def _may_hold_pointers(self, path: str) -> bool:
        if path.endswith(".jsonl") or layout.is_copy(path) or layout.is_accounts_file(path):
            return False
        if path.endswith(".json") and self._corpus.segments[path].problem:
            return False
        # In a file that others share, memory/2026-03-04.md may be any member's log.
        settings, scope = self._workspace.settings, layout.scope_of(path)
        return scope == "private" or not (settings.sync.hub or (settings.team.folder and scope == "team"))

    def _changes(self, path: str, document: Document) -> dict[int, str]:
        changes = self._repointer.changes(path, document)
        if changes and self._corpus.versions.ended:
            # New words would give an ended note a new id, and so bring it back to life.
            ended = [p for p in passages_of(path, document) if ending_of(p, self._corpus.versions)]
            return {n: line for n, line in changes.items() if not any(p.start <= n <= p.end for p in ended)}
        return changes

    def _repoint(self, path: str) -> None:
        def change(document: Document) -> list[tuple[str, str, str]]:
            before = [p for p in passages_of(path, document) if p.id in self._successors]
            for number, line in self._changes(path, document).items():
                document.replace(number, number, [line])
            after = {p.start: p.id for p in passages_of(path, document)} if before else {}
            return [(p.id, after[p.start], p.text) for p in before if after.get(p.start, p.id) != p.id]

        for old_id, new_id, text in self._workspace.edit(path, change):
            now, why = self._workspace.now().replace(microsecond=0), "a file that it points to moved"
            event = ledger.Event(now, "replaced", old_id, text, path, by=new_id, why=why)
            ledger.record(self._workspace, layout.scope_of(path), event)
        del self._unchanged[path]

    def pointer_steps(self) -> Iterator[Step]:
        for path in filter(self._may_hold_pointers, sorted(self._corpus.segments) if self._moves else ()):
            try:
                document = self._workspace.read(path)
            except JizhuError:  # the index has named it already
                continue
            if self._repointer.may_concern(path, document.text) and (lines := self._changes(path, document)):
                self._unchanged[path] = document.text
                detail = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
                action = Action("repoint", path, self._moves.get(path, path), detail)
                yield Step([action], partial(self._repoint, path))

    def move_steps(self, dry_run: bool) -> Iterator[Step]:
        """A log stays for now if a pointer to it could not be changed."""
        stuck = {} if dry_run else self._unchanged
        for path, place in self._moves.items():
            name = path.rpartition("/")[2]
            if path not in stuck and not any(name in text for text in stuck.values()):
                yield Step([Action("archive", path, place)], partial(self._workspace.move, path, place))


def _sweep_steps(workspace: Workspace) -> list[Step]:
    finished = sweep_finished(workspace, dry_run=True)
    actions = [Action("sweep", swept.task.path, swept.to, swept.task.title) for swept in finished]
    return [Step(actions, partial(sweep_finished, workspace))] if actions else []


def tidy(workspace: Workspace, searcher: Searcher, dry_run: bool, purge: bool) -> Upkeep:
    with upkeep_round(workspace, "tidy", dry_run) as this:
        this.take(_sweep_steps(workspace))
        corpus = searcher.corpus()
        this.warnings += corpus.problems(workspace.audience()).values()
        moves = Archive(workspace).places(old_logs(workspace, corpus.segments))
        mover = _LogMover(workspace, corpus, moves)
        this.take(mover.pointer_steps())
        this.take(mover.move_steps(dry_run))

        entries = (p for path in corpus.paths if path.endswith(".json") for p in corpus.passages_in(path))
        cooling = Cooling(workspace, searcher.usage, entries)
        this.take(cooling.steps())
        if not dry_run:
            cooling.note_new_entries()
        if purge:
            this.apply()
            purge_archives(workspace, this, [*workspace.scan().files, *(moves.values() if dry_run else ())])
    return Upkeep(this.actions, this.warnings)
