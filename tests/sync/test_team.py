import shutil
import subprocess
import sys

import msgspec
import pytest

from jizhu import JizhuError

RULES = "shared-knowledge/standards/rules.md"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "team"


@pytest.fixture
def pair(make_space):
    return make_space("writer", model=False), make_space("editor", model=False)


@pytest.fixture
def team(pair, folder):
    for member in pair:
        member.memory.team_join(folder)
    return pair


def test_one_edit_reaches_every_member(team, folder):
    writer, editor = team
    assert editor.memory.recall("标题").hits == []
    writer.memory.remember("标题不超过二十个字", kind="rule", shared=True)
    assert "<!-- by writer -->" in (folder / RULES).read_text()
    for audience in ("owner", "subagent"):
        assert "标题不超过二十个字" in editor.memory.boot(audience=audience).text
        assert [hit.scope for hit in editor.memory.recall("标题", audience=audience).hits] == ["shared"]


def test_a_members_files_are_merged_in_and_joining_again_changes_nothing(pair, folder):
    writer, editor = pair
    writer.write(RULES, "# Rules\n\n- both\n- the writer's\n")
    editor.write(RULES, "# Rules\r\n\r\n- the editor's\r\n- both")
    editor.write("shared-knowledge/01-配方/青釉.png", b"\0\1")
    writer.write("shared-knowledge/data.json", '{"limit": 1}')
    editor.write("shared-knowledge/data.json", '{"limit": 2}')
    writer.run("team", "join", folder)
    joined = editor.json("team", "join", folder)
    assert (RULES in joined["merged"], joined["conflicts"]) == (True, ["shared-knowledge/data.json"])
    assert writer.read(RULES).split() == "# Rules - both - the writer's - the editor's".split()  # noqa: SIM905
    assert writer.read("shared-knowledge/01-配方/青釉.png") == "\0\1"
    assert editor.json("team", "join", folder / "shared-knowledge")["merged"] == []
    assert sorted(file.name for file in editor.root.iterdir()) == [".jizhu", "jizhu.toml", "shared-knowledge"]


def test_a_file_that_cannot_be_merged_stops_the_join_before_any_change(pair, folder):
    writer, editor = pair
    writer.write("shared-knowledge/a.json", "[1]")
    writer.memory.team_join(folder)
    editor.write("shared-knowledge/a.json", "[2")
    before = editor.files()
    with pytest.raises(JizhuError, match="line 1, column 3"):
        editor.memory.team_join(folder)
    assert editor.files() == before


def test_a_link_to_a_private_file_is_not_shared(pair, folder):
    writer, _ = pair
    writer.write(RULES, "- a\n")
    (writer.root / "shared-knowledge/me.md").symlink_to(writer.write("MEMORY.md", "- heron\n"))
    assert "kept as .shared-knowledge-before-team-1/" in writer.memory.team_join(folder).warnings[0]
    assert [file.name for file in folder.rglob("*.md")] == ["rules.md"]


def test_a_team_may_live_in_one_members_workspace(pair):
    writer, editor = pair
    writer.write("MEMORY.md", "- heron\n")
    writer.write(RULES, "- short titles\n")
    for member in pair:
        member.memory.team_join(writer.root)
    assert editor.read(RULES) == "- short titles\n"
    assert editor.memory.recall("heron").hits == []


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("writer/memory", "inside this workspace"),
        ("other", "team leave"),
        ("editor/jizhu.toml", "not a folder"),
    ],
)
def test_a_wrong_folder_is_refused(team, tmp_path, place, message):
    with pytest.raises(JizhuError, match=message):
        team[0].memory.team_join(tmp_path / place)


def test_members_writing_at_once_lose_nothing(team):
    script = (
        "import sys, jizhu\nmemory = jizhu.Memory(sys.argv[1])\n"
        "for n in range(15): memory.remember(f'{sys.argv[2]} {n} ' + 'x' * 4100, kind='rule', shared=True)"
    )
    commands = [[sys.executable, "-c", script, member.root, member.root.name] for member in team]
    assert [writing.wait() for writing in list(map(subprocess.Popen, commands))] == [0, 0]
    assert [team[0].read(RULES).count(f"<!-- by {name} -->") for name in ("writer", "editor")] == [15, 15]


def test_the_board_and_the_locks_are_shared_on_request_and_copied_on_leaving(pair, folder):
    writer, editor = pair
    for member, title in ((writer, "写初稿"), (editor, "审稿")):
        member.memory.task_add(title)
        member.memory.publish_claim("blog", title)
        member.memory.team_join(folder, tasks=True, publish=True)
    assert not editor.memory.publish_claim("blog", "写初稿").granted
    assert not writer.memory.publish_claim("blog", "审稿").granted
    editor.memory.task_done("写初稿")
    assert [task.title for task in writer.memory.task_list().tasks] == ["审稿"]

    writer.write(RULES, "- one\n")
    assert editor.json("team", "leave")["team"] is None
    writer.write(RULES, "- two\n")
    writer.memory.task_add("排版")
    assert (editor.read(RULES), len(editor.memory.task_list().tasks)) == ("- one\n", 1)
    assert not editor.memory.publish_claim("blog", "写初稿").granted


def test_a_promoted_note_goes_alone_and_keeps_its_id(team):
    writer, editor = team
    writer.write("MEMORY.md", "# Heron\n\n## Rules\n- 图片先上传再引用\n- heron-731\n")
    fact = writer.memory.remember("窑温上限1280度", about="陶窑")
    [rule] = writer.json("team", "promote", "MEMORY.md:4")["notes"]
    assert rule["path"] == RULES
    assert writer.read("MEMORY.md") == "# Heron\n\n## Rules\n- heron-731\n"
    assert [(n.id, n.created) for _ in "12" for n in writer.memory.team_promote(fact.id).notes] == [
        (fact.id, True),
        (fact.id, False),
    ]
    assert "图片先上传再引用" in editor.memory.boot(audience="subagent").text
    assert editor.memory.entity("陶窑").total == 1
    assert editor.memory.recall("heron").hits == []


def test_a_deletion_holds_whichever_member_syncs_it(team, node, hub):
    writer, editor = team
    far = node("far")
    for member in team:
        member.memory.sync_setup(hub)
    far.write(RULES, "- one\n")
    for each in (far, writer, editor):
        each.memory.sync()
    far.write(RULES, "- one\n- two\n")
    for each in (far, writer):
        each.memory.sync()
    writer.write(RULES, "- one\n")
    for each in (editor, far):
        each.memory.sync()
    assert far.read(RULES) == writer.read(RULES) == "- one\n"


def test_joining_and_leaving_bring_no_deletion_back(plain_space, node, hub, folder):
    member, far = plain_space, node("far")
    member.memory.sync_setup(hub)
    far.write(RULES, "- one\n- two\n- three\n")
    for change in (lambda: member.memory.team_join(folder), member.memory.team_leave):
        far.memory.sync()
        member.memory.sync()
        far.write(RULES, far.read(RULES).partition("\n")[2])
        far.memory.sync()
        change()
    member.memory.sync()
    assert member.read(RULES) == "- three\n"


def test_a_lost_team_folder_deletes_nothing_and_is_filled_again(team, node, hub, folder):
    writer, far = team[0], node("far")
    writer.memory.sync_setup(hub)
    writer.write(RULES, "- one\n")
    writer.memory.sync()
    shutil.rmtree(folder)
    writer.memory.sync()
    far.memory.sync()
    assert far.read(RULES) == writer.read(RULES) == "- one\n"


def test_nothing_private_leaks(team, node, hub, folder, in_hub):
    writer, editor = team
    far = node("far")
    writer.memory.sync_setup(hub)
    for path in ("MEMORY.md", "USER.md", "bank/entities/陶窑.md", "memory/projects/陶窑.md"):
        writer.write(path, f"# 陶窑\n\n- 陶窑 heron in {path}\n")
    writer.memory.turn("记住：陶窑的门禁叫 heron")
    writer.memory.task_add("陶窑 heron")
    writer.memory.log("陶窑 heron")
    private = writer.memory.remember("上限1200度 says heron", about="陶窑")
    shared = writer.memory.remember("上限1280度", about="陶窑", shared=True, replaces=private.id, why="heron")
    last = writer.memory.remember("上限1300度", about="陶窑", replaces=shared.id)
    writer.memory.remember("a private heron", about="陶窑", confidence=0.9)
    (writer.root / "shared-knowledge/me.md").symlink_to(writer.root / "MEMORY.md")
    writer.at("2026-03-12T10:00:00Z")
    for each in (writer, far, editor):
        each.memory.reflect()
        each.memory.tidy()
    for each in (writer, far):
        each.memory.sync()
    assert "heron" in writer.memory.boot().text

    for memory, audience in ((editor.memory, "owner"), (far.memory, "owner"), (writer.memory, "subagent")):
        answers = [
            memory.recall("陶窑 上限 门禁", audience=audience).hits,
            memory.boot(audience=audience),
            memory.entity("陶窑", audience=audience),
            memory.history(last.id, audience=audience),
        ]
        for answer in map(msgspec.json.encode, answers):
            assert b"heron" not in answer
        assert "1300" in str(answers[0])
    for other in (editor, far):
        other.memory.reflect()
        assert not any(b"heron" in data for data in other.files(local=True).values())
    in_team = (file for file in folder.rglob("*") if file.is_file() and not file.is_symlink())
    assert not any(b"heron" in file.read_bytes() for file in in_team)
    assert ("1300" in in_hub(), "heron" in in_hub()) == (True, False)
