"""A year of use with nightly upkeep, on a clock set by JIZHU_NOW.

uv run python benchmarks/year.py [--language zh] [--days 365] [--hot 2000] [--keyword-only] [--keep DIR]

Each day the owner talks, facts are remembered and logged, rules are added and changed, tasks come and go,
and MEMORY.md is added to by hand. Each night runs tidy, slim and reflect. Prints one JSON object, and
exits with 1 if a promise was broken.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import NamedTuple

from jizhu import Memory
from jizhu.text.tokens import count_tokens

WORDING = {
    "en": {
        "start": "# MEMORY\n\n## Identity\n- I am Pip, Mara's assistant.\n\n## Red lines\n"
        "- Never wipe a disk.\n\n## Money\n- Any refund needs Mara's approval.\n",
        "syllables": ("Bal Cor Dun Fen Gar Hol Jas Kel Lum Mor Nev Orm Pel Quil Ros Tam",
                      "a e i o u ar en il",
                      "bury cott dale ford gate holm ley mere ness port rigg stow thorpe vale wick worth"),
        "fact": ("{name} pays {value} dollars a month for support", "how much does {name} pay for support"),
        "log": ("The {name} server moved to port {value}", "which port is the {name} server on"),
        "said": ("Remember that the {name} door number is {value}", "what is the door number at {name}"),
        "core": ("The {name} account number is {value}", "account number of {name}"),
        "hand": ("{name} orders clay in lots of {value} kilos", "how much clay does {name} order"),
        "rule": ("Keep the {name} queue under {value} jobs", "how long may the {name} queue get"),
        "habit": ("From now on always cap {name} exports at {value} rows", "row cap for {name} exports"),
        "decision": ("We chose plan {value} for {name}", "which plan did we choose for {name}"),
        "knowledge": ("Restart {name} by sending signal {value}", "how do I restart {name}"),
        "task": "Send the quote to {name}",
        "incident": "Problem: the {part} filled up\nCause: {name} left old files behind\nFix: deleted them",
        "parts": ("build disk", "mail spool", "photo bucket"),
        "asking": "Remember: ",
        "correction": "No, that's wrong: invoices go out as PDF, not as Word files",
        "chatter": ("thanks!", "HEARTBEAT_OK", "what is on today?"),
        "topics": ("Suppliers", "Customers", "Workshop", "Odds and ends"),
    },
    "zh": {
        "start": "# MEMORY\n\n## 身份\n- 我叫小皮，是马拉的助理\n\n## 红线\n- 绝不清空磁盘\n\n"
        "## 钱\n- 退款必须等马拉批准\n",
        "syllables": ("青 白 赤 苍 碧 紫 金 银 翠 墨 丹 素 玄 黛 橙 绛",
                      "松 柳 鹤 鹿 岚 溪 岩 禾 桐 荷 枫 雁",
                      "堂 阁 坊 庄 轩 斋 居 苑 社 舍 馆 楼"),
        "fact": ("{name}每月付 {value} 元维护费", "{name}的维护费是多少"),
        "log": ("{name}的服务器端口换成 {value}", "{name}的服务器用哪个端口"),
        "said": ("记住，{name}的门牌号是 {value}", "{name}的门牌号是多少"),
        "core": ("{name}的客户编号是 {value}", "{name}的客户编号"),
        "hand": ("{name}每批订 {value} 公斤陶土", "{name}一批订多少陶土"),
        "rule": ("{name}的队列保持在 {value} 条以内", "{name}的队列最多几条"),
        "habit": ("以后{name}的导出一律不超过 {value} 行", "{name}的导出最多几行"),
        "decision": ("{name}选了 {value} 号方案", "{name}选的哪个方案"),
        "knowledge": ("重启{name}要发 {value} 号信号", "怎么重启{name}"),
        "task": "给{name}发报价单",
        "incident": "问题：{part}写满了\n原因：{name}留下了旧文件\n解决：删掉旧文件",
        "parts": ("构建磁盘", "邮件队列", "图片仓库"),
        "asking": "记住：",
        "correction": "不对，发票要发 PDF，不是 Word",
        "chatter": ("谢谢", "HEARTBEAT_OK", "今天有什么安排？"),
        "topics": ("供应商", "客户", "工坊", "杂记"),
    },
}  # fmt: skip
HOT = ("MEMORY.md", "SESSION-STATE.md")
FIRST_DAY = datetime(2026, 1, 5, tzinfo=UTC)


class Fact(NamedTuple):
    kind: str
    name: str
    value: str
    text: str
    question: str


class Life:
    """One owner's days. Every fact has a value of its own, by which it is recognised."""

    def __init__(self, memory: Memory, language: str, seed: int) -> None:
        self.memory, self.words, self.random = memory, WORDING[language], random.Random(seed)
        self.names = ["".join(parts) for parts in product(*map(str.split, self.words["syllables"]))]
        self.random.shuffle(self.names)
        self.values = self.random.sample(range(10_000, 100_000), 20_000)
        self.facts: list[Fact] = []
        self.replaced: list[Fact] = []
        self.open_tasks: list[str] = []

    def fact(self, kind: str, name: str | None = None) -> Fact:
        name, value = name or self.names.pop(), str(self.values.pop())
        text, question = (form.format(name=name, value=value) for form in self.words[kind])
        self.facts.append(Fact(kind, name, value, text, question))
        return self.facts[-1]

    def hit_for(self, fact: Fact):
        hits = self.memory.recall(fact.question).hits
        return next((hit for hit in hits if fact.value in hit.text and hit.status == "current"), None)

    def talk(self, day: int) -> None:
        self.memory.turn(self.random.choice(self.words["chatter"]))
        self.memory.turn(self.fact("said").text)
        if day % 4 == 0:
            self.memory.turn(self.words["asking"] + self.fact("habit").text)
        if day % 17 == 0:
            self.memory.turn(self.words["correction"])

    def take_notes(self, day: int) -> None:
        memory = self.memory
        memory.log(self.fact("log").text)
        if day % 3:
            fact = self.fact("fact")
            memory.remember(fact.text, about=fact.name if day % 9 == 1 else None)
        if day % 5 == 0:
            memory.remember(self.fact("core").text, core=True)
            part = self.random.choice(self.words["parts"])
            report = self.words["incident"].format(part=part, name=self.random.choice(self.facts).name)
            for line in report.split("\n"):
                memory.log(line)
        if day % 7 == 0:
            memory.remember(self.fact("decision").text, kind="decision")
            fact = self.fact("knowledge")
            memory.kb_add(title=fact.name, content=fact.text)
        if day % 3 == 0:
            with (memory.path / "MEMORY.md").open("a", encoding="utf-8") as file:
                file.write(f"\n## {self.random.choice(self.words['topics'])}\n- {self.fact('hand').text}\n")

    def set_rules(self, day: int) -> None:
        if day % 4 == 1:
            self.memory.remember(self.fact("rule").text, kind="rule")
        rules = [fact for fact in self.facts if fact.kind in ("rule", "habit")]
        if day % 3 == 2 and (hit := self.hit_for(old := self.random.choice(rules))):
            self.facts.remove(old)
            self.replaced.append(old)
            self.memory.remember(self.fact(old.kind, old.name).text, kind="rule", replaces=hit.id)

    def work(self) -> None:
        title = self.words["task"].format(name=self.names.pop())
        self.open_tasks.append(self.memory.task_add(title).id)
        while len(self.open_tasks) > self.random.randint(2, 6):
            self.memory.task_done(self.open_tasks.pop(self.random.randrange(len(self.open_tasks))))
        self.hit_for(self.random.choice(self.facts))


def set_clock(day: int, hour: int) -> None:
    os.environ["JIZHU_NOW"] = (FIRST_DAY + timedelta(days=day, hours=hour)).isoformat()


def hot_texts(root: Path) -> list[str]:
    return [(root / name).read_text(encoding="utf-8") for name in HOT if (root / name).exists()]


def night(memory: Memory) -> list:
    return [action for command in (memory.tidy, memory.slim, memory.reflect) for action in command().actions]


def simulate(root: Path, options: argparse.Namespace) -> dict:
    models = '[models]\nencoder = "none"\n' if options.keyword_only else ""
    start = WORDING[options.language]["start"]
    root.mkdir(parents=True)
    (root / "jizhu.toml").write_text(f'timezone = "UTC"\n[budgets]\nhot = {options.hot}\n{models}')
    (root / "MEMORY.md").write_text(start, encoding="utf-8")
    pinned = [line for line in start.split("\n") if line.startswith("- ")]
    evenings, mornings, seconds, actions = [], [], [], []
    stale_days = unpinned_days = repeated_actions = 0
    with Memory(root) as memory:
        life = Life(memory, options.language, options.seed)
        for day in range(options.days):
            set_clock(day, 10)
            life.talk(day)
            life.take_notes(day)
            life.set_rules(day)
            life.work()
            evening = hot_texts(root)
            set_clock(day + 1, 3)
            began = time.perf_counter()
            actions += night(memory)
            seconds.append(time.perf_counter() - began)
            repeated_actions += len(night(memory)) if day % 7 == 6 else 0
            morning = hot_texts(root)
            evenings.append(sum(map(count_tokens, evening)))
            mornings.append(sum(map(count_tokens, morning)))
            stale_days += any(old.value in text for old in life.replaced for text in evening + morning)
            unpinned_days += any(line not in morning[0] for line in pinned)
        missed = [fact.text for fact in life.facts if not life.hit_for(fact)]
        lost_tasks = set(life.open_tasks) ^ {task.id for task in memory.task_list(all=True).tasks}
        passages = memory.status().passages
    kinds = [action.action for action in actions]
    return {
        "broken": {
            "mornings over budget": sum(size > options.hot for size in mornings),
            "days with a replaced rule hot": stale_days,
            "days without a pinned line": unpinned_days,
            "facts not recalled": len(missed),
            "tasks wrongly on or off the board": len(lost_tasks),
            "actions of a second run": repeated_actions,
        },
        "facts": len(life.facts),
        "rules replaced": len(life.replaced),
        "passages": passages,
        "most hot tokens after upkeep": max(mornings),
        "most hot tokens before upkeep": max(evenings),
        "evenings over budget": sum(size > options.hot for size in evenings),
        "live logs": len(list(root.glob("memory/2*.md"))),
        "actions": {kind: kinds.count(kind) for kind in sorted(set(kinds))},
        "median seconds a night, last month": round(statistics.median(seconds[-30:]), 2),
        "missed": missed[:10],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--language", choices=WORDING, default="en")
    for name, default in (("--days", 365), ("--hot", 2000), ("--seed", 1)):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("--keyword-only", action="store_true")
    parser.add_argument("--keep", type=Path, help="make the workspace in this new folder, and leave it there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        result = simulate(options.keep or Path(folder, "workspace"), options)
    print(json.dumps(result, ensure_ascii=False, indent=1))
    sys.exit(any(result["broken"].values()))


if __name__ == "__main__":
    main()
