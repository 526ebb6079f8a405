"""Inputs on which our models are compared with sentence-transformers, and where its outputs are kept."""

from pathlib import Path

import pytest

from jizhu.models import LARGE_ENCODER, SMALL_ENCODER

FAST_ENCODER = "ibm-granite/granite-embedding-107m-multilingual"
ENCODERS = [SMALL_ENCODER, FAST_ENCODER]
EVERY_ENCODER = [
    SMALL_ENCODER,
    *(pytest.param(model, marks=pytest.mark.slow) for model in (FAST_ENCODER, LARGE_ENCODER)),
]
REFERENCE = Path(__file__).with_name("reference.json")

# Where a tokeniser is most likely to go wrong.
AWKWARD = (
    "<table><tr><td>a</td> </tr>\n\n\n<b>x</b> <p>y</p> </p>\t\t\r\n     two  spaces ▁ ▁▁▁ "
    "𠮷𪚥 \x7f\u200b 👩‍👩‍👧 नमस्ते مرحبا Привет こんにちは 안녕 สวัสดี e\u0301 1234567.89" + " " * 40 + "end"
)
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
