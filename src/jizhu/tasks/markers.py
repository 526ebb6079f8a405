"""The words, emoji and boxes with which people say how a task stands, and what a heading means."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from jizhu.language.dates import MONTH, WEEKDAY
from jizhu.text.normal import bare, fold, heading_key
from jizhu.text.patterns import regex

Status = Literal["open", "doing", "blocked", "done", "cancelled"]
FINISHED: tuple[Status, ...] = ("done", "cancelled")


def _spread(table: dict[Status, str]) -> dict[str, Status]:
    return {sign: status for status, signs in table.items() for sign in signs}


BOXES = _spread(
    {"open": " \u3000\xa0>?", "doing": "~/", "blocked": "!", "done": "xXｘ×✓✔√✅", "cancelled": "-"}
)
EMOJI = _spread(
    {
        "open": "⬜🔲☐□🆕",
        "doing": "🔄🔁🏃🔨🛠▶👀",
        "blocked": "⏸⛔🛑❌❎✗⚠",
        "done": "✅✔☑✓",
        "cancelled": "🚫🗑",
    }
)
# These mean different things on different boards, so a section's heading overrules them.
VAGUE_EMOJI = _spread({"open": "⏳⌛🕐⏰📋📝📌💤⚪🔴🟠🔵🟢🔥❗❓", "doing": "🟡🚧"})
ANY_EMOJI = f"[{''.join([*EMOJI, *VAGUE_EMOJI])}]\ufe0f?"


class Spelling(NamedTuple):
    box: str
    emoji: str
    zh: str
    en: str


SPELLINGS: dict[Status, Spelling] = {
    "open": Spelling(" ", "⬜", "待办", "to do"),
    "doing": Spelling("~", "🔄", "进行中", "in progress"),
    "blocked": Spelling("!", "⛔", "受阻", "blocked"),
    "done": Spelling("x", "✅", "已完成", "done"),
    "cancelled": Spelling("-", "🚫", "已取消", "cancelled"),
}

_QUEUE = (
    "to ?dos?|open|pending|next(?: up| steps?| actions?)?|up next|queued?|planned|new|inbox|upcoming|ready"
    "|not (?:yet )?(?:started|done|finished|completed?)|unfinished|incomplete|outstanding"
    "|待办|待处理|待开始|待做|待完成|待执行|未开始|未完成|没完成|排队中?|计划中?|接下来|下一步|要做|收件箱"
)
_ELSEWHEN = (
    "backlog|later|someday|maybe|icebox|urgent|important|critical|(?:high|medium|low|top)(?: priority)?"
    "|p[0-4]|priorit(?:y|ies)|以后再说|以后|将来|不急|紧急|重要|[高中低]优先?级?|优先级?|长期|短期"
)
_WORDS: dict[Status, re.Pattern[str]] = {
    "open": regex(f"{_QUEUE}|{_ELSEWHEN}"),
    "doing": regex(
        "in[ -]?progress|in flight|doing|wip|ongoing|started|running|underway|working(?: on)?|active|now"
        "|(?:in |under |needs )?review|testing|进行中|正在进行|正在做|在做|处理中|执行中|开发中|测试中"
        "|审核中|待审核?|待验收|已开始|部分完成"
    ),
    "blocked": regex(
        "blocked|blockers?|stuck|(?:a?waiting)(?: on| for)?(?: others| input| reply)?|on hold|paused|stalled"
        "|failed|卡住了?|已?阻塞|受阻|已?暂停|已?搁置|挂起|等待中?|等待?回复|待确认|失败"
    ),
    "done": regex(
        "done|completed?|finished|closed|resolved|fixed|shipped|published|delivered|archived?"
        "|已?完成了?|已?做完了?|已?搞定了?|已办|已解决|已修复|已发布|已上线|已交付|已关闭|已结束|已?归档"
    ),
    "cancelled": regex(
        "cancell?ed|dropped|abandoned|won'? ?t (?:do|fix)|wontfix|已?取消了?|已?放弃了?|已?作废|不做了?"
    ),
}
_STILL_OPEN = regex(
    r"\d ?%|\d/\d|\b(?:half|partly|partially|almost|but|except|when|once|by)\b|一半|部分|但|后|前|度"
)
_TIMES = (
    rf"today|tomorrow|yesterday|(?:this|last|next) (?:week|month)|{WEEKDAY}"
    rf"|(?:{MONTH})(?= \d)|week(?= \d)|\d+"
)
_FILLER = regex(
    rf"\b(?:tasks?|items?|list|board|work|my|our|current(?:ly)?|recent(?:ly)?|daily|long (?:term|running)"
    rf"|{_TIMES})\b"
    r"|任务|事项|清单|列表|看板|工作|事情?|我的|的|当前|目前|活跃|最近|近期"
    r"|[今明昨每][天日]|[本这上下][周月]|\d+[年月日号]?"
)
_RULES = regex(
    "(?:board |house |update )?(?:rules?|format|legend|key|template|examples?|usage"
    "|conventions?|instructions?)"
    "|how (?:to use|this works?|it works).*|(?:使用|更新|维护|填写|状态|格式)?"
    "(?:规则|格式|图例|模板|示例|说明|约定|规范|方法)"
)
_NOTES = regex(
    r"(?:^|(?<= ))(?:notes?|rules?|links?|references?|resources|context|background|log"
    r"|history|changelog|contacts"
    r"|summary|overview|stats|statistics|decisions|lessons(?: learned)?|tips"
    r"|about|ideas|schedule|jobs|cron|retain)$"
    r"|(?:备注|笔记|规则|说明|链接|参考|资料|背景|日志|记录|历史|联系人"
    r"|总结|概览|统计|决定|教训|注意|原则|想法|定时)$"
)
_TO_DO_LIST = regex(
    r"(?:.* )?(?:to ?dos?|action items)(?: list| items)?"
    r"|(?:(?:open|active|current|pending|outstanding) )?tasks?(?: list)?"
    r"|.{0,4}待办.{0,8}|(?:当前|未完成的?|进行中的?)?任务(?:清单|列表)?|未完成(?:事项)?"
)
_PROCEDURE = regex(
    r"(?:^|(?<= ))(?:steps|procedures?|protocol|routine|runbook|playbook|process"
    r"|workflow|guide|instructions)$"
    r"|^(?:how to|when(?:ever)?|if|on (?:re)?(?:start|boot|wake)\w*"
    r"|after (?:a |each |every )?(?:restart|crash|compaction))\b"
    r"|(?:步骤|流程|指南|手册|须知)$|^(?:如何|怎[么样]|每次)|(?:重启|启动|崩溃|压缩)[后时]"
)
_IDLE = regex(
    r"(?:nothing|none|no (?:\w+ )?(?:tasks?|jobs?|work))(?: (?:is |currently )?\w+){0,3}|idle|all clear"
    r"|(?:目前|当前)?(?:空闲中?|暂?无|(?:暂?无|没有).{0,6}(?:任务|事项|工作))"
)
_ASIDE = regex(r"[(（][^()（）]*[)）]")
_PLACEHOLDER = regex(
    r"|none(?:yet|rightnow|currently|atthemoment)?"
    r"|nothing(?:yet|here|pending|blocked|rightnow|inprogress)*|na|nil|tbd"
    r"|empty|no(?:active|open|pending|current|blocked)?(?:tasks?|items?|blockers)(?:yet|rightnow)?"
    r"|(?:目前|当前|暂时)?(?:暂?无|没有)(?:进行中|待办|活跃)?的?(?:任务|事项)?|空|待补充|待添加"
)
STAMP = regex(
    r"^\W*(?:last[ -]updated?|updated(?: at| on)?|(?:最[后後近]|上次)更新|更新(?:时间|時間|于))\W+\d", re.I
)
POINTER = regex(r"(?:moved to|now (?:lives? )?in|^see|[移迁搬][到至]|^详?见).*\.md\b", re.I)

Field = Literal["title", "id", "serial", "status", "project", "owner", "due", "updated", "other"]
_FIELDS: dict[Field, str] = {
    "title": "task tasks taskname title item todo what name action "
    "任务 任务名 任务名称 事项 待办 待办事项 标题 名称 内容",
    "id": "id taskid ticket 编号 任务编号 任务id",
    "serial": "no 序号",
    "status": "status state done 状态 当前状态 完成 完成情况",
    "project": "project 项目 所属项目",
    "owner": "owner assignee who assignedto agent 负责 负责人 执行人 执行者",
    "due": "due duedate deadline by eta 截止 截止日期 截止时间 期限 ddl",
    "updated": "updated lastupdated lastupdate 更新 更新时间 最后更新",
    "other": "next nextstep nextsteps priority progress goal started created blocker description note notes "
    "下一步 优先级 进度 目标 开始时间 创建时间 描述 备注",
}
_FIELD_NAMED = {name: field for field, names in _FIELDS.items() for name in names.split()}


def field_named(label: str) -> Field | None:
    return "serial" if label.strip() == "#" else _FIELD_NAMED.get(bare(label))


@lru_cache(maxsize=4096)
def status_named(text: str) -> Status | None:
    """The status that the text names, if it says nothing else."""
    key = " ".join(re.findall(r"[^\W_]+", fold(text))) if len(text) < 40 else ""
    return next((status for status, words in _WORDS.items() if words.fullmatch(key)), None)


def status_described(text: str) -> Status | None:
    """The status in a cell or field, where other words may follow, as in "🟡 waiting for the quote"."""
    if box := re.fullmatch(r"\W*\[(.)\]\W*", text):
        return BOXES.get(box[1])
    signs = [EMOJI[sign] for sign in text if sign in EMOJI]
    words = re.sub(r"^[\W_]+", "", fold(text))
    found = [(hit, status) for status, known in _WORDS.items() if (hit := known.match(words))]
    for hit, status in sorted(found, key=lambda pair: -pair[0].end()):
        rest = words[hit.end() :]
        if status == "done" and _STILL_OPEN.search(rest) and "done" not in signs:
            return "doing"
        # "完成初稿" and "finished the outline" tell of a step, not of the task.
        if not re.match(r" ?(?!on |at )[^\W\d_]" if status in FINISHED else "[a-z]", rest):
            return status
    if percent := re.match(r"(\d{1,3}) ?%", words):
        return {"0": "open", "100": "done"}.get(percent[1], "doing")  # type: ignore[return-value]
    return next(iter([*signs, *(VAGUE_EMOJI[sign] for sign in text if sign in VAGUE_EMOJI)]), None)


class Meaning(NamedTuple):
    """What a heading says of the lines below it."""

    kind: Literal["status", "list", "rules", "notes", "name"]
    status: Status = "open"
    is_queue: bool = False
    """Whether a new task belongs here, rather than under "Urgent" or "Someday"."""


@lru_cache(maxsize=1024)
def heading_meaning(heading: str) -> Meaning:
    text = _ASIDE.sub(" ", heading[:200])
    if STAMP.match(text) or fold(text).strip() == "active tasks":
        return Meaning("list")
    for part in (text, re.split(r"[/&|—:：]| - | and ", text)[0] if re.search("[/&|]| and ", text) else text):
        key = " ".join(_FILLER.sub(" ", heading_key(part)).split())
        if status := status_named(key) or status_named(key.replace(" ", "")):
            if key == "active" and "task" in fold(text):
                return Meaning("list")
            return Meaning("status", status, re.search(_QUEUE, key) is not None and status == "open")
    key = " ".join(_FILLER.sub(" ", heading_key(text)).split())
    if not key or key in ("projects", "项目"):
        return Meaning("status", "done") if "✅" in text else Meaning("list")
    if _RULES.fullmatch(key):
        return Meaning("rules")
    return Meaning("notes" if _NOTES.search(key) else "name")


def is_procedure(heading: str) -> bool:
    """Whether the list below a heading says how something is done, and not what is to be done."""
    return _PROCEDURE.search(heading_key(_ASIDE.sub(" ", heading[:200]))) is not None


def is_idle(status: str) -> bool:
    """A status such as "nothing running" says that there is no task."""
    return _IDLE.fullmatch(heading_key(_ASIDE.sub(" ", status[:200]))) is not None


def is_to_do_heading(heading: str) -> bool:
    """Whether a section of MEMORY.md is its to-do list."""
    return _TO_DO_LIST.fullmatch(heading_key(_ASIDE.sub(" ", heading[:200]))) is not None


def is_placeholder(text: str) -> bool:
    return len(text) < 60 and _PLACEHOLDER.fullmatch(bare(text)) is not None
