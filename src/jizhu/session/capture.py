"""Which parts of the owner's message must be written down before the reply.

It reads cues in the wording and asks no model, so the write never waits for one.
"""

import re
from functools import lru_cache

from jizhu.records.state import Kind
from jizhu.session import cues
from jizhu.session.messages import ends_of, is_small_talk, prose_lines, sentences
from jizhu.text.inert import one_line
from jizhu.text.normal import fold, is_chinese
from jizhu.text.tokens import clip, count_tokens

_WHOLE_TOKENS = 90
"""A message up to this size is kept whole: its other sentences say what the cue is about."""
_LINE_TOKENS = 140
_MOST_LINES = 6
_CLAUSE_END = re.compile(r"(?<=[,;])\s|(?<=[^\x00-\x7f][,; ])|(?<=[,;])(?=[^\x00-\x7f])|\s[-—–]+\s")


def _asserted(sentence: str) -> str:
    """What the sentence states: no supposition, and of a question only the clauses before the asking."""
    if supposed := cues.SUPPOSING.search(sentence):
        start = max((end.end() for end in _CLAUSE_END.finditer(sentence, 0, supposed.start() + 1)), default=0)
        if not cues.STANDING.search(sentence) or cues.IDLE.search(sentence):
            return sentence[:start]
    if not cues.QUESTION.search(sentence) or cues.POLITE_RULE.search(sentence):
        return sentence
    *clauses, _ = [clause for clause in _CLAUSE_END.split(sentence) if clause.strip()] or [""]
    if clauses and cues.QUESTION.search(clauses[0].rstrip(",; ")):
        return ""
    return " ".join(clause for clause in clauses if not cues.QUESTION.search(clause.rstrip(",; ")))


def kind_of(sentence: str) -> Kind | None:
    folded = fold(sentence[:1000])
    if cues.MACHINE_OUTPUT.search(folded):
        return None
    stated = cues.OPENER.sub("", _asserted(folded)).strip()
    if not stated or is_small_talk(stated):
        return None
    if cues.WORK_ON_TEXT.search(stated):
        return None
    for kind, cue in cues.SURE:
        if cue.search(stated):
            return kind
    if cues.FOR_NOW.search(stated) or cues.REQUEST.search(stated) or cues.CHATTER.search(stated):
        return None
    return next((kind for kind, cue in cues.LIKELY if cue.search(stated)), None)


def _own_words(text: str) -> list[str]:
    """The sentences, up to where the owner hands over someone else's text to be worked on."""
    found: list[str] = []
    for line in prose_lines(ends_of(text)):
        for sentence in sentences(line):
            if cues.WORK_ON_TEXT.search(cues.OPENER.sub("", fold(sentence[:1000]))):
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
        return ((min(found, key=cues.PRECEDENCE.index), one_line(text)),)
    lines: list[tuple[Kind, str]] = []
    for index, (kind, part) in enumerate(zip(kinds, parts, strict=True)):
        if kind:
            # "Remember this:" and "That's wrong." say nothing without what follows.
            following = 8 if part[-1] in ":：" else 1 if count_tokens(part) < 8 else 0
            lines.append((kind, _joined(parts[index : index + 1 + following])))
    distinct = [line for n, line in enumerate(lines) if not any(line[1] in before[1] for before in lines[:n])]
    chosen = sorted(distinct, key=lambda line: cues.PRECEDENCE.index(line[0]))[:_MOST_LINES]
    return tuple(line for line in distinct if line in chosen)
