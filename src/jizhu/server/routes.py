"""The HTTP API. Each route calls the `Memory` method of its name, and answers as `--json` does."""

from contextlib import AbstractContextManager
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta

from jizhu.changes.history import Change, Changes
from jizhu.conversation.boot import Boot
from jizhu.conversation.turn import Turn
from jizhu.doctor.findings import Health
from jizhu.errors import BadInput, NotFound
from jizhu.knowledge.entries import Entries, Entry
from jizhu.knowledge.snippets import Snippet, Snippets
from jizhu.learning.status import LearningStatus
from jizhu.memory import Memory
from jizhu.notes.placement import NoteKind
from jizhu.notes.remember import Remembered
from jizhu.notes.versions import History
from jizhu.publishing.locks import Claim, Claims, Decision
from jizhu.records.daily_log import Written
from jizhu.records.json_fields import label
from jizhu.search.entities import Entity
from jizhu.search.results import Excerpt, Recall
from jizhu.server.endpoint import Routes
from jizhu.server.preconditions import Was, check, unchanged
from jizhu.tasks import Task, TaskList
from jizhu.translation import tr
from jizhu.views.usage import UsageReport
from jizhu.workspace.snapshot import Actor

Text = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=1, le=1_000_000_000)]
Ref = Annotated[str, Meta(min_length=1, description="`path`, `path:12`, `path:12-30` or an id.")]
Who = Annotated[str, Meta(description="`owner`, `subagent` or `group`. Any other is a group.")]

knowledge = Routes("knowledge", "The knowledge base and snippets.")
tasks = Routes("tasks", "The task board and publish claims.")
notes = Routes("notes", "Writing and finding notes.")
upkeep = Routes("upkeep", "Learning, health and usage.")
GROUPS = (knowledge, tasks, notes, upkeep)

_SET_BY_THE_SERVER = ("id", "created", "updated", "agent", "path", "cold")


def _same_entry(memory: Memory, id: str, was: Was) -> AbstractContextManager[None]:
    return unchanged(memory, was, lambda: next((e for e in memory.kb_list().entries if e.id == id), None), id)


def _same_snippet(memory: Memory, key: str, was: Was) -> AbstractContextManager[None]:
    def read() -> Snippet | None:
        stored = label(key, "key")
        return next((s for s in memory.snippet_list().snippets if s.key == stored), None)

    return unchanged(memory, was, read, key)


@knowledge("GET /api/kb")
def kb_list(
    memory: Memory,
    *,
    q: Annotated[str | None, Meta(description="Search by words and meaning; best first.")] = None,
    project: str | None = None,
    tag: str | None = None,
    category: str | None = None,
    limit: Count | None = None,
    audience: Who = "owner",
) -> Entries:
    """List or search the entries."""
    return memory.kb_list(
        query=q, project=project, tag=tag, category=category, limit=limit, audience=audience
    )


@knowledge("POST /api/kb/{id:path}/keep")
def kb_keep(memory: Memory, id: str) -> Entry:
    """Keep an entry warm, without counting that as a use by an agent."""
    return memory.kb_keep(id)


@knowledge("POST /api/kb", ignored=_SET_BY_THE_SERVER)
def kb_add(
    memory: Memory,
    *,
    title: Text,
    content: Text,
    project: str | None = None,
    tags: list[str] | None = None,
    category: str | None = None,
    source: str | None = None,
) -> Entry:
    """Add an entry."""
    return memory.kb_add(
        title=title, content=content, project=project, tags=tags or (), category=category, source=source
    )


@knowledge("GET /api/kb/{id:path}")
def kb_get(memory: Memory, id: str, *, audience: Who = "owner") -> Entry:
    """Read one entry. This counts as a use."""
    return memory.kb_get(id, audience=audience)


@knowledge("PUT /api/kb/{id:path}", ignored=_SET_BY_THE_SERVER)
def kb_edit(
    memory: Memory,
    id: str,
    *,
    title: Text | None = None,
    content: Text | None = None,
    project: str | None = None,
    tags: list[str] | None = None,
    category: str | None = None,
    source: str | None = None,
    was: Was = None,
) -> Entry:
    """Change the fields that are given. An empty string or list clears one."""
    with _same_entry(memory, id, was):
        return memory.kb_edit(
            id, title=title, content=content, project=project, tags=tags, category=category, source=source
        )


@knowledge("DELETE /api/kb/{id:path}")
def kb_rm(memory: Memory, id: str, *, was: Was = None) -> Entry:
    """Remove an entry."""
    with _same_entry(memory, id, was):
        return memory.kb_rm(id)


@knowledge("GET /api/snippets")
def snippet_list(memory: Memory, *, audience: Who = "owner") -> Snippets:
    """List the snippets."""
    return memory.snippet_list(audience=audience)


@knowledge("PUT /api/snippets/{key:path}")
def snippet_set(memory: Memory, key: str, *, value: Text, was: Was = None) -> Snippet:
    """Keep a value under a key.

    With `"was": {"value": null}`, the key must be new.
    """
    with _same_snippet(memory, key, was):
        return memory.snippet_set(key, value)


@knowledge("DELETE /api/snippets/{key:path}")
def snippet_rm(memory: Memory, key: str, *, was: Was = None) -> Snippet:
    """Remove a snippet."""
    with _same_snippet(memory, key, was):
        return memory.snippet_rm(key)


@tasks("GET /api/tasks")
def task_list(memory: Memory, *, all: bool = False, project: str | None = None) -> TaskList:
    """List the unfinished tasks, or all."""
    return memory.task_list(all=all, project=project)


@tasks("POST /api/tasks")
def task_add(memory: Memory, *, title: Text, project: str | None = None, due: str | None = None) -> Task:
    """Add a task, once."""
    return memory.task_add(title, project=project, due=due)


@tasks("PUT /api/tasks/{projectId:path}/{taskId}")
def task_set(
    memory: Memory,
    project: str,
    id: str,
    *,
    done: bool | None = None,
    status: Literal["open", "doing", "blocked", "done", "cancelled"] | None = None,
    was: Was = None,
) -> Task:
    """Tick a task off, reopen it, or give it another status.

    Send `done` or `status`. A task without a project is under `inbox`.
    """
    if (done is None) == (status is None):
        raise BadInput(tr('Give either `done` or `status`, as in {"done": true}.'))
    change = {
        "open": memory.task_reopen,
        "doing": memory.task_start,
        "blocked": memory.task_block,
        "done": memory.task_done,
        "cancelled": memory.task_cancel,
    }
    with memory.workspace.locked():
        # The methods also take words of a title, which in a URL would let a stale id close another task.
        task = next((t for t in memory.task_list(all=True, project=project).tasks if t.id == id), None)
        if task is None:
            raise NotFound(
                tr(
                    'The project "{project}" has no task "{id}". GET /api/tasks gives each one\'s id.',
                    project=project,
                    id=id,
                )
            )
        check(was, task, task.title)
        return change[status or ("done" if done else "open")](id)


@tasks("GET /api/publish")
def publish_list(memory: Memory) -> Claims:
    """List the publish claims, newest first."""
    return memory.publish_list()


@tasks("POST /api/publish", refused=lambda decision: not decision.granted)
def publish_claim(memory: Memory, *, channel: Text, title: Text) -> Decision:
    """Ask for the sole right to publish a title on a channel.

    A refusal has the same fields as a grant, and the status 409.
    """
    return memory.publish_claim(channel, title)


@tasks("POST /api/publish/{id}/done")
def publish_done(memory: Memory, id: str, *, url: str | None = None) -> Claim:
    """Record that a claimed title was published."""
    return memory.publish_done(id, url=url)


@tasks("POST /api/publish/{id}/release")
def publish_release(memory: Memory, id: str, *, force: bool = False) -> Claim:
    """Give up a claim whose title was not published; with `force`, even if it was."""
    return memory.publish_release(id, force=force)


@notes("GET /api/boot")
def boot(
    memory: Memory, *, budget: Count | None = None, audience: Who = "owner", project: str | None = None
) -> Boot:
    """All that a new conversation needs."""
    return memory.boot(budget=budget, audience=audience, project=project)


@notes("GET /api/recall")
def recall(
    memory: Memory,
    *,
    q: Text,
    budget: Count | None = None,
    limit: Count | None = None,
    since: date | None = None,
    until: date | None = None,
    as_of: date | None = None,
    project: str | None = None,
    tag: str | None = None,
    entity: str | None = None,
    kind: str | None = None,
    audience: Who = "owner",
    keyword_only: bool = False,
    deep: bool = False,
    explain: bool = False,
) -> Recall:
    """Find the notes that answer a question."""
    return memory.recall(
        q,
        budget=budget,
        limit=limit,
        since=since,
        until=until,
        as_of=as_of,
        project=project,
        tag=tag,
        entity=entity,
        kind=kind,
        audience=audience,
        keyword_only=keyword_only,
        deep=deep,
        explain=explain,
    )


@notes("GET /api/get")
def get(memory: Memory, *, ref: Ref, audience: Who = "owner", project: str | None = None) -> Excerpt:
    """Read the exact lines that a REF names."""
    return memory.get(ref, audience=audience, project=project)


@notes("GET /api/history")
def history(memory: Memory, *, ref: Ref, audience: Who = "owner") -> History:
    """Every version of a note, oldest first."""
    return memory.history(ref, audience=audience)


@notes("GET /api/entity")
def entity(memory: Memory, *, name: Text, limit: Count = 50, audience: Who = "owner") -> Entity:
    """All that is known of one name, newest first."""
    return memory.entity(name, limit=limit, audience=audience)


@notes("POST /api/log")
def log(memory: Memory, *, text: Text, title: str | None = None, slug: str | None = None) -> Written:
    """Add an entry to today's log."""
    return memory.log(text, title=title, slug=slug)


@notes("POST /api/remember")
def remember(
    memory: Memory,
    *,
    text: Text,
    kind: NoteKind | None = None,
    about: str | None = None,
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None,
    core: bool = False,
    shared: bool = False,
    replaces: Ref | None = None,
    why: str | None = None,
) -> Remembered:
    """Keep one fact, rule, decision, lesson or incident, once."""
    return memory.remember(
        text,
        kind=kind,
        about=about,
        confidence=confidence,
        core=core,
        shared=shared,
        replaces=replaces,
        why=why,
    )


@notes("POST /api/turn")
def turn(
    memory: Memory,
    *,
    text: str,
    session: str | None = None,
    message_id: str | None = None,
    audience: Who = "owner",
    project: str | None = None,
    dry_run: bool = False,
) -> Turn:
    """Write down an incoming message, close the tasks that it reports done, and return related memory."""
    return memory.turn(
        text, session=session, message_id=message_id, audience=audience, project=project, dry_run=dry_run
    )


@notes("GET /api/changes")
def changes(
    memory: Memory,
    *,
    since: date | None = None,
    limit: Count = 50,
    before: str | None = None,
    by: Actor | None = None,
    about: Annotated[str | None, Meta(description="Words of the summary, the quotation or a path.")] = None,
) -> Changes:
    """What was changed in memory and by whom, newest first. `before` is an id to go on from."""
    return memory.changes(since=since, limit=limit, before=before, by=by, about=about)


@notes("POST /api/undo")
def undo(memory: Memory, *, id: Text) -> Change:
    """Take a change back. It is refused if its own lines have changed since."""
    return memory.undo(id)


@upkeep("GET /api/learning")
def learning_status(memory: Memory) -> LearningStatus:
    """The tokens spent today, what waits to be read, the last failure and the edits that were refused."""
    return memory.learning_status()


@upkeep("GET /api/health")
def health(memory: Memory) -> Health:
    """Doctor's findings. The status is 200 even when `ok` is false."""
    return memory.doctor(wait=True)


@upkeep("GET /api/usage")
def usage(memory: Memory, *, days: Annotated[int, Meta(ge=1, le=366)] = 30) -> UsageReport:
    """What was used most, what is about to go cold, and what was asked in vain."""
    return memory.usage(days=days)
