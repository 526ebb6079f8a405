"""Which parts of the owner's message must be written down before the reply.

It reads cues in the wording and asks no model, so the write never waits for one.
"""

import re
from functools import lru_cache

from jizhu.language import message_cues
from jizhu.language.messages import ends_of, is_small_talk, prose_lines, sentences
from jizhu.records.session_state import Kind
from jizhu.text.inert import one_line
from jizhu.text.normal import fold, is_chinese
from jizhu.text.tokens import clip, count_tokens

_WHOLE_TOKENS = 90
"""A message up to this size is kept whole: its other sentences say what the cue is about."""
_TYPED_TOKENS = 300
"""A longer message is mostly pasted, and only a sure cue shows the owner's own word in it."""
_LINE_TOKENS = 140
_MOST_LINES = 6
_SUBSTANCE_TOKENS = 4
_CLAUSE_END = re.compile(
    r"(?<=[,;])\s|(?<=[^\x00-\x7f][,;])|(?<=[^\x00-\x7f] )(?=[^\x00-\x7f])"
    r"|(?<=[,;])(?=[^\x00-\x7f])|\s[-—–]+\s"
)


def _asserted(sentence: str) -> str:
    """What the sentence states: no supposition, and of a question only the clauses before the asking."""
    if supposed := message_cues.SUPPOSING.search(sentence):
        start = max((end.end() for end in _CLAUSE_END.finditer(sentence, 0, supposed.start() + 1)), default=0)
        if not message_cues.STANDING.search(sentence) or message_cues.IDLE.search(sentence):
            return sentence[:start]
    if not message_cues.QUESTION.search(sentence) or message_cues.POLITE_RULE.search(sentence):
        return sentence
    *clauses, _ = [clause for clause in _CLAUSE_END.split(sentence) if clause.strip()] or [""]
    if clauses and message_cues.QUESTION.search(clauses[0].rstrip(",; ")):
        return ""
    return " ".join(clause for clause in clauses if not message_cues.QUESTION.search(clause.rstrip(",; ")))


def kind_of(sentence: str) -> Kind | None:
    folded = fold(sentence[:1000])
    if message_cues.MACHINE_OUTPUT.search(folded):
        return None
    stated = message_cues.OPENER.sub("", _asserted(folded)).strip()
    if not stated or is_small_talk(stated):
        return None
    if message_cues.WORK_ON_TEXT.search(stated) or message_cues.FILLER.search(stated):
        return None
    for kind, cue in message_cues.SURE:
        if cue.search(stated):
            return kind
    if message_cues.FOR_NOW.search(stated) or (
        message_cues.REQUEST.search(stated) and not message_cues.HABIT.search(stated)
    ):
        return None
    clauses = (clause.strip(",; ") for clause in _CLAUSE_END.split(stated))
    if message_cues.CHATTER.search(stated):
        # "Haha, the rent is 5800 now" has a fact after its chatter.
        stated = ", ".join(c for c in clauses if not message_cues.CHATTER.search(c) and not is_small_talk(c))
        return _likely_kind(stated) if count_tokens(stated) >= _SUBSTANCE_TOKENS else None
    if (likely := _likely_kind(stated)) and (likely != "value" or re.search(r"\d", stated)):
        return likely
    return "value" if _is_statement(stated) else None


def _likely_kind(stated: str) -> Kind | None:
    return next((kind for kind, cue in message_cues.LIKELY if cue.search(stated)), None)


def _is_statement(stated: str) -> bool:
    """Facts come in any wording, while passing remarks have few. So what is not one of those is kept."""
    return count_tokens(stated.strip(".!。")) >= _SUBSTANCE_TOKENS and not message_cues.PASSING.search(stated)


def has_sure_cue(sentence: str) -> bool:
    return any(cue.search(fold(sentence[:1000])) for _, cue in message_cues.SURE)


def is_cued(text: str) -> bool:
    """Whether its wording shows it to be worth keeping. If not, it is kept for want of a sign against it."""
    return has_sure_cue(text) or _likely_kind(fold(text[:1000])) is not None


def _own_words(text: str) -> list[str]:
    """The sentences, up to where the owner hands over someone else's text to be worked on."""
    found: list[str] = []
    for line in prose_lines(ends_of(text)):
        for sentence in sentences(line):
            if message_cues.WORK_ON_TEXT.search(message_cues.OPENER.sub("", fold(sentence[:1000]))):
                return found
            found.append(sentence)
    return found


def _joined(parts: list[str]) -> str:
    return clip(
        one_line(("" if is_chinese(parts[0]) and parts[0][-1] in "。！？：" else " ").join(parts)),
        _LINE_TOKENS,
    )


@lru_cache(maxsize=8)
def worth_keeping(text: str) -> tuple[tuple[Kind, str], ...]:
    """Each thing to keep, as one line in the owner's own words."""
    parts = _own_words(text)
    kinds = [kind_of(part) for part in parts]
    if not (found := [kind for kind in kinds if kind]):
        return ()
    if count_tokens(text) <= _WHOLE_TOKENS:
        return ((min(found, key=message_cues.PRECEDENCE.index), one_line(text)),)
    if count_tokens(text) > _TYPED_TOKENS:
        kinds = [
            kind if kind and has_sure_cue(part) else None for kind, part in zip(kinds, parts, strict=True)
        ]
    lines: list[tuple[Kind, str]] = []
    for index, (kind, part) in enumerate(zip(kinds, parts, strict=True)):
        if kind:
            # "Remember this:" and "That's wrong." say nothing without what follows.
            following = 8 if part[-1] in ":：" else 1 if count_tokens(part) < 8 else 0
            lines.append((kind, _joined(parts[index : index + 1 + following])))
    distinct = [line for n, line in enumerate(lines) if not any(line[1] in before[1] for before in lines[:n])]
    chosen = sorted(distinct, key=lambda line: message_cues.PRECEDENCE.index(line[0]))[:_MOST_LINES]
    return tuple(line for line in distinct if line in chosen)
