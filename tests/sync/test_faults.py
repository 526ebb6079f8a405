import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from jizhu import JizhuError
from jizhu.git.runner import Git

RULES = "shared-knowledge/standards/rules.md"
KB = "memory/shared/knowledge-base.json"


def sync(*nodes):
    return [node.memory.sync() for node in nodes][-1]


def append(node, line, path=RULES):
    node.write(path, (node.read(path) if (node.root / path).exists() else "") + f"{line}\n")


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        (KB, '{"entries": [\n  {"id": "heron"', "line 2, column"),
        (RULES, "<<<<<<< HEAD\n- heron\n=======\n- b\n>>>>>>> x\n", "conflict marker at line 1"),
        (RULES, "- heron".encode("utf-16"), "UTF-8"),
        (RULES, "- ok\n- 密码：heron-731\n", "secret in plain text at line 2"),
        (KB, json.dumps({"entries": [{"content": "x\n密码：heron-731"}]}), "secret in plain text"),
        ("memory/shared/snippets.json", '[{"key": "db password",\n"value": "heron-731"}]', "at line 2"),
        ("memory/shared/accounts.md", "## Mail\n- heron-731\n", "secret import"),
    ],
)
def test_a_bad_file_is_reported_and_not_passed_on_while_the_others_are(node, in_hub, path, content, reason):
    a, b = node("a"), node("b")
    before = a.write(path, content).read_bytes()
    a.write("shared-knowledge/git.md", "```\n<<<<<<< HEAD\n>>>>>>> x\n```\n")
    synced = sync(a)
    assert (synced.pushed, synced.conflicts) == (1, [path])
    assert reason in synced.held[0].reason
    assert "heron" not in in_hub() + synced.held[0].reason
    assert any(found.check == "sync" and found.refs == [path] for found in a.memory.doctor().findings)
    assert sync(b).pulled == 1
    assert a.files()[path] == before


def test_broken_json_is_never_overwritten_and_merges_once_mended(node):
    a, b = node("a"), node("b")
    a.write(KB, '[{"id": 1}]')
    sync(a, b)
    a.write(KB, '[{"id": 1}, {"id": 2}]')
    b.write(KB, '[{"id": 3},')
    sync(a, b)
    assert b.read(KB) == '[{"id": 3},'
    b.write(KB, '[{"id": 3}]')
    assert sync(b, a).held == []
    assert json.loads(a.read(KB)) == [{"id": 2}, {"id": 3}]


def test_the_record_of_a_clash_does_not_carry_a_secret_out(node, in_hub):
    a, b = node("a"), node("b")
    a.write("memory/shared/accounts.md", "# Accounts\n")
    a.write(RULES, "- log in as lin\n")
    sync(a, b)
    a.write(RULES, "- log in as wu\n")
    b.write(RULES, "- log in as lin, password: heron-731\n")
    sync(a, b)
    b.write(RULES, "- log in as wu\n")
    assert sync(b).conflicts == []
    assert "heron" not in in_hub()


@pytest.mark.parametrize("accident", ["folder removed", "folder emptied", "file emptied"])
@pytest.mark.parametrize("choice", ["restore", "delete"])
def test_sudden_emptiness_waits_for_a_decision(node, accident, choice):
    a, b = node("a"), node("b")
    a.memory.kb_add(title="kept", content="x")
    sync(a, b)
    before = b.read(KB)
    if accident == "file emptied":
        a.write(KB, "")
    else:
        shutil.rmtree(a.root / "memory/shared") if accident == "folder removed" else (a.root / KB).unlink()
    assert "--missing restore" in sync(a).held[0].reason
    assert sync(b).pulled == 0
    assert a.memory.sync(missing=choice).held == []
    sync(b)
    assert a.files().get(KB) == b.files().get(KB)
    assert (b.files().get(KB) or b"").decode() == (before if choice == "restore" else "")


def test_a_blank_note_is_held_but_a_deleted_one_is_passed_on(node):
    a, b = node("a"), node("b")
    a.write(RULES, "# Rules\n\n- one\n")
    sync(a, b)
    a.write(RULES, "")
    assert sync(a).conflicts == [RULES]
    a.write(RULES, b.read(RULES))
    assert sync(a).conflicts == []
    (a.root / RULES).unlink()
    sync(a, b)
    assert RULES not in b.files()


@pytest.mark.parametrize("noticed_first", [True, False])
def test_a_write_into_a_lost_folder_deletes_nothing_elsewhere(node, noticed_first):
    a, b = node("a"), node("b")
    a.memory.kb_add(title="old", content="x" if noticed_first else "long " * 1000)
    sync(a, b)
    shutil.rmtree(a.root / "memory/shared")
    if noticed_first:
        sync(a)
    a.memory.kb_add(title="new", content="x")
    assert sync(a).conflicts == ([] if noticed_first else [KB])
    a.memory.sync(missing="restore")
    sync(b)
    assert sorted(entry.title for entry in b.memory.kb_list().entries) == ["new", "old"]


def test_removing_every_entry_by_command_is_no_accident(node):
    a, b = node("a"), node("b")
    entry = a.memory.kb_add(title="old", content="long " * 1000)
    sync(a, b)
    a.memory.kb_rm(entry.id)
    sync(a, b)
    assert b.memory.kb_list().entries == []


def test_a_file_never_takes_the_place_of_a_folder(node):
    a, b = node("a"), node("b")
    a.write("shared-knowledge/notes/a.md", "- a\n")
    b.write("shared-knowledge/notes", "b\n")
    assert sync(a, b).pushed == 0
    assert sync(a).pulled == 0


def test_renaming_a_whole_folder_is_no_accident(node):
    a, b = node("a"), node("b")
    for name in "xyz":
        a.write(f"shared-knowledge/old/{name}.md", f"- {name}\n")
    sync(a, b)
    (a.root / "shared-knowledge/old").rename(a.root / "shared-knowledge/new")
    assert sync(a).held == []
    assert sync(b).pulled == 6


@pytest.mark.parametrize("loss", ["wiped", "rolled back", "wiped and seeded by a new node"])
def test_a_hub_that_lost_history_is_mended_by_its_nodes(node, hub, loss):
    a, b, behind = node("a"), node("b"), node("behind")
    a.write(RULES, "- doomed\n- one\n")
    sync(a, b, behind)
    shutil.copytree(hub, hub.with_name("old"))
    a.write(RULES, "- one\n- two\n")
    sync(a, b)
    shutil.rmtree(hub)
    with pytest.raises(JizhuError, match="There is no hub"):
        sync(a)
    hub.with_name("old").rename(hub) if loss == "rolled back" else a.memory.sync_setup(hub)
    if "new node" in loss:
        new = node("new")
        new.write("shared-knowledge/new.md", "- new\n")
        sync(new)
    append(behind, "- three")
    assert sync(behind, b, a, behind, b).conflicts == []
    assert a.read(RULES) == b.read(RULES) == behind.read(RULES)
    assert sorted(a.read(RULES).splitlines()) == ["- one", "- three", "- two"]
    assert (a.root / "shared-knowledge/new.md").exists() == ("new node" in loss)


def test_another_hub_gets_the_files_and_none_of_the_old_history(node, tmp_path, in_hub, hub):
    a = node("a", tmp_path / "first.git")
    a.write(RULES, "- heron\n")
    sync(a)
    a.write(RULES, "- egret\n")
    a.memory.sync_setup(hub)
    sync(a)
    assert ("egret" in in_hub(), "heron" in in_hub()) == (True, False)


def test_a_rejected_push_says_why_and_loses_nothing(node, hub):
    a, b = node("a"), node("b")
    hook = hub / "hooks/pre-receive"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\necho over quota >&2\nexit 1\n")
    hook.chmod(0o755)
    append(a, "- one")
    with pytest.raises(JizhuError, match=r"refused the push.*over quota"):
        sync(a)
    assert (a.memory.sync_status().unsent, "over quota" in a.memory.sync_status().error) == ([RULES], True)
    assert "over quota" in a.memory.publish_claim("blog", "Kiln").reason
    hook.unlink()
    sync(a, b)
    assert (b.read(RULES), a.memory.sync_status().error) == ("- one\n", None)


def test_a_lock_left_on_the_hub_by_a_killed_push_is_cleared(node, hub, monkeypatch):
    monkeypatch.setattr("jizhu.sync.mirror._STUCK_SECONDS", 0)
    a = node("a")
    append(a, "- one")
    sync(a)
    (hub / "refs/heads/jizhu-sync/files.lock").touch()
    (a.root / ".jizhu/sync/mirror.git/refs/hub").mkdir(exist_ok=True)
    (a.root / ".jizhu/sync/mirror.git/refs/hub/files.lock").touch()
    append(a, "- two")
    assert sync(a).pushed == 1


def test_writers_do_not_wait_for_a_hub_that_hangs(plain_space):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"git://127.0.0.1:{silent.getsockname()[1]}/hub"
        plain_space.settings(f'[models]\nencoder = "none"\n[sync]\nhub = "{url}"\ntimeout_seconds = 600\n')
        with subprocess.Popen(plain_space.command("sync"), stderr=subprocess.DEVNULL) as syncing:
            connection, _ = silent.accept()
            plain_space.memory.remember("written meanwhile", shared=True)
            assert syncing.poll() is None
            connection.close()
        plain_space.settings(f'[sync]\nhub = "{url}"\ntimeout_seconds = 0.3\n')
        with pytest.raises(JizhuError, match=r"no answer in 0\.3 s"):
            sync(plain_space)
        assert "no answer" in plain_space.memory.publish_claim("blog", "Kiln").reason


def test_links_and_odd_paths_from_the_hub_write_nothing_outside(node, hub, tmp_path):
    a = node("a", sync='include = ["bank"]')
    a.write("MEMORY.md", "- mine\n")
    (outside := tmp_path / "outside").mkdir()
    (a.root / "shared-knowledge").mkdir()
    (a.root / "shared-knowledge/linked").symlink_to(outside)
    git = Git(hub)

    def tree(*entries):
        return git.run("mktree", stdin="".join(f"{entry}\n" for entry in entries).encode()).text

    def blob(text):
        return git.run("hash-object", "-w", "--stdin", stdin=text.encode()).text

    record = {"path": "MEMORY.md", "form": "file", "agent": "x", "second": "MEMORY.md"}
    note = f"100644 blob {blob('- theirs')}"
    inner = tree(f"{note}\tMEMORY.md")
    clashes = tree(f"100644 blob {blob(json.dumps(record))}\tabc.json")
    shared = tree(
        *(f"040000 tree {inner}\t{name}" for name in ("..", ".git", "linked")),
        f"040000 tree {clashes}\tsync-clashes",
        f"120000 blob {blob('../MEMORY.md')}\tlink.md",
        f"{note}\tfine.md",
    )
    root = tree(f"040000 tree {shared}\tshared-knowledge", f"{note}\tMEMORY.md", f"{note}\tjizhu.toml")
    git.run("update-ref", "refs/heads/jizhu-sync/files", git.run("commit-tree", root, "-m", "x").text)

    before = a.files()
    assert len(sync(a).held) == 5
    arrived = {"shared-knowledge/fine.md", "shared-knowledge/sync-clashes/abc.json"}
    assert {path for path, data in a.files().items() if before.get(path) != data} == arrived
    assert (list(outside.iterdir()), a.memory.sync_status().clashes) == ([], [])
    append(a, "- still works")
    assert sync(a).pushed == 1


DYING = """
import os, sys
from jizhu import Memory
from jizhu.sync.mirror import Mirror
steps = int(sys.argv[2])
def mortal(call):
    def step(*arguments):
        global steps
        result, steps = call(*arguments), steps - 1
        return result if steps else os._exit(9)
    return step
os.replace, Mirror.push = mortal(os.replace), mortal(Mirror.push)
Memory(sys.argv[1]).sync()
"""


def test_after_a_crash_at_any_step_no_deletion_is_undone(node):
    a, b = node("a"), node("b")
    append(a, "- kept")
    sync(a, b)
    for step in range(1, 30):
        append(a, "- theirs")
        sync(a)
        append(b, "- ours")
        status = subprocess.run([sys.executable, "-c", DYING, b.root, str(step)]).returncode
        had_arrived = "- theirs" in b.read(RULES)
        b.write(RULES, "- kept\n")
        sync(b)
        assert b.read(RULES) == "- kept\n" + "- theirs\n" * (not had_arrived), step
        b.write(RULES, "- kept\n")
        sync(b, a)
        if status == 0:
            break
    assert (status, step > 6) == (0, True)


@pytest.fixture
def http_hub(hub):
    """git's own HTTP back end, behind the password lin:heron-731."""
    subprocess.run(["git", "init", "-q", "--bare", hub], check=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            if self.headers["Authorization"] != "Basic bGluOmhlcm9uLTczMQ==":
                self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="hub"\r\n\r\n')
                return
            path, _, query = self.path.partition("?")
            request = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command}
            request |= {"CONTENT_TYPE": self.headers["Content-Type"] or "", "REMOTE_USER": "lin"}
            request |= {"GIT_PROJECT_ROOT": str(hub.parent), "GIT_HTTP_EXPORT_ALL": "1"}
            answer = subprocess.check_output(["git", "http-backend"], input=body, env=os.environ | request)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

        do_POST = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}/hub.git"
        server.shutdown()


def test_a_password_in_the_url_works_and_is_never_shown_or_kept_in_the_workspace(
    plain_space, http_hub, in_hub
):
    runs = [
        plain_space.run("sync", "setup", f"http://{http_hub}", status=1),
        plain_space.run("sync", "setup", f"http://lin:heron-wrong@{http_hub}", status=1),
        plain_space.run("sync", "setup", f"http://lin:heron-731@{http_hub}"),
    ]
    append(plain_space, "- over http")
    shutil.rmtree(plain_space.root / ".jizhu")
    runs += [plain_space.run("sync"), plain_space.run("sync", "status")]
    assert "over http" in in_hub()
    assert "heron" not in "".join(run.stdout + run.stderr for run in runs)
    assert not any(b"heron" in data for data in plain_space.files(local=True).values())
