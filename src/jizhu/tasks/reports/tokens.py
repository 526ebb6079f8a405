"""A clause, cut into words with one task's title in mind."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from jizhu.language.report_words import Role, word_at
from jizhu.language.task_verbs import OWN, STATES, is_past, root_of, verb_at
from jizhu.language.units import Units, key_of
from jizhu.tasks.reports.titles import Title

VETOES: tuple[Role, ...] = ("denial", "unreal", "doubt")
CONTENT: tuple[Role, ...] = ("title", "aside", "unknown")
_ARTICLES = frozenset({"the", "a", "an", "my", "our"})


class Token(NamedTuple):
    role: Role
    units: Units
    kinds: frozenset[str] = frozenset()
    """For a verb."""
    places: tuple[int, ...] = ()
    """For a piece of the title: which of its words."""

    @property
    def text(self) -> str:
        return ("_" if self.units[0].isascii() else "").join(self.units)


def _shared(keys: Units, at: int, other: Sequence[str]) -> tuple[int, ...]:
    """The places in `other` of the longest run that starts here."""
    best = range(0)
    for start in (place for place, key in enumerate(other) if key == keys[at]):
        length = 1
        while keys[at + length : at + length + 1] == tuple(other[start + length : start + length + 1]) != ():
            length += 1
        best = max(best, range(start, start + length), key=len)
    return tuple(best)


def _is_in_title(units: Units, at: int, length: int, title: Title) -> bool:
    """In "emails not sending is fixed", the "not" belongs to the task. So must the word after it."""
    here, own = " ".join(("", *units[at : at + length + 1], "")), " ".join(("", *title.units, ""))
    ends = " ".join(("", *units[at : at + length], ""))
    is_noun = length > 1 or (len(units[at]) > 3 and units[at] != "never")
    return (at + length < len(units) and here in own) or (is_noun and ends in own)


def _from_title(units: Units, keys: Units, at: int, title: Title) -> Iterator[Token]:
    if units[at : at + len(title.id)] == title.id:
        yield Token("title", title.id, places=tuple(range(len(title.words))))
    places = _shared(keys, at, [word.key for word in title.words])
    # "Server crashed" does not mention the task "Server crash": it says something of the server.
    said = takewhile(lambda unit: not is_past(unit) or unit in title.units, units[at : at + len(places)])
    places = places[: len(list(said))]
    if places:
        yield Token("title", units[at : at + len(places)], places=places)
    elif units[at].isascii() and 1 < len(units[at]) < 5 and not word_at(units, at):  # "PR" for pull request
        start = "".join(word.key[0] for word in title.words).find(units[at])
        if start >= 0 and units[at].isalpha() and not verb_at(units, at):
            yield Token("title", units[at : at + 1], places=tuple(range(start, start + len(units[at]))))
    if places := _shared(keys, at, title.aside):
        yield Token("aside", units[at : at + len(places)])


def _readings(units: Units, keys: Units, at: int, title: Title | None) -> Iterator[tuple[float, Token]]:
    """Each way to read what starts here, with what settles a tie in length."""
    is_han = not units[at].isascii()
    own = list(_from_title(units, keys, at, title)) if title else []
    for token in own:
        weak = token.role == "aside" or (is_han and len(token.units) == 1)
        yield (0.1 if weak else 0.6) + (token.role == "title") / 100, token
    if word := word_at(units, at):
        role, length = word
        if (role in VETOES and title and _is_in_title(units, at, length, title)) or (
            role in VETOES and own and max(len(token.units) for token in own) > length
        ):
            role = "idle"
        rank = 0.9 if role in VETOES else 0.7 if role in ("done", "perfect") else 0.3
        is_plain_word = role == "idle" and is_han and length == 1
        yield (0.05 if is_plain_word else rank), Token(role, units[at : at + length])
    if verb := verb_at(units, at):
        is_its_verb = title is not None and bool(verb.kinds & title.kinds)
        rank = 0.5 if is_its_verb or is_past(units[at]) else 0.2
        yield rank, Token("verb", units[at : at + verb.length], verb.kinds)
    elif title and is_past(units[at]) and root_of(units[at]) == title.opening:
        yield 0.5, Token("verb", units[at : at + 1], OWN)
    elif title and is_han and units[at] == title.units[0] and (own_verb := verb_at(title.units, 0)):
        yield 0.5, Token("verb", units[at : at + 1], own_verb.kinds)  # 导 for 导入
    elif not title and is_past(units[at]):
        yield 0.1, Token("verb", units[at : at + 1], OWN)
    yield 0, Token("unknown", units[at : at + 1])


def _english_in_context(token: Token, before: Sequence[Token], rest: Units) -> Token:
    previous = before[-1] if before else None
    is_state = previous is not None and (previous.role == "copula" or (previous.role == "title" and not rest))
    is_state = is_state and not any(other.role == "verb" and is_past(other.units[0]) for other in before)
    if token.role == "verb" and is_past(token.text) and previous and previous.text in _ARTICLES and rest:
        return Token("unknown", token.units)  # "the shared drive"
    if token.text in STATES and token.role != "title" and is_state and (token.text != "in" or not rest):
        return Token("verb", token.units, frozenset(STATES[token.text].split()))
    if token.text == "myself" and previous and previous.text in ("for", "to"):
        return Token("doubt", token.units)
    if token.text == "one" and token.role == "idle" and (not previous or previous.role in ("verb", "done")):
        return Token("unknown", token.units)  # a count, unlike in "the dentist one"
    if token.text == "had" and rest[:1] in (("the",), ("a",), ("my",), ("our",)):
        held = (verb_at(rest, at) for at in range(len(rest)))
        return Token("done", token.units) if any(v and v.kinds & {"meet", "call"} for v in held) else token
    return token


def _chinese_in_context(token: Token, before: Sequence[Token], rest: Units) -> Token:
    previous = before[-1] if before else None
    after_verb, following = previous is not None and previous.role == "verb", "".join(rest[:1])
    if token.text in ("他", "她") and previous and (after_verb or previous.text == "给"):
        return Token("idle", token.units)
    if token.text == "到" and following not in ("", "了", "啦"):
        return Token("link", token.units)
    ends_a_word = previous is not None and previous.role == "unknown" and len(token.units) == 1
    if token.role == "verb" and ends_a_word and following not in "了啦完好过掉给到":  # the 见 of 意见
        return Token("unknown", token.units)
    if after_verb and word_at(token.units, 0) == ("result", len(token.units)):
        return Token("result", token.units)
    if token.text == "给" and not after_verb and "".join(rest) in ("了", "过了"):
        return Token("verb", token.units, frozenset({"pay", "send"}))
    if (
        token.role == "verb"
        and token.text in "还出接收"
        and not (following and following in "了完好清上掉回到")
    ):
        return Token("unknown", token.units)  # more often "still", "out" and so on
    return token


def _in_context(token: Token, before: Sequence[Token], rest: Units, title: Title | None) -> Token:
    """Words whose sense depends on their neighbours."""
    if token.role in VETOES and (verb := verb_at(token.units, 0)) and verb.length == len(token.units):
        is_its_verb = title is not None and bool(verb.kinds & title.kinds)
        if (is_its_verb and token.text not in ("准备", "draft")) or rest[:1] in (("好",), ("完",)):
            return Token("verb", token.units, verb.kinds)
    return (_english_in_context if token.text.isascii() else _chinese_in_context)(token, before, rest)


def tokens_of(units: Units, title: Title | None = None) -> list[Token]:
    keys, tokens, at = tuple(map(key_of, units)), list[Token](), 0
    while at < len(units):
        _, token = max(_readings(units, keys, at, title), key=lambda pair: len(pair[1].units) + pair[0])
        at += len(token.units)
        tokens.append(_in_context(token, tokens, units[at:], title))
    return tokens


def vetoes_in(units: Units) -> set[Role]:
    """Without a title to go by. Inside a clause, 会 and 要 are as likely to be part of 会议纪要."""
    tokens = tokens_of(units)
    return {
        token.role
        for token, following in zip(tokens, [*tokens[1:], None], strict=True)
        if token.role in (*VETOES, "future")
        if len(token.text) > 1
        or token.text in "没未不你吗吧"
        or (following and following.role not in CONTENT and token is tokens[0])
    }
