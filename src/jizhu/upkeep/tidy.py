"""`tidy`: old logs to the archive, finished tasks off the board, unused knowledge cold."""

from collections.abc import Mapping
from functools import partial

from jizhu.errors import JizhuError
from jizhu.records import ledger
from jizhu.search.corpus import Corpus
from jizhu.search.searcher import Searcher
from jizhu.search.sources import passages_of
from jizhu.search.superseded import ending_of
from jizhu.tasks import sweep_finished
from jizhu.text.document import Document
from jizhu.translation import tr
from jizhu.upkeep.archive import Archive, old_logs
from jizhu.upkeep.cold import Cooling
from jizhu.upkeep.links import Repointer
from jizhu.upkeep.purge import purge_archives
from jizhu.upkeep.results import Action, Upkeep
from jizhu.upkeep.rounds import Round, run_round
from jizhu.workspace import Workspace, layout


class _LogMover:
    """Moves logs, and keeps the paths that name them true."""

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
            now, why = self._workspace.now().replace(microsecond=0), tr("a file that it points to moved")
            event = ledger.Event(now, "replaced", old_id, text, path, by=new_id, why=why)
            ledger.record(self._workspace, layout.scope_of(path), event)
        del self._unchanged[path]

    def repoint(self, this: Round) -> None:
        for path in filter(self._may_hold_pointers, sorted(self._corpus.segments) if self._moves else ()):
            try:
                document = self._workspace.read(path)
            except JizhuError:  # the index has named it already
                continue
            if self._repointer.may_concern(path, document.text) and (lines := self._changes(path, document)):
                self._unchanged[path] = document.text
                detail = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
                with this.step(Action("repoint", path, self._moves.get(path, path), detail)):
                    self._repoint(path)

    def move(self, this: Round) -> None:
        """A log stays for now if a pointer to it could not be changed."""
        for path, place in self._moves.items():
            name = path.rpartition("/")[2]
            if path not in self._unchanged and not any(name in text for text in self._unchanged.values()):
                with this.step(Action("archive", path, place)):
                    self._workspace.move(path, place)


def _tidy(searcher: Searcher, this: Round) -> None:
    workspace = this.workspace
    with this.step():
        this.actions += [Action("sweep", s.task.path, s.to, s.task.title) for s in sweep_finished(workspace)]
    corpus = searcher.corpus()
    this.warnings += corpus.problems(workspace.audience()).values()
    mover = _LogMover(workspace, corpus, Archive(workspace).places(old_logs(workspace, corpus.segments)))
    mover.repoint(this)
    mover.move(this)
    entries = (p for path in corpus.paths if path.endswith(".json") for p in corpus.passages_in(path))
    this.actions += Cooling(workspace, searcher.usage, entries).cool()


def tidy(workspace: Workspace, searcher: Searcher, dry_run: bool, purge: bool) -> Upkeep:
    this = run_round(workspace, "tidy", partial(_tidy, searcher), dry_run)
    if purge:
        purge_archives(this, dry_run)
    return Upkeep(this.actions, this.warnings)
