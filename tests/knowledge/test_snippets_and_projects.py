import json

import pytest

from jizhu import JizhuError

INDEX = "memory/projects/index.md"


def snippets(space):
    return {snippet.key: snippet.value for snippet in space.memory.snippet_list().snippets}


def test_snippets_on_the_command_line(plain_space):
    plain_space.run("snippet", "set", "重启", "systemctl restart a")
    plain_space.run("snippet", "set", "重启", "systemctl restart b")
    [stored] = json.loads(plain_space.read("memory/shared/snippets.json"))["snippets"]
    assert (stored["key"], stored["value"], stored["agent"]) == ("重启", "systemctl restart b", "workspace")
    assert plain_space.run("snippet", "list").stdout == "重启: systemctl restart b\n"
    plain_space.run("snippet", "rm", "重启")
    assert "no snippet" in plain_space.run("snippet", "rm", "重启", status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        '{"version":1.0,"snippets":{"fire":{"content":"kiln on","lang":"sh","tags":[]}}}',
        '{\n  "snippets": [\n    {"name": "fire", "code": "kiln on"}\n  ]\n}\n',
        '[{"key": "fire", "value": "kiln on"}]',
        '{"version": 2, "fire": "kiln on"}',
    ],
)
def test_snippets_keep_the_shape_of_their_file(plain_space, text):
    plain_space.write("memory/snippets.json", text)
    plain_space.memory.snippet_set("cool", "kiln off")
    assert snippets(plain_space) == {"fire": "kiln on", "cool": "kiln off"}
    plain_space.memory.snippet_rm("cool")
    assert plain_space.read("memory/snippets.json") == text
    plain_space.memory.snippet_set("fire", "kiln up")
    assert snippets(plain_space) == {"fire": "kiln up"}


def test_a_key_that_names_a_password_masks_its_value(plain_space):
    plain_space.memory.snippet_set("db password", "not-a-real-1")
    assert "not-a-real-1" not in plain_space.read("memory/shared/snippets.json")


@pytest.mark.parametrize(
    ("before", "added"),
    [
        (
            "# 项目\n\n| 项目 | 状态 | 说明 | 路径 |\n|---|---|---|---|\n"
            "| **陶窑** | 🟢 | 修窑 | `projects/kiln/` |\n{}\n完。\n",
            "| **shop** |  | Web \\| app | `projects/shop/` |\n",
        ),
        (
            "# Projects\n\n## Active\n1. [Kiln](kiln/README.md): 修窑\n{}\n## Rules\n- keep it short\n",
            "2. [shop](shop/README.md): Web | app\n",
        ),
        ("# Projects\r\n* **kiln** - 修窑\r\n  - details\r\n{}", "* **shop** - Web | app\r\n"),
        ("# Projects\n\n## kiln\n修窑\n{}\n## Rules\n- keep it short\n", "\n## shop\n\nWeb | app\n"),
    ],
)
def test_a_project_is_added_in_the_style_of_the_index(plain_space, before, added):
    plain_space.write("memory/projects/kiln/README.md", "# Kiln\n")
    plain_space.write(INDEX, before.format(""))
    for _ in range(2):
        plain_space.memory.project_add("shop", description="Web | app")
    assert plain_space.read(INDEX) == before.format(added)
    assert [(p.path, p.description, p.indexed) for p in plain_space.memory.project_list().projects] == [
        ("memory/projects/kiln/README.md", "修窑", True),
        ("memory/projects/shop/README.md", "Web | app", True),
    ]


def test_adding_a_project_lists_the_ones_that_the_index_lacked(plain_space):
    plain_space.write("memory/projects/陶窑.md", "# 陶窑\n上限1280度\n")
    assert [p["indexed"] for p in plain_space.json("project", "list")["projects"]] == [False]
    plain_space.run("project", "add", "网店 二期")
    assert plain_space.read(INDEX) == "# 项目索引\n\n- [网店 二期](<网店 二期.md>)\n- [陶窑](陶窑.md)\n"
    plain_space.memory.kb_add(title="釉料", content="青釉", project="陶窑")
    shown = plain_space.run("project", "show", "陶窑").stdout
    assert "上限1280度" in shown
    assert "kb-001 釉料" in shown


@pytest.mark.parametrize("name", ["../up", "a/b", ".hidden", "index", "node_modules", "x" * 300, "!!"])
def test_a_name_that_cannot_be_a_folder_is_refused(plain_space, name):
    before = plain_space.files()
    with pytest.raises(JizhuError, match="cannot name"):
        plain_space.memory.project_add(name)
    assert plain_space.files() == before
