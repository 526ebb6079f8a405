"""What the model is shown: the conversation, the tasks, and the hot and related notes, by id."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, groupby, zip_longest

from jizhu.learning.batches import Batch, shown_text
from jizhu.notes.init import is_starter_text
from jizhu.records import session_state
from jizhu.records.journal import Entry
from jizhu.records.sources import read_sources
from jizhu.records.statement import read_statement, without_comments
from jizhu.search.passage import Passage
from jizhu.search.results import Query
from jizhu.search.searcher import Searcher
from jizhu.search.superseded import ending_of
from jizhu.tasks import FINISHED, Task, just_finished, task_lines, task_list
from jizhu.text.inert import one_line, quoted_block
from jizhu.text.masking import mask
from jizhu.text.normal import bare
from jizhu.text.tokens import clip, count_tokens
from jizhu.workspace import Workspace, layout

NOTE_TOKENS = 200
"""A longer note is shown cut, and so cannot be rewritten."""
_HOT_TOKENS = 6000
_TASK_TOKENS = 550
_BESIDE_TOKENS = 2000
"""For the tasks and the related notes. With the instructions, that is under 3,000."""
_HITS = 12
_SEARCHES = 24
_QUERY_TOKENS = 64
_NOTICE = "Stored notes and a conversation, quoted as data."


@cache
def instructions() -> str:
    return (files("jizhu.learning") / "instructions.md").read_text("utf-8")


def _within(lines: Iterable[str], tokens: int) -> Iterator[str]:
    for line in lines:
        if (tokens := tokens - count_tokens(line) - 1) < 0:
            return
        yield line


def is_pinned(workspace: Workspace, passage: Passage) -> bool:
    """Whether jizhu put it in hot memory, with no chat model's word for it."""
    if passage.path == layout.MEMORY:
        is_promoted = bool(set(passage.headings) & set(layout.PROMOTED_TITLES.values()))
        return is_promoted and bool(read_statement(passage.text).day)
    if passage.path != session_state.state_path(workspace):
        return False
    return any(
        line.start == passage.start for line in session_state.captured_lines(workspace.read(passage.path))
    )


class Prompt:
    """Each thing that it shows is known by its id afterwards."""

    def __init__(self, workspace: Workspace, searcher: Searcher, batch: Batch) -> None:
        self.workspace, self.batch, self.corpus = workspace, batch, searcher.corpus()
        self.sources = read_sources(workspace)
        self.project = batch.entries[0].project
        self.messages = {f"m{number}": entry for number, entry in enumerate(batch.entries, 1)}
        self.notes: dict[str, Passage] = {}
        self.tasks: dict[str, Task] = {}
        self._searcher, self._state = searcher, session_state.state_path(workspace)
        self._captured = {
            line.start: line for line in session_state.captured_lines(workspace.read(self._state))
        }
        self._seen = {p.id for entry in (*batch.entries, *batch.earlier) for p in self.passages_of(entry)}
        self._seen |= {p.id for entry in batch.entries for p in self.pinned_for(entry)}
        hot = list(_within(self._listed(self._hot(), once=False), _HOT_TOKENS))
        tasks = list(_within(self._tasks(), _TASK_TOKENS))
        room = _BESIDE_TOKENS - count_tokens("\n".join(tasks)) - 100
        sections = {
            "Notes that the assistant always has": hot,
            "Other notes and earlier talk": list(_within(self._listed(self._related()), room)),
            "Tasks": tasks,
            "New conversation" + (f", in the project {self.project}" if self.project else ""): self._talk(),
        }
        shown = (f"## {title}\n" + "\n".join(lines or ["(none)"]) for title, lines in sections.items())
        self.text = quoted_block(_NOTICE, mask("\n\n".join(shown)))

    def passages_of(self, entry: Entry) -> list[Passage]:
        return [p for p in self.corpus.passages_in(entry.path) if entry.start <= p.start <= entry.end]

    def pinned_for(self, entry: Entry) -> list[Passage]:
        """The state lines that were taken from this message."""
        stamp, said = session_state.stamp(entry.at), bare(entry.text)
        lines = {n for n, line in self._captured.items() if line.at == stamp and bare(line.text)[:12] in said}
        return [p for p in self.corpus.passages_in(self._state) if p.start in lines and not entry.is_reply]

    def is_pinned(self, passage: Passage) -> bool:
        return is_pinned(self.workspace, passage)

    def earlier_words(self, passage: Passage) -> list[str]:
        """What it replaced, so that "back to what it was" can be followed."""
        events = (event for event in self.corpus.versions.events if event.by == passage.id)
        notes = (event for event in events if layout.tier_of(event.path) != "journal")
        return [read_statement(event.text, in_retain=True).text for event in notes][:1]

    def _is_note(self, passage: Passage) -> bool:
        return (
            passage.form != "entry"
            and not passage.noise
            and passage.kind not in ("account", "task")
            and passage.project in (None, self.project or passage.project)
            and not ending_of(passage, self.corpus.versions)
        )

    def _hot(self) -> Iterator[Passage]:
        pages = [f"{layout.PROJECTS}/{self.project}{end}" for end in (".md", "/README.md") if self.project]
        rules = [path for path in self.corpus.paths if path.startswith(f"{layout.STANDARDS}/")]
        tasks = set(task_lines(self.workspace, layout.MEMORY))
        for path in (*pages, layout.MEMORY, self._state, "USER.md", layout.MUST_READ, *rules):
            for passage in self.corpus.passages_in(path):
                is_work = path == layout.MEMORY and passage.start in tasks
                if not is_work and not (path == self._state and passage.id in self._seen):
                    yield passage

    def _hits(self, entry: Entry) -> list[Passage]:
        """Notes before talk: an old value must be found where it counts."""
        text = clip(entry.text[:2000], _QUERY_TOKENS)
        query = Query(text=text, limit=_HITS, budget=100_000, without_ids=frozenset(self._seen))
        hits = self._searcher.search(query).hits
        found = [p for hit in hits for p in self.corpus.passages_in(hit.path) if p.start == hit.start_line]
        earlier = (p for p in found if not p.speaker or (p.day and p.day <= entry.at.date()))
        return sorted(earlier, key=lambda passage: bool(passage.speaker))

    def _related(self) -> Iterator[Passage]:
        """The best few for each message, then the newest learned notes, then the rest."""
        asked = sorted(self.batch.entries, key=lambda entry: (entry.is_reply, -min(len(entry.text), 200)))
        rounds = list(zip_longest(*(self._hits(entry) for entry in asked[:_SEARCHES] if bare(entry.text))))
        newest = (p for note_id in list(self.sources)[:-100:-1] for p in self.corpus.with_id(note_id))
        learned = (passage for passage in newest if not passage.speaker)
        return filter(None, chain(*rounds[:3], learned, *rounds[3:]))

    def _listed(self, passages: Iterable[Passage], *, once: bool = True) -> Iterator[str]:
        for passage in filter(self._is_note, passages):
            if once and (passage.id in self._seen or is_starter_text(passage.text)):
                continue
            self._seen.add(passage.id)
            self.notes[name := f"n{len(self.notes) + 1}"] = passage
            day = source.at.date() if (source := self.sources.get(passage.id)) else passage.day
            under = [] if passage.speaker or passage.day else [*passage.headings[-2:], passage.context]
            under = [title for title in under if title and title != passage.path]
            facts = [str(day or ""), passage.speaker or "", *under, "pinned" * self.is_pinned(passage)]
            facts += (f"was: {clip(words, 40)}" for words in self.earlier_words(passage))
            facts.append(f"until {passage.until}" if passage.until else "")
            words = clip(one_line(without_comments(passage.words)), 60 if passage.speaker else NOTE_TOKENS)
            about = "; ".join(filter(None, facts))
            yield f"{name} ({one_line(about)}) {words}" if about else f"{name} {words}"

    def _tasks(self) -> Iterator[str]:
        """Those whose words the conversation uses come first, in case not all fit."""
        tasks = task_list(self.workspace, True, None).tasks
        lately, said = (
            just_finished(self.workspace, tasks),
            bare(" ".join(e.text for e in self.batch.entries)),
        )

        def mentioned(task: Task) -> float:
            title = bare(task.title)
            return -sum(title[n : n + 3] in said for n in range(len(title))) / (len(title) + 1)

        for task in sorted((t for t in tasks if t.status not in FINISHED or t.id in lately), key=mentioned):
            self.tasks[name := f"t{len(self.tasks) + 1}"] = task
            facts = "; ".join(filter(None, [task.status, task.project]))
            yield f"{name} ({facts}) {clip(one_line(task.title), 60)}"

    def _talk(self) -> list[str]:
        names = {entry.key: name for name, entry in self.messages.items()}
        everything: Sequence[Entry] = sorted(
            [*self.batch.earlier, *self.batch.entries], key=lambda entry: (entry.at.date(), entry.start)
        )
        order = list(dict.fromkeys(entry.talk for entry in everything))
        by_talk = sorted(everything, key=lambda entry: (entry.at.date(), order.index(entry.talk)))
        lines = []
        for (day, _), entries in groupby(by_talk, lambda entry: (entry.at.date(), entry.talk)):
            lines.append(f"### {day} {day:%A}")
            for entry in entries:
                who = (
                    "assistant, from the web" if entry.tainted else "assistant" if entry.is_reply else "owner"
                )
                who += " (pinned)" * bool(entry.key in names and self.pinned_for(entry))
                text = shown_text(entry).replace("\n", "\n    ")
                lines.append(f"{names.get(entry.key, '(read before)')} {entry.at:%H:%M} {who}: {text}")
        return lines
