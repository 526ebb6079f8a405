"""Inputs on which our models are compared with sentence-transformers, and where its outputs are kept."""

from pathlib import Path

from jizhu.models import DEFAULT_ENCODER

FAST_ENCODER = "ibm-granite/granite-embedding-107m-multilingual"
ENCODERS = [DEFAULT_ENCODER, FAST_ENCODER]
REFERENCE = Path(__file__).with_name("reference.json")

QUERY = "备份几点开始?"
TEXTS = [
    "备份每天凌晨三点开始,保留 14 天。",
    "Don't restart web-02 (10.0.3.17:8080) before Mia's OK 🙏",
    "```py\n\tretry(max_attempts=3)  # 繁體字、ｆｕｌｌ width, café\n```",
    # Several local attention windows long.
    " ".join(f"Day {n}: 第 {n * 7} 号机器 backed up {n * n} files." for n in range(18)),
    # Past the token limit.
    " ".join(f"第 {n} 次发布 went out at {n % 24}:00," for n in range(120)),
]
