"""The wording by which a conversation shows a problem, its fix, a proposal, a result or what comes next.

Patterns read folded text, as in `cues`.
"""
# ruff: noqa: E501

from jizhu.language.message_cues import any_of
from jizhu.text.patterns import regex

PROBLEM = any_of(r"""
    \b(?:errors?|fail\w*|broken?|crash\w*|bugs?|down|stuck|hang(?:s|ing)|tim(?:es?|ed|ing) ?outs?|slow|missing|blank|refused|leak\w*|outage|problem|issue|wrong|full|expired|bounc\w+|[45]\d\ds?)\b
    \b(?:not|stopped|isn't|aren't) (?:\w+ing)\b|\b(?:can't|cannot|won't|doesn't|didn't|couldn't|unable to) (?!wait|think|believe|matter)\w+
    报错|出错|失败|[挂崩坏断卡满]了|故障|异常|超时|问题|不通|[打连登收发起跑用看访问][不没][开上到出来了动]|没反应|不工作|不生效|太慢|很慢|丢了|乱码|白屏|过期|宕机|怎么回事|(?<!\d)[45]0\d(?!\d)
""")
LOOKING = any_of(r"""
    \b(?:check|look|try|fix|debug|investigate|logs?|again)\b
    [查看试修]|日志
""")
CAUSE = any_of(r"""
    \b(?:root cause|the (?:cause|culprit|reason|problem|issue|bug) (?:was|is)|caused by|turn(?:s|ed) out|was due to|found (?:it|the|that)|traced it|because)\b|^(?:cause|reason|diagnosis):
    原因|根因|是因为|由于|导致|造成|问题[出在是]|原来是|查到了|找到了|定位到|发现
""")
FIX = any_of(r"""
    \b(?:fixed|solved|resolved|patched|repaired|the (?:fix|solution|workaround) (?:was|is)|work(?:s|ing) (?:again|now)|now (?:works|passes|loads)|back (?:up|online|to normal)|recovered)\b|^(?:fix|solution|workaround):
    修好|修复|解决|恢复(?![演测])|正常了|(?:就|后|现在)好了|通了|可以了|不再报|能(?:打开|访问|用|登录)了
""")
RESULT = any_of(r"""
    (?:^|\b(?:i|we)(?:'ve| have)? (?:just |also |now |already )?|\band )(?:finished|completed|published|posted|sent|deployed|merged|shipped|submitted|renewed|booked|paid|ordered|migrated|moved|upgraded|updated|installed|configured|created|added|removed|deleted|changed|switched|raised|lowered|increased|reduced|replaced|restarted|rolled back|reverted|set|wrote|written|saved|uploaded|resized|renamed|scheduled|enabled|disabled|cleared|rotated)\b \S
    \b(?:is|are|was|were|has been|have been) (?:now |all |successfully )?(?:done|finished|complete|completed|published|posted|sent|deployed|merged|live|submitted|migrated|renewed|uploaded|saved)\b|^done\b.{12}
    已经?(?:把|将|成功|全部)?.{0,24}(?:完成|发布|发出|发送|部署|上线|合并|提交|续|迁|升级|更新|安装|配置|创建|添加|加上|删|改|切|调|换|重启|回滚|保存|上传|设|清理|导出|写)
    [改调换切迁升加补][成为到上].{1,30}了|(?<![太就可最真])[完好]了(?:[,。!]|$)|搞定|完成了|上线了|发布了|发出去了
""")
UNSETTLED = any_of(r"""
    \b(?:if|might|may|maybe|perhaps|probably|possibly|could|would|should|will|'ll|going to|let me|once|trying|not yet|yet to|still|couldn't|can't|cannot|haven't|hasn't|isn't|wasn't|didn't (?:help|work|fix)|not (?:been )?(?:fixed|solved|resolved|done))\b
    如果|可能|也许|或许|大概|估计|建议|试试|尝试|正在|准备|打算|还没|尚未|[没未]能?(?:有)?(?:解决|修|恢复|完成|找到|发现)|仍然|还是不|我来|我先|我去|我会|看看|看一下|查一下
""")
ABOUT_MEMORY = any_of(r"""
    \b(?:noted|good to know|i'll remember|keep (?:that|it) in mind|(?:saved|added|wrote|written) (?:that|it|this) (?:down|(?:to|in) (?:my )?(?:memory|notes)))\b
    记住了|记下了|我会记|已记[录下住]
""")
PROPOSAL = any_of(r"""
    \b(?:i(?:'d| would)? (?:suggest|recommend|propose)|my (?:suggestion|recommendation)|how about|(?:shall|should) we|we (?:should|could)|the best option is)\b
    建议|推荐|要不(?:要)?(?:我们|咱们|就|改|换|用)|不如|可以考虑|最好
""")
AGREEMENT = any_of(r"""
    ^\W*(?:(?:ok(?:ay)?|yes|yeah|yep|sure|agreed|great|good|fine|perfect|sounds good|go ahead|do (?:it|that)|let's do (?:it|that)|(?:let's )?go with (?:it|that)|please|thanks)\b\W*)+$
    ^\W*(?:(?:好的?|行|可以|同意|没问题|嗯+|就这[么样][办定做]?|就这个|听你的|就?按你说的[来办做]?|吧|了)\W*)+$
""")
NEXT_STEP = any_of(r"""
    ^(?:the )?next(?: steps?| up)?(?:[:,]| is| are| i| we)|\b(?:next,? (?:i|we)(?:'ll| will| need)|(?:i|we)(?:'ll| will) .{3,80} next\b|then i(?:'ll| will)|(?:still|left|remaining) to do|what(?:'s left| remains)|the next step)|^(?:remaining|to-?do):|\bnext step\b
    下一步|接下来|下面(?:我|要)|然后我[会再去]|还剩|剩下的?(?:是|就是|:)|还差
""")
IN_HAND = any_of(r"""
    \b(?:(?:i|we)(?:'m|'re| am| are) (?:now |currently |still )?(?:working on|in the middle of|halfway|partway)|currently \w+ing)\b|^(?:current task|working on|in progress)\b
    (?:当前|现在|目前)的?任务|(?:^|我们?|现在|目前)正在|现在在做|[做写改跑]到(?:一半|第)|[了到]一半|完成了? ?\d+ ?[/%]
    \b\d+ (?:of|out of) (?:the )?\d+\b|\bso far\b
""")
UNDERTAKING = any_of(r"""
    \b(?:i(?:'ll| will)(?! remember| keep)|let me(?! know)|on it|starting|looking into|still (?:fail|brok|not|need)\w*|not yet|(?:couldn't|can't|haven't) (?:fix|find|finish)\w*)\b
    我[来先去]|这就|马上|开始|还没|尚未|仍然
""")
BEFORE_THE_NEXT_STEP = regex(
    r"(?i)[,;，；] ?(?=下一步|接下来|还剩|还差|(?:and )?(?:the )?next(?: step|,| i\b| we\b))"
)
ASSIGNMENT = any_of(r"""
    ^(?:please |can you |could you |i need you to |i want you to |help me |let's |we need to |(?:your|the|today's) (?:task|job) is )
    ^(?:请你?|麻烦你?|帮我|帮忙|给我|你来|你去|把|开始|我们来|咱们来|今天(?:要|的任务|把)|现在(?:开始|来|把))
""")
