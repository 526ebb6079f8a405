import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jizhu import JizhuError
from jizhu.records.json_file import JsonFile

KB = "memory/shared/knowledge-base.json"
KEY = "sk-" + "abcdefghij" * 4


def ids(space, **filters):
    return [entry.id for entry in space.memory.kb_list(**filters).entries]


def test_an_entry_goes_through_its_life_on_the_command_line(plain_space):
    added = plain_space.json(
        "kb",
        "add",
        "--title",
        "代理踩坑",
        "--content",
        "-",
        "--project",
        "infra",
        "--tag",
        "踩坑",
        stdin="设 NO_PROXY",
    )
    assert json.loads(plain_space.read(KB))["entries"] == [
        {
            "id": "kb-001",
            "title": "代理踩坑",
            "content": "设 NO_PROXY",
            "category": "",
            "tags": ["踩坑"],
            "project": "infra",
            "source": "",
            "created": "2026-03-04T10:00:00+00:00",
            "agent": "workspace",
        }
    ]
    assert "代理踩坑" in plain_space.read(KB)
    assert plain_space.json("kb", "list", "-q", "代理")["entries"] == [added]
    assert plain_space.json("kb", "edit", "kb-001", "--project", "")["project"] is None
    assert "设 NO_PROXY" in plain_space.run("kb", "get", "kb-001").stdout
    plain_space.run("kb", "rm", "kb-001")
    assert plain_space.json("kb", "get", "kb-001", status=1)["error"]["code"] == "not-found"
    assert plain_space.memory.recall("NO_PROXY").hits == []


SHAPES = {
    "ours": '{\n    "version": 1.50,\n    "entries": [\n        {\n            "id": "kb-007",\n'
    '            "title": "青釉",\n            "content": "1280度",\n'
    '            "weight": 1e3\n        }\n    ]\n}\n',
    "named otherwise": '{"knowledge":[{"id":"k1","title":"青釉","content":"1280度","tags":[],"n":1.0}]}',
    "tools": '{\n\t"tools": [\n\t\t{"name": "青釉", "insights": ["1280度"]}\n\t]\n}',
    "bare array": '\ufeff[\r\n  {"id": 3, "title": "\\u9752\\u91c9", "content": "1280度", '
    '"created": 1772618400000}\r\n]\r\n',
    "map": '{"entries": {"青釉": {"content": "1280度", "tags": "a，b"}}}',
}


@pytest.mark.parametrize("text", SHAPES.values(), ids=SHAPES)
def test_any_shape_is_read_searched_and_written_without_touching_the_rest(plain_space, text):
    path, memory = "memory/knowledge-base.json", plain_space.memory
    plain_space.write(path, text)
    [old] = memory.kb_list().entries
    assert (old.title, old.content) == ("青釉", "1280度")
    assert [hit.id for hit in memory.recall("青釉").hits] == [old.id]

    new = memory.kb_add(title="New", content="one")
    assert ids(plain_space) == [old.id, new.id]
    assert not (plain_space.root / KB).exists()
    memory.kb_rm(new.id)
    assert plain_space.read(path).replace(',\n\t"entries": []', "") == text

    assert memory.kb_edit(old.id, content="1300度").id == old.id
    assert (memory.kb_get(old.id).title, memory.kb_get(old.id).content) == ("青釉", "1300度")


def test_a_new_entry_is_indented_like_its_neighbours(plain_space):
    plain_space.write(KB, SHAPES["ours"])
    plain_space.memory.kb_add(title="T", content="C")
    assert '        },\n        {\n            "id": "kb-008",\n' in plain_space.read(KB)


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@given(
    st.dictionaries(st.text(max_size=3), values, max_size=3),
    st.text(max_size=3),
    values,
    st.sampled_from([None, 0, 2]),
)
def test_an_edit_in_place_means_what_the_same_edit_of_the_data_means(data, key, value, indent):
    file = JsonFile(json.dumps([data], indent=indent), "a.json")
    file.set((0, key), value)
    file.append((), value)
    assert json.loads(file.text) == [data | {key: value}, value]
    file.remove((0, key))
    file.remove((1,))
    assert json.loads(file.text) == [{k: v for k, v in data.items() if k != key}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"entries": [\n  {"id": "kb-001",}\n]}', "line 2, column"),
        ('{"entries": "see the wiki"}', "no list of entries"),
        ("42", "no list of entries"),
        (b'{"entries": [{"title": "\xff"}]}', "UTF-8"),
        ("[" * 101 + "]" * 101, "limit of 100"),
    ],
)
def test_a_broken_file_is_never_overwritten(plain_space, content, cause):
    plain_space.write(KB, content)
    before = plain_space.files()
    with pytest.raises(JizhuError, match=cause):
        plain_space.memory.kb_add(title="T", content="C")
    assert plain_space.files() == before


def test_an_id_is_never_reused(plain_space):
    memory = plain_space.memory
    memory.kb_rm(memory.kb_add(title="a", content="a").id)
    (plain_space.root / ".jizhu/last-knowledge-id").unlink()
    assert memory.kb_add(title="b", content="b").id == "kb-002"
    plain_space.write(KB, '{"entries": []}')
    assert memory.kb_add(title="c", content="c").id == "kb-003"


def test_filters_and_search(space):
    add = space.memory.kb_add
    add(
        title="代理踩坑",
        content="内网地址要写进 NO_PROXY",
        project="infra",
        tags=["踩坑"],
        category="pitfall",
    )
    add(
        title="Certificates",
        content="The TLS certificate is renewed by certbot every 60 days",
        project="Infra",
    )
    add(title="封面尺寸", content="小红书封面用 3:4", project="content", tags=["踩坑"])
    assert ids(space, project="INFRA") == ["kb-001", "kb-002"]
    assert ids(space, tag="踩坑", project="content") == ["kb-003"]
    assert ids(space, category="pitfall") == ids(space, query="代理") == ["kb-001"]
    assert ids(space, query="证书多久续期一次")[0] == "kb-002"
    assert "kb-001" not in ids(space, query="代理", project="content")
    assert ids(space, audience="group") == []


def test_secrets_are_masked_on_the_way_in_and_out_and_survive_an_edit(plain_space):
    memory = plain_space.memory
    plain_space.write(
        KB, json.dumps({"entries": [{"id": "k1", "title": "Deploy", "content": f"use {KEY}\nold"}]})
    )
    shown = memory.kb_get("k1").content
    assert KEY not in shown
    memory.kb_edit("k1", content=shown.replace("old", "new"))
    assert f"use {KEY}\\nnew" in plain_space.read(KB)
    with pytest.raises(JizhuError, match="hidden secret"):
        memory.kb_edit("k1", content=shown.replace("use", "take"))

    memory.kb_add(title="Key", content="sk-" + "zyxwvutsrq" * 4)
    assert "zyxwvutsrq" not in plain_space.read(KB)


def test_reading_an_entry_counts_as_a_use(plain_space):
    plain_space.memory.kb_get(plain_space.memory.kb_add(title="T", content="C").id)
    assert [(use.id, use.count) for use in plain_space.memory._searcher.usage.uses()] == [("kb-001", 1)]


@pytest.mark.slow
def test_eight_processes_add_a_hundred_entries_each(plain_space):
    script = (
        "import sys, jizhu\nmemory = jizhu.Memory(sys.argv[1])\n"
        "for n in range(100): memory.kb_add(title=f'{sys.argv[2]}-{n}', content='x')"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, plain_space.root, str(n)]) for n in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    entries = json.loads(plain_space.read(KB))["entries"]
    assert len(entries) == len({e["id"] for e in entries}) == len({e["title"] for e in entries}) == 800


def test_adding_the_same_entry_again_gives_the_one_that_is_there(plain_space):
    memory = plain_space.memory
    first = memory.kb_add(title="Proxy", content="Set NO_PROXY", tags=["net"])
    before = plain_space.files()
    assert memory.kb_add(title="Proxy", content="Set NO_PROXY", tags=["net"]) == first
    assert plain_space.files() == before
    again = memory.kb_add(title=" proxy", content="Set  NO_PROXY\n", tags=["踩坑"], project="infra")
    assert (again.id, again.tags, again.project) == (first.id, ["net", "踩坑"], "infra")
    assert len(memory.recall("NO_PROXY").hits) == 1
    assert memory.kb_add(title="Proxy", content="Set NO_PROXY", project="shop").id != first.id
