"""Whether a clause tells of something done, and done by the owner."""

from collections.abc import Sequence
from itertools import pairwise

from jizhu.language import task_verbs
from jizhu.language.report_words import WEEKDAYS
from jizhu.language.units import Units
from jizhu.tasks.reports.titles import Title
from jizhu.tasks.reports.tokens import CONTENT, Token, tokens_of

_ALSO_ORDERS = frozenset({"complete", "完成", "搞定"})
_BYGONE = frozenset({"yesterday", "this_morning", "last_night", "earlier"})
_NOT_THE_DOER = frozenset({"is", "are", "was", "were", "been", "给", "跟", "向"})


def _is_finished(tokens: Sequence[Token], at: int) -> bool:
    token, roles = tokens[at], [token.role for token in tokens]
    if token.role not in ("verb", "done"):
        return False
    if "perfect" in roles:
        return True
    if token.role == "done":  # "周五完成报告" is a plan, and "报告完成" a report
        is_deadline = any(other.role == "past" and other.text[0] not in "昨前上" for other in tokens[:at])
        is_plan = bool(set(roles[at:]) & set(CONTENT)) or (is_deadline and not token.text.isascii())
        return token.text not in _ALSO_ORDERS or not is_plan
    if token.text in task_verbs.STATES:
        return True
    if token.units[0] in task_verbs.UNCHANGING:
        return bool({"me", "copula", "title"} & set(roles[:at])) or tokens[-1].text in _BYGONE
    return task_verbs.is_past(token.units[0]) or [later.text for later in tokens[at + 1 :]] == ["成功"]


def might_say_done(units: Units) -> bool:
    """A quick look without any title: most messages report nothing."""
    return says_done(tokens_of(units)) or any(
        unit in task_verbs.STATES
        or unit in task_verbs.UNCHANGING
        or unit in "了啦咯喽已刚早成定"
        or task_verbs.is_past(unit)
        for unit in units
    )


def says_done(tokens: Sequence[Token]) -> bool:
    return any(_is_finished(tokens, at) for at in range(len(tokens)))


def is_unreal(tokens: Sequence[Token]) -> bool:
    """A question, a denial, an order or a plan."""
    texts, roles = [token.text for token in tokens], [token.role for token in tokens]
    if {"denial", "unreal"} & set(roles):
        return True
    if "future" in roles:
        booked = (n for n, token in enumerate(tokens) if token.kinds & {"book", "buy"})
        return next(booked, len(tokens)) > roles.index("future")
    return bool({("在", "verb"), ("by", "past")} & set(zip(texts, roles[1:], strict=False)))


def _is_anothers(tokens: Sequence[Token], title: Title) -> bool:
    """The right words with the wrong doer, as in "Harlow sent the contract" and "青禾把合同寄了"."""
    at = next((n for n, token in enumerate(tokens) if token.role == "verb"), None)
    if at is None:
        return False
    verb, before, after = tokens[at], tokens[:at], tokens[at + 1 :]
    texts = [token.text for token in before]
    if "给我" in "".join(texts) or any(token.text in ("我", "我们", "me") for token in after):
        return True
    if any(a.text == "by" and b.role == "title" for a, b in pairwise(after)) and "by" not in title.units:
        return True
    subject = [token for token in before if token.role == "title"]
    if not subject or _NOT_THE_DOER & set(texts):
        return False
    if any(token.role == "me" for token in before) or any(token.role == "done" for token in tokens):
        return False
    if "把" in texts:
        return any(token.role == "title" for token in before[: texts.index("把")])
    only_person = all(title.words[place].is_recipient for token in subject for place in token.places)
    rest = [token for token in after if token.role in ("title", "link")]
    # In "账单发会计了", what follows the verb is the recipient.
    has_object = bool(rest) and any(not title.words[place].is_recipient for place in rest[0].places)
    in_titles_order = not only_person and "".join(subject[-1].units + verb.units) in "".join(title.units)
    is_contact = bool(title.steps and verb.kinds & task_verbs.CONTACT & title.steps[-1])
    is_topic = bool({"的", "那边", "都"} & set(texts))
    return not in_titles_order and not is_topic and (only_person or has_object or is_contact)


def is_doubtful(tokens: Sequence[Token], title: Title) -> bool:
    texts, roles = [token.text for token in tokens], [token.role for token in tokens]
    # "把域名续了" is an order, unless it says who did it or when.
    told = {"me", "aside", "past"} & set(roles) or any(text[0] in "已刚早终总顺" for text in texts)
    own_days = {day for day in WEEKDAYS if day in "".join(title.units)}
    other_day = bool(own_days and set(texts) & set(WEEKDAYS) - own_days)
    # "Fixed a login bug" need not be the one on the board; "wrote about it" is not "wrote it".
    is_vague = ("a" in texts and "the" in title.units and "a" not in title.units and "the" not in texts) or (
        ("verb", "about") in zip(roles, texts[1:], strict=False) and "about" not in title.units
    )
    return (
        is_vague
        or "doubt" in roles
        or ("把" in texts and not told)
        or other_day
        or _is_anothers(tokens, title)
    )
