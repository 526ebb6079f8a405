"""The wording, in English and Chinese, of a question or a request, for text that no model reads.

Patterns read folded text: lower case, half width and simplified. A space in one stands for itself,
and a line break for `|`.
"""
# ruff: noqa: E501

import re

from jizhu.text.patterns import regex


def any_of(*lists: str) -> re.Pattern[str]:
    return re.compile("|".join(line.strip() for text in lists for line in text.splitlines() if line.strip()))


_LEAD = r"(?:^|[,;:.!—-] )(?:and |but |so |also |just |please |pls )*"
_DAY = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|tomorrow|tonight|weekends?|weekdays?"
    r"|(?:next|this|end of(?: the)?) (?:week|month|year|quarter)|the \d+(?:st|nd|rd|th)"
    r"|(?:jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)"
)
_NUMERAL = r"[\d零一二两三四五六七八九十百千万半]"
_DAY_ZH = (
    rf"(?:明天|明早|明晚|后天|今晚|下周|下个?月|月底|月初|年底|年前|节前|周末|下班前|(?:周|星期|礼拜)[一二三四五六日天]"
    rf"|{_NUMERAL}+(?:[号日]|点|月))"
)
_TASKS = (
    "check|look|find|search|show|tell|give|list|open|run|rerun|re-run|restart|start|write|draft|make|create|generate"
    "|draw|summari[sz]e|translate|explain|read|fetch|get|grab|pull|convert|calculate|count|compare|fix|debug|review"
    "|rewrite|reword|shorten|polish|proofread|format|sort|resize|crop|compress|zip|unzip|download|upload|send|forward"
    "|reply|print|play|try|test|delete|remove|clean|clear|copy|paste|scan|ping|tail|grep|plot|export|extract|merge"
    "|build|deploy|install|update|help|suggest|recommend|brainstorm|scroll|name|pick|outline|expand|elaborate|continue|redo|simplify|trim|describe|google|see|take|turn|go|book|order|put"
    "|move|rename|change|add|set|bump|split|refactor|implement|migrate|investigate|research|prepare|post|publish"
)
_TASKS_ZH = (
    "查|看|找|搜|写|画|算|跑|试|测|读|列|发|翻译|总结|概括|解释|生成|整理|检查|打开|重启|下载|上传|导出|统计|对比|比较"
    "|润色|压缩|推荐|分析|讲|播放|截|删|清理|起草|部署|安装|排查|调研|准备|修|做"
)

OPENER = regex(
    r"^(?:(?:ok(?:ay)?|oh|ah|hey|hi|so|well|right|great|cool|thanks|yes|yeah|yep|sure|alright|and|also|now|then|um+|hm+"
    r"|好的?|行|嗯+|哦|对了?|那个|另外|还有|顺便|然后)[,.! ]+)+"
)

QUESTION = any_of(r"""
    \?[\W_]*$
    ^(?:what|why|how|where|who|which|when)(?:'s| (?:is|are|was|were|do|does|did|can|could|should|would|will|has|have|much|many|long|time|about|come))\b
    ^(?:is|are|was|were|does|did|can|could|should|would|will|do|have|has) (?:you|we|i|it|there|that|this|they)\b(?! (?:instead|from now))
    (?:吗|来着|(?<![什怎这那多要])么|了没有?)[\W_]*$
    ^(?:请问|为什么|为啥|怎么|如何|什么是|哪个|谁)(?!.*(?:都|也))
    (?:是不是|有没有|要不要|能不能|可不可以|会不会|该不该|是什么|是啥|是多少|是谁|是哪|在哪|多少钱|几点|几号|什么时候|怎么样|怎么办)[^,都]*$
    ^(?:any (?:news|idea|update|word|luck|thoughts|chance)|what about|how about|what's|whats|who's|where's|wdyt)\b|^(?:is|are|did|does|has) \w
    ^(?:just )?curious\b|, (?:right|am i right|isn't it)\W*$|(?:对吧|是吧|对不对|没错吧)\W*$|谁(?!.*[都也])|几[行条张页遍本]|^想?问一?下|是[^,]{1,12}还是[^,]{1,12}$
    (?:呢|[^不]没|没有|[^就也都]不|与否|啥|多少|多久|如何|哪[儿里个]?)[\W_]*$|(?<![没不])(?:什么|啥|哪[个些里儿家天种]|怎么|咋|多少|多久|几[个点天次岁位])(?!.*[都也,])|([\u4e00-\u9fff])[不没]\1
""")
REQUEST = any_of(rf"""
    ^(?:please |pls |just |quickly |go |can you |could you |i need you to |i want you to |i'd like you to |let's |let me )*(?:{_TASKS})\b(?!:| (?:is|are|was|has|window|day|time|key|server|number|date|went|done|finished)\b)(?!.*\b(?:every|each|all future|instead|by {_DAY}|before {_DAY})\b)
    ^(?:请|麻烦你?|你|先|再|快|现在|顺手|顺便|赶紧)*(?:帮我|帮忙|给我|替我|把|来[一个点首段张]|告诉我|(?:{_TASKS_ZH})(?:一?下|一?[个张份段篇首遍封]|看|查|讲|(?<!测)试))(?!.*(?:都|每[天周月]|已经|[完好过掉]了$))
    ^(?:请|先|再)?(?:翻译|总结|解释|生成|打开|重启|搜索?|列出|播放)(?!.*(?:都|每|是|了|在))
    ^(?!(?:use|keep|ask|avoid|skip|drop|scrap|cancel|ship|hold|cc|treat|leave|assume|only|not|in|on|at|for|from|after|before|since|with|all|both|got|sent|paid|did|left|met|bought|sold|took|had|is|was|i|we)\b)[a-z-]+(?<!ed)(?<!ing)(?<!ly)(?<!s) (?:me|it|this|that|these|those|them|the|an?|some|in an?)\b(?!.*\b(?:every|each|always|never|is|are|by {_DAY}|before {_DAY})\b)
    ^i(?:'d like| need| want) (?:an?|some|to (?:see|know|hear))\b
    ^(?!.*(?:[都每了我是要]|已经|[之以]前|{_DAY_ZH}))[^,]{{0,12}}(?:[加来举排列写画编起取想找做出换挑][一两三四五几\d]?[个份张条句段版部]|[缩裁画转译拆拼理写]成|配[句个张段]|这[张段篇句些份]|[调列找导翻念]出来|(?<!知道)(?<!注意)一下|一[句遍]|找找|数数|算算|念念)
    [改看查修调弄]一下[。!]*$|\b(?:this|these) (?:query|file|code|text|draft|paragraph|image|photo|list|sentence|function)[.!]*$|^top \d
""")
