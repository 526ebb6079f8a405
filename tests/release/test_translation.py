"""The Chinese catalogue is whole and current, and each reader gets their own language."""

import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from string import Formatter

import pytest
from release import catalogue

from jizhu.errors import BadInput, NotFound
from jizhu.translation import tr

UPDATE = "run: python tests/release/catalogue.py"
CHINESE = "# 记忆\n\n- 发布窗口是周四晚上。\n"
ENGLISH = "# Memory\n\n- The release window is Thursday evening.\n"


@pytest.fixture(autouse=True)
def _no_override(monkeypatch):
    monkeypatch.delenv("JIZHU_LANGUAGE")


@pytest.fixture
def chinese(make_space):
    space = make_space("zh", model=False)
    space.write("MEMORY.md", CHINESE)
    return space


@pytest.fixture(scope="module")
def calls():
    return list(catalogue.calls())


@pytest.fixture(scope="module")
def messages():
    return [message for message in catalogue.read() if message.id]


def fields(text):
    return {field[1:] for field in Formatter().parse(text) if (field[1] or "").isidentifier()}


def test_no_message_is_missing_or_stale(calls, messages):
    assert {message for _, message, _ in calls} == {message.id for message in messages}, UPDATE
    assert [m.id for m in messages if m.fuzzy or not all(catalogue.forms_of(m.string))] == []


def test_the_compiled_catalogue_is_current():
    assert catalogue.MO.read_bytes() == catalogue.compiled(catalogue.read()), UPDATE


def test_a_translation_keeps_the_placeholders_and_commands(messages):
    for message in messages:
        english, chinese = catalogue.forms_of(message.id)[-1], catalogue.forms_of(message.string)[0]
        assert fields(chinese) - {("count", "", None)} == fields(english) - {("count", "", None)}, english
        assert message.pluralizable or fields(chinese) == fields(english), english
        assert set(re.findall("`[a-z][^`]*`", english)) == set(re.findall("`[a-z][^`]*`", chinese)), english


def test_each_call_fills_its_placeholders(calls):
    for path, message, call in calls:
        if call.func.id in ("tr", "trn"):
            named = {name for form in catalogue.forms_of(message) for name, *_ in fields(form)}
            given = {keyword.arg for keyword in call.keywords}
            assert named - ({"count"} if call.func.id == "trn" else set()) == given, f"{path}:{call.lineno}"


def test_a_chinese_workspace_lists_and_undoes_its_changes_in_chinese(chinese):
    assert chinese.run("remember", "窑炉每月检修一次").stdout.startswith("已记住")
    [made] = chinese.json("changes")["changes"]
    assert (made["summary"], made["by"]) == ("记住：窑炉每月检修一次", "owner")
    assert chinese.run("undo", made["id"]).stdout == "已撤销：记住：窑炉每月检修一次\n"
    assert "你: 记住：窑炉每月检修一次（已撤销）" in chinese.run("changes").stdout


def test_findings_and_errors_are_chinese_but_their_codes_and_commands_are_not(chinese):
    chinese.write("MEMORY.md", CHINESE + "- 详见 [手册](bank/gone.md)\n")
    [finding] = [f for f in chinese.json("doctor")["findings"] if f["check"] == "broken-pointer"]
    assert (finding["severity"], finding["message"]) == (
        "warning",
        "有 1 个引用指向不存在的文件：bank/gone.md。",
    )
    assert finding["remedy"].isascii()
    assert chinese.json("undo", "nothing", status=1)["error"] == {
        "code": "not-found",
        "message": "没有编号为 'nothing' 的改动。请从 `jizhu changes` 中选一个。",
    }


def test_a_new_chinese_workspace_is_chinese_from_its_first_change(plain_space):
    assert "工作区在" in plain_space.run("init", "--lang", "zh").stdout
    assert [made.summary for made in plain_space.memory.changes().changes] == ["创建了初始文件"]


def test_the_setting_outranks_the_files_and_the_variable_outranks_both(chinese, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en_US:en")  # as a desktop sets it
    assert chinese.run("changes").stdout == "没有改动。\n"
    chinese.settings('language = "en"\n')
    assert chinese.run("changes").stdout == "No changes.\n"
    monkeypatch.setenv("JIZHU_LANGUAGE", "zh_CN")
    assert chinese.run("changes").stdout == "没有改动。\n"


@pytest.mark.parametrize("settings", [b"language = ", b"colour = 1\n", "# 设置".encode("gbk")])
def test_broken_settings_are_reported_in_the_language_of_the_files(chinese, settings):
    chinese.write("jizhu.toml", settings)
    with pytest.raises(BadInput, match=r"^jizhu\.toml.*请"):
        chinese.memory.remember("窑炉每月检修一次")


def test_files_that_cannot_be_read_leave_messages_english(plain_space):
    plain_space.write("MEMORY.md", CHINESE.encode("utf-16"))
    with pytest.raises(NotFound, match="No change has the id"):
        plain_space.memory.undo("nothing")


def test_threads_in_different_workspaces_keep_their_own_languages(chinese, plain_space):
    plain_space.write("MEMORY.md", ENGLISH)
    both = threading.Barrier(2, timeout=60)

    def say(space):
        with space.memory.workspace.call():
            both.wait()
            said = tr("No changes.")
            both.wait()
        return said, tr("No changes.")

    with ThreadPoolExecutor(2) as pool:
        said = list(pool.map(say, [chinese, plain_space]))
    assert said == [("没有改动。", "No changes."), ("No changes.", "No changes.")]


def test_english_loads_no_catalogue(plain_space):
    plain_space.write("MEMORY.md", ENGLISH)
    script = (
        "import sys, jizhu, jizhu.translation as t\n"
        "with jizhu.Memory(sys.argv[1]).workspace.call():\n"
        "    print(t.tr('No changes.'), t._catalogue.cache_info().misses)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, plain_space.root], text=True)
    assert printed == "No changes. 0\n"


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (ENGLISH + "- 周五下午不要发版\n", "No changes."),
        (
            "- Likes tea\n- Uses pnpm\n- Has a cat\n- Lives in Oslo\n- 周五不发版\n- 女儿叫朵朵\n",
            "No changes.",
        ),
        ("# MEMORY.md\n\n- 周五不发版\n", "没有改动。"),
        (CHINESE + "- staging: db.example.org\n- `systemctl restart gateway`\n", "没有改动。"),
    ],
)
def test_a_stray_line_does_not_decide_the_language(plain_space, page, said):
    plain_space.write("MEMORY.md", page)
    with plain_space.memory.workspace.call():
        assert tr("No changes.") == said
