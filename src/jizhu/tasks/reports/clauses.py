"""A message as clauses, each with what its neighbours lend it: a verb, a subject, a question mark."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from jizhu.language.message_cues import REQUEST
from jizhu.language.messages import prose_lines, sentences
from jizhu.language.units import Units, units_of
from jizhu.tasks.reports.mood import says_done
from jizhu.tasks.reports.tokens import CONTENT, Token, tokens_of, vetoes_in
from jizhu.text.normal import HAN, fold
from jizhu.text.patterns import regex

_MOST_CLAUSES = 40
_MOST_UNITS = 60

Mood = Literal["told", "doubted", "unreal"]

_BORDER = regex(
    rf"(,(?!\d{{3}})|[;!~…]|\.{{2,}}|:(?!\d|//)|\s[-—–]+\s|—+|[()]|(?<=[了啦])(?:\s+(?=\S)|(?=你|别|不用|可以|还有|然后|谢))"
    rf""
    rf"|(?<=[{HAN}]{{2}}[好完定])\s+"
    r"|(?=\b(?:but|so(?! you know)|because|though|although|while|which|now that)\b"
    r"|但是?|不过|可是|所以|因为))"
)
_OPENER = regex(
    r"^\s*(?:(?:but|so|because|and|though|although|while|now that)\b|但是?|不过|可是|所以|因为|还有)\s*"
)
_QUESTION = regex(
    r"(?:(?:and|so|hey|ok|btw)\W+)?"
    r"(?:is|are|was|were|has|have(?! \w+(?:ed|nt|id|ne)\b)"
    r"|had(?= (?:i|we|you))|do|does|get|check|confirm"
    r"|did(?= (?:i|we|you|he|she|they|any\w+|it)\b)|did(?= .* (?:get|go)\b))\b"
)
_SUPPOSING = regex(
    r"\b(?:if|unless|once|when|suppose|imagine|pretend|assum\w+|thought|dream\w+|tomorrow|ideally"
    r"|goals?|example|translate|write|say|tell|reply)\b"
    r"|如果|要是|假如|假设|万一|一旦|只要|以为|假装|梦|希望|目标|计划|明天|比如|例如|翻译|^等(?!等)"
)
_HEARSAY = regex(
    r"\b(?:said|says|wrote|heard|according|think|guess)\b|(?<![你我])说$|听说|据说|转发|发来|好像"
)
_SPACED_LIST = regex(rf"(?<=[{HAN}]) +(?=[{HAN}][^了]{{1,40}}都)")
_THEN = regex(r"(?:我们?|你|咱们?)?(?:就|再|才|记得|的话|告诉我|叫我|通知我|(?:跟|和)我说)")
_QUOTED = regex(r"\"[^\"]{1,200}\"|「[^」]{1,200}」|`[^`]{1,200}`")
_TICK = regex(
    r"(?:(?:please|pls|you can|can you|could you|go ahead and) )*(?:mark|tick|cross"
    r"|check(?= off|.* off$))"
    r"(?: off)? (?P<en>.+?)(?: as)? ?"
    r"(?:\b(?:done|complete|completed|finished|off)\b(?: (?:the|my) list)?|(?<=\w))"
    r"(?: please)?[.?]?$"
    r"|(?:请|麻烦|帮我|你|可以)*把?(?P<zh>.+?)(?:可以|帮我)?(?:标记?|改|设置?|记)[为成]"
    r"?(?:已)?完成[了吧]?。?$"
    r"|(?:请|麻烦|帮我|你|可以)*把?(?P<off>.+?)(?:可以|帮我)?(?:[划勾]掉|打个?勾)[了吧]*。?$"
)


class Clause(NamedTuple):
    text: str
    units: Units
    mood: Mood
    sentence: int
    heads_a_list: bool = False
    is_borrowed: bool = False


def _plain(tokens: Sequence[Token]) -> Units:
    return tuple(unit for token in tokens for unit in token.units)


def has_content(units: Units) -> bool:
    return any(token.role in CONTENT for token in tokens_of(units))


def _is_told_done(units: Units) -> bool:
    return says_done(tokens_of(units))


def _ticked(piece: str) -> str:
    """An order to tick a task off is as good as a report."""
    found = _TICK.match(piece)
    if not found or (found["en"] and not re.search(r"\b(?:done|completed?|finished|off)\b", piece)):
        return piece
    return f"{found['en'] or found['zh'] or found['off']} ✅"


def _without_quoted_reports(sentence: str) -> str:
    """A quoted title is part of the message; a quoted report is somebody else's words."""
    return _QUOTED.sub(lambda quote: " saying " if _is_told_done(units_of(quote[0])) else quote[0], sentence)


def _names_a_speaker(units: Units) -> bool:
    """Before a colon, as in "Sam:" or "同事的消息：". What follows may be pasted from another chat."""
    roles = {token.role for token in tokens_of(units)}
    return "unknown" in roles and "me" not in roles and not _is_told_done(units)


def _of_sentence(sentence: str, number: int, mood: Mood) -> Iterator[Clause]:
    parts = _BORDER.split(_without_quoted_reports(sentence))
    pieces = [
        (_OPENER.sub("", text).strip(), border)
        for text, border in zip(parts[::2], [*parts[1::2], ""], strict=True)
    ]
    pieces = [(text, border) for text, border in pieces if text]
    for at, (text, border) in enumerate(pieces):
        text, following = _ticked(text), pieces[at + 1][0] if at + 1 < len(pieces) else ""
        units = units_of(_SPACED_LIST.sub("、", text))[:_MOST_UNITS]
        mood = "unreal" if _QUESTION.match(text) and not text.endswith("✅") else mood
        own: Mood = "unreal" if "?" in text or border.startswith("?") else mood
        if own == "told" and (len(units) == _MOST_UNITS or (_THEN.match(following) and "已" not in text)):
            own = "doubted"
        yield Clause(text, units, own, number, border == ":")
        if (mood != "unreal" and _SUPPOSING.search(text) and not _is_told_done(units)) or re.match(
            r"if\b|once\b|when\b|如果|要是|假如|等", text
        ):
            mood = "unreal"
        elif mood == "told" and (
            _HEARSAY.search(text)
            or (border == ":" and _names_a_speaker(units) and has_content(units_of(following)))
        ):
            mood = "doubted"


def clauses_of(message: str) -> list[Clause]:
    clauses: list[Clause] = []
    mood: Mood = "told"
    for line in prose_lines(message[:4000]):
        for sentence in sentences(line):
            clauses += _of_sentence(fold(sentence), len(clauses), mood)
        # What a line such as "Tomorrow:" or "He wrote:" says holds for the lines below it.
        if clauses and clauses[-1].heads_a_list:
            last = clauses[-1]
            unreal = last.mood == "unreal" or _SUPPOSING.search(last.text)
            mood = (
                "unreal"
                if unreal
                else "doubted"
                if _HEARSAY.search(last.text) or _names_a_speaker(last.units)
                else "told"
            )
        elif mood == "told" and REQUEST.search(fold(line)) and not _is_told_done(units_of(fold(line))):
            mood = "doubted"  # the lines below a request may be the text to work on
    return [clause for clause in clauses if clause.units][:_MOST_CLAUSES]


def _frame(units: Units) -> tuple[Units, Units] | None:
    """The words before and after a report's subject: "renewed the" …, or … "的发票都开了"."""
    tokens = tokens_of(units)
    content = [at for at, token in enumerate(tokens) if token.role in CONTENT]
    if not content:
        return ((), units) if says_done(tokens) else None
    lead, tail = tokens[: content[0]], tokens[content[-1] + 1 :]
    if says_done(tail):
        owner = next((at for at in range(content[0], content[-1]) if tokens[at].text == "的"), None)
        return (), _plain(tail if owner is None else tokens[owner:])
    if says_done(lead) or (says_done(tokens) and any(token.role == "verb" for token in lead)):
        return _plain(lead), _plain([token for token in tail if token.role == "perfect"])
    return None


def _conjuncts(units: Units) -> list[Units]:
    parts: list[list[Token]] = [[]]
    for token in tokens_of(units):
        if token.role == "and":
            parts.append([])
        else:
            parts[-1].append(token)
    return [_plain(part) for part in parts if part]


def _ending(units: Units) -> list[Token]:
    return list(takewhile(lambda token: token.role not in CONTENT, reversed(tokens_of(units))))[::-1]


def _completed(parts: list[Units], at: int) -> tuple[Units, bool]:
    """One of "A and B", as if it had been said in full."""
    own = parts[at]
    if at and own[0].isdigit() and parts[at - 1][-1].isdigit():  # "chapters 3 and 4"
        own = parts[at - 1][-2:-1] + own
    if _is_told_done(own):
        if has_content(own):
            return own, False
        later = next((tokens_of(part) for part in parts[at + 1 :] if has_content(part)), None)
        donor = later or next((tokens_of(part) for part in parts[:at] if has_content(part)), [])
        return own + _plain([token for token in donor if token.role in CONTENT]), False
    for part in parts[at + 1 :]:
        if (frame := _frame(part)) and not frame[0]:
            shares_its_noun = "的" not in own or "的" not in frame[1]
            tail = frame[1] if shares_its_noun else _plain(_ending(part))
            return own + tail, True
    for part in reversed(parts[:at]):
        if (frame := _frame(part)) and frame[0]:
            # In "sent the invoices to Harlow and Pemberton", all up to the "to" is shared.
            link = max((n for n, unit in enumerate(part) if unit in ("to", "for")), default=0)
            is_name = link and own[0] not in ("the", "my", "our", "a")
            return (part[: link + 1] if is_name else frame[0]) + own + frame[1], True
    return own, False


def split_up(clause: Clause) -> list[Clause]:
    """The clause's conjuncts, if it has several. A doubt or denial in one hangs over them all."""
    parts = _conjuncts(clause.units)
    if len(parts) < 2:
        return []
    split, mood = [], clause.mood
    for at, part in enumerate(parts):
        units, borrowed = _completed(parts, at)
        split.append(clause._replace(units=units, mood=mood, is_borrowed=borrowed or clause.is_borrowed))
        if mood == "told" and vetoes_in(part) - {"denial"}:
            mood = "doubted"
    return split


def juxtaposed(clause: Clause) -> Iterator[list[Clause]]:
    """Ways to read "房租电费都交了" as two reports."""
    end = clause.units.index("都") if "都" in clause.units[:16] else 0
    for at in range(2, end - 1):
        yield split_up(clause._replace(units=(*clause.units[:at], "、", *clause.units[at:])))


def _is_bare_report(clause: Clause) -> bool:
    tokens = tokens_of(clause.units)
    return says_done(tokens) and not any(
        token.role in (*CONTENT, "denial", "unreal", "future") for token in tokens
    )


def _is_plural(clause: Clause) -> bool:
    return bool({"都", "全", "均", "all", "both", "and", "和", "、"} & set(clause.units))


def _loan(clauses: Sequence[Clause], at: int) -> tuple[Sequence[int], tuple[Units, Units] | None]:
    """The clauses to which a report may lend its verb, the nearest first, and what it lends."""
    clause = clauses[at]
    before, after = range(at - 1, -1, -1), range(at + 1, len(clauses))
    earlier, later = ([n for n in side if clauses[n].sentence == clause.sentence] for side in (before, after))
    if _is_bare_report(clause):
        return after if clause.heads_a_list else before if _is_plural(clause) else earlier[:1], (
            (),
            clause.units,
        )
    frame = _frame(clause.units)
    if frame and frame[0]:
        return later if later and "and" in clauses[later[-1]].units else [], frame
    return earlier if _is_plural(clause) else [], frame


def with_borrowed_verbs(clauses: list[Clause]) -> list[Clause]:
    """Lists: "Done: A, B", "A, B, 都做完了", "paid A, B and C", and "A: done"."""
    result = list(clauses)
    settled = {at for at, clause in enumerate(clauses) if _is_told_done(clause.units)}
    for donor in sorted(settled):
        takers, frame = _loan(clauses, donor)
        for at in takers if frame else ():
            clause, is_list = clauses[at], len(takers) > 1 or at > donor or _is_plural(clauses[donor])
            if at in settled or not frame or (is_list and _ends_the_list(clause)):
                break
            parts = _conjuncts(clause.units) if is_list else [clause.units]
            units = tuple(unit for part in parts for unit in ("、", *frame[0], *part, *frame[1]))[1:]
            mood = clause.mood if clauses[donor].mood == "told" else clauses[donor].mood
            result[at] = clause._replace(units=units, mood=mood, is_borrowed=is_list)
            settled.add(at)
    return result


def _ends_the_list(clause: Clause) -> bool:
    """After "Done: A. Still to do: B", B is not done."""
    return clause.heads_a_list or bool(vetoes_in(clause.units))
