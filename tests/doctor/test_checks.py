import shlex
import threading

import pytest

from jizhu.errors import Forbidden, NotFound
from jizhu.workspace import Workspace

RETAIN = "\n## Retain\n- W @kiln: it holds 1280 degrees\n"


@pytest.fixture(autouse=True)
def key_file(_own_environment, tmp_path, monkeypatch):
    monkeypatch.setenv("JIZHU_KEY_FILE", str(tmp_path / "secrets.key"))
    return tmp_path / "secrets.key"


def found(space, check):
    return [finding for finding in space.memory.doctor().findings if finding.check == check]


def refs(space, check):
    return [ref for finding in found(space, check) for ref in finding.refs]


def assert_remedy_clears(space, check):
    [finding] = found(space, check)
    program, *arguments = shlex.split(finding.remedy)
    assert program == "jizhu"
    space.run(*arguments)
    assert found(space, check) == []


def test_a_new_workspace_is_well_and_checking_changes_no_file(plain_space):
    plain_space.memory.init()
    plain_space.memory.backup()
    before = plain_space.files()
    assert plain_space.json("doctor", "--fix")["ok"]
    assert {finding.check for finding in plain_space.memory.doctor().findings} <= {"model"}
    assert plain_space.files() == before


def test_an_error_exits_with_3_and_every_finding_has_the_promised_keys(plain_space):
    plain_space.write("memory/shared/knowledge-base.json", '{"entries": [\n{"id": }')
    health = plain_space.json("doctor", status=3)
    assert health["ok"] is False
    assert health["findings"][0]["check"] == "unreadable"
    assert all({"check", "severity", "message", "refs", "remedy"} <= f.keys() for f in health["findings"])
    assert f"cd {plain_space.root}" in plain_space.run("doctor", status=3).stdout


def test_hot_memory_is_counted_over_both_files_against_the_setting(plain_space):
    plain_space.write("MEMORY.md", "- " + "窑" * 1200)
    assert found(plain_space, "hot-budget") == []
    plain_space.write("SESSION-STATE.md", "- " + "釉" * 900)
    assert refs(plain_space, "hot-budget") == ["MEMORY.md:1", "SESSION-STATE.md:1"]
    plain_space.settings('[models]\nencoder = "none"\n[budgets]\nhot = 3000\n')
    assert found(plain_space, "hot-budget") == []


def test_the_line_at_which_the_host_cuts_memory_is_cited(plain_space):
    plain_space.write(
        "MEMORY.md", "".join(f"- {'note ' * 19}{n:02}\n" for n in range(100)) + "\n" * 1999 + "- a\n"
    )
    assert "MEMORY.md:2100" in refs(plain_space, "hot-budget")


def test_past_logs_without_retain_are_one_finding(plain_space):
    text = "- Decided to fire the kiln on Thursdays, because power is cheaper then.\n"
    for day in ("01", "02", "04"):
        plain_space.write(f"memory/2026-03-{day}.md", text)
    plain_space.write("memory/2026-03-02-glaze.md", f"{text}```\n{RETAIN}```\n")
    plain_space.write("memory/2026-03-03.md", f"{text}\n## 🧠 Retain - 要点\n- W: it works\n")
    plain_space.write("memory/archive/2026-01-03.md", text)
    [finding] = found(plain_space, "missing-retain")
    assert sorted(finding.refs) == [f"memory/2026-03-{name}.md:1" for name in ("01", "02-glaze", "02")]


@pytest.mark.parametrize(
    ("stamp", "is_stale"),
    [
        ("# 最后更新：２０２６-03-02 09:15", True),
        ("**Last updated:** 2026-03-03T09:00Z", True),
        ("**Last updated:** 2026-03-03T09:00-05:00", False),
        ("_Updated 2026-03-03_", False),
    ],
)
def test_the_state_file_is_stale_after_24_hours_by_its_own_stamp(plain_space, stamp, is_stale):
    plain_space.write("SESSION-STATE.md", f"{stamp}\n\n## Current Task\n- Mend the kiln door\n")
    assert refs(plain_space, "stale-session-state") == ["SESSION-STATE.md:1"] * is_stale


def test_a_review_clears_a_stale_state_file_for_a_day(plain_space):
    plain_space.write("SESSION-STATE.md", "Updated: 2026-02-01\n\n- Mend the kiln door\n")
    assert_remedy_clears(plain_space, "stale-session-state")
    plain_space.at("2026-03-05T11:00:00Z")
    assert found(plain_space, "stale-session-state")
    plain_space.write("SESSION-STATE.md", "Updated: 2026-02-01\n\n## Current Task\n*(none)*\n")
    assert found(plain_space, "stale-session-state") == []


def test_standards_are_raised_for_audit(plain_space):
    plain_space.write(
        "shared-knowledge/standards/写作 规范.md", "上次审阅：2025-10-01\n\n- 标题不超过二十字\n"
    )
    plain_space.write("shared-knowledge/standards/code.md", "Reviewed 2026-02-01\n\n- Write tests\n")
    assert refs(plain_space, "stale-standard") == ["shared-knowledge/standards/写作 规范.md:1"]
    assert_remedy_clears(plain_space, "stale-standard")


def test_only_files_that_exist_can_be_reviewed(plain_space):
    with pytest.raises(NotFound):
        plain_space.memory.review("memory/gone.md")
    with pytest.raises(Forbidden):
        plain_space.memory.review(".publish-locks/../jizhu.toml")


def test_tasks_that_stand_still_or_are_overdue_are_stale(plain_space):
    board = "- [ ] Order glaze\n- [x] Fire\n- [ ] Pay rent, due 2026-03-10\n- [ ] Fair, due 2026-06-01\n"
    plain_space.write("active-tasks.md", board)
    assert found(plain_space, "stale-task") == []
    plain_space.at("2026-03-12T10:00:00Z")
    assert refs(plain_space, "stale-task") == ["active-tasks.md:3"]
    plain_space.at("2026-03-20T10:00:00Z")
    assert refs(plain_space, "stale-task") == ["active-tasks.md:1", "active-tasks.md:3"]
    assert_remedy_clears(plain_space, "stale-task")


def publish(space, channel, title):
    space.memory.publish_done(space.memory.publish_claim(channel, title).id)


def test_a_reworded_title_on_one_channel_is_a_duplicate_for_seven_days(plain_space):
    for channel, title in [
        ("小红书", "新手烧窑的十个坑"),
        ("知乎", "新手烧窑的十个坑"),
        ("知乎", "陶艺工作室周记第1期"),
    ]:
        publish(plain_space, channel, title)
    publish(plain_space, "知乎", "陶艺工作室周记第2期")
    assert found(plain_space, "duplicate-publish") == []
    publish(plain_space, "xhs", "新手烧窑的十个坑（收藏版）")
    assert len(refs(plain_space, "duplicate-publish")) == 2
    plain_space.at("2026-03-12T10:00:00Z")
    assert found(plain_space, "duplicate-publish") == []


def test_hand_made_locks_show_a_duplicate(plain_space):
    for day in ("2026-02-10", "2026-03-02"):
        plain_space.write(f".publish-locks/{day}-blog-firing-a-kiln.lock", "")
    assert_remedy_clears(plain_space, "duplicate-publish")


@pytest.mark.parametrize(
    ("later", "is_duplicate"),
    [
        ("- 小红书发了《烧窑入门》", True),
        ("- Published “烧窑入门” on Xiaohongshu", True),
        ("- 知乎发了《烧窑入门》", False),
        ("- 昨天发布的《烧窑入门》在小红书有 300 赞", False),
        ("- 《烧窑入门》不要再发到小红书", False),
    ],
)
def test_logs_show_a_duplicate(plain_space, later, is_duplicate):
    plain_space.write(
        "memory/2026-03-01.md", "- 09:10 《烧窑入门》已发布到小红书\n## Retain\n- B: 小红书发了《烧窑入门》\n"
    )
    plain_space.write("memory/2026-03-02.md", later)
    expected = ["memory/2026-03-01.md:1", "memory/2026-03-02.md:1"]
    assert refs(plain_space, "duplicate-publish") == expected * is_duplicate


def test_a_claim_with_no_outcome_is_raised_once_it_is_old(plain_space):
    plain_space.memory.publish_claim("blog", "Firing a kiln")
    assert found(plain_space, "open-claim") == []
    plain_space.at("2026-03-05T10:00:00Z")
    assert_remedy_clears(plain_space, "open-claim")


def test_pointers_to_no_file_are_found_and_patterns_are_not(plain_space):
    plain_space.write("memory/projects/陶 窑.md", "- [back](index.md), [glaze](glaze.md#mix)\n")
    lines = [
        "- 详见memory/projects/釉料.md。",
        "- `memory/projects/陶 窑.md` and [it](memory/projects/%E9%99%B6%20%E7%AA%91.md)",
        "- Logs go to memory/YYYY-MM-DD.md, rules to memory/shared/must-read.md",
        "- https://example.org/memory/a.md, [docs](https://example.org/b.md), ~/other/memory/c.md",
        "```\ncat memory/sample.md\n```",
    ]
    plain_space.write("MEMORY.md", "\n".join(lines))
    plain_space.write("memory/2026-03-01.md", "- deleted memory/old.md\n")
    assert refs(plain_space, "broken-pointer") == ["MEMORY.md:1", "memory/projects/陶 窑.md:1"]


def test_fix_follows_a_file_into_the_archive_and_changes_no_other_byte(plain_space):
    plain_space.write("memory/archive/2026-01-09.md", "- the kiln cracked\n")
    text = (
        "\ufeff- 见memory/{0}2026-01-09.md:1, [log](../memory/{0}2026-01-09.md)\r\n- [[memory/{0}2026-01-09]]"
    )
    plain_space.write("bank/kiln.md", text.format(""))
    assert_remedy_clears(plain_space, "broken-pointer")
    assert plain_space.read("bank/kiln.md") == text.format("archive/")
    assert plain_space.memory.doctor(fix=True).fixed == []


@pytest.mark.parametrize("path", ["memory/2026-03-01.md", "memory/shared/accounts.md", "accounts.md"])
def test_a_plain_secret_is_cited_without_its_value(plain_space, path):
    plain_space.write(path, "# Notes\n- 密码：not-a-real-one\n")
    assert refs(plain_space, "secret") == [f"{path}:2"]
    assert "not-a-real-one" not in plain_space.run("doctor", "--fix", status=3).stdout
    assert "not-a-real-one" in plain_space.read(path)
    assert_remedy_clears(plain_space, "secret")


def test_fix_closes_a_key_file_that_others_can_read(plain_space, key_file):
    plain_space.memory.secret_set("db password", "plum")
    key_file.chmod(0o644)
    assert not plain_space.memory.doctor().ok
    assert plain_space.memory.doctor(fix=True).ok
    assert key_file.stat().st_mode & 0o777 == 0o600


def test_each_unreadable_file_is_named_and_the_other_checks_still_run(plain_space):
    plain_space.write("active-tasks.md", "- [ ] 订釉料".encode("utf-16"))
    plain_space.write("memory/a.md", b"- bad \xff byte\n")
    (plain_space.root / "memory/b.md").symlink_to("nowhere")
    plain_space.write(".publish-locks", "a file in the folder's place")
    plain_space.write("MEMORY.md", "- " + "窑" * 2100)
    assert {"active-tasks.md", "memory/a.md", "memory/b.md"} <= set(refs(plain_space, "unreadable"))
    assert any(".publish-locks" in finding.message for finding in found(plain_space, "unreadable"))
    assert found(plain_space, "hot-budget")


def test_a_bad_line_among_the_reviews_is_named(plain_space):
    review = '{"at": "2026-03-04T10:00:00Z", "action": "reviewed", "of": ["MEMORY.md"]}'
    plain_space.write("memory/reviews.jsonl", f"{review}\n{review},\n")
    assert refs(plain_space, "unreadable") == ["memory/reviews.jsonl:2"]


def test_broken_settings_are_a_finding(plain_space):
    plain_space.settings("timezone = \n")
    assert refs(plain_space, "unreadable") == ["jizhu.toml"]


def test_fix_keeps_both_sides_of_a_merged_log_and_leaves_rules_to_the_owner(plain_space):
    merged = "<<<<<<< HEAD\n- ours\n=======\n- theirs\n>>>>>>> other\n"
    plain_space.write("memory/2026-03-04.md", merged)
    plain_space.write("MEMORY.md", merged)
    plain_space.write("bank/git.md", f"```\n{merged}```\n")
    plain_space.write("memory/.jizhu-0123.tmp", "half a write")
    assert len(plain_space.memory.doctor(fix=True).fixed) == 2
    assert plain_space.read("memory/2026-03-04.md") == "- ours\n- theirs\n"
    assert refs(plain_space, "unreadable") == ["MEMORY.md:1"]
    assert "memory/.jizhu-0123.tmp" not in plain_space.files()


def test_a_writer_that_keeps_the_lock_is_reported(plain_space):
    findings = []
    with Workspace(plain_space.root).locked():
        checking = threading.Thread(target=lambda: findings.extend(found(plain_space, "lock")))
        checking.start()
        checking.join()
    assert len(findings) == 1


def test_a_backup_that_is_missing_old_or_not_pushed_is_reported(plain_space, tmp_path):
    plain_space.write("MEMORY.md", "- The kiln is blue\n")
    assert_remedy_clears(plain_space, "backup")
    plain_space.at("2026-03-09T10:00:00Z")
    assert "5 days" in found(plain_space, "backup")[0].message
    plain_space.settings(f'[models]\nencoder = "none"\n[backup]\nremote = "{tmp_path}/gone.git"\n')
    plain_space.run("backup", status=1)
    assert [finding.severity for finding in found(plain_space, "backup")] == ["error"]
