"""The verbs of everyday tasks. Those of one kind finish the same task, in either language."""

from typing import NamedTuple

from jizhu.language.units import Units, key_of, phrases

_KINDS = {
    "do": """做 弄 搞 干 办 办理 处理 完成 搞定 finish complete do handle sort sort_out deal_with
        take_care_of tackle""",
    "write": """写 撰写 编写 画 设计 制作 准备 整理 录 录制 拍 拍摄 生成 汇总 总结 write write_up
        prepare prep create make design draw record film shoot compile put_together fill_in fill_out 填
        填写""",
    "hire": "招 招聘 雇 hire recruit",
    "restock": "补 补货 进货 restock refill",
    "run": "跑 执行 运行 run rerun execute",
    "draft": "起草 拟 draft outline",
    "build": "开发 实现 搭 搭建 建 创建 新建 build implement develop create make set_up",
    "edit": """剪 剪辑 改 修改 润色 排版 校对 重写 优化 调整 重构 改版 edit revise rewrite polish
        proofread refactor""",
    "send": """发 发送 寄 邮寄 交 提交 递交 上交 交付 转发 送 投 传 上传 申报 报 申请 send email mail
        post submit submission file deliver forward hand_in go_in turn_in drop_off ship upload share
        apply go_out""",
    "publish": "发 发布 发表 推送 推 上线 上架 上传 publish post release launch ship upload go_out go_live",
    "deploy": "部署 上线 发布 发版 deploy release ship roll_out push go_live",
    "fix": "修 修复 修理 维修 解决 改 处理 fix repair resolve solve patch mend debug",
    "pay": """付 支付 付款 缴 缴纳 缴费 交 交费 还 还款 转 转账 打 打款 汇 钱 款 费 费用 结 结清 结算 充
        充值 pay settle payment transfer wire""",
    "renew": "续 续费 续期 续签 续订 续约 续保 renew renewal extend",
    "buy": "买 购买 采购 下单 订 订购 抢 buy purchase order get pick_up grab",
    "book": "约 预约 订 定 预订 预定 挂号 挂 抢 安排 book reserve schedule arrange",
    "call": "打 打电话 打过电话 回电 回电话 联系 沟通 聊 谈 call phone ring contact speak talk reach_out",
    "tell": "通知 告知 催 问 跟进 邀请 tell notify inform ask text message ping email invite chase follow_up",
    "reply": "回 回复 答复 reply answer respond get_back write_back",
    "review": "审 审核 审阅 评审 看 检查 核对 核 过一遍 review check audit go_through go_over look_over",
    "read": "读 阅读 看 read watch",
    "test": "测 测试 验证 验收 test verify",
    "study": "查 排查 调研 研究 分析 investigate research look_into analyse analyze",
    "update": "更新 升级 升 update upgrade bump refresh",
    "change": "换 更换 替换 更新 轮换 改 修改 重置 change replace swap rotate switch reset update",
    "install": """装 安装 配 配置 设置 接 接入 开通 启用 加 添加 install setup configure set_up enable
        add hook_up""",
    "move": "搬 迁 迁移 移 转移 导入 导出 同步 move migrate transfer import export sync",
    "clean": """清 清理 清除 删 删除 打扫 收拾 整理 洗 扔 倒 clean cleanup clear delete remove tidy
        purge wash empty take_out""",
    "fetch": "取 拿 领 接 收 get pick_up collect fetch",
    "cancel": "取消 退订 注销 退 关 关闭 停 cancel unsubscribe close disable turn_off shut_down",
    "return": "还 归还 退 退货 return give_back take_back send_back",
    "decide": "定 确定 决定 敲定 选 确认 decide choose pick confirm finalise finalize",
    "issue": "开 开具 出",
    "meet": "开 召开 结束 见 参加 面试 拜访 meet hold attend visit see interview",
    "register": "注册 登记 报名 报 register sign_up enrol enroll",
    "sign": "签 签署 签字 签订 盖章 sign",
    "merge": "合 合并 合入 merge land",
    "approve": "批 审批 批准 通过 approve sign_off",
    "back up": "备份 back_up backup",
    "claim": "报销 报 claim expense",
    "print": "打印 打 印 print",
    "scan": "扫 扫描 scan",
    "translate": "翻 翻译 译 translate",
    "archive": "归档 存档 archive",
    "restart": "重启 restart reboot",
    "service": "保养 年检 service",
}
OWN = frozenset({"own"})
"""A title's first word, used as a verb that is in no table."""
ANYHOW = frozenset({"do"})
CONTACT = frozenset({"call", "tell", "reply"})
"""With these, "Mum called" and "王编辑回复了" tell of what the other person did."""
PREPARING = frozenset({"write", "edit", "print", "sign", "review", "test"})
MAKING = frozenset(
    {"write", "build", "send", "publish", "deploy", "fix", "pay", "buy", "book", "install", "run"}
)
"""What finishes a task that is only a noun, such as "Q3 report"."""
DELIVERING = frozenset({"send", "publish", "deploy"})
IMPLIES = {
    "write": {"send", "publish"},
    "draft": {"write", "send", "publish"},
    "install": {"deploy", "build"},
    "edit": {"publish"},
    "build": {"deploy"},
    "study": {"fix"},
    "send": {"approve"},
    "claim": {"approve", "send"},
    "buy": {"book"},
    "pay": {"renew"},
    "renew": {"pay"},
}
"""What has been sent has been written."""

STATES = {
    "live": "publish deploy",
    "out": "publish send",
    "up": "publish",
    "in": "send",
    "ready": "write build edit",
}
"""As in "the post is live"."""

_IRREGULAR = """do:did,done make:made run:ran deal:dealt take:took,taken write:wrote,written draw:drew,drawn
    rewrite:rewrote,rewritten shoot:shot build:built send:sent go:went,gone pay:paid buy:bought get:got
    ring:rang,rung speak:spoke,spoken tell:told give:gave,given choose:chose,chosen meet:met hold:held
    see:saw,seen feed:fed find:found sell:sold bring:brought hang:hung teach:taught throw:threw,thrown
    sweep:swept rerun:reran redo:redid,redone"""
_BASE_OF = {
    past: entry.partition(":")[0] for entry in _IRREGULAR.split() for past in entry.split(":")[1].split(",")
}
UNCHANGING = frozenset({"set", "reset", "put", "read", "proofread", "cut", "shut", "run"})


class Verb(NamedTuple):
    kinds: frozenset[str]
    length: int


def is_past(unit: str) -> bool:
    return unit in _BASE_OF or (unit.endswith("ed") and len(unit) > 4 and not unit.endswith("eed"))


def root_of(unit: str) -> str:
    return key_of(_BASE_OF.get(unit, unit))


def _table() -> dict[Units, frozenset[str]]:
    table: dict[Units, frozenset[str]] = {}
    for kind, listed in _KINDS.items():
        for first, *rest in phrases(listed):
            key = (root_of(first), *rest)
            table[key] = table.get(key, frozenset()) | {kind}
    return table


_VERBS = _table()


def verb_at(units: Units, at: int) -> Verb | None:
    """The longest verb that starts here, in any tense."""
    if units[at : at + 3] == tuple("开发票"):
        return Verb(_VERBS["开",], 1)
    for length in range(min(4, len(units) - at), 0, -1):
        if kinds := _VERBS.get((root_of(units[at]), *units[at + 1 : at + length])):
            return Verb(kinds, length)
    # "Backed the database up" and "picked it up" part the verb from its particle.
    parted = (_VERBS.get((root_of(unit), later)) for unit in units[at : at + 1] for later in units[at + 2 :])
    return next((Verb(kinds, 1) for kinds in parted if kinds and is_past(units[at])), None)
