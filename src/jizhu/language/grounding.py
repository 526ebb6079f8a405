"""The figures, addresses and names in a text: what a model must copy, and may not invent."""

import re
from contextlib import suppress

from jizhu.language.dates import MONTH, WEEKDAY
from jizhu.language.numbers import HAN_NUMBER, SPELLED, number
from jizhu.text.normal import fold, plain

_ADDRESS = re.compile(
    r"https?://[!-~]*\w|[\w.+-]{1,64}@[\w.-]*\w|(?<![\w/])~?(?:/[\w.-]+){2,}(?<!\.)", re.ASCII
)
_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d(?:-\d\d)?|年(?:\d\d?月(?:\d\d?[日号])?)?)")
_TIME = re.compile(r"(?<![\d:])(\d\d?):(\d\d)(?!\d)")
_DIGITS = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_SPOKEN = re.compile(rf"\d[\d,]*(?:\.\d+)?\s?[k千万]|{HAN_NUMBER}|{SPELLED}")
_SHORTENED = re.compile(r"([一二两三四五六七八九\d]+)([百千万])([一二三四五六七八九\d])(?![十百千万\d])")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}|(?<=[^\x00-\x7f]) ?[A-Z][A-Za-z]{2,}")
_NO_NAME = re.compile(rf"(?:{MONTH}|{WEEKDAY})s?|owner|assistant|english|chinese")
_PARTS_OF_AN_HOUR = (0, 15, 30, 45)
_NAME_STEM = 4


def _values(text: str) -> set[float]:
    """Each figure, however it is spelled: 四万五 is 45000."""
    values = {float(found.replace(",", "")[:300]) for found in _DIGITS.findall(text)}
    values |= {float(part[:300]) for part in re.findall(r"\d+", text)}
    for found in _SPOKEN.findall(text):
        with suppress(ValueError):
            values.add(number(found))
    for count, power, rest in _SHORTENED.findall(text):
        with suppress(ValueError):
            values.add(number(f"一{power}") * (number(count) + number(rest) / 10))
    return values


def unsupported(text: str, sources: str, more_names: str = "") -> list[str]:
    """The particulars of `text` that the sources lack. A full date may have been worked out, so it passes."""
    said, known = fold(sources), _values(fold(sources))
    missing = [found for found in _ADDRESS.findall(plain(text)) if found.casefold() not in said]
    rest = _DATE.sub(" ", _ADDRESS.sub(" ", plain(text)))
    for found in _TIME.finditer(rest):
        hour, minute = int(found[1]), int(found[2])
        if not known & {hour, hour - 12, hour + 12} or not (minute in known or minute in _PARTS_OF_AN_HOUR):
            missing.append(found[0])
    figures = _DIGITS.findall(_TIME.sub(" ", rest))
    missing += (found for found in figures if float(found.replace(",", "")[:300]) not in known | {1})
    said += fold(more_names)
    names = (name.strip() for name in _NAME.findall(rest))
    return missing + [
        n for n in names if fold(n)[:_NAME_STEM] not in said and not _NO_NAME.fullmatch(fold(n))
    ]
