"""Whether two statements speak of the same thing, going by their words."""

from functools import lru_cache

from jizhu.language.terms import STOP_WORDS, words_of

_SHARE = 0.5


@lru_cache(maxsize=4096)
def telling_terms(text: str) -> frozenset[str]:
    words = (word for word in words_of(text[:1000]) if not word.is_part)
    return frozenset(word.term for word in words if word.written not in STOP_WORDS)


def share_a_subject(one: str, other: str) -> bool:
    """Figures are left out, since they are what changes. This is likeness, so it must never end a note."""
    ones, others = ({t for t in telling_terms(text) if not t[0].isdigit()} for text in (one, other))
    shared = len(ones & others)
    return shared > 0 and shared >= _SHARE * min(len(ones), len(others))
