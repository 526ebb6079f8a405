import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from mock_embedder import MockEmbedder
from support import REPOSITORY

from jizhu.workspace import Workspace

KB = "memory/shared/knowledge-base.json"


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize(
    ("route", "command"),
    [
        ("kb", "kb list"),
        ("tasks?all=true", "task list --all"),
        ("boot?audience=group", "boot --audience group"),
        ("recall?q=包邮&since=&limit=2", "recall 包邮 --limit 2"),
        ("history?ref=MEMORY.md:4", "history MEMORY.md:4"),
        ("health", "doctor"),
    ],
)
def test_a_route_answers_as_the_command_line_does(api, shop, route, command):
    assert ok(api.get(f"/api/{route}")) == shop.json(*command.split())


def test_an_entry_can_be_read_changed_sent_back_whole_and_removed(api, shop):
    entry = ok(api.get("/api/kb/kb-002"))
    assert ok(api.put("/api/kb/kb-002", json=entry | {"project": "export"}))["content"] == entry["content"]
    assert json.loads(shop.read(KB))["entries"][1]["project"] == "export"
    ok(api.delete("/api/kb/kb-002"))
    assert api.get("/api/kb/kb-002").status_code == 404


def test_the_search_of_entries_goes_by_meaning(serve, space):
    api = serve(space)
    ok(api.post("/api/kb", json={"title": "封面尺寸", "content": "小红书封面用 3:4"}))
    ok(api.post("/api/kb", json={"title": "TLS", "content": "certbot renews the certificate every 60 days"}))
    space.memory.index()
    assert ok(api.get("/api/kb?q=证书多久续期一次"))["entries"][0]["title"] == "TLS"


def test_a_snippet_may_have_a_slash_in_its_key(api, shop):
    ok(api.put("/api/snippets/部署%2F回滚", json={"value": "make rollback"}))
    assert ok(api.get("/api/snippets"))["snippets"][-1]["key"] == "部署/回滚"
    ok(api.delete("/api/snippets/部署%2F回滚"))
    assert "rollback" not in shop.read("memory/shared/snippets.json")


def test_a_task_is_named_by_its_own_project_and_id_alone(api, shop):
    task = ok(api.post("/api/tasks", json={"title": "Print labels", "project": "EU/UK"}))
    before = shop.files()
    for wrong in (f"inbox/{task['id']}", "EU%2FUK/labels"):
        assert api.put(f"/api/tasks/{wrong}", json={"done": True}).status_code == 404
    assert shop.files() == before
    changes = [{"status": "doing"}, {"done": True}, {"done": True}, {"done": False}]
    statuses = [ok(api.put(f"/api/tasks/EU%2FUK/{task['id']}", json=change))["status"] for change in changes]
    assert statuses == ["doing", "done", "done", "open"]


def test_what_is_written_is_on_disk_and_has_a_history(api, shop):
    logged = ok(api.post("/api/log", json={"text": "换了纸箱供应商"}))
    assert "换了纸箱供应商" in shop.line(logged["path"], logged["line"])
    new = ok(
        api.post("/api/remember", json={"text": "满 149 元包邮", "core": True, "replaces": "MEMORY.md:10"})
    )
    versions = ok(api.get("/api/history", params={"ref": new["id"]}))["versions"]
    assert [version["text"][:5] for version in versions] == ["满 199", "满 149"]
    before = shop.files()
    assert ok(api.post("/api/turn", json={"text": "记住：发票都寄到杭州", "dry_run": True}))["kept"]
    assert shop.files() == before
    ok(api.post("/api/turn", json={"text": "记住：发票都寄到杭州"}))
    assert "发票都寄到杭州" in shop.read("SESSION-STATE.md")


def test_of_sixteen_claims_one_is_granted_and_the_rest_fail_for_curl(api):
    with ThreadPoolExecutor(16) as pool:
        answers = list(
            pool.map(lambda _: api.post("/api/publish", json={"channel": "blog", "title": "Tea"}), range(16))
        )
    assert (
        sorted((a.status_code, a.json()["granted"]) for a in answers) == [(200, True)] + [(409, False)] * 15
    )
    assert ok(api.post(f"/api/publish/{answers[0].json()['id']}/done"))["state"] == "published"
    assert [claim["state"] for claim in ok(api.get("/api/publish"))["claims"]] == ["published"]


def test_no_write_is_lost_between_clients_and_the_command_line(api, shop):
    def add(number):
        ok(api.get("/api/recall", params={"q": f"parcel {number}"}))
        ok(api.post("/api/log", json={"text": f"parcel {number} left"}))
        return ok(api.post("/api/kb", json={"title": f"http {number}", "content": "x"}))["id"]

    commands = [shop.command("kb", "add", "--title", f"cli {n}", "--content", "x") for n in range(3)]
    writers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    with ThreadPoolExecutor(16) as pool:
        assert len(set(pool.map(add, range(48)))) == 48
    assert [writer.wait() for writer in writers] == [0] * 3
    assert len({entry["title"] for entry in json.loads(shop.read(KB))["entries"]}) == 2 + 48 + 3
    assert shop.read("memory/2026-03-11.md").count(" left") == 48


def test_usage_counts_the_agent_and_not_the_owner(api, shop):
    ok(api.get("/api/recall?q=HTTPS_PROXY&kind=knowledge"))
    shop.at("2026-04-06T09:00:00+08:00")
    for route in (
        "recall?q=customs code&kind=knowledge",
        "dashboard/search?q=customs code",
        "recall?q=护照",
    ) * 2:
        ok(api.get(f"/api/{route}"))
    report = ok(api.get("/api/usage?days=3"))
    assert [(note["id"], note["counts"]) for note in report["most_used"]] == [("kb-002", [0, 0, 2])]
    assert report["unanswered"] == [{"question": "护照", "day": "2026-04-06", "count": 2}]
    assert [(entry["id"], entry["cold_on"]) for entry in report["going_cold"]] == [("kb-001", "2026-04-11")]

    shop.at("2026-04-11T09:00:00+08:00")
    shop.memory.tidy()
    assert [(e["id"], e["cold"]) for e in ok(api.get("/api/kb"))["entries"]] == [
        ("kb-002", False),
        ("kb-001", True),
    ]


@pytest.mark.parametrize(
    ("request_line", "body", "status", "named"),
    [
        ("POST /api/kb", '{"content": "x"}', 400, "`title`"),
        ("POST /api/kb", '{"title": " ", "content": "x"}', 400, "title"),
        ("POST /api/kb", '{"title": "t", "content": "x", "tags": "a"}', 400, "`tags`"),
        ("POST /api/kb", '{"title": "t", "content": "x", "projet": "a"}', 400, "`projet`"),
        ("POST /api/kb", '{"title": "\\ud800", "content": "x"}', 400, "body"),
        ("POST /api/kb", '{"title": "代理", "content": "x"}'.encode("gbk"), 400, "UTF-8"),
        ("POST /api/kb", "title=t&content=x", 400, "JSON"),
        ("POST /api/kb", "[" * 100_000, 400, "nested"),
        ("POST /api/kb", json.dumps({"title": "t", "content": "记" * 350_000}), 413, "content"),
        ("POST /api/turn?dry_run=true", '{"text": "记住这个"}', 400, "`dry_run`"),
        ("PUT /api/tasks/inbox/t1", '{"done": "yes"}', 400, "`done`"),
        ("PUT /api/tasks/inbox/t1", "{}", 400, "`done`"),
        ("GET /api/kb?limit=0", "", 400, "`limit`"),
        ("GET /api/kb?tag=a&tag=b", "", 400, "`tag`"),
        ("GET /api/kb?q=%B4%FA%C0%ED", "", 400, "UTF-8"),
        ("GET /api/recall?q=a&since=soon", "", 400, "`since`"),
        ("GET /api/recall?q=" + "记" * 6000, "", 413, "query"),
        ("GET /api/nothing", "", 404, "openapi.json"),
        ("DELETE /api/kb", "", 405, "DELETE"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_bad_input_is_named_and_changes_nothing(api, shop, request_line, body, status, named):
    before = shop.files()
    response = api.request(*request_line.split(), content=body)
    assert response.status_code == status
    assert named in response.json()["error"]["message"]
    assert shop.files() == before


def test_a_broken_knowledge_base_is_reported_and_left_alone(api, shop):
    shop.write(KB, '{"entries": [,]}')
    for response in (api.get("/api/kb"), api.post("/api/kb", json={"title": "t", "content": "x"})):
        assert response.status_code == 409
        assert "line 1, column 14" in response.text
    assert shop.read(KB) == '{"entries": [,]}'


def test_the_manual_lists_every_lasting_route(api):
    manual = (REPOSITORY / "docs/http.md").read_text()
    paths = ok(api.get("/openapi.json"))["paths"]
    routes = [
        f"{method.upper()} {path}" for path in paths for method in paths[path] if "/dashboard/" not in path
    ]
    assert len(routes) > 20
    assert [route for route in routes if f"`{route}`" not in manual] == []


def test_the_dashboard_has_a_name_for_every_check():
    source = REPOSITORY / "src/jizhu"
    code = "".join(file.read_text() for file in (source / "doctor").glob("*.py"))
    checks = set(re.findall(r'Finding\(\s*"([a-z-]+)"', code))
    labels = (source / "server/dashboard/labels.js").read_text().partition("CHECKS = {")[2].partition("};")[0]
    named = re.findall(r'^  "?([a-z-]+)"?: t\(', labels, re.M)
    assert len(checks) > 15
    assert checks - set(named) == set()


def test_writers_who_wait_for_the_lock_do_not_hold_up_a_reader(api, shop):
    with ThreadPoolExecutor(6) as pool:
        with Workspace(shop.root).locked():
            writes = [pool.submit(api.post, "/api/log", json={"text": f"crate {n}"}) for n in range(6)]
            assert [api.get("/api/tasks").status_code for _ in range(5)] == [200] * 5
            assert not any(write.done() for write in writes)
        assert [write.result().status_code for write in writes] == [200] * 6
    assert shop.read("memory/2026-03-11.md").count("crate") == 6


def test_a_write_names_its_change_and_one_that_changes_nothing_names_none(api, shop):
    before = shop.files()
    first, second = (api.post("/api/tasks", json={"title": "Order boxes"}) for _ in range(2))
    assert "Jizhu-Change" not in second.headers
    assert ok(api.post("/api/undo", json={"id": first.headers["Jizhu-Change"]}))["undone"]
    assert shop.files() == before


def test_of_writers_who_read_the_same_value_one_succeeds(api, shop):
    def claim(number):
        return api.put("/api/snippets/port", json={"value": str(number), "was": {"value": None}}).status_code

    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(claim, range(8)))
    assert sorted(statuses) == [200] + [409] * 7
    assert shop.memory.snippet_list().snippets[-1].value == str(statuses.index(200))
    for was, status in (({"value": "stale"}, 409), ({"valu": "typo"}, 400)):
        assert api.request("DELETE", "/api/snippets/port", json={"was": was}).status_code == status
    assert '"port"' in shop.read("memory/shared/snippets.json")


def test_searches_side_by_side_embed_a_new_note_once(serve, space):
    with MockEmbedder() as model:
        space.settings(f'[models.embeddings]\nurl = "{model.url}"\nmodel = "{model.model}"\n')
        space.memory.log("The kiln was mended")
        api = serve(space)
        ok(api.get("/api/recall?q=kiln"))
        space.memory.log("The glaze has arrived")
        vector = model.vector
        model.vector = lambda text: time.sleep(0.3) or vector(text)
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda number: ok(api.get(f"/api/recall?q=parcel{number}")), range(6)))
    assert sum("glaze" in text for text in model.texts) == 1
