"""A chat model's view of the pairs that may contradict. It never chooses between two notes."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from jizhu.conflicts import settling
from jizhu.conflicts.pairs import Pair, Side
from jizhu.models.chat import Chat, ask
from jizhu.search.searcher import Searcher
from jizhu.text.inert import one_line, quoted_block
from jizhu.text.masking import mask
from jizhu.text.tokens import clip
from jizhu.upkeep.reflect.summaries import NOTICE
from jizhu.upkeep.results import Action
from jizhu.upkeep.rounds import Round
from jizhu.workspace import Workspace
from jizhu.workspace.local_state import LocalState

_INSTRUCTIONS = """You judge numbered pairs of notes from an assistant's memory.
Before each note stand its date, file and headings, which may say what it is about.
"conflict": both are about the same thing in the same circumstances, and cannot both hold.
"compatible": both can hold, as with different subjects, or a rule and its stated exception.
"unsure": the notes do not say enough.
Answer with JSON alone: {"pairs": [{"pair": 1, "verdict": "conflict", "why": "one short sentence"}]}"""
_MOST_PAIRS, _AT_ONCE = 30, 10
_UNDECIDED = LocalState("undecided-pairs.json", list[str])
"""The model is not paid to be unsure of the same pair every night."""
_MOST_UNDECIDED = 2000


class _Judgement(Struct):
    pair: int
    verdict: Literal["conflict", "compatible", "unsure"]
    why: str = ""


class _Judgements(Struct):
    pairs: list[_Judgement]


def _side(side: Side) -> str:
    place = ", ".join(str(part) for part in (side.date, side.path, clip(one_line(side.heading), 30)) if part)
    return f"({place}) {clip(side.text, 200)}"


def _key(pair: Pair) -> str:
    return "-".join(sorted((pair.a.id, pair.b.id)))


class Judged(NamedTuple):
    pair: Pair
    conflicts: bool | None
    """None if the model could not tell."""
    why: str


def judge_pairs(workspace: Workspace, model: Chat, pairs: Sequence[Pair]) -> Iterator[Judged]:
    """Raises `Unavailable`."""
    undecided = set(_UNDECIDED.read(workspace))
    pairs = [pair for pair in pairs if _key(pair) not in undecided]
    for start in range(0, min(len(pairs), _MOST_PAIRS), _AT_ONCE):
        asked = dict(enumerate(pairs[start : start + _AT_ONCE], 1))
        listed = "\n".join(f"{n}. A {_side(pair.a)}\n   B {_side(pair.b)}" for n, pair in asked.items())
        for said in ask(model, _INSTRUCTIONS, quoted_block(NOTICE, listed), _Judgements).pairs:
            if said.verdict != "unsure" and (pair := asked.pop(said.pair, None)):
                why = f"The chat model: {clip(mask(one_line(said.why)), 60) or said.verdict}"
                yield Judged(pair, said.verdict == "conflict", why)
        yield from (Judged(pair, None, "") for pair in asked.values())


def record_judgements(this: Round, searcher: Searcher, judged: Sequence[Judged]) -> None:
    corpus = searcher.corpus()
    undecided = [*_UNDECIDED.read(this.workspace), *(_key(j.pair) for j in judged if j.conflicts is None)]
    _UNDECIDED.write(this.workspace, undecided[-_MOST_UNDECIDED:])
    for pair, conflicts, why in judged:
        if conflicts is not None and corpus.with_id(pair.a.id) and corpus.with_id(pair.b.id):
            settle = settling.confirm if conflicts else settling.dismiss
            a, b = (f"{side.path}:{side.line}" for side in (pair.a, pair.b))
            with this.step(Action(settle.__name__, a, b, why)):
                settle(this.workspace, searcher, pair.a.id, pair.b.id, why)
