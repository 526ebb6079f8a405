"""`forget --erase` across all that keeps copies: the files, derived pages, local records and the index."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from jizhu.backup import commits_holding, never_send
from jizhu.changes import change
from jizhu.changes.scrub import scrub
from jizhu.errors import JizhuError, NotFound
from jizhu.knowledge.entries import REMOVED
from jizhu.knowledge.snippets import key_of, remove_snippet
from jizhu.notes import retries
from jizhu.notes.erase import Erasure
from jizhu.notes.look_alikes import look_alikes
from jizhu.notes.versions import Forgotten, named_notes, record_hand_edits
from jizhu.search.excerpts import notes_at
from jizhu.search.passage import Passage
from jizhu.search.searcher import Searcher
from jizhu.secrets import forget_masked
from jizhu.sync.node import drop_unsent
from jizhu.translation import tr
from jizhu.upkeep.reflect.reflection import refresh_derived
from jizhu.upkeep.rounds import clear_drafts
from jizhu.workspace import Workspace, layout
from jizhu.workspace.audience import Audience

_COMMITS_NAMED = 5


def _still_in_history(
    workspace: Workspace, texts: Sequence[str], changed: Sequence[str], dry_run: bool
) -> Iterator[str]:
    holding = commits_holding if dry_run else never_send
    try:
        versions = [version for text in texts for version in holding(workspace, text)]
    except JizhuError as error:
        versions = []
        yield tr("Git history may still hold it, and could not be searched. {error}", error=error)
    if commits := list(dict.fromkeys(version.commit[:10] for version in versions)):
        yield (
            tr(
                "Git history still holds it, in {paths}: {count} commit(s), the latest being {commits}. So "
                "does any remote that was sent it before. To drop every earlier backup here, delete "
                ".jizhu-backup/; in a repository of your own, rewrite history with git filter-repo.",
                paths=", ".join(sorted({version.path for version in versions})),
                count=len(commits),
                commits=", ".join(commits[:_COMMITS_NAMED]),
            )
        )
    was_shared = any(layout.scope_of(path) != "private" for path in changed)
    if workspace.settings.sync.hub and (was_shared or workspace.settings.sync.include):
        yield (
            tr(
                "If it was synced, other nodes drop it at their next sync, but the git history of the hub "
                "and of each node's .jizhu/ still holds it."
            )
        )


def _from_local_state(workspace: Workspace, erasure: Erasure) -> None:
    for file in sorted((workspace.root / layout.LOCAL).glob("*.json")):
        path = f"{layout.LOCAL}/{file.name}"
        before = workspace.content(path) or b""
        text = before.decode(errors="replace")
        if (kept := erasure.cleaned_json(text)) != text:
            workspace.store(path, before, kept.encode())


def _from_local_records(workspace: Workspace, searcher: Searcher, erasure: Erasure) -> None:
    """Before the files change: if this is cut short, the note is still there to be erased again."""
    # The line of an earlier value does not say which snippet it was of, so all changes to that file go.
    scrub(workspace, erasure.past_line, tr("A change to a note that was later erased"), erasure.snippet_files)
    asked = (unanswered.question for unanswered in searcher.usage.unanswered())
    searcher.usage.erase([erasure.note.id], [text for text in asked if erasure.cleaned(text) != text])


def _named(workspace: Workspace, searcher: Searcher, ref: str) -> list[Passage]:
    """Notes, or one snippet. A line that holds several snippets names none."""
    first, *others = notes_at(workspace, searcher, ref, Audience())
    if first.kind == "snippet" and not others:
        on_its_line = {p.id for p in searcher.corpus().passages_in(first.path) if p.start == first.start}
        if ref.strip() == first.id or len(on_its_line) == 1:
            return [first]
    return named_notes(workspace, searcher, ref)


def _as_note(workspace: Workspace, searcher: Searcher, note: Passage) -> Passage:
    """A snippet is removed, and then erased from the ledger as any ended note is."""
    if note.kind != "snippet":
        return note
    if key := key_of(workspace, note.path, note.id):
        remove_snippet(workspace, key, note.path)
        return searcher.corpus().with_id(REMOVED + key)[-1]
    return named_notes(workspace, searcher, note.id)[0]  # it is no snippet that we can read, and is refused


def _notes_unless_retry(workspace: Workspace, searcher: Searcher, ref: str) -> tuple[list[Passage], bool]:
    try:
        notes = _named(workspace, searcher, ref)
    except NotFound:
        if not retries.is_retry(workspace, ref, []):
            raise
        return [], True
    return notes, retries.is_retry(workspace, ref, notes)


def _already_erased(ref: str, notes: Sequence[Passage]) -> Iterator[str]:
    yield tr("The note at {ref} was erased already, so nothing was changed.", ref=ref)
    for note in notes:
        # Any REF but the one just used will do.
        other = note.ref if ref.strip() == note.id else note.id
        yield tr(
            '{ref} now names "{words}". To erase that too, name it as {other}.',
            ref=ref,
            words=note.words,
            other=other,
        )


def erase_everywhere(workspace: Workspace, searcher: Searcher, ref: str, dry_run: bool = False) -> Forgotten:
    searcher.corpus()  # a first, long read of the files should not keep other writers waiting
    with change(workspace, dry_run=dry_run, listed=False) as draft:
        notes, is_retry = _notes_unless_retry(workspace, searcher, ref)
        erasures = (
            []
            if is_retry
            else [Erasure(workspace, searcher, _as_note(workspace, searcher, note)) for note in notes]
        )
        if erasures:
            record_hand_edits(workspace, searcher)
            for erasure in erasures:
                erasure.from_notes()
            refresh_derived(workspace, searcher)
            for erasure in erasures:
                erasure.from_echoes()
                forget_masked(workspace, [erasure.text, *(line.text for line in erasure.removed)])
                _from_local_state(workspace, erasure)
                if not dry_run:
                    _from_local_records(workspace, searcher, erasure)
            retries.note_erased(workspace, searcher, ref)
        texts = [erasure.text for erasure in erasures]
        near = [line for erasure in erasures for line in erasure.left()]
        left = list(dict.fromkeys([*near, *look_alikes(searcher, texts, ended_too=True)]))
    if not dry_run:
        searcher.scrub()
        clear_drafts(workspace)
        with suppress(JizhuError):  # such a commit is never pushed, and git prunes it in time
            drop_unsent(workspace)
    if is_retry:
        return Forgotten([], True, [], list(_already_erased(ref, notes)), dry_run=dry_run)
    changed = sorted({step.path for step in draft.steps if not step.path.startswith(f"{layout.LOCAL}/")})
    removed = [line for erasure in erasures for line in erasure.removed]
    warnings = list(_still_in_history(workspace, texts, changed, dry_run))
    return Forgotten([note.id for note in notes], True, changed, warnings, removed, left, dry_run)
