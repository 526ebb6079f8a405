"""Invented workspaces of any size, in Chinese and English."""

import itertools
import random
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

PASSAGES_A_FILE = 40

_EN = (
    ["The", "Our", "Mia's", "The old", "The new", "Last week's", "The second", "A spare"],
    ["backup job", "price list", "staging database", "newsletter", "invoice run", "proxy", "cover image"],
    ["failed", "was moved", "was approved", "timed out", "was rewritten", "went live", "was rolled back"],
    ["because the disk was full", "after the upgrade", "at the owner's request", "before the audit"],
)
_ZH = (
    ["新的", "旧的", "上周的", "备用的", "测试环境的", "第二版", "老板要的", "客户的"],
    ["备份任务", "报价单", "数据库", "公众号文章", "对账脚本", "代理配置", "封面图"],
    ["失败了", "迁走了", "通过了审核", "超时了", "重写了一遍", "上线了", "回滚了"],
    ["，因为磁盘满了", "，升级以后才出现", "，是老板要求的", "，赶在审计之前"],
)
_SYLLABLES = ["ka", "lo", "mi", "ren", "su", "tor", "ve", "wi", "zan", "bel", "dun", "fi"]
_CHARACTERS = "青白红云山河松竹梅兰枫溪石桥星月"


def _name(chance: random.Random, chinese: bool) -> str:
    return "".join(chance.choices(_CHARACTERS if chinese else _SYLLABLES, k=3))


def _note(chance: random.Random) -> str:
    chinese, number = chance.random() < 0.5, chance.randrange(10_000)
    words = [chance.choice(options) for options in (_ZH if chinese else _EN)]
    if chinese:
        return f"{_name(chance, True)}那边{''.join(words)}，工单 {number}"
    return f"{' '.join(words)}, says {_name(chance, False).title()} in ticket {number}"


def questions(count: int) -> list[str]:
    chance = random.Random(1)
    return [
        f"{_name(chance, True)}的{chance.choice(_ZH[1])}为什么{chance.choice(_ZH[2])}"
        if index % 2
        else f"what did {_name(chance, False).title()} say about the {chance.choice(_EN[1])}"
        for index in range(count)
    ]


def fill(root: Path, passages: int) -> None:
    """Daily logs of notes that all differ. A larger workspace starts with a smaller one's files."""
    chance = random.Random(0)
    (root / "memory").mkdir(parents=True, exist_ok=True)
    for back in range(passages // PASSAGES_A_FILE):
        day = date(2026, 3, 1) - timedelta(back)
        sections = (
            [f"\n## {hour}:00", *(f"- {_note(chance)}" for _ in range(PASSAGES_A_FILE // 8))]
            for hour in range(10, 18)
        )
        text = "\n".join([f"# {day}", *itertools.chain(*sections), ""])
        (root / f"memory/{day}.md").write_text(text, encoding="utf-8")


def invent_vectors(root: Path) -> None:
    """Fill the index without minutes of embedding. A search takes as long, but finds the wrong notes."""
    import numpy as np

    from jizhu import Memory, models
    from jizhu.search.database import Cache
    from jizhu.search.index import INDEX_FILE, SCHEMA
    from jizhu.search.searcher import Searcher
    from jizhu.search.segment import Column
    from jizhu.search.vectors import Vectors

    encoder, chance = models.local_encoder(models.DEFAULT_ENCODER), np.random.default_rng(0)
    real = encoder.encode([_note(random.Random(seed)) for seed in range(32)])
    workspace = Memory(root).workspace
    with closing(Searcher(workspace)) as searcher, closing(Cache(workspace, INDEX_FILE, SCHEMA)) as cache:
        vectors, keys = Vectors(cache, encoder.name), np.unique(searcher.corpus()[Column.VECTOR_KEY])
        for some in np.array_split(keys, len(keys) // 4096 + 1):
            noise = 0.01 * chance.standard_normal((len(some), real.shape[1]), np.float32)
            vectors.add(some.tolist(), chance.choice(real, len(some)) + noise)
