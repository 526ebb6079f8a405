"""Words whose relations a rule turns on, in Chinese and English. English ones are matched by stem."""

OPPOSITES: dict[str, tuple[str, str]] = {
    "approval": (
        "ask approve approval confirm confirmation permission consent sign-off signoff review authorize "
        "authorise okay 确认 批准 审批 审核 同意 点头 请示 询问 问 过目 许可 授权 批复 签字 "
        "拍板 评审 审查 征求",
        "directly straight yourself unattended autonomously 直接 自行 自己 自主 径直 擅自 随意 随便",
    ),
    "hand": ("manual manually hand 手动 手工 人工", "automatic automatically auto automate 自动"),
    "urgency": (
        "immediately instantly promptly asap realtime real-time urgent "
        "立刻 立即 马上 第一时间 实时 即时 当场 随时 秒回 尽快",
        "batch digest later defer postpone wait hold queue 攒 汇总 稍后 延后 推迟 等到 批量 集中 排队",
    ),
    "length": (
        "brief concise short terse succinct minimal 简短 简洁 精简 简明 简要 短 扼要 言简意赅",
        "detailed detail long lengthy thorough verbose exhaustive elaborate comprehensive "
        "详细 详尽 长 展开 长篇 细节 细致",
    ),
    "tone": (
        "formal serious professional 正式 严肃 书面 书面语 严谨 敬语",
        "casual informal playful chatty colloquial joke slang 随性 轻松 口语 口语化 活泼 幽默 俏皮 玩笑",
    ),
    "keeping": (
        "keep retain preserve archive 保留 保存 留存 留着 归档 存档 留",
        "delete remove purge discard erase wipe destroy drop "
        "删除 删掉 删 清理 清空 清除 丢弃 销毁 移除 去掉 清掉",
    ),
    "switch": (
        "enable activate 开启 打开 启用 开着",
        "disable off deactivate 关闭 关掉 禁用 停用 关着",
    ),
    "openness": (
        "public publicly open-source 公开 开源 公网 开放",
        "private privately confidential secret 私有 保密 私密 私下 内网 机密",
    ),
    "liking": (
        "like love prefer enjoy favourite favorite 喜欢 爱 偏好 喜爱 偏爱",
        "hate dislike detest 讨厌 反感 厌恶",
    ),
    "place": (
        "local locally offline on-premises self-hosted 本地 本机 离线 自建 线下",
        "cloud remote hosted online third-party 云端 云 远程 在线 第三方 网盘",
    ),
    "cipher": ("encrypt 加密", "plaintext unencrypted cleartext 明文"),
    "price": ("free 免费", "paid charge fee 收费 付费"),
    "version": (
        "pin freeze frozen lock 锁定 锁 固定 冻结",
        "latest newest upgrade 最新 最新版 升级",
    ),
    "noise": (
        "notify alert ping remind report interrupt disturb 通知 提醒 汇报 报告 打扰 告知 叫醒",
        "silent silently quiet quietly ignore mute 静默 沉默 安静 忽略 静音 悄悄",
    ),
    "retrying": ("retry continue 重试 继续", "stop abort halt 停止 中止 终止 放弃 停下"),
    "accepting": ("accept 接受", "reject refuse decline 拒绝 回绝 婉拒"),
    "order": ("parallel concurrently simultaneously 并行 并发 同时", "sequentially serially 串行 依次 逐个"),
    "naming": ("anonymous anonymize anonymise pseudonym 匿名 脱敏 化名 笔名", "实名 真名"),
}
"""For each question that a rule may decide, the words of its two answers."""

ALTERNATIVES: dict[str, str] = {
    "language": "chinese=中文=汉语=mandarin english=英文=英语 japanese=日语=日文 french=法语 german=德语 "
    "spanish=西班牙语",
    "script": "simplified=简体 traditional=繁体",
    "spelling": "british=英式 american=美式",
    "channel": "email=e-mail=邮件=邮箱 slack telegram discord whatsapp wechat=微信 feishu=lark=飞书 "
    "dingtalk=钉钉 sms=短信 phone=电话 wecom=企业微信=企微",
    "format": "pdf markdown docx html csv excel=xlsx json yaml toml xml",
    "image": "png jpeg=jpg webp svg gif avif",
    "database": "postgres=postgresql mysql sqlite mongodb=mongo mariadb",
    "packages": "npm pnpm yarn bun pip uv poetry conda",
    "programming": "python javascript typescript golang rust java ruby bash php",
    "indent": "tab=制表符 space=空格",
    "merging": "rebase=变基 squash",
    "currency": "usd=dollar=美元 cny=rmb=yuan=人民币 eur=euro=欧元",
    "units": "metric=公制=celsius=摄氏 imperial=英制=fahrenheit=华氏",
    "colour": "red=红色 blue=蓝色 green=绿色 black=黑色 white=白色 yellow=黄色 orange=橙色",
    "theme": "dark=深色=暗色 light=浅色=亮色",
    "orientation": "landscape=horizontal=横版 portrait=vertical=竖版",
    "travel": "train=rail=高铁=火车 plane=fly=flight=飞机 taxi=打车 subway=地铁",
    "daytime": "morning=早上=上午=早晨 afternoon=下午 evening=night=晚上=夜里=夜间=深夜=半夜=凌晨",
}
"""Things of which a rule picks one. `=` joins the names of one thing."""

SETTINGS: dict[str, str] = {
    "environment": "production=prod=生产=线上=正式环境 staging=预发=预发布 test=测试 development=dev=开发 "
    "sandbox=沙箱",
    "side": "internal=内部=对内 external=外部=对外",
    "week": "weekday=workday=工作日=平时 weekend=周末 holiday=节假日=假期",
    "chat": "group=群聊=群里 dm=私聊=私信",
    "tier": "frontend=前端 backend=后端",
    "platform": "公众号 xiaohongshu=小红书 weibo=微博 zhihu=知乎 douyin=抖音 blog=博客 twitter=tweet=推特 "
    "linkedin instagram youtube newsletter mastodon",
    "report": "日报 周报 月报 季报 年报",
    "travel": "domestic=国内=境内 international=overseas=国际=海外=国外=境外",
}
"""Circumstances. Two rules for different ones can both hold."""

FILLER = """
    always must shall need require allow permit fine ok every each use ever only now new default make sure
    go goe put set right away instead rather first before after until whenever case no matter whatever up out
    one per s anyone anybody everyone everything thing way without
    必须 一律 总是 始终 务必 一定 需要 需 须 应该 应 应当 允许 所有 任何 全部 每次 每个 每 用
    使用 采用 统一 默认 只
    只能 只用 先 后 前 之前 之后 以后 以前 今后 时 里 中 上 内 即可 就行 进行 改用 改成 改为
    改到 一次 做 去 来 可 等
    一定要 都要 记得 经过 经 过 由 按 以 放在 放 走 各 其 将 下 好 完 起 现在
"""
"""Words that say how firmly a rule holds, and not what it is about."""
