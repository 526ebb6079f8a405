"""The tools that find, keep and end notes."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import field

from jizhu.errors import NotFound
from jizhu.memory import Memory
from jizhu.notes.placement import NoteKind
from jizhu.search.marks import without_marks
from jizhu.search.quoting import SPEAKERS, dated_text
from jizhu.text.tokens import clip, count_tokens
from jizhu.tools.tool import Caller, Tool, about, needed
from jizhu.workspace.audience import Role

if TYPE_CHECKING:
    from jizhu.search.results import Hit

_EVERYWHERE = (
    "True for what is about the user, such as their own preferences and habits. "
    "False for what holds only in the project that you are working in, if there is one."
)
_EVERYONE: tuple[Role, ...] = ("owner", "subagent", "group")
_REF = "an id, or path:line"
_LINES_AT_ONCE = 120
_TOKENS_AT_ONCE = 4000
_PAIRS_AT_ONCE = 10
_CHANGES_AT_ONCE = 15
_CONVERSATION = ("message", "chat")
_VERDICTS = {
    "weak": "No sure answer: these are only the nearest notes. Use one only if it really answers.",
    "none": "There is no record of this. Say so; do not guess.",
}


def _result(hit: "Hit") -> dict[str, Any]:
    span = f"-L{hit.end_line}" if hit.end_line > hit.start_line else ""
    told = {"speaker": SPEAKERS.get(hit.speaker or ""), "inAnswerTo": hit.answers and hit.answers.text}
    return {
        "path": hit.path,
        "startLine": hit.start_line,
        "endLine": hit.end_line,
        "snippet": dated_text(hit),
        "source": "sessions" if hit.kind in _CONVERSATION else "memory",
        "citation": f"{hit.path}#L{hit.start_line}{span}",
        "id": hit.id,
        "heading": hit.heading,
        "date": hit.date,
        "status": hit.status,
        "scope": hit.scope,
    } | {key: value for key, value in told.items() if value}


class Search(Tool, frozen=True, rename="camel"):
    """Search notes and past conversations, in Chinese or English. Call it before you answer about earlier
    work, decisions, people, dates, preferences or rules. Ask a whole question; dates such as "last Tuesday"
    are understood. A result whose status is "superseded" is no longer true."""

    name, label, read_only = "memory_search", "Search memory", True
    open_to = _EVERYONE

    query: Annotated[str, about("The question, or what to look for.")]
    max_results: Annotated[int, about("8 by default.", ge=1)] | None = None
    min_score: Annotated[float, about("From 0 to 1. Usually left out.")] | None = None
    corpus: Annotated[
        Literal["memory", "wiki", "all", "sessions"],
        about('"sessions" searches only past conversations. Any other searches them and the notes.'),
    ] = "all"
    since: Annotated[str, about("Only notes from this day on, as YYYY-MM-DD.")] | None = None
    until: Annotated[str, about("Only notes up to this day, as YYYY-MM-DD.")] | None = None

    def run(self, memory: Memory, caller: Caller) -> object:
        found = memory.recall(
            self.query,
            limit=self.max_results,
            since=self.since,
            until=self.until,
            kind=",".join(_CONVERSATION) if self.corpus == "sessions" else None,
            audience=caller.audience,
        )
        # Prompts written for the built-in tool expect scores from 0 to 1.
        best = max([1e-6, *(hit.score for hit in found.hits)]) * (1 if found.verdict == "found" else 2)
        results = [_result(hit) | {"score": round(max(hit.score, 0) / best, 2)} for hit in found.hits]
        extras = {"note": _VERDICTS.get(found.verdict), "missing": found.missing, "warnings": found.warnings}
        return {
            "results": [result for result in results if result["score"] >= (self.min_score or 0)],
            "provider": "jizhu",
            "verdict": found.verdict,
        } | {key: value for key, value in extras.items() if value}


class Get(Tool, frozen=True):
    """Read the exact lines of a memory file, such as those around a search result. If the result is
    truncated, call again with `from` set to its nextFrom."""

    name, label, read_only = "memory_get", "Read memory", True
    open_to = _EVERYONE

    path: Annotated[str, about("As memory_search gives it, such as memory/2026-03-04.md; or a note's id.")]
    start: Annotated[int, about("The first line, counted from 1.", ge=1)] | None = field(
        default=None, name="from"
    )
    lines: Annotated[int, about(f"How many lines; {_LINES_AT_ONCE} by default.", ge=1)] = _LINES_AT_ONCE
    corpus: Annotated[Literal["memory", "wiki", "all"], about("Has no effect.")] = "all"

    def run(self, memory: Memory, caller: Caller) -> object:
        try:
            excerpt = memory.get(self.path, audience=caller.audience, project=caller.project)
        except NotFound as error:  # asking for today's log before it exists is no failure
            return {"status": "not_found", "text": "", "path": self.path, "note": str(error)}
        first = max(self.start or 1, excerpt.start_line)
        rest = without_marks(excerpt.text).split("\n")[first - excerpt.start_line :]
        shown, room = list[str](), _TOKENS_AT_ONCE
        for line in rest[: self.lines]:
            if (room := room - count_tokens(line) - 1) < 0 and shown:
                break
            shown.append(clip(line, _TOKENS_AT_ONCE))
        more = {"nextFrom": first + len(shown)} if len(shown) < len(rest) else {}
        return {
            "status": "ok",
            "text": "\n".join(shown),
            "path": excerpt.path,
            "from": first,
            "lines": len(shown),
            "truncated": shown != rest,
        } | more


class Remember(Tool, frozen=True):
    """Keep one lasting fact, preference, rule, decision or lesson. When it changes something already
    known, give that note in `replaces`, so that the old one stops being recalled. If the result lists a
    `similar` note that this one makes untrue, call again with `replaces`. Say "noted" only after it
    succeeds."""

    name, label, stores = "memory_remember", "Remember", ("text",)

    text: Annotated[str, about("One statement that makes sense alone, in the user's language.")]
    kind: Annotated[NoteKind, about("world (a fact) by default.")] | None = None
    subject: Annotated[str, about("The person, project or thing that it is about.")] | None = field(
        default=None, name="about"
    )
    confidence: Annotated[float, about("For an opinion.", ge=0, le=1)] | None = None
    core: Annotated[bool, about("Only for what every conversation must know: kept in MEMORY.md.")] = False
    shared: Annotated[bool, about("Only if the whole team of agents should read it.")] = False
    everywhere: Annotated[bool, about(_EVERYWHERE)] | None = None
    replaces: Annotated[str, about(f"The note that is no longer true: {_REF}.")] | None = None
    why: Annotated[str, about("Why it was replaced.")] | None = None

    def run(self, memory: Memory, caller: Caller) -> object:
        is_owners = self.core or self.kind == "opinion" or (not self.kind and self.confidence is not None)
        everywhere = is_owners if self.everywhere is None else self.everywhere
        note = memory.remember(
            self.text,
            kind=self.kind,
            about=self.subject,
            confidence=self.confidence,
            core=self.core,
            shared=self.shared,
            project=None if everywhere or self.shared else caller.project,
            replaces=self.replaces,
            why=self.why,
        )
        similar = [{"id": hit.id, "ref": hit.ref, "text": hit.text} for hit in note.similar]
        return {"id": note.id, "path": note.path, "line": note.line, "created": note.created} | {
            "similar": similar
        }


class Forget(Tool, frozen=True):
    """Stop recalling a note, when the user asks you to forget it. Find it with memory_search first. For a
    note that changed, use memory_remember with `replaces` instead."""

    name, label, destructive = "memory_forget", "Forget", True

    ref: Annotated[str, about(f"The note: {_REF}.")]
    erase: Annotated[bool, about("Destroy its words for good. Only if the user asks for just that.")] = False
    why: Annotated[str, about("The reason, for its history.")] | None = None
    dry_run: Annotated[bool, about("Only show what would go. Do this before you erase.")] = False

    def run(self, memory: Memory, caller: Caller) -> object:
        return memory.forget(self.ref, erase=self.erase, why=self.why, dry_run=self.dry_run)


class Undo(Tool, frozen=True):
    """Take back a change to memory, when the owner says that it was wrong. Without `id`, it lists the latest
    changes and takes none back."""

    name, label, destructive = "memory_undo", "Undo", True

    id: Annotated[str, about("The change's id.")] | None = None

    def run(self, memory: Memory, caller: Caller) -> object:
        if self.id:
            return {"undone": memory.undo(self.id).summary}
        latest = memory.changes(limit=_CHANGES_AT_ONCE).changes
        return {"changes": [{"id": c.id, "at": c.at, "summary": c.summary} for c in latest if not c.undone]}


class Boot(Tool, frozen=True):
    """Read where things stand: standing rules, the present work state, open tasks and the last days' notes.
    Call it when a conversation starts without a <jizhu-memory> block, or when you have lost the thread."""

    name, label, read_only = "memory_boot", "Catch up", True
    open_to = _EVERYONE

    project: Annotated[str, about("A project whose page to include.")] | None = None

    def run(self, memory: Memory, caller: Caller) -> object:
        project = (self.project if caller.audience == "owner" else None) or caller.project
        boot = memory.boot(audience=caller.audience, project=project)
        return {"text": boot.text, "omitted": boot.omitted}


class Conflicts(Tool, frozen=True):
    """Judge pairs of notes that may contradict each other. "list" gives the open pairs. For each: "dismiss"
    if both can hold (they are about different things, times or cases); "confirm" if they cannot, and then
    ask the owner which holds; "keep" once the owner has said, or one note plainly updates the other."""

    name, label, destructive = "memory_conflicts", "Judge conflicts", True

    action: Literal["list", "dismiss", "confirm", "keep"]
    a: Annotated[str, about('The id of one note. For "keep", the one that holds.')] | None = None
    b: Annotated[str, about('The id of the other. For "keep", the one that is retired.')] | None = None
    why: Annotated[str, about("Your reason, in one sentence.")] | None = None

    def run(self, memory: Memory, caller: Caller) -> object:
        if self.action == "list":
            pairs = memory.conflict_list().conflicts
            return {"conflicts": pairs[:_PAIRS_AT_ONCE], "more": len(pairs[_PAIRS_AT_ONCE:])}
        settle = {
            "dismiss": memory.conflict_dismiss,
            "confirm": memory.conflict_confirm,
            "keep": memory.conflict_keep,
        }[self.action]
        return settle(needed(self.a, "a", self.action), needed(self.b, "b", self.action), why=self.why)
