"""The words around a report: those that make it one, those that unmake it, and those that change nothing."""

from typing import Literal

from jizhu.language.units import Units, phrases

Role = Literal[
    "title", "aside", "unknown", "verb",
    "done", "perfect", "result", "me", "copula", "past", "future", "link", "and", "idle",
    "denial", "unreal", "doubt",
]  # fmt: skip

_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS = [*_DAYS, *(f"{week}{day}" for week in ("周", "星期", "礼拜") for day in "一二三四五六日天")]

_ROLES: dict[Role, str] = {
    "done": """完成 搞定 完毕 完工 完事 办妥 了结 收工 ok了 ✅ ✔ ☑ ✓ done finished completed complete
        sorted handled wrapped_up taken_care_of took_care_of dealt_with knocked_out out_of_the_way
        all_set squared_away finalised finalized off_my_plate""",
    "perfect": "了 啦 咯 喽 已 已经 刚 刚刚 刚才 早 早就 早已",
    "result": """完 好 掉 上 妥 过 出 出去 上去 过去 到 到手 进 进去 入 出来 下来 回来 回去 走 清 成功
        干净 通过 到位""",
    "me": "我 我们 咱 咱们 俺 自己 我这边 这边 i we myself me",
    "copula": "is are was were has have had been 's now already just finally",
    "past": f"""今天 今早 今晚 今日 昨天 昨晚 昨日 昨儿 前天 前两天 前几天 上周 这周 本周 周末 早上 上午
        中午 下午 晚上 凌晨 一早 一大早 之前 上 点 today yesterday this_morning this_afternoon
        this_evening last_night earlier last_week this_week weekend morning afternoon evening lunch
        lunchtime noon overnight ago a_while_ago an_hour_ago a_minute_ago days_ago hours_ago minutes_ago
        a_few a_couple_of ages_ago am pm last {" ".join(WEEKDAYS)}""",
    "future": """明天 明早 明晚 明日 后天 下周 下个月 月底 待会 等会 一会 回头 晚点 稍后 马上 改天
        tomorrow tonight later next soon shortly next_week next_month""",
    "link": """给 到 至 用 通过 在 从 按 按照 根据 向 把 将 to for with via through using at on in from
        over after by of into""",
    "and": "和 跟 与 及 以及 还有 、 并 并且 而且 & and plus as_well_as then 然后",
    "idle": """的 地 得 是 也 都 全 全都 全部 就 才 又 均 那 这 那个 这个 那些 这些 那几个 这几个 那篇
        这篇 那条 这条 那份 这份 那张 那件 这件 那笔 那封 那项 那期 那边 那块 那事 个 篇 份 条 件 项 第
        俩 两个 三个 四个 两件 三件 四件 两篇 以下 下面 上面 事 事儿 事情 任务 问题 工作 活 活儿 文章
        笔记 帖子 内容 新 终于 总算 顺利 顺便 顺手 正式 成功 彻底 其实 确实 按时 提前 如期 亲自 直接
        当面 网上 线上 对了 另外 关于 至于 好的 嗯 哦 噢 啊 呀 哈 哟 嘞 哒 呢 耶 嘿 诶 哎 喔 你说的
        你提的 你问的 你提醒的 说的 提到的 汇报一下 说一下 说一声 跟你说 告诉你 同步一下 更新一下 好消息
        进展 进度 汇报 状态 它 们 出门 路上 下班 回家 微信 飞书 钉钉 支付宝 顺丰 这个月 本月 这次 一并
        一起 统统 通通 妥妥 熬夜 加班 抽空 连夜 the a an my our that this these those it them both all
        also too as_well either each following one ones thing things task tasks item items job stuff
        issue bug problem piece article post work new final latest signed damn whole fully successfully
        officially actually totally completely properly online in_person early on_time at_last end up
        out off in btw fyi ok okay yes yep yeah oh hey well right_so also re about by_the_way good_news
        heads_up quick update status just_so_you_know for_the_record as_of thanks lol you_asked_about
        you_mentioned we_discussed as_promised as_planned as_requested like_you_asked like_i_said
        this_month told_you i_told_you two_things three_things news progress went_ahead managed_to
        got_around_to got_round_to are_done_with there back home""",
    "denial": """没 没有 未 不 别 甭 无法 懒得 来不及 忘 忘记 失败 错 差 还差 剩 除了 退回 被退 打回
        驳回 被拒 撤回 撤销 回滚 取消 放弃 白 一半 半 部分 一部分 一点 一些 大半 差不多 差点 几乎 基本
        大致 快 快要 开始 正在 还在 初稿 草稿 提纲 大纲 初版 第1版 本地 % not no never nobody none
        nothing neither nor without cannot yet still forgot forgotten failed fails failing broke broken
        wrong bounced declined rejected reverted rolled_back undone except half halfway partly partially
        part mostly almost nearly barely hardly nowhere staging sandbox 测试环境 测试服 预发
        fully_booked booked_up booked_out sold_out started starting began tried trying attempted being
        outline draft locally some most unpaid unsent unfinished instead""",
    "unreal": """吗 么 嘛 吧 是不是 有没有 是否 能不能 什么 啥 怎么 谁 哪 为什么 多少 几时 如果 要是
        假如 万一 一旦 只要 等 等到 的话 以后 之后 了后 完后 好后 了就 完就 好就 了再 完再 好再 要 需要
        想 打算 计划 准备 会 该 必须 务必 尽快 赶紧 记得 请 麻烦 帮我 帮忙 你 先 希望 争取 以为 本来
        原本 假装 梦 据说 去年 上次 以前 每天 每周 每月 每次 通常 提醒我 告诉我 叫我 通知我 if when once
        unless until whether before will would shall should must need needs want wants wanted going
        gonna plan planning hope hoping wish could can be please pls let remind make_sure ensure you
        your what why how who which thought ready_to ready_for about_to gotta as_soon_as 可以 mondays
        tuesdays wednesdays thursdays fridays saturdays sundays weekends supposed meant pretend imagine
        suppose dreamt dreamed last_year last_time used_to usually always every gets getting saying say""",
    "doubt": """好像 应该 可能 大概 也许 估计 似乎 貌似 或许 听说 说 我记得 印象 觉得 感觉 算 算是 或
        或者 think believe guess maybe probably perhaps apparently supposedly seems looks_like sure
        might may heard said says told_me claims basically pretty_much kind_of sort_of or hopefully""",
}

# Of two roles, the earlier is the likelier.
_WORDS: dict[Units, Role] = {
    phrase: role for role, listed in reversed(_ROLES.items()) for phrase in phrases(listed)
}
_WORDS |= dict.fromkeys(
    phrases("no_problem no_problems no_issues without_a_hitch 没问题 不错 不容易"), "idle"
)
_LONGEST = max(map(len, _WORDS))


def word_at(units: Units, at: int) -> tuple[Role, int] | None:
    """The role and length of the longest entry that starts here."""
    for length in range(min(_LONGEST, len(units) - at), 0, -1):
        if role := _WORDS.get(units[at : at + length]):
            return role, length
    return None
