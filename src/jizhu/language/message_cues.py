"""The wording, in English and Chinese, by which a message shows what it is.

Patterns read folded text: lower case, half width and simplified. A space in one stands for itself,
and a line break for `|`.
"""
# ruff: noqa: E501

import re

from jizhu.language.kinds import Kind


def any_of(*lists: str) -> re.Pattern[str]:
    return re.compile("|".join(line.strip() for text in lists for line in text.splitlines() if line.strip()))


CLAUSE = r"(?:^|(?<=[,;:.!。 ]))"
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

OPENER = re.compile(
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
POLITE_RULE = any_of(r"""
    ^(?:can|could|would|will) you (?:please )?(?:remember|note|keep in mind|remind me (?:to|at|on|in|tomorrow)|stop|always|never|not|call me)\b(?! (?:what|when|where|who|which|how|why|if|whether|the)\b)
    ^(?:can|could|would|will) (?:you|we)\b.*\b(?:from now on|going forward|in (?:the )?future|next time)\b
    (?:以后|今后|下次).{0,6}(?:能不能|可不可以|能否|可以)|(?:能不能|可不可以|能否|可以).{0,4}(?:以后|今后|每次)
    (?:能不能|可不可以|能否|可以|能)(?:帮我)?(?:别再|不要再|别老|别总|记住|记一下|记下|以后|提醒我)
    ^(?:didn't|haven't) i (?:tell|told|say|said)\b
    ^how many times (?:do|have|must) i\b
    不是(?:跟你|和你)?说(?:过|了|好)
    说[了过](?:多少|几)[遍次]
""")
SUPPOSING = any_of(
    rf"""
    \b(?:what if|suppose|supposing|imagine|hypothetical\w*|in theory|let's say|pretend|for the sake of argument)\b
    \bif (?:i|we|you|it|they|he|she|the \w+) (?:were|had|ever|could|went|did|was|won|\w+ed)\b
    \b(?:maybe|perhaps|might|some ?day|one day|i wonder|wondering|toying with|thinking (?:about|of|out loud|aloud))\b
    \b(?:not sure|no idea|(?:haven't|not|nothing|nothing's) decided|undecided|can't decide|on the fence|tempted|i wish|part of me|in another life|considering)\b
    \b(?:would|it'd) be (?:nice|cool|fun|funny|great)\b
    \b(?:we|i) could\b(?!n)
    ^(?:say|assuming|assume) (?:we|i|you|the|that)\b
    假如|假设|假使|(?<!主)要是|万一|如果|倘若|设想|打个比方|比方说|理论上
    也许|或许|说不定|没准|搞不好|可能会|可能要|哪天|有朝一日|有一天
    还没(?:想好|定|决定|确定)|没想好|在考虑|在想|在纠结|在犹豫|拿不准|不确定|就好了$|该多好|随便说说|开玩笑|真想|好想|下辈子|以后要是|{CLAUSE}要不(?!然)
    """
)
IDLE = any_of(r"""
    \b(?:what if|suppose|imagine|hypothetical\w*|would|might|maybe|perhaps|could|wonder\w*)\b|'d\b
    假如|假设|就好了|该多好|会不会|会怎|也许|或许|说不定|没准|可能|是不是|大概
    (?:随便|随口|只是|就是)(?:说|问|想|聊|一说)|开玩笑
    \bjust (?:a thought|an idea|thinking|musing|kidding|curious|daydreaming|brainstorming)\b
""")
STANDING = any_of(r"""
    \b(?:from now on|from here on|going forward|in (?:the )?future|henceforth|by default|as a rule|from today|next time)\b
    \b(?:whenever|every time|any ?time|each time)\b
    \bif\b.*, (?:always |never |just |please |don't )?(?:tell|ping|alert|notify|call|text|ask|page|wake|let me know|message)\b
    (?:^|[,;。 你我们那但]|记住|记得)(?:以后(?!要是)|今后|往后|之后都|下次|下回)|从(?:现在|今天|明天|今往后|下周|下个?月)(?:起|开始)?
    一律|一概|默认|每次|每回|凡是|永远|始终|统一|以后都|以后(?:[别不就]|要(?!是))
    (?:如果|要是|万一|一旦|只要).*(?:通知|告诉|叫醒|提醒|联系|先问|打电话给)我
""")

MACHINE_OUTPUT = any_of(r"""
    ^\W{0,2}\d{4}[-/]\d\d[-/]\d\d[ t]\d\d:\d\d:\d\d|^\W{0,2}\d\d:\d\d:\d\d|^\w{3} +\d+ \d\d:\d\d:\d\d
    ^\W{0,2}(?:error|warn|warning|info|debug|fatal|panic|trace|traceback|exception|caused by|npm err|failed|errno)\b ?[\]:(!\[]
    ^[\w.]+(?:error|exception)\b|\btraceback \(|^file ".*", line \d|^at [\w.$<>]+ ?\(
    ^[$#>%] |^https?://\S+$|^[{<]|^\[[{"\d]|^[\w.-]+@[\w.-]+:\S*[$#]|^(?:get|post|put|delete) /|^http/\d
    ^(?:select .* from|insert into|def \w+\(|class \w+[(:]|import \w+$|from \S+ import|const \w+ =|function \w*\(|diff --git|@@ )
    ^(?:from|to|subject|cc|发件人|主题):|^【|^dear \w+|^您的|验证码|\bverification code\b|^尊敬的|^亲爱的
    \b(?:exit(?:ed with)? (?:code|status)|no such file or directory|permission denied|command not found|connection refused|core dumped)\b
""")
WORK_ON_TEXT = any_of(r"""
    ^(?:please |can you |could you )?(?:translate|proofread|rewrite|reword|rephrase|polish|summari[sz]e|shorten|fix the grammar|tl;?dr)\b[^:]{0,50}:
    ^(?:here(?:'s| is| are)|look at|check out|got|pasting) (?:the|this|an?|some|my|what) [^:]{0,30}\b(?:log|logs|error|output|trace|email|e-mail|article|draft|text|message|snippet|review|said|wrote|sent)\b[^:]{0,30}:
    ^(?:fwd?|forwarded|转发)\b[^:]{0,20}:
    ^[^:]{0,12}(?:翻译|润色|改写|校对|总结|概括|缩写|翻成|译成)[^:,]{0,14}:
    ^[^:]{0,12}(?:报错|日志|输出|原文|邮件|这段|这句|文案)[^:,记]{0,8}:
""")

SURE: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("todo", any_of(r"""
        \bremind me\b(?! (?:what|how|why|where|who|which|when|again|of)\b)|\bto-?do\b ?:|\bset a reminder\b
        \b(?:add|put)\b.* (?:to|on) (?:my|the|our) (?:to-?do|task|list|backlog|board|calendar)|\badd a (?:task|to-?do)\b
        \b(?:don't let me forget|don't forget to|remember to)\b
        提醒(?:一下)?我|待办:|(?:加|记|放|列|排)(?:一?[个条]|到|进|入).{0,6}(?:待办|任务|清单|日程|todo)|别让我忘
    """)),
    ("remember", any_of(rf"""
        {_LEAD}(?:(?:can|could|would|will) you (?:please )?)?(?:remember|memori[sz]e)\b(?! (?:when|how|the time|that time)\b)
        \b(?:(?:keep|bear) (?:\w+ )?in mind|make a note|take note|note (?:that|this|down|to self|for)|don't forget|do not forget)\b
        \b(?:write|jot|note|put|get) (?:this|that|it) (?:down|in (?:your )?(?:memory|notes))|\b(?:save|store|log|keep|record) (?:this|that)\b ?(?::|for|to|in|some)
        \b(?:for the record|for (?:future |your )?reference|for your (?:notes|records|information)|fyi|just so you know|so you know|heads[ -]up|you should know|worth (?:noting|remembering))\b
        ^(?:note|important|reminder|rule|lesson(?: learned)?|nb|n\.b\.) ?:
        (?<![没不得])记住(?!了)|记一下|记下|记着|记好|记一笔|记录一下|记上|记到|记牢|牢记|切记|谨记|备忘|存一下|别忘|不要忘|划重点
        (?:^|[,;。 你要])记得(?!吗|那|小时候|上次)|^(?:注意|重要|备注|教训|规矩|规则)[:,]|(?:跟你|和你)说一[声下]|告诉你一[声下]|你[要得]知道|你知道一下|供你?参考
    """)),
    ("correction", any_of(r"""
        ^(?:no|nope|nah|wait|sorry|oops|actually|correction|not quite|not exactly|wrong)\b[,:.! —-]+(?!no\b|worries|problem|thanks|need|rush|idea|way|for\b|about\b|to\b|i was|i'm|never ?mind|a (?:sec|min|mo))\S+ \S
        \b(?:that's|that is|this is|you're|you are|it's|you got (?:it|that|this|\w+ \w+)|you have (?:it|that)) (?:\w+ )?(?:wrong|incorrect|mistaken|outdated|out of date|backwards|not (?:right|correct|true|what i|how))\b
        \b(?:i meant|i misspoke|i (?:already )?told you|i said|i've told you|didn't i (?:tell|say)|how many times|my (?:mistake|bad)|scratch that|correction|you (?:mixed|misspel|misunderst|misread|confused|keep \w+ing))
        , not (?!bad|sure|yet|really|much|too|that|even|now|gonna)\S|\b(?:is|are|was|'s)(?: not|n't) [^,;.]{1,40}[,;.—-] ?(?:it's|it is|they're|she's|he's|but)\b
        \b(?:no longer|not? .{1,40} any ?more|n't .{1,40} any ?more|(?:stop|quit) (?!by\b)\w+ing|should (?:be|have been|read|say) \S+ (?:not|instead)|wrong (?:\w+ )?\w+[,:.—-])
        ^not (?:the|that|this|on|in|at|\d)[^,]{{1,40}}, \w|\bthe wrong \w+|n't .{{0,40}}\banymore\b|\b(?:ignore|forget|disregard) what i (?:said|told)|\bi never (?:said|asked)\b|\b(?:reversed|mixed up|other way (?:a)?round)\b
        [反偏漏]了|不算数|不准确|不归.{{1,10}}归|我要的是|应该是|老(?:地址|版本|号码|黄历)|早就不
        (?:^|[,你])不对(?!劲)|(?:搞|弄|记|说|写|理解|算|看|叫|发|用|填)[错反混]|^错了|你又|纠正|更正|口误|^不[,!]|^不是[,!的]|我说的是|我是说|我的意思是
        (?<!是)不是[^,]{1,30}[, ]?(?:而是|应该是|,是| 是)|是[^,]{1,30}[, ]而?不是|不[叫在用姓][^,]{1,20},[叫在用姓]|[, ]不是\S{1,12}$
        (?:说|讲|强调)[过了](?:多少|好?几|很多|[两三])[遍次]|(?:跟|和)你说过|不是(?:跟你|和你)?说[过了好]|别再|不要再|不再|别老|别总|已经不[是在用]|作废|过时了
        我(?:现在)?不(?:喜欢|爱|吃|喝|用|住|做).{1,15}了
    """)),
    ("decision", any_of(r"""
        \b(?:decided|decision(?: is| made|:)|(?:we|i)(?:'ve| have)? (?:settled on|chose|chosen|picked|agreed|opted)|made up my mind|final (?:answer|call))
        \b(?:(?:let's|we'll|i'll|we will|we're|i'm|we are) (?:just )?(?:go|going|stick|sticking|stay|staying) with|go with|stick with|it's (?:settled|final|official)|lock (?:it|that|this) in)\b
        \b(?:let's|we'll|we will|we're|we are|we're going to|i'm going to) (?:use|using|switch|drop|keep|mov|adopt|standardi[sz]|cancel|kill|shelv|postpon|paus|skip|ship|launch|retir|stop|scrap|not )
        决定(?!权|性)|敲定|拍板|说定|定了|定下来|定为|定在|就这么[定办]|就[用选按定走]|确定[用了是选]|最终[用选方]|还是[用选走按]|商量好|结论[是:]|改用|换用|弃用
    """)),
    ("preference", any_of(STANDING.pattern, rf"""
        \bi(?:'d| would)? (?:\w+ly |much |just |do |also |still )?(?:prefer|rather)\b|\bmy (?:preference|preferred|favou?rite|pet peeve)\b|\ballergic\b
        {_LEAD}(?:you (?:should|must) |can you |could you )?(?:always|never(?! ?mind)|don't ever|do not ever|under no circumstances)\b
        \b(?:must|should|can|may) (?:always|never|only)\b
        偏好|偏爱|更喜欢|更倾向|倾向于|我(?:个人|一般|比较)?习惯|过敏|忌口|不准|不许|禁止|严禁|务必|千万[别不]|绝对不[要能]|绝不|任何时候
    """)),
    ("name", any_of(r"""
        \b(?:call (?:me|him|her|it|them|yourself|the \w+(?: \w+)?) (?!back|when|if|at|later|tomorrow|on|a day|and)|(?:my|his|her|their|your|its|'s) (?:\w+ )?name(?: is|'s)|i go by|goes by|code ?name|nickname|refer to \w+ as|address me as)
        \b(?:is|are|be|'s) (?:now )?(?:called|named|spelled|spelt|known as)\b|\b(?:we|i)(?:'re|'ve|'m|'ll)? (?:call|calling|named|naming|renamed)\b|\bstands for\b
        叫我(?!起|去|来)|喊我|称呼|我叫(?!了|你|他|她|个)|我姓|名字[是叫就]|名叫|叫做|叫作|取名|起名|命名为|改名|代号|简称|全称|昵称|小名|外号|管.{1,10}叫|就叫|指的是
    """)),
)  # fmt: skip

FILLER = any_of(r"""
    ^(?:(?:no|nope|nah|wait|sorry|oops|actually|hmm+)\b[,.! ]*)+(?:let me|that's (?:all|it|fine|ok)|it's (?:fine|ok)|i'm (?:good|fine)|hold on|nothing|not (?:now|yet|really|today)|i (?:was|don't know|found)|go on|leave it)\b
    ^(?:不用了?|没事了?|算了|不好意思|抱歉)(?:[,。!]|$)(?!.*(?:以后|改|是|还是))|^(?:今天)?(?:就|先)(?:到这|这样)|别当真
    ^(?:i (?:don't|do not|can't) (?:remember|know|believe|tell)|remember when)\b|^我?也?(?:不记得|记不[得清住]|不知道|不清楚)
""")
"""It opens like a correction or a rule, and is neither."""
HABIT = any_of(r"""
    \b(?:before (?:you|\w+ing)|when(?:ever)? (?:you|i)|unless|by default|for (?:all|any)|on (?:week|mon|tues|wednes|thurs|fri|satur|sun)\w*s)\b
    ^(?:go (?:ahead )?with|take the)\b|\bon (?:ice|hold)\b|\b(?:till|until)\b|^(?:change|set|move|bump|raise|lower|cap|push|switch|rename)\b(?! (?:it|this|that)\b).* (?:to|at) \S|\bas (?:my|the) default\b
    之前先|的时候|改[成为到]|换[成到]|[挪调推]到|设[成为]|定[在为]
""")
"""It turns a request into a rule or a decision."""
PASSING = any_of(r"""
    ^(?:that|this|it|these|those)(?:'s|'ll)?\b(?! (?:\w+ ){1,2}(?:is|are|includes?|has|belongs|needs|takes|costs|runs|only)\b)(?!.*\b(?:with an?|spel\w+)\b)
    ^(?:you(?:'re|'ve| are| did| have)?|nice|good|great|love|looks?|looking|sounds?|seems?|feels?|feeling|glad|sorry|thanks?|not bad|so|such|too bad|wow|well done|hope|still|almost|just|been|what|how|one (?:more|sec|moment)|another|ha|fair|more|a bit|a little|again|same|back|off|time (?:for|to)|no (?:rush|worries|idea))\b
    ^i(?:'m| am| was| feel) (?:so |just |really |still |a bit |kind of |pretty |not )*(?:\w+ing|on (?:the|my|a)|in (?:the|a)|at (?:the|a)|back|here|home|done for|good|fine|glad|sorry|sure|curious|confused|lost|late|excited|happy|sad|busy)\b(?!.*\b(?:these days|nowadays|years?|months?|weeks?|until|from)\b)
    ^(?:let me|let's see|i(?:'ll| will) (?:check|think|look|have a|take a|get back|let you|be (?:back|right))|i (?:think|guess|hope|see|thought|forgot|knew|need (?:a|some)|want a))\b
    \b(?:today|this (?:morning|afternoon|evening)|last night|at the moment|outside|earlier|finally|again|already \w+ber)\b[^,]*$|\b(?:so|such an?|really|pretty) \w+[.!]*$|\bfirst, then\b|please[.!]?$(?<!, please)
    ^(?:这|那)(?:个|样|下|么|也|就|还|倒)?(?:真|太|挺|还|也|就|可|不错|好)|^你(?:真|太|可|还|好|挺|这|说得)|^(?:原来|看来|感觉|好像|怪不得|难怪|果然|终于|总算|居然|竟然|希望|但愿|比我想|一转眼|有点)
    ^我?(?:再|先(?!.*再)|去|来|在|正在|刚|马上|等会|一会|待会|回头)|^我(?:想想|看看|想看|觉得|以为|到|回来|走|出门|试试)|^(?:等|稍等|换一个|再来|继续|接着)
    今天|今早|昨晚|刚才|刚刚|外面|这会儿|[真太好挺][\u4e00-\u9fff]{1,3}[了啊呀的]?[。!~]*$|[啊呀哇啦嘛哦][。!~]*$|得(?:要命|不行|很)|又.{1,8}了[。!]*$
    (?:[一点些]点|一些|一下|一遍|一次|说说|看看|试试|讲讲)吧?[。!]*$
    ^(?:\w+ing (?:out|off|to|for|home|back|up|in)|cheers|interesting|can't wait|brb|everything|nothing|someone|somebody)\b|\b(?:is|are|'s|'re) (?:being|killing|driving me|getting|having|delayed|running late)\b
    \b(?:is|are|was|were|'s|looks?|seems?|feels?) (?:\w+ )?(?:great|good|fine|nice|terrible|awful|amazing|lovely|boring|fun|easy|hard|crazy|insane|loud|rough|brutal|delicious|beautiful|cute|a mess|annoying|weird|cold|hot)[.!]*$
    不错|[疼痛吵]|死了|服了|我懂|懂我|越来越|看[着起]|听[着起]|谢了|辛苦|^(?:出去|出门|目前|有时候|又是|[饿困累忙])|^[^我\da-z]{1,6}了[。!]*$|^[^我\da-z]{1,5}[。!]*$
""")
"""A remark about this moment or this reply."""

FOR_NOW = any_of(r"""
    \b(?:just this once|this time|for now|for this one|just for (?:this|today)|right now|real quick|never ?mind)\b
    这次|这回|这一次|就这一?次|临时(?:用|改)一下|算了$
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
CHATTER = any_of(r"""
    \b(?:lol|lmao|haha+|ugh+|omg|meh|yay|phew|sigh|wow)\b|^what an? \b|^(?:the|my) (?:cat|dog) is \w+ing\b|^a (?:bit|little) more\b|^(?:good (?:morning|night|evening)|morning|happy \w+)\b
    \b(?:weather|raining|snowing|sunny|freezing|gorgeous|tired|exhausted|sleepy|hungry|starving|bored|long day|long week|a nap|lifesaver|hilarious)\b
    ^(?:you're|you are|that's|that is|that was|this is|that looks|looks|sounds) (?:so |really |pretty |very |the |a |such an? |much )*(?:great|good|best|funny|amazing|awesome|cool|nice|fast|quick|interesting|weird|helpful|better|genius|star|clever)
    ^i (?:love|like|hate) (?:it|that|this|you|mondays)\b[^,]{0,12}$|\b(?:just (?:had|ate|got back|woke)|be right back|back in \w+|off to (?:bed|lunch)|grab(?:bing)? (?:a |some )?(?:lunch|coffee))\b
    哈哈|呵呵|嘿嘿|笑死|唉|哎|[累困饿热冷烦]死|[好真太有点][累困饿热冷烦]|天气|下雨|下雪|无聊|心情|堵车|好吃|好喝|好看|真[棒快香不]|厉害|靠谱|有意思
    [去先](?:吃|睡|洗|休息|忙)|刚(?:吃|睡|起|到|回|下班|跑|喝)|吃[完饱过]?[午晚早]?饭|终于(?:周五|下班|放假)|周末愉快|快乐
""")

LIKELY: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("done", any_of(r"""
        \b(?:is|are|'s|been|all|now|got|was|were) (?:\w+ly |now |all |already )?(?:done|finished|completed?|sorted|fixed|resolved|paid|sent|shipped|merged|deployed|published|posted|live|out|signed|submitted|filed|booked|renewed|handled|closed|cancell?ed|delivered|approved|taken care of|wrapped up)\b
        (?:^|\b(?:i|we|i've|we've|already|just|finally|have) )(?:finished|completed|sorted|fixed|paid|sent|shipped|merged|deployed|published|posted|signed|submitted|filed|booked|renewed|handled|closed|cancell?ed|ordered|bought|emailed|called|uploaded|migrated|replaced|returned|took care|wrapped up|done with|did the)\b
        \b(?:done|finished|sent|paid|merged|shipped|fixed|submitted|renewed|filed|booked|signed)(?:[,.!]|$)|\b(?:went (?:out|live|through)|(?:cross|tick|check) (?:\w+ ){1,3}off|mark .{1,40} (?:done|complete))\b
        已经?.{0,12}(?:[了啦]|完成|完毕)|已(?:发|交|付|寄|上线|提交|完成|处理|解决|续|签|合并)|搞定|办妥|完成了|完事|(?<![太就可最真])[完好掉]了(?:[,。!]|$)|[完好过]啦|划掉
        (?:发|交|付|寄|签|续|订|买|缴|发布|上线|提交|合并|解决|处理|取消|报销|续费)(?:出去|过去|上去|过)?了
    """)),
    ("todo", any_of(rf"""
        \b(?:i|we|you)(?:'ll| will)? (?:still |also |really )?(?:need to|have to|must|gotta|got to|ought to|owe|promised)\b|^(?:still )?(?:need to|gotta|must)\b
        \b(?:by|before|until|due|due on) (?:next )?{_DAY}\b|\b(?:deadline|follow up|chase|needs? (?:to be \w+|\w+ing))\b
        {_DAY_ZH}.{{0,12}}(?:要|得|需要|必须|之?前)|截止|还[得要欠]|回头[要得再]|有空.{{0,6}}[把要得]|跟进|抽空|答应
    """)),
    ("preference", any_of(rf"""
        \bi(?:'m| am)? (?:really |just |do |also |absolutely |generally |usually )?(?:like|love|hate|dislike|enjoy|can't stand|cannot stand|don't (?:like|want|eat|drink|do|use|care|work|take|need|read)|do not (?:like|want)|never|always|usually|normally|only|tend to|want (?:all|every|my|you|the|\w+s)|not a fan|a fan|vegan|vegetarian)\b
        {_LEAD}(?:don't(?! worry| know| bother| think)|do not|avoid|only|keep (?:\w+ ){{1,3}}(?:short|brief|under|concise|simple|formal|casual|in|to)|no (?:more )?\w+(?: \w+)? (?:in|on|after|before|please|when)|use|(?:reply|answer|respond|write|talk|speak) (?:to me )?in)\b
        \b(?:every|each) (?:day|morning|evening|night|week|month|{_DAY})\b|\b(?:annoys?|bugs|irritates?) me\b|\bworks? (?:best|better) for me\b|\b(?:should|must|has to|have to|needs? to) (?:be|go|use|have|stay|include)\b
        喜欢|讨厌|反感|受不了|看不惯|不爱|爱[吃喝看用]|不[吃喝]|我(?:一般|通常|平时|从来|从不|只|希望|不想|不用|不看|不接)|宁[可愿]|最烦
        \b(?:before you|easier (?:for me )?to|talk to me|i can't (?:eat|drink|have|do)|i'm not an? \w+ person|too (?:formal|long|wordy|casual))\b
        我(?:吃素|信|怕|晕)|之前先|不排|给我选|就行|都抄送|用.{{1,6}}写|看着舒服
        (?:^|[,;。 你时就也都请]|[^特区分级类性告识个差错])别(?!人|的|说|提)|不要|不用加|少[用说放发]|尽量|必须|都[要用得按走发放写]|只[用要能发看]|一定要|每[天周月年晚]|优先
    """)),
    ("decision", any_of(r"""
        \b(?:switch(?:ed|ing)? (?:over )?to|mov(?:ed|ing) (?:\w+ ){0,3}to|instead of|going with|dropping|scrap(?:ped|ping)?|called off|postponed|pushed (?:back )?to|on hold|approved|green ?light|it is[.!]?$|^[\w.-]+,? then[.!]?$|wins\b|the plan is|we won't|we'll|we're not|let's)
        改[成为到在走]|换[成到为]|[挪推延提迁搬][迟期前移]?[到至]|(?<![连登接跟对赶])不[做搞用上要买续办].{0,10}了|砍掉|放弃|搁置|暂停|停掉|取消|采用|选了|选[a-z\d方第]|按.{1,12}[来办走做]|方案|咱们?就|那就|就这个|先[做上不]
        \b(?:go ahead with|hold off|turn(?:ing)? down|is enough|signed off|starting next)\b|放一放|就够了|不去了|再说$|还是[^,]{1,6}$|那[版个家套]$
    """)),
    ("name", any_of(r"""
        \b(?:my|our|the) (?:new |\w+'s )?(?:wife|husband|partner|son|daughter|kid|mum|mom|dad|mother|father|sister|brother|boss|manager|colleague|assistant|accountant|lawyer|doctor|dentist|vet|landlord|editor|designer|client|contact|supplier|co-?founder|intern|cat|dog|puppy|team lead|cto|ceo|pm)\b(?:'s \w+)?(?: (?:at|for|on) [\w ]{1,30})?(?: is|,| will be)
        \b(?:is|'s) (?:my|our|the new)\b|\b(?:in charge of|responsible for|taking over|takes over|reports to|handles|point of contact|means the|i mean the)\b|^(?:i'm|i am) (?:an?|the) (?!bit|little|lot)
        \S叫(?!了|你|醒|外卖|车)\S|负责|对接人|联系人|接手|是(?:我|我们|咱们?)(?:的|家|公司|这边|新)|新来的|^我是(?!不是|想|在|说|真|觉得)|[^百]姓\S|归.{1,6}管|找.{1,6}对接| 叫\S|\bcontact is\b|, by the way
        我(?:们|家)?的?(?:老婆|老公|太太|爱人|儿子|女儿|[爸妈哥姐弟妹]|老板|领导|同事|助理|房东|客户|合伙人|[猫狗])\S{0,4}是
    """)),
    ("value", any_of(rf"""
        \[redacted\]|\S@\w+\.\w|\b\d+\.\d+\.\d+\.\d+\b|\d{{5,}}
        (?:\b(?:is|are|at|costs?|lives?|runs?|expires?|renews?|starts?|ends?|opens?|closes?|now|caps?|limit|port|budget|to|on)\b|'s|[=:]) .{{0,40}}(?:\d|https?:|[~\w]/\w|\b{_DAY}\b|\w\.[a-z]{{2,}})
        ^(?:my|our) [\w' -]{{1,40}} (?:is|are|has|have)\b|\b(?:i|we)(?:'ve|'m|'re| have| am| are| just)? (?:live|work|moved|relocated|based|use|run|own|drive|joined|started|quit|left|hired|away|off|on (?:leave|holiday|vacation))\b
        \b(?:is|are|lives?) (?:kept |stored |hosted |located |now )?(?:in|at|on|under|behind) (?:the|my|our)\b
        (?:是|为|在|[:=]|预算|上限|端口|价格|单价|房租|工资|地址|电话|额度|阈值|版本|最多|不超过).{{0,20}}(?:\d|https?:|[~\w]/\w|{_NUMERAL}+[万千百块元号点天年月个人]|(?:周|星期)[一二三四五六日天]|[a-z]{{3}})
        (?:地址|电话|邮箱|生日|账号|时区|车牌|尺码|域名|抬头)(?:是|:)|我(?:们|家)?(?:现在|目前)?(?:住|在.{{1,12}}(?:工作|上班)|用的是|搬)|(?:放|存|部署|托管)在|到期|{_DAY_ZH}.{{0,10}}(?:出差|休假|请假|开会|上线|不在)
    """)),
)  # fmt: skip

PRECEDENCE: tuple[Kind, ...] = (
    "correction",
    "remember",
    "decision",
    "preference",
    "name",
    "todo",
    "done",
    "value",
)
"""Which kind names a message that holds several."""
