import pytest

from jizhu.errors import TooSlow, Unavailable
from jizhu.learning.metering import Metered


@pytest.mark.parametrize(
    ("failure", "is_paid_for"), [(TooSlow("响应超时"), True), (Unavailable("The runtime is down."), False)]
)
def test_a_failed_call_is_paid_for_only_if_it_was_too_slow(plain_space, failure, is_paid_for):
    def chat(instructions, prompt):
        raise failure

    with pytest.raises(Unavailable):
        Metered(plain_space.memory.workspace, chat)("Read this.", "Some talk")
    assert (plain_space.memory.learning_status().spent > 0) == is_paid_for
