import json
import shutil
import signal
import subprocess
import unicodedata

import pytest

from jizhu import JizhuError

RULES = "shared-knowledge/standards/rules.md"
KB = "memory/shared/knowledge-base.json"


def sync(*nodes):
    return [node.memory.sync() for node in nodes][-1]


def titles(node):
    return sorted(entry.title for entry in node.memory.kb_list().entries)


def test_the_commands_as_a_user_types_them(make_space, hub):
    a, b = make_space("a", model=False), make_space("b", model=False)
    assert "sync setup" in a.json("sync", status=1)["error"]["message"]
    assert a.json("sync", "setup", hub, "--agent", "写手") == {"hub": str(hub), "created": True}
    assert b.json("sync", "setup", f"file://{hub}")["created"] is False
    a.memory.remember("标题不超过二十个字", kind="rule", shared=True)
    assert a.json("sync", "status")["unsent"] == [RULES]
    assert a.json("sync") == {"pulled": 0, "pushed": 1, "conflicts": [], "held": []}
    assert b.run("sync").stdout == "Pulled 1, pushed 0.\n"
    assert "标题不超过二十个字 <!-- by 写手 -->" in b.read(RULES)
    assert "Last synced: 2026-03-04 10:00" in b.run("sync", "status").stdout
    assert b.json("sync", "leave")["hub"] is None


def test_two_nodes_append_to_one_day_offline(node):
    a, b = (node(name, sync='include = ["memory/20*.md"]') for name in "ab")
    a.memory.log("修好了窑门")
    a.memory.remember("窑温上限1280度", about="陶窑")
    b.memory.log("ordered glaze")
    b.memory.remember("Glaze comes on Friday")
    assert sync(a, b, a, b).conflicts == []
    assert a.read("memory/2026-03-04.md") == b.read("memory/2026-03-04.md")
    assert a.read("memory/2026-03-04.md") == (
        "# 2026-03-04\n\n- [10:00] 修好了窑门\n- [10:00] ordered glaze\n\n"
        "## Retain\n- W @陶窑: 窑温上限1280度\n- W: Glaze comes on Friday\n"
    )


def test_a_log_that_one_node_archives_is_archived_on_all(node):
    a, b = (node(name, sync='include = ["memory/20*.md"]') for name in "ab")
    a.memory.remember("窑温上限1280度")
    sync(a, b)
    a.at("2026-05-01T10:00:00Z")
    a.memory.tidy()
    assert sync(a, b).conflicts == []
    assert [hit.path for hit in b.memory.recall("窑温").hits] == ["memory/archives/2026-03/2026-03-04.md"]


def test_entries_keep_their_ids_and_merge_by_field(node):
    a, b = node("a"), node("b")
    first, second = a.memory.kb_add(title="甲", content="one"), b.memory.kb_add(title="乙", content="two")
    sync(a, b, a)
    a.memory.kb_edit(first.id, title="甲二")
    b.memory.kb_edit(first.id, content="uno")
    a.memory.kb_rm(second.id)
    b.memory.snippet_set("deploy", "make ship")
    assert sync(a, b, a).conflicts == []
    assert [(e.id, e.title, e.content) for e in a.memory.kb_list().entries] == [(first.id, "甲二", "uno")]
    assert a.read(KB) == b.read(KB)
    assert "make ship" in a.read("memory/shared/snippets.json")


def test_entries_from_before_the_hub_all_survive(make_space, hub):
    nodes = [make_space(name, model=False) for name in "abc"]
    for each in nodes:
        assert each.memory.kb_add(title=each.root.name, content="x").id == "kb-001"
        each.memory.sync_setup(hub)
    sync(*nodes, *nodes)
    assert titles(nodes[0]) == ["a", "b", "c"]
    assert len({entry.id for entry in nodes[0].memory.kb_list().entries}) == 3


@pytest.mark.parametrize(
    ("keep", "left"), [("first", ["Friday"]), ("second", ["Monday"]), ("both", ["Friday", "Monday"])]
)
def test_a_clash_keeps_both_and_is_settled_on_any_node(node, keep, left):
    a, b = node("a"), node("b")
    a.write(RULES, "- Ship on Sunday\n")
    sync(a, b)
    a.write(RULES, "- Ship on Friday\n")
    b.write(RULES, "- Ship on Monday\n")
    assert sync(a, b, a).conflicts == [RULES]
    assert a.read(RULES) == "- Ship on Friday\n- Ship on Monday\n"
    [clash] = a.memory.sync_status().clashes
    assert (clash.first, clash.second, clash.agent) == ("- Ship on Friday", "- Ship on Monday", "b")
    a.run("sync", "settle", clash.id, "--keep", keep)
    assert sync(a, b).conflicts == []
    assert b.read(RULES) == "".join(f"- Ship on {day}\n" for day in left)


def test_a_clash_settled_by_hand_goes_away(node):
    a, b = node("a"), node("b")
    a.write(RULES, "- 周日发布\n")
    sync(a, b)
    a.write(RULES, "- 周五发布\n")
    b.write(RULES, "- 周一发布\n")
    sync(a, b)
    b.write(RULES, "- 周二发布\n")
    assert sync(b, a).conflicts == []
    assert [path for path in a.files() if path.startswith("shared")] == [RULES]


def test_a_clash_in_json_shows_in_doctor_with_its_remedy(node):
    a, b = node("a"), node("b")
    entry = a.memory.kb_add(title="限流", content="100 a minute")
    sync(a, b)
    a.memory.kb_edit(entry.id, content="200 a minute")
    b.memory.kb_edit(entry.id, content="300 a minute")
    assert sync(a, b, a).conflicts == [KB]
    [finding] = [found for found in a.memory.doctor().findings if found.check == "sync"]
    assert "200 a minute" in finding.message
    assert "300 a minute" in finding.message
    a.run(*finding.alternatives[0].split()[1:])
    assert sync(a, b).conflicts == []
    assert b.memory.kb_get(entry.id).content == "300 a minute"


def test_an_entry_deleted_here_and_edited_there_stays_until_settled(node):
    a, b = node("a"), node("b")
    entry = a.memory.kb_add(title="限流", content="100")
    sync(a, b)
    a.memory.kb_rm(entry.id)
    b.memory.kb_edit(entry.id, content="200")
    sync(a, b, a)
    assert titles(a) == ["限流"]
    a.memory.sync_settle(a.memory.sync_status().clashes[0].id, "first")
    sync(a, b)
    assert titles(b) == []


def test_both_versions_of_a_picture_are_kept(node):
    a, b = node("a"), node("b")
    a.write("shared-knowledge/窑.png", b"\0a")
    b.write("shared-knowledge/窑.png", b"\0b")
    sync(a, b, a)
    assert sorted(data for path, data in a.files().items() if path.endswith(".png")) == [b"\0a", b"\0b"]
    a.memory.sync_settle(a.memory.sync_status().clashes[0].id, "second")
    assert [data for path, data in a.files().items() if path.endswith(".png")] == [b"\0b"]


def test_a_replaced_rule_is_retired_on_every_node_whatever_the_clocks_say(node):
    a, b = node("a"), node("b")
    a.at("2031-01-01T00:00:00Z")
    old = a.memory.remember("Releases go out on Monday", kind="rule", shared=True)
    middle = a.memory.remember("Releases go out on Tuesday", replaces=old.id)
    sync(a, b)
    b.at("2020-01-01T00:00:00Z")
    b.memory.remember("Releases go out on Thursday", replaces=middle.id)
    sync(b, a)
    hits = a.memory.recall("when do releases go out", audience="subagent").hits
    assert ["Thursday" in hit.text for hit in hits if hit.status == "current"] == [True]
    booted = a.memory.boot(audience="subagent").text
    assert [day in booted for day in ("Monday", "Tuesday", "Thursday")] == [False, False, True]


def test_a_node_that_returns_after_a_month_brings_nothing_back(node):
    a, away = node("a"), node("away")
    doomed = a.memory.kb_add(title="doomed", content="x")
    a.write("shared-knowledge/runbooks/old.md", "# Old\n")
    sync(a, away)
    away.memory.kb_add(title="written offline", content="x")
    a.memory.kb_rm(doomed.id)
    (a.root / "shared-knowledge/runbooks/old.md").unlink()
    for day in range(5, 30, 5):
        a.at(f"2026-03-{day:02}T10:00:00Z")
        a.memory.kb_add(title=f"day {day}", content="x")
        sync(a)
    away.at("2026-04-04T10:00:00Z")
    assert any("since 2026-03-04" in found.message for found in away.memory.doctor().findings)
    assert sync(away, a).conflicts == []
    assert titles(a) == sorted(["written offline", *(f"day {day}" for day in range(5, 30, 5))])
    assert not (away.root / "shared-knowledge/runbooks/old.md").exists()


def test_deleting_the_local_folder_loses_neither_the_hub_nor_a_deletion(node):
    a, b = node("a"), node("b")
    doomed = a.memory.kb_add(title="doomed", content="x")
    a.write(RULES, "- one\n- two\n")
    sync(a, b)
    a.memory.kb_rm(doomed.id)
    a.write(RULES, "- two\n- three\n")
    sync(a)
    b.memory.kb_add(title="unsent", content="x")
    shutil.rmtree(b.root / ".jizhu")
    assert b.json("sync")["conflicts"] == []
    assert (titles(b), b.read(RULES)) == (["unsent"], "- two\n- three\n")


def test_the_workspaces_own_repository_and_backup_are_undisturbed(node):
    a, b = node("a"), node("b")

    def repository():
        return {path: data for path, data in a.files().items() if path.startswith(".git/")}

    subprocess.run(["git", "init", "-q", a.root], check=True)
    a.write("memory/shared/must-read.md", "- one\n")
    a.memory.backup()
    before = repository()
    b.write(RULES, "- two\n")
    sync(b, a)
    assert repository() == before
    a.memory.backup()
    assert a.memory.backup_list(RULES).versions


def test_a_name_typed_on_a_mac_is_the_same_file(node):
    a, b = node("a"), node("b")
    name = 'shared-knowledge/café "menu".md'
    a.write(unicodedata.normalize("NFD", name), "- a\n")
    b.write(name, "- b\n")
    sync(a, b, a)
    assert a.read(unicodedata.normalize("NFD", name)) == b.read(name) == "- a\n- b\n"


def test_secrets_cross_encrypted(node, in_hub):
    a, b = node("a"), node("b")
    a.memory.secret_set("db password", "heron-731")
    sync(a, b)
    a.memory.secret_set("mail", "egret-1")
    b.memory.secret_set("wifi", "egret-2")
    assert sync(a, b, a).conflicts == []
    assert "heron-731" in b.run("secret", "get", "db password").stdout
    assert "egret-2" in a.run("secret", "get", "wifi").stdout
    assert "heron" not in in_hub()


def test_watch_sends_a_change_at_once_and_outlives_the_hub(node, hub):
    a, b = node("a"), node("b")
    command = a.command("sync", "--watch", "--interval", "3600", "--json")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["pushed"] == 0
            hub.rename(hub.with_name("away"))
            a.write(RULES, "- one\n")
            assert json.loads(watcher.stdout.readline())["error"]["code"] == "unavailable"
            hub.with_name("away").rename(hub)
            a.write(RULES, "- one\n- two\n")
            assert json.loads(watcher.stdout.readline())["pushed"] == 1
        finally:
            watcher.send_signal(signal.SIGINT)
    sync(b)
    assert b.read(RULES) == "- one\n- two\n"


@pytest.mark.parametrize(
    ("place", "message"), [("workspace/memory/hub", "inside this workspace"), ("workspace", "left alone")]
)
def test_setup_refuses_a_folder_that_is_in_use(plain_space, tmp_path, place, message):
    before = plain_space.files()
    with pytest.raises(JizhuError, match=message):
        plain_space.memory.sync_setup(tmp_path / place)
    assert plain_space.files() == before


def test_setup_keeps_the_settings_as_they_were_written(plain_space, hub):
    written = '\ufeff# 我的设置\r\nlanguage = "zh"  # 中文\r\n'
    plain_space.settings(written)
    plain_space.memory.sync_setup(hub)
    assert plain_space.read("jizhu.toml") == f'{written}\r\n[sync]\r\nhub = "{hub}"\r\n'


def test_a_note_erased_while_the_hub_refused_it_is_never_sent_and_not_kept(node, hub, in_hub):
    a = node("a")
    a.write(RULES, "- one\n")
    sync(a)
    (hub / "hooks").mkdir()
    (refusal := hub / "hooks/pre-receive").write_text("#!/bin/sh\nexit 1\n")
    refusal.chmod(0o755)
    note = a.memory.remember("The locker is heron-731", shared=True)
    a.memory.remember("The kiln is in the shed", shared=True)
    with pytest.raises(JizhuError, match="refused"):
        sync(a)
    everything = [
        "git",
        "-C",
        a.root / ".jizhu/sync/mirror.git",
        "cat-file",
        "--batch-all-objects",
        "--batch",
    ]
    assert b"heron" in subprocess.check_output(everything)
    a.memory.forget(note.id, erase=True)
    assert b"heron" not in subprocess.check_output(everything)
    refusal.unlink()
    sync(a)
    assert ("heron" in in_hub(), "shed" in in_hub()) == (False, True)


def test_no_other_user_can_read_a_hub_in_a_folder(node, hub):
    a = node("a")
    assert not (hub / "objects").stat().st_mode & 0o077
    (hub / "objects").chmod(0o755)
    sync(a)
    assert not (hub / "objects").stat().st_mode & 0o077
