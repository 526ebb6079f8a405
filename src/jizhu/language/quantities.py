"""The numbers, times and weekdays in a rule, in one form for both languages."""

import re
from collections.abc import Callable
from typing import NamedTuple

from jizhu.language.dates import WEEKDAY, weekday_of
from jizhu.language.numbers import HAN_NUMBER, SPELLED, number

_HOUR, _DAY = 3600, 86_400
_UNITS: list[tuple[str, str, float]] = [
    ("ms|milliseconds?|毫秒", "duration", 0.001),
    ("s|secs?|seconds?|秒钟?", "duration", 1),
    ("mins?|minutes?|分钟", "duration", 60),
    ("h|hrs?|hours?|小时|钟头", "duration", _HOUR),
    ("(?:working |business )?days?|nights?|天|工作日|晚", "duration", _DAY),
    ("weeks?|周|星期|礼拜", "duration", 7 * _DAY),
    ("fortnight", "duration", 14 * _DAY),
    ("months?|月", "duration", 30 * _DAY),
    ("quarters?|季度", "duration", 90 * _DAY),
    ("years?|年", "duration", 360 * _DAY),
    ("%|percent|per cent", "share", 1),
    ("成", "share", 10),
    ("元|块钱?|美元|刀|yuan|rmb|dollars?|usd|euros?", "money", 1),
    ("kb", "size", 1),
    ("mb", "size", 1 << 10),
    ("gb?", "size", 1 << 20),
    ("tb?", "size", 1 << 30),
]
_UNIT = "|".join(f"(?P<u{index}>{names})" for index, (names, _, _) in enumerate(_UNITS))
_PERIODS = {"hourly": _HOUR, "daily": _DAY, "nightly": _DAY, "weekly": 7 * _DAY, "monthly": 30 * _DAY}
_PERIODS |= {"quarterly": 90 * _DAY, "yearly": 360 * _DAY, "annually": 360 * _DAY, "每日": _DAY}

_DECIMAL = r"(?<![a-z\d.])(?<![a-z]-)v?\d{1,15}(?:,\d{3}){0,4}(?:\.\d+)?(?:\s?[k千万](?![a-z]))?"
_NUMBER = f"{_DECIMAL}|{HAN_NUMBER}|{SPELLED}"
_AFTERNOON = ("下午", "晚上", "傍晚", "晚", "夜里", "每晚", "pm", "p.m.")


class Quantity(NamedTuple):
    kind: str
    value: float | str
    written: str


def _clock(found: re.Match[str]) -> tuple[str, float]:
    parts = found.groupdict()
    hour, minute = number(parts["hour"]), parts["minute"] or "0"
    if parts["half"] in _AFTERNOON and hour < 12:
        hour += 12
    return "time", hour % 24 * 60 + (30 if minute == "半" else number(minute))


def _measure(found: re.Match[str]) -> tuple[str, float]:
    _, kind, scale = next(unit for index, unit in enumerate(_UNITS) if found[f"u{index}"])
    count = found["count"] or "1"
    amount = 0.5 if count.startswith(("半", "half")) else 2 if count == "other" else number(count)
    return "period" if found.groupdict().get("every") and kind == "duration" else kind, amount * scale


_READERS: list[tuple[str, Callable[[re.Match[str]], tuple[str, float | str]]]] = [
    (r"(?<![\d.])\d+(?:\.\d+){2,}|\d{4}-\d\d-\d\d", lambda found: ("code", found[0])),
    (r"(?:utc|gmt)\s?([+-]\d\d?)", lambda found: ("offset", int(found[1]))),
    (r"(?<!\d)(?P<hour>\d\d?)(?::(?P<minute>\d\d))?\s?(?P<half>[ap]m\b|[ap]\.m\.)", _clock),
    (rf"(?P<half>{'|'.join(_AFTERNOON[:6])})?\s?(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)", _clock),
    (
        rf"(?P<half>{'|'.join(_AFTERNOON[:6])}|早上|上午|凌晨|中午)?\s?(?<!\d)(?!一点[^半钟整])"
        rf"(?P<hour>\d\d?|{HAN_NUMBER})\s?点(?P<minute>半|\d\d)?",
        _clock,
    ),
    (r"\b(noon|midnight)\b|午夜", lambda found: ("time", 720 if found[1] == "noon" else 0)),
    (
        rf"\b({WEEKDAY})s?\b|每?个?(?:周|星期|礼拜)([一二三四五六日天])(?![次篇条个封期])",
        lambda found: ("weekday", weekday_of(found[1] or found[2])),
    ),
    (rf"(?<![a-z])(?:{'|'.join(_PERIODS)})(?![a-z])", lambda found: ("period", _PERIODS[found[0]])),
    (
        rf"(?P<every>每隔?|\b(?:every|each|per)\b|(?:(?<=once )|(?<=twice )|(?<=times ))an?\b)\s?"
        rf"(?P<count>{_NUMBER}|半|other)?\s?个?\s?(?:{_UNIT})(?![a-z])",
        _measure,
    ),
    (rf"[$¥€£]\s?({_DECIMAL})", lambda found: ("money", number(found[1]))),
    (rf"(?P<count>{_NUMBER}|半|\bhalf an? |\ban? )[\s-]?个?\s?(?:{_UNIT})(?![a-z])", _measure),
    (r"\b(once|twice)\b", lambda found: ("count", 1 if found[1] == "once" else 2)),
    (
        rf"({_DECIMAL}|{SPELLED}|(?<![统唯同任每万第]){HAN_NUMBER}(?=[个次篇条张份位名人字行句页台封轮遍倍版折号]))"
        r"(?:st|nd|rd|th)?[个次篇条张份位名遍]?",
        lambda found: ("count", number(found[1])),
    ),
]
_PATTERNS = [(re.compile(pattern), reader) for pattern, reader in _READERS]


def take_quantities(text: str) -> tuple[str, list[Quantity]]:
    """Folded text without its quantities, and those."""
    quantities = []
    for pattern, reader in _PATTERNS:
        if found := list(pattern.finditer(text)):
            quantities += [Quantity(*reader(match), match[0].strip()) for match in found]
            text = pattern.sub(" ", text)
    return text, quantities
