"""What the installer says when it cannot start. The rest is tested with a gateway, in test_openclaw.py."""

import pytest


@pytest.mark.parametrize("command", ["install", "status", "uninstall"])
def test_a_missing_openclaw_is_named_with_its_remedy(plain_space, monkeypatch, tmp_path, command):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "npm install -g openclaw" in plain_space.run("openclaw", command, status=1).stderr
