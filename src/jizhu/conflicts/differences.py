"""How two rules differ, once the words that they share are lined up."""

from collections import defaultdict
from itertools import groupby, pairwise

from msgspec import Struct

from jizhu.conflicts.claims import Claim, Term, read_claim


class Differences(Struct, frozen=True):
    shared: float
    """The share of both rules' words that have a partner."""
    partners: int
    swaps: int
    """In how many places both have words of their own."""
    other_lead: bool
    """Each begins with a word that the other lacks, as rules about two subjects do."""
    other_qualifier: bool
    """Each puts a word of its own before a shared one: error logs and debug logs."""
    other_setting: bool
    denied: str
    """A word that one affirms and the other denies. This and the next three are empty if there is none."""
    opposed: str
    other_value: str
    other_choice: str
    same_value: bool
    same_stance: bool
    exception: bool
    sweeping: bool
    translated: bool
    other_values: int = 0
    """How many figures each gives that the other does not."""


def _are_partners(a: Term, b: Term) -> bool:
    if a.key == b.key:
        return True
    if a.key.count(":") == b.key.count(":") == 2:
        return a.key.startswith("opposite:") and a.key[:-1] == b.key[:-1]
    # Chinese is segmented unevenly: 发 and 发布, 备份 and 做备份.
    return not (a.written.isascii() or b.written.isascii()) and (
        a.written in b.written or b.written in a.written
    )


def _partnered(claim: Claim, other: Claim) -> list[bool]:
    return [any(_are_partners(term, candidate) for candidate in other.terms) for term in claim.terms]


def _gaps(partnered: list[bool]) -> int:
    return sum(not has_partner for has_partner, _ in groupby(partnered))


def _qualified(claim: Claim, partnered: list[bool]) -> set[str]:
    steps = zip(claim.terms[1:], pairwise(partnered), strict=True)
    return {term.key for term, (before, own) in steps if own and not before}


def _senses(claim: Claim) -> dict[str, dict[bool, str]]:
    """For each word or question, whether the rule is for it or against it, and in which word."""
    senses: dict[str, dict[bool, str]] = defaultdict(dict)
    for term in claim.terms:
        is_opposite = term.key.startswith("opposite:")
        against = term.denied != (is_opposite and term.key.endswith("-"))
        senses[term.key[:-1] if is_opposite else term.key][against] = term.written
    return senses


def _stances(a: Claim, b: Claim) -> tuple[str, str, bool]:
    """A word that one denies, two words that oppose each other, and whether they side together on any."""
    ours, theirs = _senses(a), _senses(b)
    denied, opposed, agreed = "", "", False
    for key in (key for key in ours if key in theirs):
        if ours[key].keys() & theirs[key].keys():
            agreed |= key.startswith(("opposite:", "choice:")) or (True in ours[key] and True in theirs[key])
            continue
        [one], [other] = ours[key].values(), theirs[key].values()
        if key.startswith("opposite:") and one[:3] != other[:3]:
            opposed = opposed or f"{one} / {other}"
        else:
            denied = denied or one
    return denied, opposed, agreed


def _picks(claim: Claim, relation: str) -> dict[str, dict[object, str]]:
    picks: dict[str, dict[object, str]] = defaultdict(dict)
    for term in claim.terms:
        if term.key.startswith(relation) and not term.denied:
            picks[term.key.split(":")[1]][term.key] = term.written
    return picks


def _values(claim: Claim) -> dict[str, dict[object, str]]:
    values: dict[str, dict[object, str]] = defaultdict(dict)
    for quantity in claim.quantities:
        values[quantity.kind][quantity.value] = quantity.written
    return values


def _clash(ours: dict[str, dict[object, str]], theirs: dict[str, dict[object, str]]) -> str:
    """Two answers of one kind, each of which only one rule gives."""
    for kind in (kind for kind in ours if kind in theirs):
        one = [word for value, word in ours[kind].items() if value not in theirs[kind]]
        other = [word for value, word in theirs[kind].items() if value not in ours[kind]]
        if one and other:
            return f"{one[0]} / {other[0]}"
    return ""


def _make_a_range(low: Claim, high: Claim) -> bool:
    """At least 6, and at most 12."""
    return (low.bound, high.bound) == ("least", "most") and all(
        p.value <= q.value
        for p in low.quantities
        for q in high.quantities
        if p.kind == q.kind and not isinstance(p.value, str) and not isinstance(q.value, str)
    )


def name_other_settings(first: str, second: str) -> bool:
    """As the headings "Staging" and "Production" do."""
    return bool(_clash(_picks(read_claim(first), "setting:"), _picks(read_claim(second), "setting:")))


def differences(first: str, second: str) -> Differences:
    a, b = read_claim(first), read_claim(second)
    in_a, in_b = _partnered(a, b), _partnered(b, a)
    translated = a.chinese != b.chinese
    denied, opposed, same_stance = _stances(a, b)
    other_value = "" if _make_a_range(a, b) or _make_a_range(b, a) else _clash(_values(a), _values(b))
    same_values = {q[:2] for q in a.quantities} & {q[:2] for q in b.quantities}
    return Differences(
        shared=(sum(in_a) + sum(in_b) + 2 * len(same_values))
        / max(len(in_a) + len(in_b) + 2 * len(same_values), 1),
        partners=min(sum(in_a), sum(in_b)),
        swaps=min(_gaps(in_a), _gaps(in_b)),
        other_qualifier=bool(_qualified(a, in_a) & _qualified(b, in_b)),
        other_lead=not translated and not any(in_a[:1] + in_b[:1]),
        other_setting=name_other_settings(first, second),
        denied=denied,
        opposed=opposed,
        other_value=other_value,
        other_choice=_clash(_picks(a, "choice:"), _picks(b, "choice:")),
        same_value=bool(same_values) and not other_value and a.denies == b.denies,
        same_stance=same_stance and not denied and not opposed,
        exception=a.excepts or b.excepts,
        sweeping=a.sweeping or b.sweeping,
        translated=translated,
        other_values=min(sum(q[:2] not in same_values for q in claim.quantities) for claim in (a, b)),
    )
