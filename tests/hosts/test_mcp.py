"""`jizhu mcp`, through the SDK's own client."""

import asyncio
import json
import os

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import Implementation

from jizhu.tools import TOOLS


def connect(space, *options, folder=None, **settings):
    command, *arguments = space.command("mcp", *options)
    return Client(
        StdioServerParameters(command=command, args=arguments, env=dict(os.environ), cwd=folder), **settings
    )


@pytest.fixture
def studio(plain_space):
    plain_space.write("MEMORY.md", "# Memory\n\n- 窑在每周五点火。\n")
    return plain_space


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_gets_the_tools_and_the_boot_context(studio, mode):
    async def session():
        async with connect(studio, mode=mode) as client:
            listed = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            assert list(listed) == list(TOOLS)
            assert all(tool.meta["anthropic/alwaysLoad"] for tool in (await client.list_tools()).tools)
            assert (listed["memory_search"].read_only_hint, listed["memory_forget"].read_only_hint) == (
                True,
                False,
            )
            assert (listed["memory_task"].destructive_hint, listed["memory_forget"].destructive_hint) == (
                False,
                True,
            )

            found = await client.call_tool("memory_search", {"query": "窑什么时候点火"})
            assert found.structured_content["results"][0]["citation"] == "MEMORY.md#L3"
            assert json.loads(found.content[0].text) == found.structured_content

            [resource] = (await client.list_resources()).resources
            assert "每周五点火" in (await client.read_resource(resource.uri)).contents[0].text
            studio.write("MEMORY.md", "# Memory\n\n- 窑改在周一点火。\n")
            assert "周一点火" in (await client.read_resource(resource.uri)).contents[0].text
            [prompt] = (await client.list_prompts()).prompts
            assert "周一点火" in (await client.get_prompt(prompt.name)).messages[0].content.text

            refused = await client.call_tool("memory_get", {"path": "../elsewhere.md"})
            assert refused.is_error
            assert "not a memory file" in refused.content[0].text
            with pytest.raises(MCPError, match="no tool"):
                await client.call_tool("memory_nothing", {})
            with pytest.raises(MCPError, match="jizhu://boot"):
                await client.read_resource("jizhu://other")

    asyncio.run(session())


def remember_in(space, folder, client, *notes, options=(), mode="auto"):
    """Where each note went, and what boot then gives."""

    async def session():
        folder.mkdir(exist_ok=True)
        named = Implementation(name=client, version="1")
        async with connect(space, *options, folder=folder, client_info=named, mode=mode) as server:
            kept = [await server.call_tool("memory_remember", note) for note in notes]
            boot = await server.call_tool("memory_boot", {})
            return [one.structured_content["path"] for one in kept], boot.structured_content["text"]

    return asyncio.run(session())


@pytest.mark.parametrize(("client", "mode"), [("claude-code", "auto"), ("codex-mcp-client", "legacy")])
def test_a_projects_notes_stay_in_it_and_the_owners_stand_everywhere(studio, tmp_path, client, mode):
    page, log = "memory/projects/shop.md", "memory/2026-03-04.md"
    notes = [
        (page, {"text": "Staging is on port 6544"}),
        (page, {"text": "Never edit old migrations", "kind": "rule"}),
        (page, {"text": "Prefer tabs in templates", "kind": "opinion", "everywhere": False}),
        (log, {"text": "Prefers short answers", "kind": "opinion"}),
        ("MEMORY.md", {"text": "Reply in Chinese", "kind": "rule", "everywhere": True}),
        ("MEMORY.md", {"text": "Is allergic to peanuts", "core": True}),
        ("MEMORY.md", {"text": "窑改在周一点火。", "replaces": "MEMORY.md:3"}),
        ("shared-knowledge/facts.md", {"text": "The office shuts in August", "shared": True}),
    ]
    paths, here = remember_in(studio, tmp_path / "shop", client, *(note for _, note in notes), mode=mode)
    assert paths == [path for path, _ in notes]
    _, elsewhere = remember_in(studio, tmp_path / "blog", client, mode=mode)
    for words in ("6544", "old migrations", "tabs"):
        assert (words in here, words in elsewhere) == (True, False)
    for words in ("short answers", "in Chinese", "peanuts", "周一"):
        assert (words in here, words in elsewhere) == (True, True)


def test_another_clients_folder_is_no_project_but_it_may_name_one(studio, tmp_path):
    folder, note = tmp_path / "app", {"text": "Staging is on port 6544"}
    assert remember_in(studio, folder, "editor", note)[0] == ["memory/2026-03-04.md"]
    paths, _ = remember_in(studio, folder, "editor", note, options=["--project", "shop"])
    assert paths == [studio.json("remember", "Deploy at noon", "--project", "shop")["path"]]
    assert paths == ["memory/projects/shop.md"]


def test_several_copies_write_at_once_and_lose_nothing(studio):
    notes = [[f"Copy {copy} counted {count} bowls" for count in range(8)] for copy in "ABC"]

    async def write(texts):
        async with connect(studio) as client:
            await asyncio.gather(*(client.call_tool("memory_remember", {"text": text}) for text in texts))

    async def together():
        await asyncio.gather(*map(write, notes))

    asyncio.run(together())
    log = studio.read("memory/2026-03-04.md")
    assert [log.count(text) for texts in notes for text in texts] == [1] * 24


def test_a_server_for_others_offers_only_reading_and_nothing_private(studio):
    async def session():
        async with connect(studio, "--audience", "group") as client:
            assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)
            assert "窑" not in (await client.read_resource("jizhu://boot")).contents[0].text
            assert (await client.call_tool("memory_remember", {"text": "A note"})).is_error

    asyncio.run(session())


def test_a_missing_workspace_is_named_at_the_start(plain_space):
    done = plain_space.run("mcp", "-w", plain_space.root / "absent", status=1)
    assert (done.stdout, "no workspace" in done.stderr) == ("", True)
