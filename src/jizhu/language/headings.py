"""Telling a heading that names a subject from one that only sorts notes."""

import re
from functools import lru_cache

from jizhu.text.normal import bare, heading_key
from jizhu.text.patterns import regex

_WHEN = regex(
    r"(?<!\d)(?:19|20)\d\d[ 年]w?\d\d?(?:[ 月]\d\d?日?|月)?(?: \d\d \d\d)?"
    r"|\b\d\d?月\d\d?日|(?:周|星期)[一二三四五六日天]"
    r"|\b(?:mon|tue|wed|thu|fri|sat|sun)(?:s?day|nesday|rsday|urday)?\b"
)
_SORTS = regex(
    r"""(?:key|core|iron|standing|important|other|daily|longterm|recent|general|user|my|team|shared
          |关键|核心|重要|其他|每日|今日|长期|最近|用户|工作|团队|共享)*
        (?:facts?|rules?|principles|preferences|decisions?(?:log)?|lessons?(?:learned)?|incidents?|notes?|logs?
          |retain(?:ed)?|misc|summary|today|morning|afternoon|evening|mustread|info|details|context
          |conversationsummary|problemssolved|workdone
          |事实|规则|规矩|铁律|原则|偏好|决定|决策|经验|教训|故障|笔记|日志|日记|记录|杂项
          |总结|小结|上午|下午|晚上|必读|信息|事项|对话小结|解决的问题|做完的事)*
      | (?:longterm|长期)?(?:memory|记忆)
      | (?:memory|soul|user|identity|agents|tools|heartbeat)md.* | sessionstate.*
      | .{1,6}retain | .{1,12}(?:longtermmemory|长期记忆) | \d+""",
    re.VERBOSE,
)


@lru_cache(maxsize=8192)
def topic_of(heading: str) -> str:
    """Its letters and digits without any date; nothing for a heading such as Facts or 2026-03-04."""
    topic = bare(_WHEN.sub("", heading_key(heading)))
    return "" if _SORTS.fullmatch(topic) else topic
