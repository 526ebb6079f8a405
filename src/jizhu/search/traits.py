"""What sort of thing a passage says, and what sort a question asks for."""

import re
from enum import IntFlag

from jizhu.language.dates import MONTHS
from jizhu.search.passage import Passage
from jizhu.text.normal import fold
from jizhu.text.patterns import regex
from jizhu.workspace import layout


class Trait(IntFlag):
    NOISE = 1
    QUESTION = 2
    AMOUNT = 4
    TIME = 8
    CAUSE = 16
    CHANGE = 32
    CHAT = 64
    STANDS = 128
    """A preference, a rule or a fact about the owner, which may bear on a request in other words."""


_MONTHS = "|".join(name for name in MONTHS if name != "may")
_SAYS = {
    Trait.QUESTION: regex(r"\?.{0,150}$", re.DOTALL),
    Trait.AMOUNT: regex(
        r"\d|[一二两三四五六七八九十百千万半][个天次元块年月周份条小分]"
        r"|\b(?:two|three|four|five|six|seven|eight|nine|ten|once|twice)\b"
    ),
    Trait.TIME: regex(
        rf"\b(?:[a-z]{{2,6}}day|tomorrow|tonight|last|next|ago|recently|weekend|{_MONTHS}|20\d\d)\b"
        r"|\d ?[月号日点]|\d:\d\d|\d\d-\d\d|[昨今明]天|周[一二三四五六日末]|[上下][周个]"
    ),
    Trait.CAUSE: regex(
        r"\b(?:because|cause[ds]?|since|reason|due to|so that|why)\b"
        r"|因为|[原根]因|由于|导致|所以|理由"
    ),
    Trait.CHANGE: regex(
        r"\b(?:now|instead|no longer|any ?more|(?:mov|chang|rais|lower|switch|upgrad|updat|replac"
        r"|renam|migrat|increas|reduc|extend|bump|reschedul)(?:ed|ing)"
        r"|(?:cut|up|down|back|goes|went) (?:to|from)|new|from [\w ]{1,24} on)\b|→|->"
        r"|[改换调涨降升提迁搬延缩宽加减][到成为用至]|调整|升级|更新|更换|不再|取消|现在|以后|今后|一律"
        r"|[天周月日号]起|新[的规]|不.{1,8}了"
    ),
}
_ASKS = {
    Trait.AMOUNT: regex(r"\bhow (?:much|many|long|old|often|heavy|big|far)\b|多[少久长大重远]|几"),
    Trait.TIME: regex(
        r"\bwhen\b|\b(?:what|which) (?:day|date|time|year|month)\b|\bhow long\b"
        r"|[么啥]时[候间]|何时|哪天|几[号点月]"
    ),
    Trait.CAUSE: regex(r"\bwhy\b|\breason\b|为[什啥何]|怎么会|原因|因为|[咋么]回事"),
}
_ASKING = regex(
    r"^(?:wh(?:at|o|y|en|ere|ich)|how|did|does|is|are|was|were|can|could)(?:'?s)?\b"
    r"|\?$|[吗呢]$|什么|啥|哪|谁|[怎咋]|多[少久长大]|[周期是了有能用]几|几[号点个月天]|([是有能要会对])[不没]\1"
)
_SENTENCE_BREAK = regex(r"[。!;]\s*\S|\.\s+\S")
_PREFERENCES = regex("preference|偏好|喜好")
_LABEL = regex(r"\**([^\s:*]{1,20})\**:")


def is_noise(passage: Passage) -> bool:
    # The owner's question is in the journal, and would be the best match when it is asked again.
    return passage.noise or (passage.kind in ("message", "chat") and only_asks(passage.words))


def _stands(passage: Passage) -> bool:
    path, tier = passage.path, layout.tier_of(passage.path)
    if passage.form not in ("item", "paragraph", "row") or layout.is_copy(path):
        return False
    if tier == "identity":  # the others instruct the agent, and are as general as any request
        return path.lower() == "user.md"
    if passage.cues or tier == "hot" or passage.kind in ("rule", "opinion"):
        return True
    return _PREFERENCES.search(fold(" ".join([path, *passage.headings]))) is not None


def traits_of(passage: Passage) -> Trait:
    text = fold(passage.words)
    said = sum(trait for trait, says in _SAYS.items() if says.search(text))
    is_chat = passage.kind == "chat" or passage.speaker is not None
    sort = Trait.NOISE * is_noise(passage) or Trait.STANDS * (not is_chat and _stands(passage))
    return Trait(said + sort + Trait.CHAT * is_chat)


def asked_for(question: str) -> Trait:
    text = fold(question)
    return Trait(sum(trait for trait, asks in _ASKS.items() if asks.search(text)))


def only_asks(words: str) -> bool:
    """Whether it is a question and nothing more, with or without its question mark."""
    text = fold(words).strip()
    return _ASKING.search(text) is not None and not _SENTENCE_BREAK.search(text)


def label_of(words: str) -> str:
    """The word before a leading colon: who speaks, or which field this is."""
    found = _LABEL.match(fold(words[:40]))
    return found[1] if found else ""
