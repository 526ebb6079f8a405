"""What comes along from OpenClaw's own memory, and what install says does not."""

import sqlite3
import stat
from contextlib import closing

import pytest

from jizhu.hosts.openclaw.takeover import carry_extra_paths, losses
from jizhu.models.keys import drop_keys, keep_keys, key_for
from jizhu.workspace import Workspace

PLAIN = {"memory": {}, "agents": {}, "plugins": {}}
SERVICE = '[models.chat]\nurl = "http://127.0.0.1:9/v1"\nmodel = "m"\nkey_env = "KILN_KEY"\n'


def test_extra_paths_come_along_once_for_each_agent(make_space):
    home, work, broken = (make_space(name) for name in ("home", "work", "broken"))
    home.settings('# Mine\nextra_paths = ["~/notes"]\n[models]\nencoder = "none"\n')
    work.settings('[models]\nencoder = "none"\n')
    broken.settings("timezone = 5")
    own = {"memory": {"search": {"extraPaths": [{"path": "/srv/notes/", "pattern": "runbooks/**/*.md"}]}}}
    config = PLAIN | {"memory": {"search": {"extraPaths": ["../docs"]}}, "agents": {"entries": {"work": own}}}
    workspaces = {space.root.name: Workspace(space.root) for space in (home, work, broken)}
    changed, [warning] = carry_extra_paths(config, workspaces)
    assert (len(changed), "agent broken" in warning, home.read("jizhu.toml")[:7]) == (2, True, "# Mine\n")
    assert workspaces["home"].settings.extra_paths == ("~/notes", "../docs")
    assert workspaces["work"].settings.extra_paths == ("../docs", "/srv/notes/runbooks/**/*.md")
    assert carry_extra_paths(config, workspaces)[0] == []


def test_install_names_what_was_on_and_nothing_else(tmp_path):
    assert list(losses(PLAIN, ["main"], tmp_path, "memory-core")) == []
    (folder := tmp_path / "agents/main/agent").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "openclaw-agent.sqlite")) as db, db:
        db.execute("CREATE TABLE standing_intents (status TEXT)")
        db.execute("INSERT INTO standing_intents VALUES ('armed'), ('fired'), ('cancelled')")
    search = {"provider": "gemini", "multimodal": {"enabled": True}}
    config = PLAIN | {
        "memory": {"search": search},
        "plugins": {"entries": {"memory-wiki": {"enabled": True}}},
    }
    said = " ".join(losses(config, ["main", "new"], tmp_path, "memory-lancedb"))
    for words in ("memory-lancedb", "jizhu import openclaw", "2 are waiting", "Pictures", "gemini", "wiki"):
        assert words in said


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path / "home"


def test_a_key_reaches_a_service_and_no_other_reader_or_address(space, home, monkeypatch):
    space.settings(SERVICE)
    workspace = Workspace(space.root)
    assert "KILN_KEY, which is not set" in keep_keys("openclaw", [workspace])[1][0]
    monkeypatch.setenv("KILN_KEY", "first")
    assert "KILN_KEY" in keep_keys("openclaw", [workspace])[0][0]
    [file] = (path for path in home.parent.rglob("*") if path.is_file() and b"first" in path.read_bytes())
    assert (file.is_relative_to(home), stat.S_IMODE(file.stat().st_mode)) == (True, 0o600)
    monkeypatch.setenv("KILN_KEY", "second")
    assert key_for(workspace.settings.models.chat) == "second"
    monkeypatch.delenv("KILN_KEY")
    assert keep_keys("openclaw", [workspace]) == ([], [])
    assert key_for(workspace.settings.models.chat) == "first"
    space.settings(SERVICE.replace(":9/", ":10/"))
    assert key_for(workspace.settings.models.chat) is None
    assert (len(drop_keys("openclaw")), file.exists()) == (1, False)
