import json
import subprocess
import sys

import pytest
from support import REPOSITORY


@pytest.mark.slow
def test_killed_writers_lose_and_tear_nothing():
    command = [sys.executable, REPOSITORY / "benchmarks/kills.py", "--kills", "40"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["acknowledged"] > 20
