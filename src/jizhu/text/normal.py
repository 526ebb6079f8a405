"""Forms of a text under which two spellings of one thing compare equal."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from jizhu.text.patterns import regex

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
_HAN = regex(f"[{HAN}]")
_LATIN_WORD = regex(r"[A-Za-z]+")
_INVISIBLE = regex("[\u00ad\u200b-\u200f\u2060\ufe0f\ufeff]")
_NUMBERING = regex(r"^\W*(?:\d{1,2}:\d\d(?::\d\d)?|\d+[.、)]|[一二三四五六七八九十]+[、.])")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


@cache
def _to_simplified() -> Callable[[str], str]:
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


def is_chinese(text: str) -> bool:
    """Whether the text is written in Chinese, however many English names and commands it holds."""
    return 2 * len(_HAN.findall(text)) > len(_LATIN_WORD.findall(text))


def is_chinese_page(text: str) -> bool:
    """Over a third of its lines must be Chinese too: by characters, one outweighs several English ones."""
    lines = [line for line in text.split("\n") if any(map(str.isalpha, line))]
    return is_chinese(text) and 3 * sum(map(is_chinese, lines)) > len(lines)


def plain(text: str) -> str:
    """Half width, straight quotes, simplified characters and nothing invisible. Case is kept."""
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).translate(_QUOTES)
    return _to_simplified()(text.replace("\0", " ")) if has_han(text) else text


def fold(text: str) -> str:
    return plain(text).casefold()


def bare(text: str) -> str:
    """Letters and digits alone: the same for any spacing, width, case or punctuation."""
    return "".join(filter(str.isalnum, fold(text)))


@lru_cache(maxsize=1024)
def heading_key(heading: str) -> str:
    """A heading's words, without emoji, bold, numbering or a leading time."""
    return " ".join(re.findall(r"[^\W_]+", _NUMBERING.sub("", fold(heading))))
