"""A chat model's view of the pairs that may contradict. It never chooses between two notes."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from jizhu.conflicts import settling
from jizhu.conflicts.pairs import Pair, Side
from jizhu.search.searcher import Searcher
from jizhu.text.inert import one_line, quoted_block
from jizhu.text.masking import mask
from jizhu.text.tokens import clip
from jizhu.upkeep.reflect.summaries import NOTICE
from jizhu.upkeep.results import Action
from jizhu.upkeep.steps import Step
from jizhu.workspace import Workspace

if TYPE_CHECKING:
    from jizhu.models.chat import ChatModel

_INSTRUCTIONS = """You judge numbered pairs of notes from an assistant's memory.
"conflict": both are about the same thing in the same circumstances, and cannot both hold.
"compatible": both can hold, as with different subjects, or a rule and its stated exception.
"unsure": the notes do not say enough.
Answer with JSON alone: {"pairs": [{"pair": 1, "verdict": "conflict", "why": "one short sentence"}]}"""
_MOST_PAIRS, _AT_ONCE = 30, 10


class _Judgement(Struct):
    pair: int
    verdict: Literal["conflict", "compatible", "unsure"]
    why: str = ""


class _Judgements(Struct):
    pairs: list[_Judgement]


def _side(side: Side) -> str:
    return f"({side.date or side.path}) {clip(side.text, 200)}"


def judgement_steps(
    workspace: Workspace, searcher: Searcher, model: "ChatModel", pairs: Sequence[Pair]
) -> Iterator[Step]:
    """Raises `Unavailable`."""
    for start in range(0, min(len(pairs), _MOST_PAIRS), _AT_ONCE):
        asked = dict(enumerate(pairs[start : start + _AT_ONCE], 1))
        listed = "\n".join(f"{n}. A {_side(pair.a)}\n   B {_side(pair.b)}" for n, pair in asked.items())
        for said in model.ask(_INSTRUCTIONS, quoted_block(NOTICE, listed), _Judgements).pairs:
            if (pair := asked.pop(said.pair, None)) and said.verdict != "unsure":
                settle = settling.confirm if said.verdict == "conflict" else settling.dismiss
                why = f"{model.name}: {clip(mask(one_line(said.why)), 60) or said.verdict}"
                a, b = (f"{side.path}:{side.line}" for side in (pair.a, pair.b))
                take = partial(settle, workspace, searcher, pair.a.id, pair.b.id, why)
                yield Step([Action(settle.__name__, a, b, why)], take)
