import numpy as np
import pytest

from jizhu.errors import Unavailable
from jizhu.models import DEFAULT_JUDGE, local_judge

# From transformers' own DeBERTa, in float32.
REFERENCE = {
    ("晨报里加上天气预报", "晨报不要天气"): 7.64,
    ("Avoid the passive voice", "Write in the active voice"): -4.45,
    ("Backups must be encrypted", "备份不加密，明文存放"): 6.26,
    ("团建每季度一次", "团建预算人均 200 元"): -7.33,
    (
        "Never publish a case study without the client's consent",
        "Get the client's consent before publishing a case study",
    ): -6.71,
}


@pytest.mark.slow
def test_the_judge_agrees_with_the_reference_implementation():
    odds = local_judge(DEFAULT_JUDGE).contradiction(list(REFERENCE))
    np.testing.assert_allclose(odds, list(REFERENCE.values()), atol=0.75)


@pytest.mark.slow
def test_long_and_empty_texts_are_judged():
    odds = local_judge(DEFAULT_JUDGE).contradiction([("窑" * 9000, "kiln " * 9000), ("", "[SEP]")])
    assert np.isfinite(odds).all()


def test_a_model_of_another_kind_is_refused(small_model):
    with pytest.raises(Unavailable, match="not a DeBERTa-v3"):
        local_judge(str(small_model))
