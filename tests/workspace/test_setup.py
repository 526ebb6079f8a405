"""Finding the workspace, its settings and its clock."""

import subprocess
import sys

import pytest
from support import JIZHU

from jizhu import Memory


def test_the_workspace_is_found_in_order(make_space, tmp_path, monkeypatch):
    named, above, default = make_space("named"), make_space("above"), make_space("home/.openclaw/workspace")
    above.write("MEMORY.md", "")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    assert Memory().path == default.root
    monkeypatch.chdir(above.write("memory/projects/a.md", "").parent)
    assert Memory().path == above.root
    monkeypatch.setenv("JIZHU_WORKSPACE", str(named.root))
    assert Memory().path == named.root
    assert Memory("~/x").path == tmp_path / "home/x"


def test_a_missing_workspace_is_not_made_by_accident(tmp_path):
    done = subprocess.run([*JIZHU, "log", "a", "-w", tmp_path / "typo"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "jizhu init" in done.stderr
    assert not (tmp_path / "typo").exists()


def test_today_is_the_owners(space):
    space.settings('timezone = "Asia/Shanghai"\n[models]\nencoder = "none"\n')
    space.write("memory/2026-03-04.md", "- 修了窑门\n")
    space.at("2026-03-04T18:30Z")
    entry = space.json("log", "买了黏土")
    assert entry["path"] == "memory/2026-03-05.md"
    assert space.line(entry["path"], entry["line"]) == "- [02:30] 买了黏土"
    assert [space.json("recall", day)["hits"][0]["date"] for day in ("今天", "昨天")] == [
        "2026-03-05",
        "2026-03-04",
    ]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('timezone = "Mars/Olympus"', "Asia/Shanghai"),
        ('timezon = "UTC"', "timezon"),
        ("[budgets]\nboot = -1", "budgets.boot"),
        ("language = zh", "line 1"),
    ],
)
def test_a_bad_setting_is_named(space, toml, cause):
    space.settings(toml)
    assert cause in space.json("log", "a", status=1)["error"]["message"]


def test_settings_saved_on_windows(space):
    space.write("jizhu.toml", b'\xef\xbb\xbftimezone = "Pacific/Kiritimati"\r\n')
    assert space.memory.log("a").path == "memory/2026-03-05.md"


@pytest.mark.parametrize("command", [["log", "a"], ["boot"]])
def test_quick_commands_load_nothing_heavy(space, command):
    traced = [sys.executable, "-X", "importtime", *space.command(*command)[1:]]
    lines = subprocess.run(traced, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in loaded
    assert not loaded & {"numpy", "onnxruntime", "fastapi", "mcp", "rjieba"}
