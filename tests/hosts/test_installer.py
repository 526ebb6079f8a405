"""What the installer says when it cannot start. The rest is tested with a gateway, in test_openclaw.py."""

import pytest


@pytest.mark.parametrize("command", ["install", "status", "uninstall"])
def test_a_missing_openclaw_is_named_with_its_remedy(plain_space, monkeypatch, tmp_path, command):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "npm install -g openclaw" in plain_space.run("openclaw", command, status=1).stderr


def test_an_old_openclaw_is_refused(plain_space, monkeypatch, tmp_path):
    (tmp_path / "openclaw").write_text("#!/bin/sh\necho OpenClaw 2026.2.26\n")
    (tmp_path / "openclaw").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "2026.2.26. Run `openclaw update`" in plain_space.run("openclaw", "install", status=1).stderr
