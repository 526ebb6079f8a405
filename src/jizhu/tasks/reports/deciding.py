"""From what each clause says of each task, to the tasks that are done and those that may be."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from jizhu.language.task_verbs import is_past
from jizhu.language.units import key_of
from jizhu.tasks import FINISHED, Task
from jizhu.tasks.reports.clauses import (
    Clause,
    clauses_of,
    has_content,
    juxtaposed,
    split_up,
    with_borrowed_verbs,
)
from jizhu.tasks.reports.matching import Fit, Reading, read_clause
from jizhu.tasks.reports.mood import is_unreal, might_say_done
from jizhu.tasks.reports.order import is_another_deed, says_it_back
from jizhu.tasks.reports.titles import read_title
from jizhu.tasks.reports.tokens import VETOES, tokens_of
from jizhu.text.patterns import regex

_MOST_OFFERED = 5
_OFFERED_SHARE = 0.3
_TAKING_BACK = regex(
    r"不对|[记说搞弄发写看]错|开玩笑|骗你|才怪|还差|还剩|除了|只是|只有|只[做写改]|退回|被退|打回|驳回|被拒|撤[回销]|回滚|失败|"
    r"重[新做写发来]|返工|挂了|崩了|没人接|没打通|"
    r"还[要得]再?改|又(?:坏|挂|不行|出)|一半"
    r"|\b(?:wait|kidding|jk|scratch that|ignore that|my mistake|except|apart from|bounced|declined"
    r"|rejected|reverted|rolled (?:it )?back|failed|redo"
    r"|broke\w*|crash\w*|no answer|pick up|wrong|only|half|didn'?t (?:go through|work))\b"
)
_SEQUEL = regex(
    r"(?:and )?then\b|结果|然后|后来|还是|(?:但是?|不过|可是)?[它也]?又"
    r"|.*\b(?:again|is back|'s back|came back)\W*$"
)
_TICKING = regex(
    r"[别不][用要必]?再?(?:提醒|问|催|管|跟|记)|不用了|\b(?:remind|ask|nag|worry|clos|tick|cross|mark|remov)"
)


class Verdict(NamedTuple):
    clause: Clause
    done: Task | None = None
    maybe: tuple[Task, ...] = ()
    about: tuple[Task, ...] = ()
    """The tasks that the clause speaks of, whatever it says."""


class _Judge:
    def __init__(self, tasks: Sequence[Task], just_finished: Collection[str]) -> None:
        self._titles = [title for title in map(read_title, tasks) if title.words]
        self._words = frozenset(unit for title in self._titles for unit in title.units if unit.isascii())
        self._just_finished = just_finished

    def _readings(self, clause: Clause) -> list[Reading]:
        keys = set(map(key_of, clause.units))
        near = (title for title in self._titles if title.keys & keys)
        readings = (read_clause(clause.units, title, self._words, clause.is_borrowed) for title in near)
        return [reading for reading in readings if reading.named]

    def _best(self, rivals: list[Reading]) -> list[Reading]:
        fit = max(reading.fit for reading in rivals)
        most = max(reading.named for reading in rivals)
        rivals = [r for r in rivals if r.fit == fit or r.named > max(x.named for x in rivals if x.fit == fit)]
        whole = [r for r in rivals if r.named == len(r.title.words) == most]
        # A task finished long ago is not what is being reported; one finished just now may be, again.
        live = [
            r
            for r in whole or rivals
            if r.title.task.status not in FINISHED or r.title.task.id in self._just_finished
        ]
        return live or whole or rivals

    def _verdict(self, clause: Clause) -> Verdict:
        readings = self._readings(clause)
        most = max((reading.named for reading in readings), default=0)
        about = tuple(reading.title.task for reading in readings if reading.named == most)
        same = [r.title.task for r in readings if says_it_back(clause.units, r.title)]
        if len(same) == 1 and clause.mood == "told":
            return Verdict(clause, same[0], about=about)
        reports = [reading for reading in readings if reading.is_report and clause.mood != "unreal"]
        if rivals := [r for r in reports if r.is_understood and r.fit >= Fit.GENERAL]:
            best = self._best(rivals)
            is_sure = len(best) == 1 and best[0].is_sure and best[0].named == most and clause.mood == "told"
            if is_sure and not is_another_deed(clause.text, clause.units, best[0].title):
                return Verdict(clause, best[0].title.task, about=about)
        else:
            # Any verb may mean "done" in other words, and the agent can tell.
            is_told = clause.mood != "unreal" and not is_unreal(tokens_of(clause.units))
            told = readings if is_told and might_say_done(clause.units) else reports
            likely = (r for r in told if r.named == most and not _has_other_number(clause, r))
            best = [r for r in likely if r.fit == Fit.EXACT or r.share >= _OFFERED_SHARE]
        return Verdict(clause, None, tuple(reading.title.task for reading in best), about)

    def _with_its_subject(self, clause: Clause, previous: Verdict) -> Clause:
        """In "don't remind me about the gym, I cancelled it", the task is named a clause earlier."""
        if len(previous.about) != 1 or has_content(clause.units) or not _TICKING.search(previous.clause.text):
            return clause
        tokens = tokens_of(previous.clause.units, read_title(previous.about[0]))
        if sum(token.role == "unknown" for token in tokens) > 2:
            return clause
        subject = tuple(unit for token in tokens if token.role == "title" for unit in token.units)
        return clause._replace(
            units=clause.units + subject if clause.text.isascii() else subject + clause.units
        )

    def verdicts(self, clauses: Sequence[Clause]) -> list[Verdict]:
        found: list[Verdict] = []
        for clause in clauses:
            found += self._of_conjuncts(self._with_its_subject(clause, found[-1]) if found else clause)
        return found

    def _of_conjuncts(self, clause: Clause) -> list[Verdict]:
        """An "and" may be part of one title, or stand between two reports."""
        whole = self._verdict(clause)
        parts = [self._verdict(part) for part in split_up(clause)]
        several = len({part.done for part in parts if part.done}) > 1
        if several or (not whole.done and any(part.done or part.maybe for part in parts)):
            return parts
        for pair in () if whole.done or parts else juxtaposed(clause):
            parts = [self._verdict(part) for part in pair]
            if len({part.done for part in parts if part.done}) == 2:
                return parts
        return [whole]


def _has_other_number(clause: Clause, reading: Reading) -> bool:
    said, own = (
        {unit for unit in units if unit[0].isdigit()} for units in (clause.units, reading.title.units)
    )
    return bool(said - own and own - said)


def _takes_back(later: Verdict, task: Task) -> bool:
    """Whether a later clause qualifies the report: "…，不对，还没交", "…, right?", "…, except the intro"."""
    clause = later.clause
    if later.about and task not in later.about:
        return False
    if _TAKING_BACK.search(clause.text):
        return True
    if _TICKING.search(clause.text):
        return False
    tokens = tokens_of(clause.units)
    if any("reply" in token.kinds for token in tokens) and "reply" not in read_title(task).kinds:
        return False  # "sent it, no reply yet"
    # Whatever became of it afterwards may have undone it.
    is_about_it = {"it", "them"} & set(clause.units) and any(map(is_past, clause.units))
    if is_about_it or _SEQUEL.match(clause.text):
        return True
    if later.about == (task,):
        return any(token.role in ("denial", "doubt") for token in tokens)
    if sum(token.role == "unknown" for token in tokens) > 1 or later.about:
        return False
    vetoes = [token for token in tokens if token.role in VETOES]
    is_tag = len(clause.units) <= 3 and ("?" in clause.text or clause.units[-1] in "吧吗")
    is_tag = is_tag and not re.search(r"\bwh|\bhow|next|else|啥|什么|还有", clause.text)
    return is_tag or any(token.role != "unreal" for token in vetoes)


def _qualified(verdicts: list[Verdict]) -> Iterator[Verdict]:
    for at, verdict in enumerate(verdicts):
        task, is_current = verdict.done, True
        for later in verdicts[at + 1 :] if task else ():
            # Once the message has turned to another task, only words that name this one concern it.
            is_current = is_current and (not later.about or task in later.about or later.done is not None)
            if (
                task
                and not later.done
                and (is_current or later.about == (task,))
                and _takes_back(later, task)
            ):
                verdict = Verdict(verdict.clause, None, (task,))
        yield verdict


def reported_done(
    message: str, tasks: Sequence[Task], just_finished: Collection[str] = ()
) -> tuple[list[Task], list[Task]]:
    """The unfinished tasks that are clearly reported done, and those that may be.

    Pass the finished tasks too: a report of one of them must not close its neighbour.
    """
    if all(task.status in FINISHED for task in tasks):
        return [], []
    clauses = clauses_of(message)
    if not any(might_say_done(clause.units) for clause in clauses):
        return [], []
    judge, clauses = _Judge(tasks, just_finished), with_borrowed_verbs(clauses)
    verdicts = list(_qualified(judge.verdicts(clauses)))
    done = dict.fromkeys(v.done for v in verdicts if v.done and v.done.status not in FINISHED)
    maybe = dict.fromkeys(task for v in verdicts for task in v.maybe[:_MOST_OFFERED] if task not in done)
    return list(done), [task for task in maybe if task.status not in FINISHED]
