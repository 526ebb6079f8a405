"""Text as units that compare: a Chinese character, an English word or a number.

Chinese is not cut into words, since a cutter splits 开发票 one way in a title and another in a message.
"""

import re
from functools import lru_cache

from jizhu.language.dates import MONTHS
from jizhu.language.numbers import whole
from jizhu.language.terms import words_of
from jizhu.text.normal import HAN, fold
from jizhu.text.patterns import regex

Units = tuple[str, ...]

_UNIT = regex(rf"[{HAN}✅✔☑✓&、%]|\d+(?:\.\d+)*|[^\W\d_{HAN}]+|'s\b")
_NUMERAL = regex(
    r"(?<=第)[一二三四五六七八九十]{1,3}|(?<![这那上下每周期])[一二三四五六七八九十]{1,3}(?=[月期季号章集版])"
)
_CONTRACTED = [
    (re.compile(short), full)
    for short, full in {
        r"n't\b|(?<=\b(?:did|was|has|had))nt\b|(?<=\b(?:is|do|ca|wo))nt\b|(?<=\bhave)nt\b": " not",
        r"'ll\b": " will",
        r"\b(i|we|you|he|she|they|it|that)'d\b": r"\1 would",
        r"'d\b": "ed",
        r"'ve\b|(?<=\bi)ve\b": " have",
        r"'(?:m|re)\b": " are",
        r"(?<=\d)(?:st|nd|rd|th)\b": "",
        r"\[x\]": "✅",
    }.items()
]
_SHORT_FORMS = dict(
    pair.split("=")
    for pair in """db=database prod=production ep=episode doc=document documentation=document mom=mother
    mum=mother
    creds=credential dad=father cert=certificate repo=repository config=configuration appt=appointment
    pic=photo
    picture=photo deps=dependency electric=electricity app=application auth=authentication msg=message
    mtg=meeting deck=slide vid=video env=environment first=1 second=2 third=3 one=1 two=2 three=3
    four=4 five=5""".split()  # noqa: SIM905
)
_SHORT_FORMS |= {name[:3]: name for name in MONTHS} | {"sept": "september"}


def _stem(word: str) -> str:
    return words_of(word)[0].term


_SHORT_STEMS = {_stem(short): _stem(full) for short, full in _SHORT_FORMS.items()}


def units_of(text: str) -> Units:
    text = _NUMERAL.sub(lambda found: str(whole(found[0])), fold(text))
    for short, full in _CONTRACTED:
        text = short.sub(full, text)
    return tuple(_UNIT.findall(text))


@lru_cache(maxsize=4096)
def key_of(unit: str) -> str:
    """The same for invoice and invoices, or prod and production."""
    if not unit.isascii() or not unit.isalpha():
        return unit
    return _SHORT_STEMS.get(root := _stem(unit), root)


def phrases(listed: str) -> list[Units]:
    """A table's entries. They are apart by spaces, and `_` joins the words of one."""
    return [tuple(_UNIT.findall(entry)) for entry in listed.split()]
