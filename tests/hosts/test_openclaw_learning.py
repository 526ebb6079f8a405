"""A real gateway with two agents, whose mock model never calls a tool: memory ends up right by itself."""

import json
import re

import pytest
from hosts.gateway import WORK_OWNER, OpenClaw
from hosts.mocks import eventually

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("openclaw")]

# The clock stands still in these tests, so a conversation has paused as soon as it is looked at.
SETTINGS = '[models]\nencoder = "none"\n[learning]\nquiet_minutes = 0\n'
TASKS = ("renew the trademark", "chase Bellweather", "rewrite the emails", "order clay")


def edits(request):
    """As a model would: only for the messages that are new in this request."""
    shown = request.prompt
    new = "\n".join(re.findall(r"^m\d+ .*", shown, re.M))

    def named(words):
        return re.search(rf"^([nt]\d+) .*{words}", shown, re.M)[1]

    if "over to 6544" in new:
        yield {"op": "replace", "id": named("5433"), "quote": "over to 6544", "text": "Staging port: 6544"}
    if "the second one" in new:
        yield {"op": "add", "stands": True, "quote": "the second one", "text": "The app is called Pantrywise"}
    for title in TASKS if "this week:" in new else ():
        yield {"op": "task", "quote": title, "text": title}
    for title in (TASKS[1], TASKS[3]) if "coughed up" in new else ():
        yield {"op": "task", "id": named(title), "quote": "coughed up", "status": "done"}
    if "Thursdays" in new:
        yield {"op": "add", "stands": True, "quote": "on Thursdays", "text": "Invoices go out on Thursdays"}


@pytest.fixture(scope="module")
def claw(tmp_path_factory):
    claw = OpenClaw(tmp_path_factory.mktemp("learning"))
    config = claw.config
    models = config["models"]["providers"]["mock"]["models"]
    models.append(models[0] | {"id": "w", "name": "w"})
    config["agents"]["entries"]["work"]["model"] = {"primary": "mock/w"}
    claw.config_path.write_text(json.dumps(config))
    claw.write("MEMORY.md", "# Memory\n\n- Staging port: 5433\n")
    for workspace in (claw.workspace, claw.work_workspace):
        (workspace / "jizhu.toml").write_text(SETTINGS)
    claw.model.edits = lambda request: list(edits(request))
    try:
        claw.installed = claw.jizhu("openclaw", "install")
        claw.start()
        yield claw
    finally:
        claw.close()


def jizhu(claw, *arguments):
    return json.loads(claw.jizhu("-w", str(claw.workspace), "--json", *arguments))


def test_talk_alone_puts_memory_and_the_board_right_and_undo_takes_one_back(claw):
    assert "150,000 tokens a day" in claw.installed
    claw.model.script("names for the app", "1. Forkcast\n2. Pantrywise\n3. Supperline")
    claw.say("docker kept grabbing it so i shoved staging over to 6544. anyway, three names for the app?")
    claw.say("ooh the second one")
    claw.say(f"this week: {', '.join(TASKS)}")
    eventually(lambda: "order clay" in claw.read("active-tasks.md"), "the tasks")
    claw.say("they coughed up, and the stoneware is on its way")
    eventually(lambda: claw.read("active-tasks.md").count("[x]") == 2, "two tasks to be done")

    assert [task["title"] for task in jizhu(claw, "task", "list")["tasks"]] == [TASKS[0], TASKS[2]]
    assert "- Staging port: 6544" in claw.read("MEMORY.md")
    assert "Pantrywise" in claw.read("MEMORY.md")
    [moved] = [change for change in jizhu(claw, "changes")["changes"] if change["quote"] == "over to 6544"]
    assert moved["by"] == "learning"

    claw.say("what is left for me?")
    assert "Done: order clay" in claw.model.request("what is left for me?").with_turn
    jizhu(claw, "undo", moved["id"])
    assert "- Staging port: 5433" in claw.read("MEMORY.md")


def test_after_a_reload_each_agent_still_learns_through_its_own_model(claw):
    claw.run("plugins", "reload", "jizhu")
    claw.say("btw our invoices go out on Thursdays", WORK_OWNER)
    eventually(
        lambda: "Invoices go out on Thursdays" in claw.read("MEMORY.md", claw.work_workspace), "the note"
    )
    asked = [request for request in claw.model.requests if "## New conversation" in request.prompt]
    assert {(request.body["model"], "Thursdays" in request.prompt) for request in asked} == {
        ("m", False),
        ("w", True),
    }
    assert "Thursdays" not in claw.read("MEMORY.md")


def test_a_typed_learn_goes_through_the_gateway(claw):
    claw.write("jizhu.toml", SETTINGS + "enabled = false\n")
    claw.say("newsletters leave on Thursdays, like the invoices")
    [change] = jizhu(claw, "learn")["applied"]
    assert change["summary"] == "Learned: Invoices go out on Thursdays"
