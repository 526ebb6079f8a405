"""A workspace that format version 1 wrote, with every stored format, opens whole.

`local` is its `.jizhu/`, `hub.bundle` its hub, and `test-key.txt` opens nothing but its one invented secret.
"""

import shutil
import subprocess
from pathlib import Path

import pytest

from jizhu.search.usage import Usage
from jizhu.workspace import Workspace

STORED = Path(__file__).with_name("stored") / "v1"


@pytest.fixture
def memory(space, tmp_path, monkeypatch):
    shutil.copytree(STORED / "workspace", space.root, dirs_exist_ok=True)
    shutil.copytree(STORED / "local", space.root / ".jizhu")
    subprocess.run(
        ["git", "clone", "--quiet", "--mirror", STORED / "hub.bundle", tmp_path / "hub.git"], check=True
    )
    for path in ("jizhu.toml", ".jizhu/sync/state.json"):
        space.write(path, space.read(path).replace("HUB_ADDRESS", str(tmp_path / "hub.git")))
    key = Path(shutil.copy(STORED / "test-key.txt", tmp_path))
    key.chmod(0o600)
    monkeypatch.setenv("JIZHU_KEY_FILE", str(key))
    space.at("2026-03-10T12:00")
    return space.memory


@pytest.mark.parametrize(
    ("query", "kind", "path"),
    [
        ("密封条", "note", "memory/archives/2026-01/2026-01-05-kiln.md"),
        ("1280", "world", "memory/archives/2026-01/2026-01-05.md"),
        ("night", "opinion", "memory/2026-03-02.md"),
        ("thermocouple", "activity", "memory/2026-03-02.md"),
        ("Hall B", "note", "MEMORY.md"),
        ("周四开窑", "rule", "MEMORY.md"),
        ("批发", "decision", "bank/decisions.md"),
        ("干透", "lesson", "bank/lessons-learned.md"),
        ("停电", "incident", "shared-knowledge/history/incidents.md"),
        ("运费", "message", "memory/journal/2026-03-02.md"),
        ("长石", "knowledge", "memory/shared/knowledge-base.json"),
        ("cone", "snippet", "memory/shared/snippets.json"),
        ("supplier", "account", "memory/shared/accounts.md"),
    ],
)
def test_each_kind_of_note_is_recalled(memory, query, kind, path):
    result = memory.recall(query, kind=kind)
    assert (result.hits[0].path, result.warnings) == (path, [])


def test_versions_keep_their_ids(memory):
    versions = memory.history("MEMORY.md:6").versions
    assert [(v.text, str(v.until), v.why) for v in versions] == [
        ("周二开窑", "2026-03-04", "电价"),
        ("周四开窑", "None", None),
    ]
    assert memory.recall("side gate").verdict == "none"


def test_records(memory):
    assert [(task.title, task.status) for task in memory.task_list().tasks] == [
        ("Photograph the teapots", "open"),
        ("修转盘", "doing"),
    ]
    assert "订釉料" in memory.get("memory/daily-tasks/2026-03-02.md").text
    assert [(entry.title, entry.tags) for entry in memory.kb_list().entries] == [
        ("Celadon", ["glaze"]),
        ("旧配方", ["釉料"]),  # cold, and so last
    ]
    assert [snippet.value for snippet in memory.snippet_list().snippets] == ["kiln start --cone 9"]
    assert [project.name for project in memory.project_list().projects] == ["kiln"]
    assert memory.entity("陶窑").page == "bank/entities/陶窑.md"
    assert memory.secret_get("supplier").value == "not-a-real-one"
    assert "以后报价都含运费" in memory.boot().text


def test_what_was_published_stays_locked(memory):
    refusals = [memory.publish_claim("blog", title) for title in ("青瓷 入门", "glaze notes")]
    assert [(refusal.granted, refusal.state) for refusal in refusals] == [
        (False, "published"),
        (False, "claimed"),
    ]


def test_judgements_and_usage_stand(memory):
    assert not [pair for pair in memory.conflict_list().conflicts if "茶杯" in pair.a.text]
    usage = Usage(Workspace(memory.path))
    assert (str(usage.counting_since()), usage.unanswered()[0].question) == ("2026-01-05", "zebra crossing")


def test_it_syncs_with_its_hub_and_upkeep_has_nothing_to_redo(space, memory):
    before = space.files()
    synced = memory.sync()
    assert (synced.pulled, synced.pushed, synced.conflicts) == (0, 0, ["shared-knowledge/standards/rules.md"])
    assert memory.reflect().warnings == []
    assert {
        path: data for path, data in space.files().items() if not path.startswith(".jizhu-backup/")
    } == before
