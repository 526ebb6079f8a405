"""What the agent uses, what it has stopped using, and what it looked for in vain."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from weakref import WeakKeyDictionary

from msgspec import Struct

from jizhu.search.corpus import Corpus
from jizhu.search.results import Query
from jizhu.search.searcher import Searcher
from jizhu.search.usage import Unanswered
from jizhu.text.tokens import clip
from jizhu.upkeep.cold import Cooling
from jizhu.workspace import Workspace
from jizhu.workspace.audience import Audience

_MOST_USED = 10
_QUESTIONS = 30
_SOON = timedelta(days=7)

_tried: WeakKeyDictionary[Corpus, set[str]] = WeakKeyDictionary()


class Used(Struct, frozen=True):
    id: str
    text: str
    path: str
    line: int
    counts: list[int]
    """One for each of the report's `days`."""


class Fading(Struct, frozen=True):
    id: str
    text: str
    last_used: date | None
    cold_on: date
    """From this day `tidy` marks it cold, unless it is used first."""


class UsageReport(Struct, frozen=True):
    days: list[date]
    totals: list[int]
    """The uses of all notes on each of those days."""
    most_used: list[Used]
    going_cold: list[Fading]
    """Knowledge entries that go cold within a week, or have done so; the latest first."""
    unanswered: list[Unanswered]
    """The latest questions that found no record, and still find none."""
    warnings: list[str]
    """Which knowledge base cannot be read, so that its entries are missing here."""


def _still_unanswered(searcher: Searcher) -> list[Unanswered]:
    """Each question is put again when the files have changed, and struck off once it is answered."""
    tried, questions = _tried.setdefault(searcher.corpus(), set()), searcher.usage.unanswered()[:_QUESTIONS]
    answered = set()
    for question in {asked.question for asked in questions} - tried:
        result = searcher.search(Query(text=question))
        if result.verdict == "found":
            answered.add(question)
        elif not result.degraded:
            tried.add(question)
    if answered:
        searcher.usage.erase((), answered)
    return [asked for asked in questions if asked.question not in answered]


def report(workspace: Workspace, searcher: Searcher, length: int) -> UsageReport:
    today, corpus, uses = workspace.today(), searcher.corpus(), searcher.usage.uses()
    days = [today - timedelta(back) for back in reversed(range(length))]
    by_note: defaultdict[str, Counter[date]] = defaultdict(Counter)
    totals: Counter[date] = Counter()
    for use in uses:
        if days[0] <= use.day <= today:
            by_note[use.id][use.day] = use.count
            totals[use.day] += use.count
    most_used: list[Used] = []
    for note_id in sorted(by_note, key=lambda note_id: -by_note[note_id].total()):
        places = [p for p in corpus.with_id(note_id) if not p.path.endswith(".jsonl")]
        if places and note_id not in corpus.versions.ended:
            note, counts = places[0], [by_note[note_id][day] for day in days]
            most_used.append(Used(note_id, clip(note.words, 80), note.path, note.start, counts))
        if len(most_used) == _MOST_USED:
            break
    stores = (path for path in corpus.paths if path.endswith(".json"))
    entries = {p.id: p for path in stores for p in corpus.passages_in(path) if p.kind == "knowledge"}
    last_used = {use.id: use.day for use in uses}
    fading = [
        Fading(entry_id, clip(entries[entry_id].words, 80), last_used.get(entry_id), day)
        for entry_id, day in Cooling(workspace, searcher.usage, entries.values()).cold_days().items()
        if day <= today + _SOON
    ]
    fading.sort(key=lambda entry: entry.cold_on, reverse=True)
    problems = [
        why for path, why in corpus.problems(Audience()).items() if path.endswith("knowledge-base.json")
    ]
    by_day = [totals[day] for day in days]
    return UsageReport(days, by_day, most_used, fading, _still_unanswered(searcher), problems)
