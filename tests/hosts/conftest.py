import os
import tempfile

import pytest
from hosts.transcripts import ClaudeTranscript, CodexTranscript


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, and a PATH with no host on it. A resident process ends when its socket goes."""
    for name in [
        name for name in os.environ if name.startswith(("CLAUDE", "CODEX", "ANTHROPIC", "XDG_CONFIG"))
    ]:
        monkeypatch.delenv(name)
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", str(folder / "bin"))
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        monkeypatch.setenv("XDG_RUNTIME_DIR", sockets)
        yield folder


@pytest.fixture(params=[ClaudeTranscript, CodexTranscript], ids=lambda form: form.host)
def form(request):
    return request.param
