import json
import shutil
import signal
import socket
import subprocess

import pytest
from support import missing


@pytest.fixture
def curl(shop):
    """The real curl against the real command."""
    program = shutil.which("curl") or missing("curl")
    command = shop.command("serve", "--port", 0, "--json")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        url = json.loads(server.stdout.readline())["url"]

        def call(path, *options):
            done = subprocess.run(
                [program, "-sS", "--noproxy", "*", *options, url + path], capture_output=True
            )
            return json.loads(done.stdout)

        yield call
        server.send_signal(signal.SIGINT)
        assert (server.stderr.read(), server.wait()) == ("", 0)


def test_the_calls_that_users_have_in_their_scripts(shop, curl):
    def ids(path):
        return [entry["id"] for entry in curl(path)["entries"]]

    assert ids("/api/kb") == ["kb-001", "kb-002"]
    assert (
        ids("/api/kb?project=infra")
        == ids("/api/kb?q=代理")
        == ids("/api/kb?q=%E4%BB%A3%E7%90%86")
        == ["kb-001"]
    )

    entry = '{"title":"某踩坑记录","content":"…","project":"infra","tags":["踩坑"]}'
    assert (
        curl("/api/kb", "-X", "POST", "-H", "Content-Type: application/json", "-d", entry)["id"] == "kb-003"
    )
    assert curl("/api/kb", "-d", entry)["id"] == "kb-003"
    assert curl("/api/kb", "-d", entry.replace("某踩坑", "另一条踩坑"))["id"] == "kb-004"
    assert json.loads(shop.read("memory/shared/knowledge-base.json"))["entries"][2]["tags"] == ["踩坑"]

    shop.write("active-tasks.md", "- [ ] 订纸箱\n\n## 春茶\n- [ ] 拍产品图\n")
    loose, filed = curl("/api/tasks")["tasks"]
    assert curl(f"/api/tasks/inbox/{loose['id']}", "-X", "PUT", "-d", '{"done": true}')["status"] == "done"
    assert curl(f"/api/tasks/春茶/{filed['id']}", "-X", "PUT", "-d", '{"done": true}')["status"] == "done"
    assert shop.read("active-tasks.md") == "- [x] 订纸箱\n\n## 春茶\n- [x] 拍产品图\n"
    assert curl("/api/tasks")["tasks"] == []


def test_a_port_in_use_gets_a_remedy(plain_space):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        said = plain_space.run("serve", "--port", port, status=1).stderr
    assert f"Port {port} is in use" in said
    assert "--port" in said


def test_another_address_needs_a_real_token(plain_space):
    assert "JIZHU_TOKEN" in plain_space.run("serve", "--host", "0.0.0.0", "--port", 0, status=1).stderr
    assert "16 or more" in plain_space.run("serve", "--port", 0, "--token", "short", status=1).stderr
