import json
import socket

import pytest

TOKEN = "a-made-up-token-0123"
KEY = "sk-" + "abcdefghij" * 4


def raw(api, *pieces):
    """The answer to these very bytes."""
    with socket.create_connection((api.base_url.host, api.base_url.port), timeout=30) as connection:
        for piece in pieces:
            connection.sendall(piece)
        with connection.makefile("rb") as answer:
            head = b"".join(iter(answer.readline, b"\r\n"))
            return int(head.split()[1]), answer.readline().decode()


def test_only_this_machine_and_the_dashboard_itself_may_call(api, shop):
    before, port = shop.files(), api.base_url.port
    for headers in (
        {"Host": "shop.example"},
        {"Host": f"127.0.0.1.example:{port}"},
        {"Host": f"shop.example:{port}", "Origin": f"http://shop.example:{port}"},
        {"Origin": "https://shop.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert api.post("/api/log", json={"text": "x"}, headers=headers).status_code == 403, headers
        assert api.get("/api/kb", headers=headers).status_code == 403, headers
    assert shop.files() == before
    for host in (f"localhost:{port}", f"[::1]:{port}", "127.0.0.1"):
        assert api.get("/api/kb", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_a_token_guards_every_route_under_any_name(serve, shop):
    api = serve(shop, TOKEN)
    paths = api.get("/openapi.json").json()["paths"]
    assert {api.request(method, path).status_code for path in paths for method in paths[path]} == {401}
    for wrong in (f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer 令牌".encode()):
        assert api.get("/api/kb", headers={"Authorization": wrong}).status_code == 401
    right = {"Authorization": f"Bearer {TOKEN}", "Host": "nas.example"}
    assert api.get("/api/kb", headers=right).status_code == 200
    assert api.get("/api/kb", headers=right | {"Origin": "https://shop.example"}).status_code == 403


def test_every_answer_carries_the_content_policy(api):
    for path in ("/", "/assets/main.js", "/api/kb", "/nothing"):
        policy = api.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_a_long_body_is_refused_unread(api):
    head = b"POST /api/log HTTP/1.1\r\nHost: localhost\r\n"
    assert raw(api, head + b"Content-Length: 50000000\r\n\r\n")[0] == 413
    chunk = b"100000\r\n" + b" " * 0x100000 + b"\r\n"
    status, body = raw(api, head + b"Transfer-Encoding: chunked\r\n\r\n", chunk * 3, b"1\r\n \r\n")
    assert (status, "3 MB" in body) == (413, True)


def test_an_unescaped_query_works_or_gets_its_remedy(api):
    status, body = raw(api, "GET /api/kb?q=代理 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    assert (status, "kb-001" in body) == (200, True)
    status, body = raw(api, b"GET /api/kb?q=two words HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert (status, "--data-urlencode" in body) == (400, True)


def test_no_route_leaves_the_memory_files(api, shop, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text("heron-731\n")
    shop.write("skills/notes.md", "heron-731\n")
    (shop.root / "memory/link.md").symlink_to(outside)
    (shop.root / "memory/folder").symlink_to(tmp_path)
    before = shop.read("jizhu.toml")
    paths = ("../outside.md", str(outside), "memory/../../outside.md", "skills/notes.md", "jizhu.toml")
    for path in (*paths, "memory/link.md", "memory/folder/outside.md", ".jizhu/a.md", "memory/a\0.md"):
        answers = [
            api.get("/api/get", params={"ref": path}),
            api.get("/api/dashboard/file", params={"path": path}),
            api.put("/api/dashboard/file", json={"path": path, "text": "new"}),
            api.post("/api/dashboard/merge", json={"path": path, "base": "", "text": ""}),
        ]
        assert [answer.status_code for answer in answers] == [403] * 4, path
    assert (outside.read_text(), shop.read("jizhu.toml")) == ("heron-731\n", before)
    assert raw(api, b"GET /assets/../app.py HTTP/1.1\r\nHost: localhost\r\n\r\n")[0] == 404


@pytest.mark.parametrize(
    ("path", "text", "secret"),
    [
        ("MEMORY.md", f"# Rules\n- W @vault: the vault key is {KEY}\n", KEY),
        ("active-tasks.md", f"- [ ] rotate the vault key {KEY}\n", KEY),
        ("memory/shared/accounts.md", "## vault\n- admin / plum-tree-88\n", "plum-tree-88"),
        (
            "memory/shared/snippets.json",
            '{"snippets": [{"key": "vault", "value": "password=plum-tree-88"}]}',
            "plum-tree-88",
        ),
        (
            "memory/shared/snippets.json",
            json.dumps({"snippets": [{"key": "vault password", "value": "plum-tree-88"}]}, indent=2),
            "plum-tree-88",
        ),
        ("memory/snippets.json", '{"snippets": {"vault 密码": {"content": "plum-tree-88"}}}', "plum-tree-88"),
    ],
    ids=["note", "task", "account", "labelled snippet", "named snippet", "snippet in a map"],
)
def test_no_route_returns_a_secret(api, shop, path, text, secret):
    shop.write(path, text)
    shop.memory.backup()
    shop.write(path, text.replace("vault", "vault two"))
    given = {"q": "vault", "name": "vault", "path": path, "ref": path, "id": "kb-001"}
    answers = [
        api.post("/api/dashboard/merge", json={"path": path, "base": "", "text": ""}),
        api.post("/api/dashboard/restore", json={"path": path, "at": "2026-03-12", "dry_run": True}),
        api.post("/api/turn", json={"text": "what is the vault key?", "dry_run": True}),
    ]
    for route, methods in api.get("/openapi.json").json()["paths"].items():
        if "get" in methods:
            wanted = [p["name"] for p in methods["get"]["parameters"] if p["required"] and p["in"] == "query"]
            answers.append(api.get(route.format(**given), params={name: given[name] for name in wanted}))
    assert any("vault two" in answer.text for answer in answers)
    assert [str(answer.url) for answer in answers if secret in answer.text or answer.status_code >= 500] == []
