"""What one clause says of one task."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from jizhu.language import task_verbs
from jizhu.language.units import Units
from jizhu.tasks.reports.mood import is_doubtful, is_unreal, says_done
from jizhu.tasks.reports.titles import Title
from jizhu.tasks.reports.tokens import CONTENT, Token, tokens_of
from jizhu.tasks.reports.unknown_words import is_understood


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
    is_sure: bool


def _with_unlisted_verb(tokens: list[Token], title: Title) -> list[Token]:
    """In "花浇了" the verb is the title's own; in "报告好了" and "稿子誊好了", 好 says enough."""
    if any(token.role in ("verb", "done") for token in tokens):
        return tokens
    for at, (token, following) in enumerate(pairwise(tokens)):
        marked = following.role in ("perfect", "result") and following.text[0] not in "已刚早"
        if marked and not title.steps and token.places in ((0,), (0, 1)) and not token.text.isascii():
            return [*tokens[:at], token._replace(role="verb", kinds=task_verbs.OWN), *tokens[at + 1 :]]
        if token.text in ("好", "完", "妥") and following.role == "perfect":
            has_verb = at > 0 and tokens[at - 1].role in ("unknown", "link")
            if has_verb and (token.text != "好" or at < 2):  # 用完了 and 卖完了 finish nothing
                break
            if not has_verb and title.steps and not title.kinds & {"write", "build", "fix", "install"}:
                break
            return [*tokens[: at - has_verb], Token("done", token.units), *tokens[at + 1 :]]
    return tokens


def _fit_of_verb(kinds: frozenset[str], title: Title) -> Fit:
    if kinds == task_verbs.OWN or (title.steps and kinds & title.steps[-1]):
        return Fit.EXACT
    if not title.steps:
        # "Database upgrade" names its verb, if as a noun.
        own = (task_verbs.verb_at(title.units, at) for at in range(len(title.units)))
        if any(
            verb
            and verb.kinds & kinds
            and (verb.length > 1 or verb.kinds == kinds or title.units[0].isascii())
            for verb in own
        ):
            return Fit.EXACT
        return (
            Fit.GENERAL
            if kinds & (task_verbs.MAKING | task_verbs.ANYHOW) and "decide" not in kinds
            else Fit.OTHER
        )
    implied = {later for kind in title.steps[-1] for later in task_verbs.IMPLIES.get(kind, ())}
    return Fit.GENERAL if kinds & (implied | task_verbs.ANYHOW) else Fit.OTHER


def _fit(tokens: Sequence[Token], title: Title) -> Fit:
    said = [token for token in tokens if token.role == "verb"]
    is_done = any(token.role == "done" for token in tokens)
    if is_done or len(said) > 1:  # "got it booked", "did the backup"
        said = [token for token in said if token.text != "got" and not token.kinds <= task_verbs.ANYHOW]
    if not said:
        return Fit.GENERAL if is_done else Fit.NONE
    fits = [_fit_of_verb(token.kinds, title) for token in said]
    earlier = task_verbs.PREPARING.union(*title.steps, task_verbs.DELIVERING if fits[0] == Fit.EXACT else ())
    stray = any(fit == Fit.OTHER and not token.kinds & earlier for token, fit in zip(said, fits, strict=True))
    # In "审核服务重构完了" and "the review page is fixed", a verb only says which thing.
    qualifiers = (a for a, b in pairwise(tokens) if a.role == "verb" and b.role == "title" and a in said[:-1])
    stray = stray or any(_fit_of_verb(token.kinds, title) == Fit.OTHER for token in qualifiers)
    # The deed is the last verb in the past tense, else the last: "printed it to send", "改版设计好了".
    deed = max(range(len(said)), key=lambda at: (says_done([said[at]]), at))
    falls_short = fits[deed] == Fit.OTHER and not said[deed].kinds & task_verbs.DELIVERING
    return Fit.OTHER if stray or falls_short else max(fits)


def _places(tokens: Sequence[Token], title: Title, fit: Fit) -> set[int]:
    """The title's words that the clause has. One Chinese character proves little, unless it is the thing."""
    pieces = [token for token in tokens if token.places]
    places = {place for token in pieces for place in token.places}
    keys = {title.words[token.places[0]].key for token in pieces if len(token.units) == 1}
    last = len(title.words) - 1
    places |= {
        at for at, word in enumerate(title.words) if word.key in keys and (word.key.isascii() or at == last)
    }
    if all(title.words[at].is_generic for at in places) and len(places) <= last:
        return set()
    is_shortened = any(a.places and b.places > a.places for a, b in pairwise(tokens))  # 软著 for 软件著作权
    solid = is_shortened or any(
        len(token.units) > 1 or token.text.isascii() for token in pieces if token.role == "title"
    )
    return (
        places if solid or len(places) == len(title.words) or (fit == Fit.EXACT and last in places) else set()
    )


def _share(places: set[int], title: Title) -> float:
    """Of the segment that is best covered."""
    segments: dict[int, list[bool]] = {}
    for at, word in enumerate(title.words):
        if at in places or not word.is_generic or word.key.isascii():
            segments.setdefault(word.segment, []).append(at in places)
    return max((sum(held) / len(held) for held in segments.values()), default=0)


def _has_every_part(places: set[int], title: Title, fit: Fit) -> bool:
    touched = {(title.words[at].segment, title.words[at].part) for at in places}
    segments = {segment for segment, _ in touched}
    wanted = {(word.segment, word.part) for word in title.words if word.segment in segments}
    if len(title.steps) < 2:
        return wanted == touched
    return fit != Fit.EXACT or max(wanted) in touched or all(w.is_recipient for w in title.words if w.part)


def _says_finished(tokens: Sequence[Token]) -> bool:
    return any(token.role == "done" or token.text in ("完", "好") for token in tokens)


def _names_it(tokens: Sequence[Token], places: set[int], title: Title, is_exact: bool) -> bool:
    """The vaguer the verb, the more of the title it takes."""
    if is_exact:
        return True
    things = [at for at, word in enumerate(title.words) if not word.is_recipient]
    is_english, share = title.units[0].isascii(), _share(places, title)
    if not places & set(things) and (things or is_english):  # "Prepare for the meeting" has no thing at all
        return False
    if title.steps or _says_finished(tokens):
        head = [at for at in things if is_english or not title.words[at].is_generic][-1:]
        return share > 0.5 or bool(places & set(head))
    # "Bought plants" does not finish "Water plants", whose verb we may have taken for a noun.
    return share > 0.5 or (len(places) >= (2 if is_english else 4) and share == 0.5)


def _is_named_by_its_verb(tokens: Sequence[Token], title: Title) -> bool:
    """As in "报销搞定了" or "the deploy is done"."""
    said = (token.text for token in tokens if token.role == "verb" and not token.kinds & task_verbs.ANYHOW)
    return any(
        text in title.units if text.isascii() else text[1:] and text in "".join(title.units) for text in said
    )


def read_clause(units: Units, title: Title, on_board: frozenset[str], borrowed: bool = False) -> Reading:
    """`on_board` is the words of all titles. `borrowed` says that the verb is a neighbouring clause's."""
    tokens = _with_unlisted_verb(tokens_of(units, title), title)
    fit = _fit(tokens, title)
    is_report, is_plain = says_done(tokens) and not is_unreal(tokens), not is_doubtful(tokens, title)
    if not any(token.role in CONTENT for token in tokens) and _is_named_by_its_verb(tokens, title):
        is_finished = any(token.role == "done" or token.kinds & task_verbs.ANYHOW for token in tokens)
        return Reading(title, 1, 0, fit, is_report, True, is_plain and is_finished)
    places = _places(tokens, title, fit)
    understood = is_understood(tokens, title, len(places) / max(len(title.words), 1), on_board)
    is_sure = (
        is_plain
        and bool(places)
        and _has_every_part(places, title, fit)
        and _names_it(tokens, places, title, fit == Fit.EXACT and (not borrowed or _says_finished(tokens)))
    )
    return Reading(title, len(places), _share(places, title), fit, is_report, understood, is_sure)
