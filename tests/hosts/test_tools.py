import json

import pytest

from jizhu import tools
from jizhu.errors import BadInput, Forbidden
from jizhu.tools import TOOLS, Caller


@pytest.fixture
def call(plain_space):
    plain_space.write("MEMORY.md", "# Memory\n\n- The kiln is fired on Fridays.\n")
    return lambda name, who="owner", **arguments: tools.call(plain_space.memory, Caller(who), name, arguments)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=list(TOOLS))
def test_a_schema_is_flat_and_typed_so_that_every_provider_takes_it(tool):
    schema = tool.schema()
    assert not [word for word in ("anyOf", "$ref", "null") if f'"{word}"' in json.dumps(schema)]
    assert all("type" in argument for argument in schema["properties"].values())
    assert set(schema["required"]) <= set(schema["properties"])


def test_search_gives_the_built_in_keys_and_a_score_from_0_to_1(call):
    [hit] = call("memory_search", query="When is the kiln fired?", maxResults=3, corpus="memory")["results"]
    keys = ("path", "startLine", "endLine", "snippet", "source", "citation")
    assert [hit[key] for key in keys] == [
        "MEMORY.md",
        3,
        3,
        "- The kiln is fired on Fridays.",
        "memory",
        "MEMORY.md#L3",
    ]
    assert 0.35 < hit["score"] <= 1
    assert call("memory_get", path=hit["citation"])["text"] == hit["snippet"]


def test_search_says_when_there_is_no_record(call):
    result = call("memory_search", query="passport number")
    assert (result["results"], result["verdict"]) == ([], "none")
    assert "no record" in result["note"]


def test_get_pages_through_a_long_file(call, plain_space):
    lines = [f"- line {number}" for number in range(1, 301)]
    plain_space.write("memory/long.md", "\r\n".join(lines))
    read, page = [], {"nextFrom": 1}
    while "nextFrom" in page:
        page = call("memory_get", path="memory/long.md", **{"from": page["nextFrom"]})
        assert page["truncated"] == ("nextFrom" in page)
        read += page["text"].split("\n")
    assert read == lines
    assert call("memory_get", path="memory/long.md", **{"from": 999})["lines"] == 0


def test_get_of_a_log_not_yet_written_is_no_error_but_of_another_file_is(call):
    assert call("memory_get", path="memory/2026-03-04.md")["status"] == "not_found"
    with pytest.raises(Forbidden):
        call("memory_get", path="../outside.md")


def test_remember_replaces_and_forget_ends_a_note(call, plain_space):
    [old] = call("memory_search", query="kiln fired")["results"]
    new = call("memory_remember", text="The kiln is fired on Mondays.", replaces=old["id"], why="New tariff")
    assert plain_space.line("MEMORY.md", new["line"]).startswith("- The kiln is fired on Mondays.")
    call("memory_forget", ref=new["id"])
    assert "current" not in [hit["status"] for hit in call("memory_search", query="kiln fired")["results"]]


def test_the_model_is_told_that_a_password_was_not_kept(call, plain_space):
    text = "The router's password: Xk29!vqL7z"
    results = [
        call("memory_remember", text=text),
        call("memory_kb", action="add", title="Router", content=text),
        call("memory_task", action="add", task=text),
    ]
    assert all("jizhu secret list" in result["note"] for result in results)
    assert not any(b"Xk29" in data for data in plain_space.files().values())
    assert "note" not in call("memory_remember", text="The router is in the hall")


def test_arguments_are_taken_as_models_write_them(call):
    assert (
        call("memory_remember", text="Tea is at four", replaces="", about=None, core="true")["path"]
        == "MEMORY.md"
    )
    assert len(call("memory_search", query="tea", maxResults="1")["results"]) == 1


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("memory_search", {}, "query"),
        ("memory_search", {"query": "a", "limit": 3}, "maxResults"),
        ("memory_get", {"path": "MEMORY.md", "from": 0}, "from"),
        ("memory_task", {"action": "done"}, "`task`"),
        ("memory_publish", {"action": "claim", "title": "A"}, "`channel`"),
        ("memory_remember", {"text": "half an emoji \ud83d"}, "UTF-8"),
        ("memory_nothing", {}, "memory_search"),
    ],
)
def test_a_wrong_call_says_how_to_mend_it(call, name, arguments, words):
    with pytest.raises(BadInput, match=words):
        call(name, **arguments)


def test_tasks_knowledge_and_claims(call):
    task = call("memory_task", action="add", task="Order cobalt")
    assert call("memory_task", action="done", task=task["id"])["status"] == "done"
    assert call("memory_task", action="list")["tasks"] == []

    entry = call("memory_kb", action="add", title="Cones", content="Cone 6 is 1222 C", tags=["kiln"])
    assert call("memory_kb", action="edit", id=entry["id"], content="Cone 6 is 1220 C", tags=[])["tags"] == [
        "kiln"
    ]
    assert call("memory_kb", "subagent", action="list")["entries"][0]["start"] == "Cone 6 is 1220 C"
    call("memory_kb", action="remove", id=entry["id"])
    assert call("memory_kb", action="list")["entries"] == []

    claim = call("memory_publish", "subagent", action="claim", channel="blog", title="Ash")
    assert call("memory_publish", action="done", id=claim["id"])["state"] == "published"
    assert not call("memory_publish", action="claim", channel="blog", title="ash")["granted"]


@pytest.mark.parametrize("action", ["keep", "dismiss"])
def test_the_agent_judges_an_open_conflict(call, plain_space, action):
    plain_space.write("AGENTS.md", "# Rules\n\n- Always ship samples by air.\n- Never ship samples by air.\n")
    [pair] = call("memory_conflicts", action="list")["conflicts"]
    sides = {side["text"].count("Never"): side["id"] for side in (pair["a"], pair["b"])}
    call("memory_conflicts", action=action, a=sides[1], b=sides[0])
    assert call("memory_conflicts", action="list")["conflicts"] == []
    assert ("Always" in plain_space.read("AGENTS.md")) == (action == "dismiss")


@pytest.mark.parametrize("who", ["group", "subagent"])
def test_others_read_nothing_private_and_change_nothing(call, plain_space, who):
    before = plain_space.files()
    assert call("memory_search", who, query="kiln fired")["results"] == []
    assert "kiln" not in call("memory_boot", who)["text"]
    for name, arguments in [
        ("memory_get", {"path": "MEMORY.md"}),
        ("memory_remember", {"text": "A note"}),
        ("memory_forget", {"ref": "MEMORY.md:3"}),
        ("memory_task", {"action": "list"}),
        ("memory_kb", {"action": "add", "title": "A", "content": "B"}),
        ("memory_conflicts", {"action": "list"}),
    ]:
        with pytest.raises(Forbidden):
            call(name, who, **arguments)
    assert plain_space.files() == before
