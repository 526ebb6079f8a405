"""Text as search terms: Chinese words, English stems, and identifiers both whole and split."""

import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

from jizhu.text.normal import HAN, bare, plain
from jizhu.text.patterns import regex

_HANGUL, _KATAKANA, _HIRAGANA = "가-힣", "ァ-ヺー", "ぁ-ゖ"
_LETTER = rf"[^\W{HAN}{_HANGUL}{_KATAKANA}{_HIRAGANA}]"
_RUN = regex(
    rf"([{HAN}]+)|([{_HANGUL}]+)"
    rf"|([{_KATAKANA}]+|[{_HIRAGANA}]+|{_LETTER}+(?:[-./:@']{_LETTER}+)*(?:\+\+|#(?!\w))?)"
)
_KOREAN_ENDING = regex(
    "(?:에서|에게|한테|부터|까지|보다|처럼|으로|입니다|이다|[은는이가을를의에도만와과로들랑]){1,4}$|[하했합해되됐된됩].*"
)
_ACCENT = regex("(?<=[a-zA-Zα-ω])[\u0300-\u036f]+")
_STRUCK = str.maketrans("øłđıØŁĐ", "oldiOLD")
_HAN_LETTER = regex(f"[{HAN}]")
_HAN_PAIR = regex(f"(?=([{HAN}]{{2}}))")
_PART = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_CLITIC = regex(r"'(?:s|re|ve|ll|d|m)$")

STOP_WORDS = frozenset(
    """
    a about again all also am an and any anything are as at be been being but by can could did do does
    doing done for from get got had has have having he her hers him his how i if in into is it its just
    me might much many my of on or our ours please she should so some something than that the their them
    then there these they this those to too us very was we were what when where which while who whom
    whose why will with would you your
    的 了 着 过 地 得 吗 呢 吧 啊 呀 嘛 么 哈 是 在 有 和 与 跟 及 或 把 被 给 让 对 向 从 到
    为 就 都 也 还 又 才 再 很 我 你 他 她 它 咱 我们 你们 他们 她们 咱们 这 那 这个 那个 这些 那些
    一个 个 一些 一下 些 来着 请 请问 要 会 能 可以 什么 啥 哪 哪个 哪些 哪里 哪儿 哪家 哪天 谁 怎么
    怎样 怎么样 如何 为什么 为啥 为何 多少 几 多久 时候 是不是 有没有 是否
    """.split()  # noqa: SIM905
)

_stemming = threading.Lock()


class Word(NamedTuple):
    written: str
    term: str
    is_part: bool = False
    """Whether it is only a piece of a longer word or identifier."""


@cache
def _stemmer() -> Any:
    import Stemmer

    return Stemmer.Stemmer("english", 0)


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    with _stemming:  # a stemmer keeps state
        return str(_stemmer().stemWord(word))


def _chinese_words(run: str) -> list[Word]:
    import rjieba

    whole = set(rjieba.cut(run))
    return [Word(word, word, word not in whole) for word in rjieba.cut_for_search(run)]


def _korean_words(run: str) -> list[Word]:
    """Without its particle. What follows a single syllable may be a part of the word, so both forms count."""
    ending = _KOREAN_ENDING.search(run, 2)
    stem = run[: ending.start()] if ending else run
    is_short = len(stem) == 2 and _KOREAN_ENDING.fullmatch(stem, 1)
    return [Word(run, stem), *([Word(stem[0], stem[0], True)] if is_short else [])]


def _without_accents(run: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", run))).translate(_STRUCK)


def _latin_words(run: str) -> list[Word]:
    if not run.isascii() and (unaccented := _without_accents(run)) != run:
        whole, *rest = _latin_words(unaccented)
        return [whole._replace(written=run.casefold()), *rest]
    lower = _CLITIC.sub("", run.casefold())
    parts = _PART.findall(run)
    if lower.replace("'", "").isalpha() and ("'" in run or len(parts) == 1):
        return [Word(lower, _stem(lower))]
    split = [Word(part, _stem(part), True) for part in map(str.casefold, parts) if part != lower]
    return [Word(lower, _stem(lower) if lower.isalpha() else lower), *split]


def words_of(text: str) -> list[Word]:
    words = []
    for chinese, korean, other in _RUN.findall(plain(text)):
        words += (
            _chinese_words(chinese) if chinese else _korean_words(korean) if korean else _latin_words(other)
        )
    return words


def letters_and_pairs(text: str) -> set[str]:
    """Each Chinese character, and each two in a row. They find a word however its sentence was cut."""
    text = plain(text)
    return {*_HAN_PAIR.findall(text), *(f"\0{letter}" for letter in _HAN_LETTER.findall(text))}


def spelling(term: str) -> list[str]:
    """Those of `letters_and_pairs` that a text with this Chinese word has."""
    return [f"\0{term}"] if _HAN_LETTER.fullmatch(term) else _HAN_PAIR.findall(term)


def term_hash(term: str) -> int:
    return crc32(term.encode())


def facet(name: str, value: str) -> str:
    """A filter's value as a term that no text can spell."""
    return f"\0{name}:{bare(value) or value}"
