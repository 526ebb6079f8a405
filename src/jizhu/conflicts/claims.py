"""What a rule says: its words in order, which of them it denies, and its quantities."""

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from jizhu.language import rule_words
from jizhu.language.quantities import Quantity, take_quantities
from jizhu.language.terms import STOP_WORDS, words_of
from jizhu.text.normal import fold, is_chinese

_LONGEST = 400

# Negative in form only: limits, emphasis and fixed phrases.
_NO_DENIAL = re.compile(
    r"""(?:不[得能要可许准]?|别|禁止)(?:超过|多于|大于|高于|少于|低于|小于|晚于|早于)|没有例外|无一例外
      | (?:不[得能要可许准]?|别|禁止)(?:跳过|省略|漏掉) | \b(?:don't|not|never)\ (?:skip|omit)\b
      | [不别]要?忘[记了]?|不[管论仅但然过同少错到足]|无论
      | \b(?:no|not|never)\ (?:more|less|fewer|later|earlier|longer)\ than\b | \b(?:no|without)\ exceptions?\b
      | \b(?:not|never)\ exceed\b | \b(?:don't|do\ not|never)\ forget\b | \bno\ matter\b | \bnot\ only\b""",
    re.VERBOSE,
)
_DENIAL = re.compile(
    r"""不(?:需要|可以|允许|应该|要|得|许|准|能|可|用|必|需|再|应)?
      | 禁止|严禁|切勿|请勿|勿|无需|无须|没必要|避免|跳过|省略|杜绝|免去|无视
      | (?<![特分识级区个类告性差])别(?![人的名处])再? | 没有?|未经|未
      | \b(?:never|not|no|none|nothing|nobody|neither|nor|cannot|avoid|skip|omit|without|unnecessary|optional
          |(?:leave|stay)s?\ out|forbidden|prohibited|banned|instead\ of|rather\ than|\w+n't|dont)\b""",
    re.VERBOSE,
)
_EXCEPTION = re.compile(r"未经|没有?|除非|之前|(?<![提目当])前|\b(?:without|unless|until|before)\b")
_CLAUSE_END = re.compile(r"[,;!?。、()—]|[.:](?:\s|$)|\bbut\b|但是?|而是")
_CONDITION = re.compile(r"\s*(?:if|when|unless)\b|\s*(?:如果|若|要是)|.*(?:的话|时)\s*$")
_CARVE_OUT = re.compile(r"除外|除了|除非|(?<![有无])例外|\b(?:except|unless|apart from|other than)\b")
_AT_LEAST = re.compile(r"至少|最少|最低|不[少低]于|\b(?:at least|minimum|no (?:less|fewer) than)\b")
_AT_MOST = re.compile(
    r"至多|最多|最高|不[得能]?超过|以内|上限|\b(?:at most|maximum|up to|capped|no more than)\b"
)
_SWEEPING = re.compile(
    r"任何|所有|一律|全部|统一|只|仅|永远|绝不|一切|随时|无论|不管"
    r"|\b(?:any\w*|all|everything|always|never|only|nothing|whatever|regardless)\b"
)


class Term(NamedTuple):
    key: str
    """Its stem, or what it has in common with its synonyms and translations."""
    written: str
    denied: bool


class Claim(NamedTuple):
    terms: list[Term]
    quantities: list[Quantity]
    bound: Literal["least", "most"] | None
    excepts: bool
    sweeping: bool
    chinese: bool

    @property
    def denies(self) -> bool:
        return any(term.denied for term in self.terms)


def _stem(word: str) -> str:
    return words_of(word)[0].term if word.isascii() else word


@cache
def _keys() -> dict[str, str]:
    """A listed word's key is `relation:topic:answer`."""
    keys: dict[str, str] = {}
    for relation, table in (("setting", rule_words.SETTINGS), ("choice", rule_words.ALTERNATIVES)):
        for topic, things in table.items():
            for names in (thing.split("=") for thing in things.split()):
                keys |= {_stem(name): f"{relation}:{topic}:{names[0]}" for name in names}
    for topic, answers in rule_words.OPPOSITES.items():
        for sign, words in zip("+-", answers, strict=True):
            keys |= {_stem(word): f"opposite:{topic}:{sign}" for word in words.split()}
    return keys


@cache
def _listed_chinese() -> re.Pattern[str]:
    """Cut out before segmenting, which would otherwise join them to their neighbours."""
    words = [word for word in _keys() if len(word) > 1 and not word.isascii()]
    return re.compile(f"({'|'.join(sorted(words, key=len, reverse=True))})")


@cache
def _filler() -> frozenset[str]:
    return frozenset(_stem(word) for word in (*rule_words.FILLER.split(), *STOP_WORDS, "may", "can"))


def _terms(text: str, denied: bool) -> list[Term]:
    terms = []
    for index, piece in enumerate(_listed_chinese().split(text)):
        words = [(piece, piece)] if index % 2 else [w[:2] for w in words_of(piece) if not w.is_part]
        terms += [
            Term(_keys().get(stem, stem), word, denied) for word, stem in words if stem not in _filler()
        ]
    return terms


def _read_clause(clause: str) -> list[Term]:
    before, *rest = _DENIAL.split(clause)
    # "Never publish without approval" asks for approval, and forbids nothing.
    is_gate = bool(rest) and _EXCEPTION.search(clause) and _DENIAL.search(_EXCEPTION.sub(" ", clause))
    if is_gate or _CONDITION.match(clause):
        return _terms(" ".join([before, *rest]), False)
    denied = _terms(" ".join(rest), True)
    # In "emoji are not allowed", what is denied comes first.
    return _terms(before, bool(rest) and not denied) + denied


@lru_cache(maxsize=4096)
def read_claim(text: str) -> Claim:
    folded = re.sub(r"[*`\"「」《》]", " ", fold(text[:_LONGEST]))
    words, quantities = take_quantities(_NO_DENIAL.sub(" ", folded))
    clauses = [terms for clause in _CLAUSE_END.split(words) if (terms := _read_clause(clause))]
    return Claim(
        terms=[term for clause in clauses for term in clause],
        quantities=quantities,
        bound="least" if _AT_LEAST.search(folded) else "most" if _AT_MOST.search(folded) else None,
        excepts=_CARVE_OUT.search(folded) is not None,
        sweeping=_SWEEPING.search(folded) is not None,
        chinese=is_chinese(text),
    )
