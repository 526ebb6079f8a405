"""A number as people write it: in digits, in English words or in Chinese."""

import re

_HAN_DIGITS = {sign: value for value, sign in enumerate("零一二三四五六七八九")} | {"两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_ONES.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_VAGUE = {"a": 1, "an": 1, "a couple of": 2, "a few": 3}

HAN_NUMBER = "[零一二两三四五六七八九十][零一二两三四五六七八九十百千万]*"
SPELLED = rf"\b(?:{'|'.join(_WORDS)})(?:-(?:{'|'.join(_WORDS)}))?\b"
COUNT = rf"\d{{1,3}}|a couple of|a few|an?|{SPELLED}"
"""How many days or weeks, in English."""
SMALL = r"(?<![\d.])\d{1,3}|[一二两三四五六七八九十]{1,3}"
"""A day, a month or a count, in Chinese."""


def number(text: str) -> float:
    """The value of folded text such as "1,200", "3k", "twenty-one", "a few" or 两万五千."""
    if found := re.fullmatch(r"v?([\d,.]+)\s?([k千万]?)", text):
        return float(found[1].replace(",", "")) * {"k": 1000, **_POWERS}.get(found[2], 1)
    if text.isascii():
        return _VAGUE.get(text.strip()) or sum(_WORDS.get(word, 0) for word in text.split("-"))
    total = digit = 0
    for sign in text[:20]:
        if sign == "万":
            total, digit = (total + digit) * 10_000, 0
        elif sign in _POWERS:
            total, digit = total + (digit or 1) * _POWERS[sign], 0
        else:
            digit = _HAN_DIGITS.get(sign, 0)
    return total + digit


def whole(text: str | None) -> int:
    """0 for no text."""
    return int(number(text)) if text else 0
