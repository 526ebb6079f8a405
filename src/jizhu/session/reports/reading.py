"""What one clause says of one task."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from jizhu.session.reports import verbs
from jizhu.session.reports.lexicon import WEEKDAYS
from jizhu.session.reports.titles import Title
from jizhu.session.reports.tokens import CONTENT, Token, tokens_of
from jizhu.session.reports.units import Units

_MEANS = frozenset({"via", "through", "using", "after", "用", "通过"})
_PLACES = frozenset({"to", "with", "at", "on", "in", "from", "over", "给", "到", "在", "从"})
_AMOUNTS = frozenset("一两二三四五六七八九十百千万年月个块元号日点分") | {
    "another",
    "year",
    "years",
    "months",
    "two",
    "three",
}
_THIS_TIME = frozenset({"今天", "今日", "这周", "本周", "today", "this_week", "this_morning"})
_NOT_FINISHED = frozenset({"complete", "完成", "搞定", "结束"})


class Fit(IntEnum):
    """How well the clause's verb goes with the task."""

    NONE = 0
    OTHER = 1
    GENERAL = 2
    EXACT = 3


class Reading(NamedTuple):
    title: Title
    named: int
    """How many of the title's words the clause has."""
    share: float
    fit: Fit
    is_report: bool
    """Whether it says that something is done, without a question, a denial or a plan."""
    is_understood: bool
    """Whether every word is accounted for."""
    is_sure: bool


def _is_chinese(token: Token) -> bool:
    return not token.units[0].isascii()


def says_done(tokens: Sequence[Token]) -> bool:
    roles = [token.role for token in tokens]
    for at, token in enumerate(tokens):
        before = set(roles[:at])
        if token.role == "done" and (at or token.text not in _NOT_FINISHED or len(tokens) == 1):
            # "周五完成报告" is a plan, and "报告完成" a report.
            if token.text not in _NOT_FINISHED or "perfect" in roles or not set(roles[at:]) & set(CONTENT):
                return True
        elif token.role in ("verb", "done") and "perfect" in roles:
            return True
        elif token.role == "verb" and token.units[0] in verbs.UNCHANGING:
            if before & {"me", "copula", "title"} or tokens[-1].text in (
                "yesterday",
                "this_morning",
                "last_night",
            ):
                return True
        elif token.role == "verb" and (
            verbs.is_past(token.units[0]) or (roles[at + 1 :] == ["result"] and tokens[-1].text == "成功")
        ):
            return True
    return False


def _with_own_verb(tokens: list[Token], title: Title) -> list[Token]:
    """ "花浇了" reports "浇花" though we do not know 浇; "报告好了" needs no verb at all."""
    if any(token.role in ("verb", "done") for token in tokens):
        return tokens
    for at, (token, following) in enumerate(zip(tokens, tokens[1:], strict=False)):  # noqa: RUF007
        marked = following.role in ("perfect", "result") and following.text[0] not in "已刚早"
        if marked and not title.steps and token.places in ((0,), (0, 1)) and _is_chinese(token):
            return [*tokens[:at], Token("verb", token.units, frozenset({"own"})), *tokens[at + 1 :]]
        if token.text in ("好", "完", "妥") and following.role == "perfect":
            return [*tokens[:at], Token("done", token.units), *tokens[at + 1 :]]
    return tokens


def _fit_of_verb(kinds: frozenset[str], title: Title) -> Fit:
    if "own" in kinds or (title.steps and kinds & title.steps[-1]):
        return Fit.EXACT
    if not title.steps:
        # "Database upgrade" names its verb, if as a noun.
        own = (verbs.verb_at(title.units, at) for at in range(len(title.units)))
        if any(verb and verb.kinds & kinds and (verb.length > 1 or title.units[0].isascii()) for verb in own):
            return Fit.EXACT
        return Fit.GENERAL if kinds & (verbs.MAKING | verbs.ANYHOW) else Fit.OTHER
    implied = {later for kind in title.steps[-1] for later in verbs.IMPLIES.get(kind, ())}
    return Fit.GENERAL if kinds & implied or kinds & verbs.ANYHOW else Fit.OTHER


def _fit(tokens: Sequence[Token], title: Title) -> Fit:
    said = [token for token in tokens if token.role == "verb"]
    is_done = any(token.role == "done" for token in tokens)
    if is_done or len(said) > 1:  # "got it booked", "did the backup"
        said = [token for token in said if token.text != "got" and not token.kinds <= verbs.ANYHOW] or said[
            :0
        ]
    if not said:
        return Fit.GENERAL if is_done else Fit.NONE
    fits = [_fit_of_verb(token.kinds, title) for token in said]
    earlier = verbs.PREPARING.union(*title.steps)
    stray = any(fit == Fit.OTHER and not token.kinds & earlier for token, fit in zip(said, fits, strict=True))
    return Fit.OTHER if stray else max(fits)


def _places(tokens: Sequence[Token], title: Title) -> set[int]:
    """The title's words that the clause has. One Chinese character alone proves little."""
    pieces = [token for token in tokens if token.role == "title"]
    keys = {title.words[place].key for token in pieces for place in token.places}
    places = {place for token in pieces for place in token.places}
    places |= {at for at, word in enumerate(title.words) if word.key in keys and word.key.isascii()}
    is_own = any("own" in token.kinds for token in tokens)
    places |= {0} if is_own and places else set()
    solid = any(len(token.units) > 1 or not _is_chinese(token) for token in pieces)
    return places if solid or len(places) == len(title.words) else set()


def _share(places: set[int], title: Title) -> float:
    """Of the segment that is best covered."""
    segments = [[at in places for at, w in enumerate(title.words) if w.segment == n] for n in range(8)]
    return max((sum(held) / len(held) for held in segments if held), default=0)


def _names_it(places: set[int], title: Title, fit: Fit, borrowed: bool) -> bool:
    words = title.words
    named = [words[at] for at in places]
    wanted = {(word.segment, word.part) for word in words if word.segment in {w.segment for w in named}}
    touched = {(word.segment, word.part) for word in named}
    if len(title.steps) < 2 and wanted - touched:
        return False
    if len(title.steps) > 1 and fit == Fit.EXACT and max(wanted) not in touched and len(wanted) > 1:
        return False
    if fit == Fit.EXACT and not borrowed:
        return True
    things = [at for at, word in enumerate(words) if not word.is_recipient] or [0]
    return bool(places & set(things)) and (things[-1] in places or _share(places, title) >= 0.5)


def _unexplained(tokens: Sequence[Token], share: float, on_board: frozenset[str]) -> bool:
    """Whether some word might change which task is meant, or whether it is done."""
    kinds: set[str] = set()
    link = ""
    for at, token in enumerate(tokens):
        following = tokens[at + 1].text if at + 1 < len(tokens) else ""
        kinds |= token.kinds
        if token.role == "past" and following in ("的", "'s") and token.text not in _THIS_TIME:
            return True
        if token.role == "unknown":
            is_time = token.text.isdigit() and (link == "at" or following in ("点", "am", "pm"))
            is_amount = (token.text in _AMOUNTS or token.text.isdigit()) and kinds & {"renew", "pay", "book"}
            is_adjunct = (link in _MEANS or (link in _PLACES and share == 1)) and token.text not in on_board
            if not (is_time or is_adjunct or (is_amount and share == 1 and (link or _is_chinese(tokens[0])))):
                return True
        elif token.role != "idle" or token.text == "的":
            link = token.text if token.role == "link" else ""
    return False


def _is_anothers(tokens: Sequence[Token], title: Title) -> bool:
    """ "Harlow sent the contract" and "青禾把合同寄了" have the right words, and the wrong one doing it."""
    at = next((n for n, token in enumerate(tokens) if token.role == "verb"), None)
    if at is None:
        return False
    verb, before, after = tokens[at], tokens[:at], tokens[at + 1 :]
    texts = [token.text for token in before]
    if any(
        token.role == "me" for token in after if token.text not in ("myself", "自己")
    ) or "给我" in "".join(texts):
        return True
    subject = [token for token in before if token.role == "title"]
    if not subject or {"is", "are", "was", "were", "been", "给", "跟", "向"} & set(texts):
        return False
    if any(token.role == "me" for token in before) or any(token.role == "done" for token in tokens):
        return False
    if "把" in texts:
        return any(token.role == "title" for token in before[: texts.index("把")])
    only_person = all(title.words[place].is_recipient for token in subject for place in token.places)
    rest = [token for token in after if token.role in ("title", "link")]
    has_object = bool(rest) and rest[0].role == "title"
    in_titles_order = "".join(subject[-1].units + verb.units) in "".join(title.units)
    is_contact = bool(verb.kinds & verbs.CONTACT & title.steps[-1]) if title.steps else False
    is_topic = "的" in texts or "那边" in texts
    return not in_titles_order and not is_topic and (only_person or has_object or is_contact)


def _is_unreal(tokens: Sequence[Token]) -> bool:
    """A question, a denial, an order or a plan."""
    texts, roles = [token.text for token in tokens], [token.role for token in tokens]
    if {"denial", "unreal"} & set(roles):
        return True
    if "future" in roles:
        booked = (n for n, token in enumerate(tokens) if token.kinds & {"book", "buy"})
        return next(booked, len(tokens)) > roles.index("future")
    return any(text == "在" and role == "verb" for text, role in zip(texts, roles[1:], strict=False))


def _is_doubtful(tokens: Sequence[Token], title: Title) -> bool:
    texts, roles = [token.text for token in tokens], [token.role for token in tokens]
    # "把域名续了" is an order, unless it says who did it or when.
    told = {"me", "aside", "past"} & set(roles) or any(text[0] in "已刚早终总" for text in texts)
    days = {text for text in texts if text in WEEKDAYS}
    other_day = days and any(day in "".join(title.units) for day in WEEKDAYS if day not in days)
    return "doubt" in roles or ("把" in texts and not told) or bool(other_day) or _is_anothers(tokens, title)


def _is_named_by_its_verb(tokens: Sequence[Token], title: Title) -> bool:
    """As in "报销搞定了" or "the deploy is done"."""
    said = (token for token in tokens if token.role == "verb" and not token.kinds & verbs.ANYHOW)
    return any(
        len(token.text) > 1 and token.text in "".join(title.units[:8]) and token.units[0] in title.units
        for token in said
    )


def read_clause(units: Units, title: Title, on_board: frozenset[str], borrowed: bool = False) -> Reading:
    """`on_board` is the words of all titles. `borrowed` says that the verb is a neighbouring clause's."""
    tokens = _with_own_verb(tokens_of(units, title), title)
    places, fit = _places(tokens, title), _fit(tokens, title)
    share = _share(places, title)
    is_report = says_done(tokens) and not _is_unreal(tokens)
    is_understood = not _unexplained(tokens, len(places) / max(len(title.words), 1), on_board)
    is_sure = bool(places) and _names_it(places, title, fit, borrowed) and not _is_doubtful(tokens, title)
    if not any(token.role in CONTENT for token in tokens) and _is_named_by_its_verb(tokens, title):
        is_sure = any(token.role == "done" or token.kinds & verbs.ANYHOW for token in tokens)
        return Reading(title, 1, 0, fit, is_report, True, is_sure and not _is_doubtful(tokens, title))
    return Reading(title, len(places), share, fit, is_report, is_understood, is_sure)
