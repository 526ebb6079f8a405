"""A task's title, taken apart: what is to be done, to what, and what is only a remark."""

import re
from functools import lru_cache
from typing import NamedTuple

from jizhu.language.report_words import word_at
from jizhu.language.task_verbs import ANYHOW, OWN, is_past, root_of, verb_at
from jizhu.language.units import Units, key_of, units_of
from jizhu.tasks import Task
from jizhu.text.normal import fold
from jizhu.text.patterns import regex

_READ_CHARACTERS = 400
"""Of a longer title the rest is something pasted, and matching it would take quadratic time."""
_ASIDE = regex(
    r"\([^()]*\)|[@#][^\W\d]\S*|https?://\S+|(?:\b(?:due|deadline|so|because)\b|截止|📅).*|[,;。].*"
    r"|\b(?:by|before) (?:\d|(?:the )?end|eo[dwm]|next|to[mnd]|\w+day|[a-z]+ \d).*"
    r"|^\S{0,6}?(?:周.|天|日|号|底)之?前"
    r"|(?::|\s[-—–]\s|——)\s*(?=.*(?:wait|block|need|n't|等|卡|没|还|待)).*"
)
_BORDER = regex(r"[:《》「」\"【】\[\]]|\s[-—–]\s|——")
_IN_A_NAME = regex(r" & (?=Co\b|Sons\b)|(?<=\b[A-Z])&(?=[A-Z]\b)")
_HAVING_DONE = regex(r"^(?:get|have) (.+) ([a-z]{3,}ed)$")
"""As in "get the boiler serviced"."""
_FRONTED = frozenset("给跟和向帮把将在去找与为替")
_EMPTY = frozenset({"the", "a", "an", "my", "our", "'s", "的", "第", "个", "篇", "份", "里", "&"})
# Nouns that hold a verb's character.
_NOUNS = regex(
    "发票|发布会|报告|报表|报价|合同|订单|订阅|定价|定时|接口|配图|配色|开源|开会|交接|交通|清单|签证|转化|推广|"
    "装修|出差|加班|收入|收据|结构|画册|写作|读书|读者|投资|问卷|问题|批量|关键|选题|跑步|办公|测评|回归|传播|充电|"
    "登录|记录|目录|用户|预发"
)


class Word(NamedTuple):
    key: str
    segment: int
    """Of "发小红书：春季清单", either half names the task."""
    part: int
    """Of "buy milk and eggs", both have to be reported."""
    is_recipient: bool
    """Whether it says for whom or where, rather than what."""
    is_generic: bool = False
    """Such as "post" or 文章, which a report may well leave out."""


class Title(NamedTuple):
    task: Task
    units: Units
    words: tuple[Word, ...]
    """Without the verbs and the empty words."""
    steps: tuple[frozenset[str], ...]
    """The kinds of each verb. The last one finishes the task."""
    aside: Units
    id: Units
    keys: frozenset[str]

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset[str]().union(*self.steps)

    @property
    def opening(self) -> str:
        """The root of the first word, which may be a verb that we do not know."""
        return root_of(self.units[0]) if self.units else ""


def _step_at(units: Units, at: int, may_start: bool) -> tuple[frozenset[str], int] | None:
    verb = verb_at(units, at)
    if not verb and not at and units[1:2] in (("the",), ("a",), ("an",), ("my",), ("our",)):
        return OWN, 1
    if not verb or is_past(units[at]) or _NOUNS.match("".join(units[at : at + 3])):
        return None
    is_noun = units[at].endswith(("s", "ing")) and root_of(units[at]) != units[at]
    if (
        units[0] in ("把", "将") and verb.length == 1 and at + 1 < len(units)
    ):  # the 接 of 把链接扫一遍 is no verb
        is_noun = units[at + 1] not in "给到一成进入掉好完上下出回了在为至过"
    return verb if may_start and not is_noun else None


def _is_long_verb(units: Units, at: int) -> bool:
    verb = verb_at(units, at)
    return verb is not None and verb.length == 2


def _joined_steps(text: str) -> str:
    """What follows a comma is a remark, unless it is a further step: "整理发票，寄给会计"."""

    def joined(comma: re.Match[str]) -> str:
        rest = units_of(text[comma.end() :])
        return "、" if rest and _step_at(rest, 0, True) and not word_at(rest, 0) else comma[0]

    return re.sub(r"[,;]\s*(?:then |and |然后|再)?", joined, text)


def _read_segment(units: Units, segment: int, steps: list[frozenset[str]]) -> list[Word]:
    words: list[Word] = []
    at, part, known = 0, 0, len(steps)
    fronted = units[0] in _FRONTED
    may_start, is_recipient = not steps, fronted and units[0] not in "把将在去"
    while at < len(units):
        role, length = word_at(units, at) or (None, 1)
        if "".join(units[at : at + 2]) in ("一下", "一个", "一篇", "一份", "一遍"):
            at += 2
            continue
        seeking = fronted and len(steps) == known and bool(words)
        closes = not steps and at == len(units) - 2 and not units[at].isascii()  # as in "Hugo 升级"
        hands_over = units[at + 1 : at + 2] == ("给",) or (bool(steps) and units[at + 2 : at + 3] == ("给",))
        seeking = seeking or hands_over
        step = _step_at(units, at, may_start or seeking or closes)
        if step and (step[1] == 2 or not closes or may_start or seeking):
            steps.append(step[0])
            at, may_start, is_recipient = at + step[1], False, False
            continue
        if not units[at].isascii() and (
            _NOUNS.match("".join(units[at : at + 2])) or _is_long_verb(units, at)
        ):
            # Its second character is no verb either: the 付 of 给支付接口加限流.
            words += [Word(unit, segment, part, is_recipient) for unit in units[at : at + 2]]
            may_start, length = False, 2
        elif role == "and" and at:
            may_start, part = units[at] not in "和跟与及", part + 1
        elif (role == "link" and units[at].isascii()) or units[at] in "给到" or (fronted and not at):
            is_recipient = is_recipient or units[at] == "for" or (bool(words) and units[at] != "到")
            may_start, length = False, 1
        else:
            is_generic = role == "idle" and (length > 1 or units[at].isascii())
            may_start, length = False, length if is_generic else 1
            kept = (unit for unit in units[at : at + length] if unit not in _EMPTY)
            words += [Word(key_of(unit), segment, part, is_recipient, is_generic) for unit in kept]
        at += length
    return words


@lru_cache(maxsize=4096)
def read_title(task: Task) -> Title:
    text = _joined_steps(fold(_IN_A_NAME.sub(" ", task.title[:_READ_CHARACTERS])))
    core = _ASIDE.sub(" ", text)
    core = core if any(map(str.isalnum, core)) else text
    core = _HAVING_DONE.sub(lambda found: f"{root_of(found[2])} {found[1]}", core.strip())
    steps: list[frozenset[str]] = []
    segments = filter(None, map(units_of, _BORDER.split(core)))
    words = [word for number, units in enumerate(segments) for word in _read_segment(units, number, steps)]
    units = units_of(core)
    if not words:  # the verb is all there is, as in "报销"
        words = [Word(key_of(unit), 0, 0, False) for unit in units]
    remarks = " ".join([*_ASIDE.findall(text), task.owner or "", task.project or ""])
    # A verb may be named without being used: "mow the lawn is done", or the 名 of "报上名了".
    aside = tuple(map(key_of, (*units_of(remarks), *(units[:1] if OWN in steps else units[1:2]))))
    own_id = units_of(task.id if not task.id.isdigit() else f"task {task.id}")
    specific = tuple(kinds for kinds in steps if not kinds & ANYHOW)
    telling = [unit for unit in units if unit not in _EMPTY and not (unit.isascii() and word_at((unit,), 0))]
    keys = frozenset({*map(key_of, telling or units), *own_id[-1:]})
    return Title(task, units, tuple(words), specific, aside, own_id, keys)
