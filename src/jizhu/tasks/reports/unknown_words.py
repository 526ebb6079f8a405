"""The words of a clause that neither the title nor our tables know. Few kinds of them are harmless."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from jizhu.tasks.reports.titles import Title
from jizhu.tasks.reports.tokens import Token
from jizhu.text.patterns import regex

_MEANS = frozenset({"via", "through", "using", "after", "用", "通过", "按", "按照", "根据"})
_PLACES = frozenset({"to", "with", "at", "on", "in", "from", "over", "给", "到", "在", "从"})
_THIS_TIME = frozenset({"今天", "今日", "这周", "本周", "today", "this_week", "this_morning"})
_AMOUNT = regex(
    r"(?:[\d.一两二三四五六七八九十百千万年月个块元号日点分]|another|years?|months?|two|three|of|\s)+"
)
_MANNER = regex(r"(?!(?:ju|dai|week|month|year|quarter|hard|bare|rare|on|like|most|fami|supp))[a-z]{3,}ly")


def _is_harmless(
    run: Sequence[Token], before: Sequence[Token], after: Sequence[Token], share: float, title: Title
) -> bool:
    words = " ".join(token.text for token in run)
    # One character that a title happens to share does not end a phrase.
    solid = [t for t in before if t.role not in ("idle", "unknown") and not _is_stray_character(t)]
    link = solid[-1].text if solid and solid[-1].role == "link" else ""
    following = after[0] if after else None
    if _MANNER.fullmatch(words):
        return True
    if words in ("前", "后", "时") and any(token.text[0] in "昨已刚" for token in before):
        return True
    if words in ("him", "her") and before:
        return before[-1].role in ("verb", "link") and not (following and following.role == "title")
    if _AMOUNT.fullmatch(words):
        is_time = link == "at" or (following is not None and following.text in ("点", "am", "pm"))
        is_term = any(token.kinds & {"renew", "pay", "book", "buy"} for token in before) and share == 1
        return is_time or (is_term and bool(link or not before[-1].text.isascii()))
    if following and (
        following.text in ("的", "'s") or (following.role == "title" and len(following.text) > 1)
    ):
        return False  # it says which one: "the water bill", "小王的周报"
    if link in _MEANS:
        return True
    if link in _PLACES:
        return share == 1 or (share >= 0.5 and not {*_PLACES, "for"} & set(title.units))
    # In "周报已经连夜写完了", it can only say how.
    told_how = (
        following is not None and following.role == "verb" and len(after) > 1 and after[1].role == "result"
    )
    return told_how and share == 1 and bool(before) and before[-1].text in ("已经", "已", "我", "终于")


def _is_stray_character(token: Token) -> bool:
    return token.role in ("title", "aside") and len(token.text) == 1 and not token.text.isascii()


def is_understood(tokens: Sequence[Token], title: Title, share: float, on_board: frozenset[str]) -> bool:
    """False if some word might change which task is meant, or whether it is done."""
    for token, following in pairwise(tokens):
        if token.role == "past" and following.text in ("的", "'s") and token.text not in _THIS_TIME:
            return False
        is_new = token.role == "idle" and token.text in ("新", "new") and following.role == "title"
        if is_new and {"旧", "老", "old"} & set(title.units) and token.text not in title.units:
            return False
    at = 0
    for is_unknown, group in groupby(tokens, lambda token: token.role == "unknown"):
        run = list(group)
        before, after = tokens[:at], tokens[at + len(run) :]
        at += len(run)
        names_another = any(token.text in on_board and not token.text.isdigit() for token in run)
        if is_unknown and (names_another or not _is_harmless(run, before, after, share, title)):
            return False
    return True
