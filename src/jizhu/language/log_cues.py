"""Wording that marks a line of a log as worth keeping. Each is matched against folded text."""

import re

from jizhu.language.message_cues import any_of

CHANGE = any_of(r"""
    \b(?:changed?|moved|switched|raised|lowered|increased|reduced|bumped|upgraded)\b.{0,36}\b(?:to|from)\b
    \b(?:downgraded|renamed|migrated|extended|capped|postponed|rescheduled)\b.{0,60}\b(?:to|at|from)\b
    \b(?:from now on|going forward|no longer|instead of|as of|live since)\b
    \b(?:now (?!as\b|is\b|was\b)\w+s|is now|are now|from (?:the )?next|replaced)\b
    改(?:为|成|到|用|在|由)|换(?:成|到|用|为)|(?:提|涨|降|调|升|加|减|延|放宽|缩短|延长|提前|推迟|迁|搬)(?:高|低|整|级|移)?[到至]
    从.{1,8}(?:起(?!来)|开始)|不再|以后|今后|改名
""")
DECISION = any_of(r"""
    \b(?:decided?|decision|settled on|agreed|approved|declined|rejected)\b
    \b(?:chose|chosen|going with|cancell?ed|won't be)\b|\bsigned (?:the|an?|with|off|up for)\b
    决定|决策|敲定|拍板|定为|定在|定了|同意|批准|拒绝|没答应|签了|签约|不做|放弃|选定|结论
""")
RULE = any_of(r"""
    ^(?:never|always|do not)\b|\bmust (?!have\b)
    一律|必须|务必|禁止|严禁|不许
""")
WISH = any_of(r"""
    (?<!n't )(?<!not )\b(?:hopes?|hoping|wants?|would like|aims?) to\b|^(?:goal|aim|idea):
    希望|打算|^目标
""")
LASTING = any_of(r"""
    ^(?:never|always|do not|don't)\b
    \b(?:always|must|prefers?|dislikes?|hates|allergic|by default|from now on|as a rule|only ever)\b
    \bnever (?!\w+ed\b|been\b|was\b|got\b)
    \b(?:doesn't|does not) (?:work|eat|drink|like|want|accept)\b|\blikes (?!to be\b)[a-z]
    一律|必须|务必|禁止|严禁|不许|不准(?!确)|不得(?!不)|永远|始终|总是|从不
    每次都?要|只能|要先|统一[用改按]|默认|偏好|喜欢|讨厌|过敏|以后都|今后|以后[别不只]
""")
LESSON = any_of(r"""
    \b(?:lesson|learn(?:ed|t)|takeaway)\b
    \b(?:turn(?:ed|s) out|root cause|next time|note to self|important|remember)\b
    教训|经验|原来是|根因|下次|记住|注意|重要
""")
FAILURE = any_of(r"""
    \b(?:fail\w*|broken?|crash\w*|errors?|outage|(?:went|was) down|stalled|hung|stuck|tripped|timed out)\b
    \b(?:did|had|would|could)(?: not|n't) (?:run|start|boot|load|work|connect|back)|\bstopped \w+ing\b
    报错|出错|失败|[挂崩坏断]了|故障|异常|超时|宕机|[打连登收发起用]不[开上到出来了]|没反应|不生效
""")
CAUSE = any_of(r"""
    \b(?:because|caused by|due to|turn(?:s|ed) out|the (?:cause|culprit) (?:was|is))\b
    原因|根因|因为|由于|导致|造成|原来是
""")
MONEY = any_of(r"""
    [$€£¥]\s?\d|\d\s?(?:万?元|块钱|万|美元|美金|usd|eur|rmb|dollars|euros)
""")
APPOINTMENT = any_of(r"""
    \b(?:due|deadline|expires?|renews?|until|booked for|scheduled for|promised for)\b.{0,30}(?:\d|day\b)
    到期|截止|约了|约在|签到\s?\d
""")
VALUE = re.compile(r"(?<![\d:])\d+(?![\d:])")

UNSETTLED = any_of(r"""
    \?\W*$|^\[[ ~]\]|^(?:todo|to do|待办)\b|heartbeat_ok|no_reply
    ^(?:if|maybe|perhaps|what if)\b|^(?:如果|要是|也许)|要不要|是否|是[^,]{1,20}还是
""")
NEEDS_THE_LAST_SENTENCE = any_of(r"""
    ^(?:it|its|that|this|these|those|they|their|he|she|his|her|none|both|all of|but|and|so|also)\b
    \b(?:him|them)\b
    ^(?:他|她|它|这|那|但|所以|于是)
""")
ROUTINE_SECTION = re.compile(r"\bheartbeats?\b|心跳|\btimeline\b|时间线")
VAGUE_HEADING = any_of(r"""
    misc\w*|other|notes?|log|today|summary|details?|updates?|results?|outcome|changes|follow ?ups?|aftermath
    run|steps|errands|morning|afternoon|evening
    what (?:happened|we did|i did|(?:was|went) \w+)|symptoms?|investigation|diagnosis
    daily (?:log|notes?)|how (?:it|the \w+) went
    杂项?|其[他它]|笔记|记录|日志|今[天日]\w{0,2}|总结|小结|详情|结果|后续|善后|做了什么|现象|排查|经过|[上下中]午|晚上
""")
SOLVED_SECTION = any_of(r"""
    (?:problems?|issues?|bugs?) (?:solved|fixed)|已?解决的?问题|已解决
""")
DONE_SECTION = any_of(r"""
    (?:work )?done|completed|做完的事|已完成|完成的(?:事|工作|任务)
""")
PLAN_SECTION = re.compile(
    r"\b(?:plans?|to ?do|tomorrow|next (?:week|steps?))\b|打算|计划|排期|待办|^下周|^明天"
)

FIELD = re.compile(
    r"""\W*(?:(?P<problem>problem|issue|symptoms?|error|incident|问题|現象|现象|故障|症状|問題)
        |(?P<cause>(?:root\ )?cause|reason|原因|根因)
        |(?P<fix>fix|solution|resolution|workaround|解决(?:方案|办法)?|解決|修复|处理)
        |(?P<status>status|状态|狀態))\**\s*[:：]\**\s*""",
    re.VERBOSE | re.IGNORECASE,
)
CORRECTION = any_of(r"""
    ^\W*(?:correction|corrected|纠正|更正)\W*:|\bcorrected (?:me|us)\b
    \btold me (?:again|off)\b|(?:纠正|批评)了?我|又?被.{0,6}(?:纠正|批评)
""")
