"""What a chat model's edits do to the files."""

from datetime import date

import pytest

BRIEFING = "# MEMORY.md\n\n## 日常\n- 每日简报: 8:00\n- 咖啡: 不加糖\n"
MOVED = {
    "op": "replace",
    "id": "~每日简报",
    "quote": "简报改到7点半",
    "text": "每日简报: 7:30",
    "old": "8:00",
}


def test_a_value_changed_in_passing_is_rewritten_in_place_with_its_history_and_undo(owner):
    owner.space.write("MEMORY.md", BRIEFING)
    owner.say("记住，简报改到7点半吧")
    before = owner.space.files()

    change, unpinning = owner.learns(MOVED).applied
    assert owner.memory.changes().changes[0] == change
    assert owner.space.read("MEMORY.md") == BRIEFING.replace("8:00", "7:30")
    assert "7点半" not in owner.space.read("SESSION-STATE.md")
    assert (change.by, change.quote) == ("learning", "简报改到7点半")
    versions = owner.memory.history("MEMORY.md:4").versions
    assert [(v.text, v.source) for v in versions] == [
        ("每日简报: 8:00", None),
        ("每日简报: 7:30", "简报改到7点半"),
    ]
    assert [change.id in owner.memory.turn("早").learned for _ in range(2)] == [True, False]

    owner.memory.undo(change.id)
    assert owner.space.read("MEMORY.md") == BRIEFING
    assert "7点半" not in owner.space.read("SESSION-STATE.md")
    owner.memory.undo(unpinning.id)
    assert owner.space.files() == before


def test_what_was_undone_is_not_learned_again_until_the_owner_says_it_anew(owner):
    owner.space.write("MEMORY.md", BRIEFING)
    owner.say("简报改到7点半吧")
    owner.memory.undo(owner.learns(MOVED).applied[0].id)
    (owner.space.root / ".jizhu/learning-cursor.json").unlink()
    assert "undone" in owner.learns(MOVED).refused[0].why
    assert owner.space.read("MEMORY.md") == BRIEFING

    owner.space.at("2026-03-05T10:00Z")
    owner.say("简报改到7点半，这回是真的")
    assert owner.learns(MOVED).applied


def test_a_value_that_goes_back_is_current_again_and_the_talk_of_the_other_is_not_given(owner):
    owner.space.write("MEMORY.md", "- 面板端口: 9800\n")
    owner.say("面板端口改成 8443 了", "好的，面板端口现在是 8443。")
    owner.learns({"op": "replace", "id": "~9800", "quote": "改成 8443", "text": "面板端口: 8443"})
    owner.space.at("2026-03-09T10:00Z")
    owner.say("面板端口又改回原来那个了")
    owner.learns(
        {"op": "replace", "id": "~面板端口: 8443", "quote": "改回原来那个", "text": "面板端口: 9800"}
    )
    assert "was: 面板端口: 9800" in owner.shown
    assert owner.space.read("MEMORY.md") == "- 面板端口: 9800\n"
    assert "8443" not in owner.memory.turn("面板端口是多少", write=False).context


def test_a_value_that_changes_within_one_conversation_leaves_only_the_last(owner):
    owner.say("I live in Porto, near the river")
    owner.say("We moved: I live in Ghent now")
    edit = {"op": "add", "quote": "I live in Ghent", "text": "Lives in Ghent", "stands": True}
    owner.learns(edit | {"old": "Porto", "outdated": ["~Porto"]})
    assert "Ghent" in owner.space.read("MEMORY.md")
    assert "Porto" not in owner.given("Where do I live?")


def test_a_choice_and_a_lesson_are_kept_by_name_and_found_by_their_cues(owner):
    owner.say("评论系统有哪些", "1. Giscus\n2. Waline\n3. Twikoo")
    owner.learns()
    owner.say("就用第二个")
    owner.say("图片不显示", "原因是防盗链，我把 valid_referers 加上了域名，已恢复。")
    owner.learns(
        {
            "op": "add",
            "kind": "decision",
            "quote": "就用第二个",
            "text": "评论系统用 Waline",
            "cues": ["comments"],
        },
        {
            "op": "add",
            "kind": "lesson",
            "quote": "原因是防盗链",
            "text": "图片不显示是防盗链，改 valid_referers",
        },
    )
    assert "Waline" in owner.space.read("bank/decisions.md")
    assert "valid_referers" in owner.space.read("bank/lessons-learned.md")
    assert owner.memory.recall("comments").hits[0].text.endswith("评论系统用 Waline")


def test_tasks_are_made_dated_finished_and_dropped(owner):
    owner.say("这周要搞的：备案、修股票接口、盯 GSC，4月2号前给朵朵买礼物，行不？", "收到")
    titles = ("备案", "修股票接口", "盯 GSC")
    gift = {"op": "task", "quote": "给朵朵买礼物", "text": "给朵朵买礼物", "due": "2026-04-02"}
    owner.learns(*({"op": "task", "quote": title, "text": title} for title in titles), gift)
    owner.say("GSC那个不用盯了", "好。另外股票数据 API 403 问题已修复。")
    result = owner.learns(
        {"op": "task", "id": "~GSC$", "quote": "不用盯了", "status": "dropped"},
        {"op": "task", "id": "~修股票接口", "quote": "403 问题已修复", "status": "done"},
    )
    assert len(result.applied) == 2
    assert [status for _, status in owner.tasks()] == ["open", "done", "cancelled", "open"]
    assert owner.memory.task_list().tasks[-1].due == date(2026, 4, 2)


def test_only_a_title_that_was_copied_from_the_message_is_reworded(owner):
    said = "cancel the Figma seat. oh and i owe a refund policy"
    owner.space.write("active-tasks.md", f"- [ ] {said} (due 2026-06-19)\n- [ ] Order clay\n")
    owner.say(f"so, {said}")
    edit = {"op": "task", "quote": "cancel the Figma seat", "text": "Cancel the Figma seat"}
    assert len(owner.learns(edit | {"id": "~Figma"}, edit | {"id": "~Order clay"}).refused) == 1
    assert (
        owner.space.read("active-tasks.md")
        == "- [ ] Cancel the Figma seat (due 2026-06-19)\n- [ ] Order clay\n"
    )


def test_tomorrow_is_fixed_when_it_is_said_and_a_pause_ends_on_its_day(owner):
    owner.say("my dentist appointment is tomorrow. And no posting on Threads until Sunday")
    owner.space.at("2026-03-06T10:00Z")
    pause = {"op": "add", "kind": "rule", "stands": True, "until": "2026-03-08"}
    owner.learns(
        {"op": "add", "quote": "dentist appointment", "text": "The dentist appointment is tomorrow"},
        pause | {"quote": "no posting on Threads", "text": "Do not post anything on Threads"},
    )
    assert "tomorrow (2026-03-05)" in owner.space.read("memory/2026-03-04.md")
    assert "Do not post" in owner.memory.boot().text
    owner.space.at("2026-03-09T10:00Z")
    assert "Do not post" not in owner.memory.boot().text


def test_forgetting_ends_the_note_and_the_message_that_it_came_from(owner):
    owner.say("I always take the 7:40 ferry")
    owner.learns(
        {"op": "add", "quote": "take the 7:40 ferry", "text": "Takes the 7:40 ferry", "stands": True}
    )
    owner.space.at("2026-03-09T10:00Z")
    owner.say("Please forget that thing about my commute")
    owner.learns({"op": "forget", "id": "~Takes the", "quote": "forget that thing"})
    assert "7:40" not in owner.given("Which ferry do I take?")


@pytest.mark.parametrize(
    ("message", "team", "is_shared"),
    [
        ("所有 agent 注意：以后飞书发图一律用 upload_image", "所有 agent 注意", True),
        ("跟大家都说一声，以后飞书发图一律用 upload_image", "跟大家都说一声", True),
        ("以后飞书发图一律用 upload_image", "所有 agent", False),
        ("以后飞书发图一律用 upload_image", "一律用", False),
    ],
)
def test_only_what_is_addressed_to_the_team_reaches_it(owner, make_space, tmp_path, message, team, is_shared):
    other = make_space("other", model=False)
    for memory in (owner.memory, other.memory):
        memory.team_join(tmp_path / "team")
    owner.say(message)
    rule = {"op": "add", "kind": "rule", "stands": True, "text": "飞书发图一律用 upload_image"}
    owner.learns(rule | {"quote": "发图一律用 upload_image", "team": team})
    assert ("upload_image" in other.memory.boot().text) == is_shared
    assert "upload_image" in owner.memory.boot().text


def test_a_projects_note_is_filed_under_it_and_the_owners_own_everywhere(owner):
    owner.say("We use pnpm here. And always answer me in British English", project="shop")
    rule = {"op": "add", "kind": "rule", "stands": True}
    owner.learns(
        rule | {"quote": "use pnpm here", "text": "Use pnpm"},
        rule | {"quote": "in British English", "text": "Answer in British English", "everywhere": True},
    )
    assert "pnpm" in owner.space.read("memory/projects/shop.md")
    assert ("British" in owner.space.read("MEMORY.md"), "pnpm" in owner.space.read("MEMORY.md")) == (
        True,
        False,
    )


def test_a_new_value_is_accepted_among_many_other_notes(owner):
    others = "".join(f"- 第{n}号备忘 {word}\n" for n, word in enumerate("春夏秋冬东南西北金木水火土" * 6))
    owner.space.write("MEMORY.md", f"{others}- 房租每月6800，月初转给房东\n")
    owner.say("续签完了 最后一个月7350")
    owner.learns(
        {"op": "replace", "id": "~房租", "quote": "一个月7350", "text": "房租每月7350，月初转给房东"}
    )
    assert owner.space.read("MEMORY.md").endswith("- 房租每月7350，月初转给房东\n")


def test_a_row_of_a_table_stays_a_row(owner):
    table = "| Service | Port |\n|---|---|\n| blog | 4000 |\n| shop | 4100 |\n"
    owner.space.write("MEMORY.md", table)
    owner.say("moved the blog over to 4050")
    owner.learns({"op": "replace", "id": "~4000", "quote": "over to 4050", "text": "| blog | 4050 |"})
    assert owner.space.read("MEMORY.md") == table.replace("4000", "4050")


def test_a_first_pass_follows_a_later_log_and_moves_out_only_our_own_junk(owner):
    promoted = "## From the logs\n- [2026-02-20] warning: unused variable x\n"
    owner.space.write("MEMORY.md", f"## Servers\n- The blog runs on port 4000\n- Old joke\n\n{promoted}")
    owner.space.write("memory/2026-02-25.md", "- Moved the blog to port 4050, since 4000 clashed\n")
    result = owner.learns(
        {
            "op": "replace",
            "id": "~blog runs",
            "from": "l1",
            "quote": "to port 4050",
            "text": "The blog runs on port 4050",
        },
        {"op": "unpin", "id": "~unused variable"},
        {"op": "unpin", "id": "~blog runs"},
    )
    assert (
        owner.space.read("MEMORY.md")
        == "## Servers\n- The blog runs on port 4050\n- Old joke\n\n## From the logs\n"
    )
    assert (result.applied[0].quote, len(result.refused)) == ("to port 4050", 1)
    owner.memory.learn()
    assert len(owner.chat.requests) == 1


def test_taking_a_message_back_undoes_what_was_learned_from_it(owner):
    owner.space.write("MEMORY.md", BRIEFING)
    owner.say("简报改到7点半吧")
    owner.say("My brother Tom is in rehab")
    owner.learns(MOVED, {"op": "add", "quote": "Tom is in rehab", "text": "Tom is in rehab", "stands": True})
    owner.say("Don't remember that")
    assert owner.space.read("MEMORY.md").strip() == BRIEFING.replace("8:00", "7:30").strip()
    holders = [path for path, data in owner.space.files(local=True).items() if b"rehab" in data]
    assert [path for path in holders if "index.sqlite" not in path] == [".jizhu/quarantine.json"]


def test_erasing_a_learned_note_names_the_message_that_it_came_from(owner):
    owner.say("对了，我上个月确诊了糖尿病，医生让少吃米饭")
    owner.learns({"op": "add", "quote": "确诊了糖尿病", "text": "The owner has diabetes", "stands": True})
    (source,) = owner.memory.forget(owner.memory.recall("diabetes").hits[0].id, erase=True).look_alikes
    assert "糖尿病" in source.text
    owner.memory.forget(source.ref, erase=True)
    assert not any("糖尿病".encode() in data for data in owner.space.files(local=True).values())
