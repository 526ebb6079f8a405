"""How likely two rules are to contradict.

One logistic model says whether they are on one topic, and so worth the inference model's time. Another weighs
that model's verdict, which often takes two subjects for one, against how the rules differ.
 `benchmarks/conflicts.py --fit` prints their weights.
"""

import math
from typing import NamedTuple

from jizhu.upkeep.doctor.conflicts.differences import Differences

WORTH_READING = 0.04
POSSIBLE = 0.08
POSSIBLE_UNREAD = 0.3
LIKELY = 0.6
SURE = 0.8

WEIGHTS: dict[str, dict[str, float]] = {
    "clash": {
        "bias": -4.0,
        "topic": 3.7,
        "only a clash": -0.0,
        "only adds": -0.7,
        "two differences": -0.5,
        "other lead": -0.7,
        "other qualifier": -0.3,
        "other setting": -0.6,
        "other value": 0.5,
        "same value": -1.1,
        "same stance": -0.0,
        "exception": -0.6,
        "sweeping": 0.5,
        "inference": 1.3,
        "firm inference": 0.6,
    },
    "clash, unread": {
        "bias": -4.0,
        "topic": 4.0,
        "only a clash": 0.5,
        "only adds": -1.0,
        "two differences": -0.1,
        "other lead": -0.8,
        "other qualifier": -0.1,
        "other setting": -1.0,
        "other value": 0.4,
        "same value": -1.3,
        "same stance": -0.4,
        "exception": -1.2,
        "sweeping": 0.9,
        "opposed": 0.9,
        "denied": 0.1,
    },
    "topic": {"bias": -6.1, "shared": 4.2, "lead": 10.5, "meaning": 6.8, "translated": -0.3},
    "topic, by words": {"bias": -5.6, "shared": 11.7, "lead": 4.0, "words": 2.8},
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


class Signals(NamedTuple):
    model: str
    values: dict[str, float]

    def chance(self) -> float:
        weights = WEIGHTS[self.model]
        return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in self.values.items())))


def _clash(found: Differences) -> str:
    if found.other_value:
        return f"They give different values: {found.other_value}."
    if found.denied and not found.opposed:
        return "One denies what the other says."
    if found.opposed or found.other_choice:
        return f"They choose differently: {found.opposed or found.other_choice}."
    return ""


def topic(found: Differences, near: Nearness) -> Signals:
    values = {"bias": 1, "shared": found.shared, "lead": near.lead}
    if near.meaning is None:
        return Signals("topic, by words", values | {"words": near.words})
    return Signals("topic", values | {"meaning": near.meaning, "translated": found.translated})


def clash(found: Differences, near: Nearness, odds: float | None) -> Signals:
    is_plain = bool(_clash(found))
    values: dict[str, float] = {
        "bias": 1,
        "topic": topic(found, near).chance() ** 0.5,
        "only a clash": is_plain and not found.swaps,
        "only adds": not is_plain and not found.swaps,
        "two differences": found.swaps + is_plain > 1,
        "other lead": found.other_lead,
        "other qualifier": found.other_qualifier,
        "other setting": found.other_setting,
        "other value": bool(found.other_value),
        "same value": found.same_value,
        "same stance": found.same_stance,
        "exception": found.exception,
        "sweeping": found.sweeping,
    }
    if odds is not None:
        return Signals("clash", values | {"inference": odds / 4, "firm inference": max(odds - 3, 0) / 2})
    opposed = bool(found.opposed or found.other_choice)
    return Signals("clash, unread", values | {"opposed": opposed, "denied": bool(found.denied)})


def judge(found: Differences, near: Nearness, odds: float | None) -> Verdict:
    chance = clash(found, near, odds).chance()
    reason = _clash(found)
    same_subject = found.partners >= 2 and not (
        found.other_setting or found.other_qualifier or found.exception
    )
    is_plain = (
        bool(reason) and same_subject and (not found.swaps or (odds is not None and not found.other_lead))
    )
    return Verdict(
        chance, is_plain and chance >= SURE, reason or "They say different things about one subject."
    )
