"""How likely two rules are to contradict.

One logistic model says whether they are on one topic, and so worth the inference model's time. Another weighs
that model's verdict, which often takes two subjects for one, against how the rules differ.
 `benchmarks/conflicts.py --fit` prints their weights.
"""

import math
from typing import NamedTuple

from jizhu.conflicts.differences import Differences
from jizhu.translation import tr

WORTH_READING = 0.04
FAINT = 0.12
POSSIBLE = 0.3
LIKELY = 0.6
SURE = 0.8

WEIGHTS: dict[str, dict[str, float]] = {
    "topic, by words": {"bias": -6.3, "shared": 8.1, "lead": 2.9, "words": 6.1},
    "topic": {"bias": -6.1, "shared": 3.3, "lead": 11.5, "words": 1.8, "meaning": 5.6, "translated": 0.0},
    "clash": {
        "bias": -4.0,
        "topic": 3.8,
        "only a clash": -0.1,
        "only adds": -0.8,
        "two differences": -0.5,
        "other lead": -0.9,
        "other qualifier": -0.3,
        "other setting": -0.5,
        "other value": 0.4,
        "same value": -1.1,
        "same stance": -0.1,
        "exception": -0.6,
        "sweeping": 0.5,
        "inference": 1.3,
        "firm inference": 0.6,
    },
    "clash, unread": {
        "bias": -3.9,
        "topic": 4.0,
        "only a clash": 0.5,
        "only adds": -1.1,
        "two differences": -0.1,
        "other lead": -0.9,
        "other qualifier": -0.1,
        "other setting": -0.9,
        "other value": 0.3,
        "same value": -1.4,
        "same stance": -0.5,
        "exception": -1.2,
        "sweeping": 0.8,
        "opposed": 0.9,
        "denied": 0.0,
    },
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
        return tr("They give different values: {other_value}.", other_value=found.other_value)
    if found.denied and not found.opposed:
        return tr("One denies what the other says.")
    if found.opposed or found.other_choice:
        return tr("They choose differently: {opposed}.", opposed=found.opposed or found.other_choice)
    return ""


def topic(found: Differences, near: Nearness) -> Signals:
    values = {"bias": 1, "shared": found.shared, "lead": near.lead, "words": near.words**0.5}
    if near.meaning is None:
        return Signals("topic, by words", values)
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
    # Between rules that share little, a word that differs explains nothing.
    told = reason if reason and found.shared >= 0.4 else tr("They seem to disagree.")
    return Verdict(chance, is_plain and chance >= SURE, told)
