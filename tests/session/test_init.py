import pytest

from jizhu import Memory
from jizhu.errors import BadInput, WriteFailed
from jizhu.text.normal import is_chinese

FILES = [
    *("SOUL.md", "USER.md", "AGENTS.md", "TOOLS.md", "HEARTBEAT.md", "MEMORY.md", "SESSION-STATE.md"),
    *("memory/shared/must-read.md", "memory/projects/index.md"),
    *("memory/shared/knowledge-base.json", "memory/shared/snippets.json"),
]


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_a_new_workspace_is_healthy_and_empty(reading_space, lang):
    assert reading_space.json("init", "--lang", lang) == {"created": FILES}
    memory = reading_space.memory
    assert is_chinese(reading_space.read("SOUL.md")) == (lang == "zh")
    assert (memory.task_list().tasks, memory.kb_list().entries, memory.project_list().projects) == (
        [],
        [],
        [],
    )
    assert [f for f in memory.doctor().findings if f.check not in ("backup", "model")] == []
    assert memory.boot().tokens < 900
    memory.turn("I prefer tea", recall=False)
    assert ("## 偏好" if lang == "zh" else "## Preferences") in reading_space.read("SESSION-STATE.md")


def test_nothing_is_overwritten_or_shadowed(plain_space):
    for path, text in {"SOUL.md": "", "memory.md": "我的记忆", "memory/snippets.json": "{broken"}.items():
        plain_space.write(path, text)
    (plain_space.root / "USER.md").symlink_to("gone.md")
    before = plain_space.files()
    created = plain_space.memory.init().created
    assert set(FILES) - set(created) == {"SOUL.md", "MEMORY.md", "USER.md", "memory/shared/snippets.json"}
    assert before.items() <= plain_space.files().items()
    assert plain_space.memory.init().created == []


def test_the_folder_is_made_and_the_locale_picks_the_language(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")
    Memory(tmp_path / "新 助手" / "a").init()
    assert "## 角色" in (tmp_path / "新 助手/a/SOUL.md").read_text("utf-8")


def test_bad_arguments_are_explained(tmp_path):
    with pytest.raises(BadInput, match="zh or en"):
        Memory(tmp_path).init(lang="../en")
    (tmp_path / "file").touch()
    with pytest.raises(WriteFailed, match="Cannot write"):
        Memory(tmp_path / "file").init()
