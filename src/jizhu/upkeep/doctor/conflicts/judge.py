"""How likely two rules are to contradict, from how alike they are and how they differ."""

import math
from typing import NamedTuple

from jizhu.upkeep.doctor.conflicts.differences import Differences

POSSIBLE = 0.5
SURE = 0.8

WEIGHTS = {
    "bias": -6.0,
    "meaning": 6.0,
    "shared": 3.0,
    "clash": 2.5,
    "other lead": -1.5,
    "other setting": -2.0,
    "only adds": -2.0,
}


class Nearness(NamedTuple):
    words: float
    """The cosine of their words, weighted by rarity."""
    meaning: float | None
    """0 for two notes picked at random, 1 for the same text. None without a model."""
    lead: float
    """How much nearer they are to each other than to their other neighbours."""


class Verdict(NamedTuple):
    chance: float
    sure: bool
    reason: str


def _clash(found: Differences) -> str:
    if found.other_value:
        return f"They give different values: {found.other_value}."
    if found.denied:
        return f'One is for "{found.denied}" and the other against.'
    if found.opposed or found.other_choice:
        return f"They choose differently: {found.opposed or found.other_choice}."
    return ""


def signals(found: Differences, near: Nearness) -> dict[str, float]:
    clash = bool(_clash(found))
    return {
        "bias": 1,
        "meaning": near.words if near.meaning is None else near.meaning,
        "shared": found.shared,
        "clash": clash,
        "other lead": found.other_lead,
        "other setting": found.other_setting,
        "only adds": found.swaps == 0 and not clash,
    }


def judge(found: Differences, near: Nearness) -> Verdict:
    chance = 1 / (1 + math.exp(-sum(WEIGHTS[name] * value for name, value in signals(found, near).items())))
    clash = _clash(found)
    same_subject = found.swaps == 0 and found.partners >= 2 and not found.other_setting
    sure = bool(clash) and same_subject and chance >= SURE
    return Verdict(chance, sure, clash or "They say different things about one subject.")
